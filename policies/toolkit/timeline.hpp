#pragma once
#include "policies/placement.hpp"
#include "policies/toolkit/gaps.hpp"
#include "policies/toolkit/ranks.hpp"

namespace wattspan {

/// Where a task may go on a worker.
enum class Fit : std::uint8_t { in_gaps, at_the_end };

/// A list scheduler's plan as it grows, on the textbook model: a copy starts when its writer ends, and has its links
/// to itself. A task's predecessors that are not booked count for nothing.
class Timeline {
public:
    struct Slot {
        DeviceId device = none;
        Seconds start = infinite;
        Seconds end = infinite;
    };

    /// The first two arguments must outlive it.
    Timeline(const Costs& costs, const Rows<Inflow>& inflows, Fit fit = Fit::in_gaps);

    /// The earliest on that device; an empty one if the task cannot run there.
    Slot slot_on(TaskId task, DeviceId device);
    /// Where the task would end first. Here and below, ties go to the lowest-numbered device.
    Slot earliest_end(TaskId task);
    template <class Cost>
    Slot cheapest(TaskId task, Cost cost) {
        Slot best;
        double to_beat = infinite;
        for (DeviceId device = 0; device < count(costs_.platform().devices); ++device) {
            const Slot slot = slot_on(task, device);
            if (slot.device == none) continue;
            if (const double own = cost(slot); own < to_beat || best.device == none) {
                best = slot;
                to_beat = own - instant;
            }
        }
        return best;
    }

    void book(TaskId task, const Slot& slot);
    /// Returns what `attempt` does, and undoes its bookings.
    Seconds try_out(const std::function<Seconds()>& attempt);
    /// When its release has come, and its predecessors have ended.
    Seconds ready(TaskId task) const;
    /// The booked tasks by start.
    Plan plan() const;

private:
    struct Booked {
        Seconds start = 0;
        Seconds end = 0;
        MemoryId memory = none;
    };

    Seconds inputs_arrive(TaskId task, MemoryId memory) const;
    Seconds earliest_on(WorkerId worker, Seconds ready, Seconds duration) const {
        return fit_ == Fit::in_gaps ? gaps_[worker].earliest(ready, duration)
                                    : std::max(ready, gaps_[worker].free_from());
    }
    Seconds earliest_start(const Device& device, Id workers, Seconds ready, Seconds duration);

    const Costs& costs_;
    const Rows<Inflow>& inflows_;
    Fit fit_;
    std::vector<Gaps> gaps_;
    std::vector<Booked> booked_;
    Plan as_booked_;
    std::vector<Seconds> starts_;
    bool is_trying_ = false;
    std::vector<std::tuple<TaskId, WorkerId, Gaps::Booking>> tried_;
};

/// Books the tasks in this order, each where `choose(timeline, task)` says.
template <class Choose>
Plan plan_in_order(const Costs& costs, const Rows<Inflow>& inflows, std::span<const TaskId> order, Fit fit,
                   Choose choose) {
    Timeline timeline(costs, inflows, fit);
    for (const TaskId task : order) timeline.book(task, std::invoke(choose, timeline, task));
    return timeline.plan();
}

/// By falling upward rank, and also in gaps.
template <class Choose>
Plan plan_as_heft(const Costs& costs, Choose choose) {
    const Rows<Inflow> inflows = find_inflows(costs);
    const std::vector<TaskId> order = by_falling_rank(costs.workload(), upward_ranks(costs, inflows));
    return plan_in_order(costs, inflows, order, Fit::in_gaps, choose);
}

}  // namespace wattspan
