#include "experiments/sweep.hpp"

#include <algorithm>
#include <set>

#include "support/error.hpp"
#include "support/json_path.hpp"

namespace wattspan {
namespace {
const std::vector<std::string_view> parts = {"platform", "workload", "policy", "noise"};

std::string_view part_of(std::string_view axis) { return axis.substr(0, axis.find('.')); }

/// Any other fault shows when the entry is read with all its settings.
bool has_fields(const std::function<void(const FieldValues&)>& probe, const FieldValues& settings,
                std::string& fault) try {
    probe(settings);
    return true;
} catch (const UnknownKey& cause) {
    if (fault.find("did you mean") == std::string::npos) fault = cause.what();
    return false;
} catch (const Error&) {
    return true;
}
}  // namespace

bool names_a_field(std::string_view key) {
    return std::ranges::count(parts, part_of(key)) > 0 && part_of(key) != "noise" &&
           key.size() > part_of(key).size() + 1;
}

Sweep::Sweep(const std::optional<JsonNode>& object) {
    if (!object) return;
    for (const auto& [name, node] : object->members()) {
        if (name != "noise" && !names_a_field(name))
            node.fail(std::ranges::count(parts, part_of(name)) > 0
                          ? "an axis is platform.FIELD, workload.FIELD, policy.FIELD or noise"
                          : unknown_name("start of an axis", part_of(name), parts));
        axes_.push_back({name, node, axis_values(node), name == "noise"});
        std::set<std::string> seen;
        for (const JsonNode& value : axes_.back().values)
            if (!seen.insert(value.dump()).second) value.fail("this value is given twice");
    }
    // A field is set before those inside it.
    const std::vector<Axis> all = axes_;
    std::ranges::stable_sort(axes_, {}, [&](const Axis& axis) {
        return std::ranges::count_if(all, [&](const Axis& outer) { return starts_with_step(axis.name, outer.name); });
    });
}

void Sweep::expand(std::string_view part, const Allows& allows, const std::function<void(const FieldValues&)>& probe,
                   const std::function<void(const FieldValues&, const AxisValues&)>& take) {
    FieldValues settings;
    AxisValues swept;
    const std::function<void(std::size_t)> from = [&](std::size_t next) {
        if (next == axes_.size()) return take(settings, swept);
        Axis& axis = axes_[next];
        if (part_of(axis.name) != part) return from(next + 1);
        settings.push_back({axis.name.substr(part.size() + 1), axis.values.front()});
        const bool applies = has_fields(probe, settings, axis.fault);
        axis.is_used |= applies;
        for (Id position = 0; applies && position < count(axis.values); ++position) {
            settings.back().value = axis.values[position];
            swept.push_back({axis.name, axis.values[position].written(), position, count(axis.values)});
            if (allows(swept)) from(next + 1);
            swept.pop_back();
        }
        settings.pop_back();
        if (!applies) from(next + 1);
    };
    from(0);
}

std::vector<std::string> Sweep::finish() const {
    std::vector<std::string> notes;
    for (const Axis& axis : axes_) {
        if (!axis.is_used) axis.node.fail(fmt::format("no {} has this field; {}", part_of(axis.name), axis.fault));
        if (!axis.fault.empty())
            notes.push_back(fmt::format("the axis {} leaves each {} that has no such field as it is", axis.name,
                                        part_of(axis.name)));
    }
    return notes;
}

}  // namespace wattspan
