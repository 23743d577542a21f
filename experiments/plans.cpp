#include "experiments/plans.hpp"

#include <fmt/format.h>

#include "runtime/evaluator.hpp"
#include "support/csv.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"

namespace wattspan {
namespace {
namespace fs = std::filesystem;

fs::path plan_path(const Experiment& experiment, const RunKey& key, double scale, const fs::path& folder) {
    return folder / "plans" / (run_hash(experiment, key, scale == 1 ? "" : fmt::to_string(scale)) + ".csv");
}

std::string plan_table(const Experiment& experiment, const RunKey& key, double scale,
                       const MachineMaker& make_machine) {
    const Policy& policy = experiment.policies[key.policy];
    const Workload workload = scaled(*experiment.make_workload(key), scale);
    const Costs costs(workload, experiment.platforms[key.platform]);
    const Policy found = searched(policy, costs, key.luck(), make_machine);
    if (found.governor && !policy.governor)
        policy.blame(R"(a real run cannot follow planned clocks; give it "clocks": "highest")");
    const Plan plan = try_policy(found, costs, key.luck(), make_machine).plan;
    if (plan.tasks.empty()) policy.blame("it found no plan that runs; `run` says why");
    std::string table = "task,worker,workers\n";
    for (Id at = 0; at < count(plan.tasks); ++at)
        table += CsvLine(workload.task_ids[plan.tasks[at]], plan.workers[at].front(),
                         fmt::to_string(fmt::join(plan.workers[at], " ")))
                     .text();
    return table;
}
}  // namespace

std::string run_hash(const Experiment& experiment, const RunKey& key, std::string_view workload_hash) {
    const auto [platform, workload, policy, noise] = experiment.roster.entries_of(key);
    return content_hash(fmt::format("{} {} {} {} {} {} {}", workload_hash, workload->content, platform->content,
                                    policy->content, policy->label, key.instance, key.seed))
        .substr(0, 8);
}

void plan_for_node(const fs::path& experiment_file, double scale, const fs::path& folder,
                   const MachineMaker& make_machine) {
    const Experiment experiment = read_experiment(read_file(experiment_file));
    std::vector<RunKey> keys = experiment.roster.runs;
    std::erase_if(keys, [&](const RunKey& key) {
        return !experiment.policies[key.policy].search || fs::exists(plan_path(experiment, key, scale, folder));
    });
    for (const RunKey& key : keys) {
        // Each may be on another platform.
        const Reply table = in_child([&] { return Packet(plan_table(experiment, key, scale, make_machine)); });
        table.check(experiment.roster.run_label(key));
        fs::create_directories(folder / "plans");
        write_file(plan_path(experiment, key, scale, folder), table.packet.bytes);
    }
}

Policy policy_for_node(const Experiment& experiment, const RunKey& key, double scale, const fs::path& folder) {
    Policy policy = experiment.policies[key.policy].loaded();
    if (!policy.search) return policy;
    const fs::path path = plan_path(experiment, key, scale, folder);
    if (!fs::exists(path))
        policy.blame("its plan needs the simulator; `wattspan execute` makes it, for built-in choices");
    const std::string entry = fmt::format(R"({{"name": "replay", "file": {}}})", json_string(path.string()));
    policy.make_placement = read_policy_entry(JsonNode::parse(entry, "")).front().make_placement;
    policy.search = nullptr;
    return policy;
}

}  // namespace wattspan
