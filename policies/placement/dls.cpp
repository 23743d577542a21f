// Sih and Lee 1993, with their dynamic level for unlike processors.
#include "policies/placement/all.hpp"
#include "policies/toolkit/greedy.hpp"

namespace wattspan {
namespace {
Plan plan_dls(const Costs& costs) {
    std::vector<Seconds> levels = static_levels(costs, median_time);
    for (TaskId task = 0; task < count(levels); ++task) levels[task] += median_time(costs, task);
    // Static level − start + (median time − time there)
    const auto urgency = [&](const Option& option) { return std::pair(levels[option.task] - option.best.end, 0.0); };
    return Greedy{.urgency = urgency, .can_rise = false}.plan(costs);
}
}  // namespace

PlacementKind dls() {
    return planner("dls", "books the pair of task and device with the highest dynamic level", plan_dls);
}

}  // namespace wattspan
