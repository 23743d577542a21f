#include "workloads/workload.hpp"

#include <algorithm>
#include <bit>

#include "support/error.hpp"
#include "support/hash.hpp"

namespace wattspan {

std::uint64_t Workload::identity_of(TaskId task) const {
    std::uint64_t costs = 0;  // a sum, as the order of keyed times means nothing
    const auto add = [&](double figure) { costs += figure > 0 ? std::bit_cast<std::uint64_t>(figure) : 0; };
    for (const double figure : {tasks[task].flops, tasks[task].time, tasks[task].size}) add(figure);
    for (const KeyedTime& keyed : keyed_times[task]) add(keyed.time);
    return hash_text(task_ids[task], costs);
}

void Workload::fail(TaskId task, std::string_view cause) const {
    throw Error(fmt::format("{}: task '{}'", origin, task_ids[task]), cause);
}

Workload scaled(Workload workload, double scale) {
    if (scale == 1) return workload;
    for (TaskId id = 0; id < count(workload.tasks); ++id) {
        Task& task = workload.tasks[id];
        if (is_known(task.size)) workload.fail(id, "--scale cannot change a kernel's size; give a smaller one instead");
        for (double* figure : {&task.flops, &task.time, &task.release}) *figure *= scale;
    }
    for (KeyedTime& keyed : workload.keyed_times.values) keyed.time *= scale;
    for (Bytes& bytes : workload.traffic) bytes *= scale;
    for (Item& item : workload.items) item.bytes = std::round(item.bytes * scale);
    for (Job& job : workload.jobs) job.arrival *= scale;
    return workload;
}

Seconds longest_path(const Workload& workload, const std::vector<Seconds>& durations, bool with_releases) {
    std::vector<Seconds> ends(workload.tasks.size());
    Seconds longest = 0;
    for (const TaskId task : workload.topological_order) {
        Seconds start = with_releases ? workload.tasks[task].release : 0;
        for (const TaskId earlier : workload.predecessors[task]) start = std::max(start, ends[earlier]);
        ends[task] = start + durations[task];
        longest = std::max(longest, ends[task]);
    }
    return longest;
}

std::vector<std::vector<TaskId>> tasks_by_job(const Workload& workload) {
    std::vector<std::vector<TaskId>> tasks(workload.jobs.size());
    for (TaskId task = 0; task < count(workload.tasks); ++task) tasks[workload.tasks[task].job].push_back(task);
    return tasks;
}

}  // namespace wattspan
