#include "policies/choice.hpp"
#include "policies/placement/all.hpp"
#include "policies/toolkit/timeline.hpp"

namespace wattspan {
namespace {
Plan plan_energy_heft(double weight, const Costs& costs) {
    const Watts idle = costs.platform().idle_power();
    return plan_as_heft(costs, [&](Timeline& timeline, TaskId task) {
        // Energy counts in seconds of the platform's idle power.
        return timeline.cheapest(task, [&](const Timeline::Slot& slot) {
            const Joules energy =
                (slot.end - slot.start) * costs.power(task, costs.platform().devices[slot.device].type);
            return (1 - weight) * slot.end + weight * energy / (idle > 0 ? idle : 1);
        });
    });
}
}  // namespace

PlacementKind energy_heft() {
    PlacementKind kind =
        planner("energy-heft", "heft, weighing each task's end against its energy",
                {number_parameter("weight", 0.5, 0, 1,
                                  "of energy; at 0.5, a second counts as much as the platform's idle energy in it")},
                [](const Arguments& given) { return std::bind_front(plan_energy_heft, given.number("weight")); });
    kind.check = [](const Arguments& /*given*/, const Costs& costs) { require_power(costs); };
    return kind;
}

}  // namespace wattspan
