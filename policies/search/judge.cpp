#include "policies/search/judge.hpp"

#include <numeric>

#include "models/bounds.hpp"

namespace wattspan {
namespace {
class AsPlanned final : public Governor {
public:
    explicit AsPlanned(PlannedClocks clocks) : clocks_(std::move(clocks)) {}

    void decide(const View& view, std::span<Launch> waiting) override {
        const Platform& platform = view.platform();
        for (Launch& launch : waiting)
            launch.request = clocks_[launch.task * platform.types.size() + platform.devices[launch.device].type];
    }

private:
    PlannedClocks clocks_;
};
}  // namespace

Judge::Judge(const Arguments& given, const Policy& base, const Costs& costs, const Evaluator& evaluate)
    : base_(base), evaluate_(evaluate), budget_(given.count("budget")), objective_(given), best_(base) {
    constexpr double rounding = 1 + 1e-12;
    const Bounds bounds = find_bounds(TrueTimes(costs, {}, 0), false);
    bound_ = objective_(bounds.lower_bound, bounds.energy) * rounding;
}

Judge::Verdict Judge::try_placement(PlacementMaker make_placement) {
    Policy policy = base_;
    policy.make_placement = std::move(make_placement);
    return judge(std::move(policy));
}

Judge::Verdict Judge::try_plan(Plan plan, const PlannedClocks& clocks) {
    ++evaluations_;
    Policy policy = base_;
    policy.make_placement = [plan = std::move(plan)](const Costs& costs, std::uint64_t /*seed*/) {
        return follow_plan(plan, costs, false);
    };
    if (!clocks.empty())
        policy.governor.make = [clocks](const Costs& /*costs*/) { return std::make_unique<AsPlanned>(clocks); };
    return judge(std::move(policy));
}

Judge::Verdict Judge::judge(Policy policy) {
    constexpr double weight_of_ends = 0.2;
    Verdict verdict{evaluate_(policy)};
    const Trial& trial = verdict.trial;
    if (trial.makespan != infinite) {
        const Seconds mean_end = std::accumulate(trial.ends.begin(), trial.ends.end(), 0.0) / count(trial.ends);
        verdict.score = objective_(trial.makespan, trial.energy);
        verdict.guide = objective_(trial.makespan + weight_of_ends * mean_end, trial.energy);
    }
    // If all fail, the first is run, and says why.
    if (verdict.score < best_score_ || !best_.make_placement) {
        best_score_ = verdict.score;
        best_ = std::move(policy);
    }
    return verdict;
}

}  // namespace wattspan
