#include "validate/execute/stage.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "workloads/readers/read.hpp"
#include "workloads/writer.hpp"

namespace wattspan {
namespace {
/// What runs is read from the text, so that it is what the recording says.
Workload read_back(const std::string& text, const WorkloadRecipe& recipe) {
    return read_workload(TextFile{fmt::format("workload '{}'", recipe.label), text, nullptr});
}
}  // namespace

Stage::Stage(const Experiment& experiment, const RunKey& key, double scale, RealNode& real_node)
    : node(real_node),
      text(native_json(scaled(*experiment.make_workload(key), scale))),
      workload(read_back(text, experiment.workloads[key.workload])),
      costs(workload, node.platform()),
      programs(workload),
      check(experiment.workloads[key.workload].generator, workload, programs) {
    node.check_libraries(costs, programs);
}

}  // namespace wattspan
