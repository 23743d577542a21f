#include "support/parameters.hpp"

#include <fmt/format.h>

#include <array>

#include "support/error.hpp"
#include "support/schema.hpp"

namespace wattspan {
namespace {
std::string bounded(std::string_view type, double lowest, double highest) {
    return fmt::format(R"({{"type":{},"minimum":{},"maximum":{}}})", type, lowest, highest);
}

void add_to_label(std::string& settings, const std::string& name, const JsonNode& value) {
    settings += fmt::format("{}{}={}", settings.empty() ? "" : " ", name, value.written());
}
}  // namespace

Parameter count_parameter(std::string name, std::optional<Id> fallback, Id lowest, Id highest, std::string help) {
    return {.name = std::move(name),
            .fallback = fallback ? std::to_string(*fallback) : "",
            .help = std::move(help),
            .range = fmt::format("{} to {}", lowest, highest),
            .check = [=](const JsonNode& value) { value.integer(lowest, highest); },
            .schema = bounded(R"("integer")", lowest, highest)};
}

Parameter number_parameter(std::string name, std::optional<double> fallback, double lowest, double highest,
                           std::string help) {
    const std::string range = fmt::format("{} to {}", lowest, highest);
    const auto check = [=](const JsonNode& value) {
        const double number = value.quantity(Dimension::plain);
        if (number < lowest || number > highest) value.fail(fmt::format("expected {}, not {}", range, number));
    };
    return {.name = std::move(name),
            .fallback = fallback ? fmt::format("{}", *fallback) : "",
            .help = std::move(help),
            .range = range,
            .check = check,
            .schema = bounded(R"(["number","string"])", lowest, highest)};
}

Parameter quantity_parameter(std::string name, std::string_view fallback, Dimension dimension, std::string help) {
    constexpr std::array ranges = {"number", "time", "size", "flop", "power", "bandwidth", "speed", "clock"};
    return {.name = std::move(name),
            .fallback = fallback.empty() ? "" : json_string(fallback),
            .help = std::move(help),
            .range = ranges.at(static_cast<std::size_t>(dimension)),
            .check = [=](const JsonNode& value) { value.quantity(dimension); },
            .dimension = dimension,
            .schema = quantity_schema(dimension)};
}

Parameter choice_parameter(const std::string& name, std::vector<std::string_view> choices, std::string help) {
    return {.name = name,
            .fallback = json_string(choices.front()),
            .help = std::move(help),
            .range = fmt::format("{}", fmt::join(choices, ", ")),
            .check = [name, choices](const JsonNode& value) { value.choice(name, choices); },
            .schema = choice_schema(choices)};
}

Parameter structured_parameter(std::string name, std::string range, std::string help, std::string schema) {
    return {.name = std::move(name),
            .help = std::move(help),
            .range = std::move(range),
            .check = [](const JsonNode&) {},
            .sweeps = false,
            .schema = std::move(schema)};
}

void Arguments::set(const Parameter& parameter, const JsonNode& value) {
    parameter.check(value);
    values_.insert_or_assign(parameter.name, Value{value, parameter.dimension});
}

const Arguments::Value& Arguments::value(const std::string& name) const {
    if (!has(name)) entry_.fail(fmt::format("'{}' is missing", name));
    return values_.at(name);
}

bool Arguments::is(const std::string& name, std::string_view choice) const {
    return lower_case(node(name).text()) == choice;
}

std::string Arguments::json_members() const {
    std::string members;
    for (const auto& [name, value] : values_) members += fmt::format(",{}:{}", json_string(name), value.node.dump());
    return members;
}

std::vector<Variant> expand_sweeps(const JsonNode& entry, std::string_view name_key, std::string_view name,
                                   const std::vector<Parameter>& parameters, std::vector<std::string_view> other_keys) {
    std::vector<std::string_view> keys = std::move(other_keys);
    keys.insert(keys.begin(), {name_key, "label"});
    for (const Parameter& parameter : parameters) keys.emplace_back(parameter.name);
    if (entry.is_object()) entry.allow_keys(keys);
    const auto given = [&](std::string_view key) { return entry.is_object() ? entry.find(key) : std::nullopt; };
    const std::optional<JsonNode> own_label = given("label");

    double combinations = 1;
    for (const Parameter& parameter : parameters)
        if (const auto value = given(parameter.name); value && parameter.sweeps)
            combinations *= count(axis_values(*value));
    check_variants(combinations, entry);

    std::vector<Variant> variants = {{"", Arguments(entry)}};
    for (const Parameter& parameter : parameters) {
        const std::optional<JsonNode> value = given(parameter.name);
        if (!value && parameter.is_required) entry.fail(fmt::format("'{}' is missing", parameter.name));
        if (!value && parameter.fallback.empty()) continue;
        const bool swept = value && is_axis(*value) && parameter.sweeps;
        const std::vector<JsonNode> axis =
            swept ? axis_values(*value)
                  : std::vector{value ? *value : JsonNode::parse(parameter.fallback, parameter.name)};
        for (const Variant& shorter : std::exchange(variants, {})) {
            for (Id position = 0; const JsonNode& point : axis) {
                Variant& variant = variants.emplace_back(shorter);
                variant.arguments.set(parameter, point);
                if (swept) variant.swept.push_back({parameter.name, point.written(), position++, count(axis)});
                if (parameter.sweeps && (own_label ? swept : value.has_value()))
                    add_to_label(variant.label, parameter.name, point);
            }
        }
    }
    const std::string base = own_label ? own_label->text() : std::string(name);
    for (Variant& variant : variants)
        variant.label = variant.label.empty() ? base : fmt::format("{}({})", base, variant.label);
    return variants;
}

}  // namespace wattspan
