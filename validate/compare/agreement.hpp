#pragma once
#include <array>

#include "validate/compare/prediction.hpp"

namespace wattspan {

/// A figure that is compared.
struct Measure {
    std::string_view name;
    std::string_view column;
    std::string_view unit;
    double Totals::* figure;
    bool is_objective = true;  ///< else it only explains the others
};
inline constexpr std::array<Measure, 4> measures = {{{"makespan", "makespan_s", "s", &Totals::makespan},
                                                     {"GPU energy", "gpu_energy_j", "J", &Totals::gpu},
                                                     {"CPU energy", "cpu_energy_j", "J", &Totals::cpu},
                                                     {"bytes moved", "bytes_moved", "B", &Totals::bytes_moved, false}}};

/// A recording and what came of it.
struct Case {
    std::string name;
    std::string fault;  ///< empty if it was validated
    Recording recording;
    Simulated prediction;
};

/// The recordings of one platform, workload, policy and seed. Its figures are their medians.
struct Repeats {
    std::vector<const Case*> cases;

    const Case& typical() const;
    double median_of(Course Simulated::* course, const Measure& measure) const;
    /// Relative to the measured figure; above 0 if the simulation gives more.
    double error(Course Simulated::* course, const Measure& measure) const;
    /// The measured figures' range over their median; unknown for one recording.
    double spread(const Measure& measure) const;
    /// Without the policy.
    std::string title() const;
    const std::string& policy() const { return cases.front()->recording.policy_label; }
};

/// The policies that ran one workload on one platform, by a measure.
struct Ranking {
    const Measure* measure;
    Id policies;
    double tau;
    const Repeats* simulated_winner;
    const Repeats* measured_winner;
    double loss;  ///< of picking the simulated winner, as a share of the best measured figure
};

struct KernelError {
    std::string_view device;
    std::string_view kernel;
    KernelTime sum;
};

/// How the simulations agree with the recordings. It points into the cases.
struct Agreement {
    explicit Agreement(const std::vector<Case>& cases);
    Agreement(const Agreement&) = delete;
    Agreement& operator=(const Agreement&) = delete;

    std::vector<Repeats> runs;
    std::vector<Ranking> rankings;
    std::vector<KernelError> kernels;
};

}  // namespace wattspan
