#include "validate/compare/prediction.hpp"

#include <map>

#include "runtime/run.hpp"
#include "support/error.hpp"
#include "support/random.hpp"
#include "workloads/readers/read.hpp"

namespace wattspan {
namespace {
constexpr std::size_t most_charted_tasks = 30'000;

Course simulate(const Costs& costs, const Policy& policy, std::uint64_t seed, const MachineMaker& make_machine) {
    const Ledger ledger = run(TrueTimes(costs, {}, seed), policy, seed, make_machine, true);
    Course course{ledger.totals()};
    if (const auto& trace = ledger.trace())
        for (Id at = 0; const TaskId task : trace->tasks)
            course.bars.push_back({task, trace->workers[at++].front(), ledger.start_of(task), ledger.end_of(task)});
    return course;
}

/// A `replay` names a file that was left behind, but the recording has the same schedule.
JsonNode with_recorded_schedule(const JsonNode& entry, const Recording& recording) {
    const auto name = entry.is_object() ? entry.find("name") : std::nullopt;
    if (!name || lower_case(name->text()) != "replay") return entry;
    std::string members = R"("file": )" + json_string((recording.folder / "tasks.csv").string());
    for (const auto& [key, value] : entry.members())
        if (key != "file" && key != "schedule") members += fmt::format(", {}: {}", json_string(key), value.dump());
    return JsonNode::parse('{' + members + '}', "");
}

std::optional<Policy> own_policy(const Recording& recording, std::string& why_not) try {
    if (!recording.policy) throw Error("it names no policy");
    // A recording may come from anyone, so it must not make this program run code.
    if (recording.policy->is_object() && recording.policy->find("plugin")) throw Error("its policy is a plug-in's");
    std::vector<Policy> policies = read_policy_entry(with_recorded_schedule(*recording.policy, recording));
    if (policies.size() > 1) throw Error("its policy is a sweep");
    return std::move(policies.front());
} catch (const Error& cause) {
    why_not = cause.what();
    return std::nullopt;
}

/// Tasks join their queues, and so prefetch, no earlier than they did under the recording's policy.
Policy replay_of(const Recording& recording, const std::optional<Policy>& own) {
    const std::string entry = fmt::format(R"({{"name": "replay", "file": {}, "queue": "{}"}})",
                                          json_string((recording.folder / "tasks.csv").string()),
                                          own && own->clairvoyant ? "at once" : "when ready");
    Policy policy = read_policy_entry(JsonNode::parse(entry, "")).front();
    if (!own) return policy;
    policy.prefetch = own->prefetch;
    policy.block_overhead = own->block_overhead;
    policy.split = own->split;
    policy.governor = own->governor;
    return policy;
}

std::vector<KernelTime> kernel_times(const Simulated& prediction, const Costs& costs) {
    std::vector<Seconds> replayed(prediction.replayed.bars.size());
    for (const Bar& bar : prediction.replayed.bars) replayed[bar.task] = bar.end - bar.start;
    std::map<std::tuple<TypeId, Id, double>, std::size_t> positions;
    std::vector<KernelTime> times;
    for (const auto& [task, worker, start, end] : prediction.measured.bars) {
        if (!is_known(end - start)) continue;
        const TypeId type = costs.platform().devices[costs.platform().device_of_worker[worker]].type;
        const double size = std::fmax(0, costs.workload().tasks[task].size);
        const auto [entry, is_new] = positions.try_emplace({type, prediction.kernel_of[task], size}, times.size());
        if (is_new) times.push_back({type, prediction.kernel_of[task], size, 0, 0, 0});
        KernelTime& sum = times[entry->second];
        ++sum.tasks;
        sum.measured += end - start;
        sum.replayed += replayed[task];
    }
    return times;
}
}  // namespace

Simulated predict_recording(const Recording& recording, const MachineMaker& make_machine) {
    TextFile file = read_file(recording.folder / "workload.json");
    Simulated prediction{.workload_hash = file.inputs->begin()->second};
    const Workload workload = read_workload(std::move(file));
    const Costs costs(workload, *recording.platform);
    prediction.workload = workload.name;
    prediction.measured = {recording.measured, read_recorded_tasks(recording, costs)};

    const std::optional<Policy> own = own_policy(recording, prediction.why_not_afresh);
    const std::uint64_t luck = luck_of(recording.seed, recording.instance);
    if (own) prediction.afresh = simulate(costs, *own, luck, make_machine);
    prediction.replayed = simulate(costs, replay_of(recording, own), luck, make_machine);

    for (const std::string_view kernel : workload.kernels.all()) prediction.kernels.emplace_back(kernel);
    prediction.kernels.emplace_back();
    for (const Task& task : workload.tasks)
        prediction.kernel_of.push_back(std::min(task.kernel, count(workload.kernels)));
    prediction.kernel_times = kernel_times(prediction, costs);
    if (workload.tasks.size() > most_charted_tasks) {
        prediction.measured.bars.clear();
        prediction.afresh.bars.clear();
        prediction.replayed.bars.clear();
        prediction.kernel_of.clear();
    }
    return prediction;
}

}  // namespace wattspan
