#pragma once
// A policy that searches needs the simulator, which a node lacks. Its plans are made first, and lie with the
// recordings.
#include "experiments/experiment.hpp"
#include "runtime/machine.hpp"

namespace wattspan {

/// Makes the plans that the folder lacks.
void plan_for_node(const std::filesystem::path& experiment_file, double scale, const std::filesystem::path& folder,
                   const MachineMaker& make_machine);

/// The run's policy, loaded. If it searches, it follows its plan instead.
Policy policy_for_node(const Experiment& experiment, const RunKey& key, double scale,
                       const std::filesystem::path& folder);

/// Of all that makes the run.
std::string run_hash(const Experiment& experiment, const RunKey& key, std::string_view workload_hash);

}  // namespace wattspan
