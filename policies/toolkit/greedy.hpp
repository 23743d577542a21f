#pragma once
#include "policies/toolkit/timeline.hpp"

namespace wattspan {

/// A task that could be booked next, with its two best devices.
struct Option {
    TaskId task;
    Timeline::Slot best;
    Timeline::Slot second;
};

/// A scheduler that weighs every free task on every device for each booking, and books at the workers' ends.
struct Greedy {
    /// The option with the highest is booked. The second figure breaks ties, and then the workload's order.
    std::function<std::pair<double, double>(const Option&)> urgency;
    Seconds Timeline::Slot::* best_by = &Timeline::Slot::end;
    bool in_batches = false;  ///< the tasks that a batch frees wait until it is all booked
    /// Whether a booking can make another task more urgent. If not, only those that seem the most so are weighed again.
    bool can_rise = true;

    /// On a stream, job by job.
    Plan plan(const Costs& costs) const;
};

}  // namespace wattspan
