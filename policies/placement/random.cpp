#include "support/random.hpp"

#include "policies/placement/all.hpp"

namespace wattspan {
namespace {
class RandomPlacement final : public Placement {
public:
    explicit RandomPlacement(const Setting& setting)
        : workload_(setting.costs.workload()), random_(setting.seed, "random placement") {}

    void decide(View& view) override {
        const Platform& platform = view.platform();
        for (const TaskId task : view.newly_ready()) {
            const auto able = [&](TypeId type) {
                return platform.types[type].workers * count(view.devices_for(task, type));
            };
            Id all_able = 0;
            for (TypeId type = 0; type < count(platform.types); ++type) all_able += able(type);

            Id drawn = random_.about(workload_.identity_of(task)).below(all_able);
            TypeId type = 0;
            while (drawn >= able(type)) drawn -= able(type++);
            const Device& device = platform.devices[view.devices_for(task, type)[drawn / platform.types[type].workers]];
            workers_.resize(view.workers(task, type));
            device.fill_from(drawn, workers_);
            view.queue(task, workers_);
        }
    }

private:
    const Workload& workload_;
    Random random_;
    std::vector<WorkerId> workers_;
};
}  // namespace

PlacementKind random_placement() {
    return online<RandomPlacement>("random",
                                   "a ready task joins the queue of any worker that can run it, all equally likely");
}

}  // namespace wattspan
