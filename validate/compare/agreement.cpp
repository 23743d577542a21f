#include "validate/compare/agreement.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "support/error.hpp"
#include "support/statistics.hpp"

namespace wattspan {
namespace {
std::vector<double> figures_of(const Repeats& run, Course Simulated::* course, const Measure& measure) {
    std::vector<double> figures(run.cases.size());
    std::ranges::transform(run.cases, figures.begin(),
                           [&](const Case* own) { return (own->prediction.*course).totals.*measure.figure; });
    return figures;
}

auto instance_of(const Case& own) {
    return std::tie(own.recording.platform, own.prediction.workload_hash, own.recording.instance, own.recording.seed);
}

/// Groups in the order of their first members.
template <class Member, class Key>
std::vector<std::vector<const Member*>> grouped(const std::vector<Member>& members, Key key_of) {
    std::map<decltype(key_of(members.front())), std::size_t> positions;
    std::vector<std::vector<const Member*>> groups;
    for (const Member& member : members) {
        const auto [entry, is_new] = positions.try_emplace(key_of(member), groups.size());
        (is_new ? groups.emplace_back() : groups[entry->second]).push_back(&member);
    }
    return groups;
}

/// Disturbed ones count only where there are no others.
std::vector<const Case*> best_of(std::vector<const Case*> repeats) {
    const auto is_disturbed = [](const Case* own) { return own->recording.is_disturbed; };
    if (!std::ranges::all_of(repeats, is_disturbed)) std::erase_if(repeats, is_disturbed);
    return repeats;
}

std::optional<Ranking> rank(std::vector<const Repeats*> rivals, const Measure& measure) {
    std::erase_if(rivals, [&](const Repeats* run) { return !is_known(run->error(&Simulated::afresh, measure)); });
    if (rivals.size() < 2) return std::nullopt;
    std::vector<double> measured;
    std::vector<double> simulated;
    for (const Repeats* run : rivals) {
        measured.push_back(run->median_of(&Simulated::measured, measure));
        simulated.push_back(run->median_of(&Simulated::afresh, measure));
    }
    const auto best = std::ranges::min_element(measured) - measured.begin();
    auto picked = std::ranges::min_element(simulated) - simulated.begin();
    for (auto at = picked; at < std::ssize(rivals); ++at)  // of a tie, the worst could have been picked
        if (simulated[at] == simulated[picked] && measured[at] > measured[picked]) picked = at;
    return Ranking{&measure,       count(rivals), kendall_tau(measured, simulated),
                   rivals[picked], rivals[best],  measured[picked] / measured[best] - 1};
}

std::vector<KernelError> kernel_errors(const std::vector<Repeats>& runs) {
    std::map<std::tuple<std::string_view, std::string_view, double>, KernelTime> sums;
    for (const Case* own : runs | std::views::transform(&Repeats::cases) | std::views::join) {
        for (const KernelTime& time : own->prediction.kernel_times) {
            KernelTime& sum =
                sums[{own->recording.platform->types[time.type].name, own->prediction.kernels[time.kernel], time.size}];
            sum.size = time.size;
            sum.tasks += time.tasks;
            sum.measured += time.measured;
            sum.replayed += time.replayed;
        }
    }
    std::vector<KernelError> errors;
    errors.reserve(sums.size());
    for (const auto& [key, sum] : sums) errors.push_back({std::get<0>(key), std::get<1>(key), sum});
    return errors;
}
}  // namespace

const Case& Repeats::typical() const {
    const Seconds middle = median_of(&Simulated::measured, measures.front());
    return *std::ranges::min(cases, {},
                             [&](const Case* own) { return std::abs(own->recording.measured.makespan - middle); });
}

double Repeats::median_of(Course Simulated::* course, const Measure& measure) const {
    return median(figures_of(*this, course, measure));
}

double Repeats::error(Course Simulated::* course, const Measure& measure) const {
    const double measured = median_of(&Simulated::measured, measure);
    return measured > 0 ? median_of(course, measure) / measured - 1 : unknown;
}

double Repeats::spread(const Measure& measure) const {
    const std::vector<double> figures = figures_of(*this, &Simulated::measured, measure);
    return figures.size() > 1 ? (quantile(figures, 1) - quantile(figures, 0)) / median(figures) : unknown;
}

std::string Repeats::title() const {
    const auto& [name, fault, recording, prediction] = *cases.front();
    return fmt::format("{} on {}{}{}", prediction.workload, recording.platform->name,
                       recording.instance > 0 ? fmt::format(", instance {}", recording.instance) : "",
                       recording.seed > 0 ? fmt::format(", seed {}", recording.seed) : "");
}

Agreement::Agreement(const std::vector<Case>& cases) {
    const auto run_of = [](const Case& own) {
        const auto& policy = own.recording.policy;
        return std::tuple(own.fault.empty(), instance_of(own), own.recording.policy_label,
                          policy ? policy->dump() : "");
    };
    for (std::vector<const Case*>& group : grouped(cases, run_of))
        if (group.front()->fault.empty()) runs.push_back({best_of(std::move(group))});
    kernels = kernel_errors(runs);
    const auto rivalries = grouped(runs, [](const Repeats& run) { return instance_of(*run.cases.front()); });
    for (const Measure& measure : measures)
        for (const std::vector<const Repeats*>& rivals : rivalries)
            if (const auto ranking = rank(rivals, measure); ranking && measure.is_objective)
                rankings.push_back(*ranking);
}

}  // namespace wattspan
