// Hwang, Chow, Anger and Lee 1989.
#include "policies/placement/all.hpp"
#include "policies/toolkit/greedy.hpp"

namespace wattspan {
namespace {
Plan plan_etf(const Costs& costs) {
    const std::vector<Seconds> levels = static_levels(costs, mean_time);
    const auto urgency = [&](const Option& option) { return std::pair(-option.best.start, levels[option.task]); };
    return Greedy{.urgency = urgency, .best_by = &Timeline::Slot::start, .can_rise = false}.plan(costs);
}
}  // namespace

PlacementKind etf() { return planner("etf", "books the pair of task and device that can start first", plan_etf); }

}  // namespace wattspan
