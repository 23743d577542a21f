#pragma once
#include "policies/policy.hpp"
#include "policies/toolkit/objective.hpp"

namespace wattspan {

/// By task, then device type. Empty for the highest clocks throughout.
using PlannedClocks = std::vector<SettingId>;

/// Spends a search's budget of evaluations, and keeps the best policy that it has seen.
class Judge {
public:
    struct Verdict {
        Trial trial;
        double score = infinite;  ///< the objective
        double guide = infinite;  ///< the same, with a little for tasks that end late, so that a plateau has a slope
    };

    Judge(const Arguments& given, const Policy& base, const Costs& costs, const Evaluator& evaluate);

    /// A baseline, which costs none of the budget.
    Verdict try_placement(PlacementMaker make_placement);
    Verdict try_plan(Plan plan, const PlannedClocks& clocks);

    /// The share of the budget that is spent. It is 1 once a bound shows that nothing is left to gain.
    double spent() const { return best_score_ <= bound_ ? 1 : 1.0 * evaluations_ / budget_; }
    bool weighs_energy() const { return objective_.weighs_energy; }
    const Policy& best() const { return best_; }

private:
    Verdict judge(Policy policy);

    const Policy& base_;
    const Evaluator& evaluate_;
    Id budget_;
    Objective objective_;
    double bound_ = 0;
    Id evaluations_ = 0;
    Policy best_;
    double best_score_ = infinite;
};

}  // namespace wattspan
