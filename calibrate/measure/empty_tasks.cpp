#include "calibrate/measure/empty_tasks.hpp"

#include "models/platform_file.hpp"
#include "node/real/real_machine.hpp"
#include "support/error.hpp"
#include "support/statistics.hpp"
#include "workloads/builder.hpp"

namespace wattspan {

Seconds time_of_empty_task(const Cpu& cpu, const FoundGpus& found, const std::string& type, bool on_gpu) {
    constexpr Id tasks = 2000;
    WorkloadBuilder builder("empty tasks", "");
    for (TaskId task = 0; task < tasks; ++task) {
        builder.add_task(std::to_string(task), {.time = 0});
        if (task > 0) builder.add_edge(task - 1, task);
    }
    const Workload workload = std::move(builder).build();
    const Platform platform = read_platform(JsonNode::parse(
        fmt::format(
            R"({{"device_types": {{{0}: {{"kind": "{1}"}}}}, "nodes": {{"name": "node", "devices": {{"type": {0}}}}}}})",
            json_string(type), name_of(on_gpu ? Kind::gpu : Kind::cpu)),
        "this node"));
    const Costs costs(workload, platform);
    const Programs programs(workload);
    RealNode node(platform, cpu, found);
    node.warm_up(costs, programs);
    Blocks blocks;
    blocks.reserve(node, workload);
    blocks.allocate();
    RunData data(node, blocks, workload);
    const Ledger ledger =
        run_for_real({node, programs, data}, costs, read_policy_entry(JsonNode::parse(R"("dmda")", "")).front(), 0);
    std::vector<Seconds> times(tasks);
    for (TaskId task = 0; task < tasks; ++task) times[task] = ledger.end_of(task) - ledger.start_of(task);
    return median(times);
}

}  // namespace wattspan
