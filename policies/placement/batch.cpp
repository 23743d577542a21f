// The batch heuristics of Maheswaran, Ali, Siegel, Hensgen and Freund 1999, on the tasks that a graph has free.
#include "policies/placement/all.hpp"
#include "policies/toolkit/greedy.hpp"

namespace wattspan {

PlacementKind min_min() {
    const auto urgency = [](const Option& option) { return std::pair(-option.best.end, 0.0); };
    return planner("min-min", "of each batch of free tasks, books first the one that can end first",
                   std::bind_front(&Greedy::plan, Greedy{.urgency = urgency, .in_batches = true, .can_rise = false}));
}

PlacementKind max_min() {
    const auto urgency = [](const Option& option) { return std::pair(option.best.end, 0.0); };
    return planner("max-min", "of each batch of free tasks, books first the one whose best end is last",
                   std::bind_front(&Greedy::plan, Greedy{.urgency = urgency, .in_batches = true}));
}

PlacementKind sufferage() {
    const auto urgency = [](const Option& option) { return std::pair(option.second.end - option.best.end, 0.0); };
    return planner("sufferage", "books first the free task that would lose most on its second-best device",
                   std::bind_front(&Greedy::plan, Greedy{.urgency = urgency}));
}

}  // namespace wattspan
