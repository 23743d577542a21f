// Topcuoglu, Hariri and Wu 2002, with insertion.
#include "policies/placement/all.hpp"
#include "policies/toolkit/timeline.hpp"

namespace wattspan {

PlacementKind heft() {
    return planner("heft", "plans tasks by falling upward rank, each where it ends first",
                   [](const Costs& costs) { return plan_as_heft(costs, &Timeline::earliest_end); });
}

}  // namespace wattspan
