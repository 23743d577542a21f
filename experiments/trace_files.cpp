#include "experiments/trace_files.hpp"

#include <fmt/format.h>

#include <ranges>

#include "experiments/power_steps.hpp"
#include "support/csv.hpp"
#include "support/json.hpp"

namespace wattspan {
namespace {

class TraceWriter {
public:
    /// Unless `with_energy`, a task's and a copy's is left empty.
    TraceWriter(const Ledger& ledger, const Trace& trace, bool with_energy)
        : ledger_(ledger),
          trace_(trace),
          platform_(ledger.costs().platform()),
          workload_(ledger.costs().workload()),
          with_energy_(with_energy),
          power_(with_energy ? power_steps(ledger, trace) : std::vector<PowerStep>()) {}

    void tasks(const std::filesystem::path& path) const {
        CsvWriter table(path, "task,job,kernel,device,worker,sequence,start_s,end_s,energy_j,workers");
        for (Id sequence = 0; sequence < count(trace_.tasks); ++sequence) {
            const TaskId task = trace_.tasks[sequence];
            const auto workers = trace_.workers[sequence];
            const DeviceId device = platform_.device_of_worker[workers.front()];
            table.row(workload_.task_ids[task],
                      workload_.jobs.empty() ? "" : workload_.jobs[workload_.tasks[task].job].id,
                      workload_.kernel_of(task), platform_.type_of(device).name, workers.front(), sequence,
                      ledger_.start_of(task), ledger_.end_of(task), with_energy_ ? trace_.energies[task] : unknown,
                      workers.size() > 1 ? fmt::to_string(fmt::join(workers, " ")) : "");
        }
        table.close();
    }

    /// Back from the last task to end: each waited longest for the one before it, as its predecessor or on its worker.
    void critical_chain(const std::filesystem::path& path) const {
        std::vector<TaskId> holder(workload_.tasks.size(), none);
        std::vector<TaskId> last_on(platform_.device_of_worker.size(), none);
        const auto later = [&](TaskId a, TaskId b) {
            return a == none || (b != none && ledger_.end_of(b) > ledger_.end_of(a)) ? b : a;
        };
        TaskId last = none;
        for (Id sequence = 0; sequence < count(trace_.tasks); ++sequence) {
            const TaskId task = trace_.tasks[sequence];
            for (const TaskId earlier : workload_.predecessors[task]) holder[task] = later(holder[task], earlier);
            for (const WorkerId worker : trace_.workers[sequence])
                holder[task] = later(holder[task], std::exchange(last_on[worker], task));
            if (holder[task] != none && ledger_.end_of(holder[task]) < workload_.tasks[task].release)
                holder[task] = none;
            last = later(task, last);
        }
        std::vector<TaskId> chain;
        for (; last != none; last = holder[last]) chain.push_back(last);
        CsvWriter table(path, "task,start_s,end_s");
        for (const TaskId task : std::views::reverse(chain))
            table.row(workload_.task_ids[task], ledger_.start_of(task), ledger_.end_of(task));
        table.close();
    }

    void transfers(const std::filesystem::path& path) const {
        CsvWriter table(path, "item,from,to,bytes,start_s,end_s,energy_j,kind,task");
        for (const auto& [copy, start, end, energy] : trace_.transfers)
            table.row(item_name(copy.item), platform_.memory_name(copy.from), platform_.memory_name(copy.to),
                      copy.bytes, start, end, with_energy_ ? energy : unknown, kind_of(copy),
                      workload_.task_ids[copy.task]);
        table.close();
    }

    void memory(const std::filesystem::path& path) const {
        CsvWriter table(path, "time_s,memory,item,change,bytes");
        for (const auto& [time, memory, item, taken, bytes] : trace_.space_changes)
            table.row(time, platform_.memory_name(memory), item_name(item), taken ? "take" : "free", bytes);
        table.close();
    }

    void chunks(const std::filesystem::path& path) const {
        if (trace_.chunks.empty()) return;
        CsvWriter table(path, "task,round,device,share,start_s,end_s");
        for (const auto& [task, round, device, share, start, end] : trace_.chunks)
            table.row(workload_.task_ids[task], round, platform_.device_name(device), share, start, end);
        table.close();
    }

    void schedule(const std::filesystem::path& folder) const {
        tasks(folder / "tasks.csv");
        transfers(folder / "transfers.csv");
        chunks(folder / "chunks.csv");
        clocks(folder / "clocks.csv");
    }

    void clocks(const std::filesystem::path& path) const {
        if (trace_.clock_changes.empty()) return;
        CsvWriter table(path, "time_s,device,core_mhz,memory_mhz,power_limit_w");
        const auto if_set = [](double figure) { return figure > 0 ? figure : unknown; };
        for (const auto& [time, device, setting] : trace_.clock_changes) {
            const Clocks& own = platform_.type_of(device).settings[setting];
            table.row(time, platform_.device_name(device), if_set(own.core_mhz), if_set(own.memory_mhz),
                      if_set(own.power_limit));
        }
        table.close();
    }

    void devices(const std::filesystem::path& path) const {
        CsvWriter table(path, "device,type,kind,node,first_worker,workers,energy_j");
        for (DeviceId id = 0; id < count(platform_.devices); ++id) {
            const Device& device = platform_.devices[id];
            table.row(platform_.device_name(id), platform_.type_of(id).name, part_kind(platform_, id),
                      platform_.nodes[device.node].name, device.first_worker, device.workers,
                      ledger_.device_energy(id));
        }
        table.close();
    }

    void power(const std::filesystem::path& path) const {
        CsvWriter table(path, "time_s,device,kind,power_w");
        for (const auto& [time, part, power] : power_)
            table.row(time, part_name(platform_, part), part_kind(platform_, part), power);
        table.close();
    }

    /// Chrome's trace event format, in which a device is a process and a worker a thread. Both count from 1, as
    /// Perfetto gives 0 a meaning of its own.
    void perfetto(const std::filesystem::path& path) const {
        OutputFile file(path);
        const Id copies = count(platform_.devices) + 3;
        const auto event = [&](std::string_view phase, std::string_view name, Id process, std::string_view rest) {
            file.write(fmt::format(R"({{"ph":"{}","name":{},"pid":{},{}}},)"
                                   "\n",
                                   phase, json_string(name), process, rest));
        };
        const auto named = [](std::string_view name) {
            return fmt::format(R"("args":{{"name":{}}})", json_string(name));
        };
        file.write(fmt::format(R"({{"format":{},"traceEvents":[)"
                               "\n",
                               format_version));
        for (Id part = 0; part + 1 < copies; ++part)
            event("M", "process_name", part + 1, named(part_name(platform_, part)));
        std::vector<bool> is_named(platform_.device_of_worker.size());
        const auto bar = [&](TaskId task, WorkerId worker, Seconds start, Seconds end) {
            const Id process = platform_.device_of_worker[worker] + 1;
            const Id thread = copies + 1 + worker;  // threads and processes share their numbers
            if (!is_named[worker])
                event("M", "thread_name", process,
                      fmt::format(R"("tid":{},{})", thread, named(fmt::format("worker {}", worker))));
            is_named[worker] = true;
            event("X", workload_.task_ids[task], process,
                  fmt::format(R"("tid":{},"ts":{:.3f},"dur":{:.3f})", thread, nanoseconds(start) / 1000,
                              (nanoseconds(end) - nanoseconds(start)) / 1000));
        };
        for (Id sequence = 0; sequence < count(trace_.tasks); ++sequence) {
            const TaskId task = trace_.tasks[sequence];
            if (workload_.tasks[task].divisible && !trace_.chunks.empty()) continue;
            for (const WorkerId worker : trace_.workers[sequence])
                bar(task, worker, ledger_.start_of(task), ledger_.end_of(task));
        }
        for (const Trace::Chunk& chunk : trace_.chunks)
            for (Id at = 0; at < platform_.devices[chunk.device].workers; ++at)
                bar(chunk.task, platform_.devices[chunk.device].first_worker + at, chunk.start, chunk.end);
        for (Id id = 0; const auto& [copy, start, end, energy] : trace_.transfers) {
            const std::string name = "into " + platform_.memory_name(copy.to);
            const std::string common = fmt::format(R"("cat":"copy","id2":{{"local":{}}})", ++id);
            event("b", name, copies,
                  fmt::format(R"({},"ts":{:.3f},"args":{{"item":{},"from":{},"kind":"{}"}})", common,
                              nanoseconds(start) / 1000, json_string(item_name(copy.item)),
                              json_string(platform_.memory_name(copy.from)), kind_of(copy)));
            event("e", name, copies, fmt::format(R"({},"ts":{:.3f})", common, nanoseconds(end) / 1000));
        }
        for (const auto& [time, part, power] : power_)
            if (is_known(power))
                event("C", "power", part + 1,
                      fmt::format(R"("ts":{:.3f},"args":{{"W":{}}})", nanoseconds(time) / 1000, power));
        file.write(fmt::format(R"({{"ph":"M","name":"process_name","pid":{},{}}}]}})"
                               "\n",
                               copies, named("copies")));
        file.close();
    }

private:
    std::string_view item_name(DataId item) const { return item == none ? "" : workload_.item_ids[item]; }
    static std::string_view kind_of(const Copy& copy) {
        return copy.item == none ? "chunk" : copy.is_write_back ? "write-back" : "fetch";
    }
    /// Whole ones, so that a task ends exactly where the next starts.
    static double nanoseconds(Seconds time) { return std::round(time * 1e9); }

    const Ledger& ledger_;
    const Trace& trace_;
    const Platform& platform_;
    const Workload& workload_;
    bool with_energy_;
    std::vector<PowerStep> power_;
};
}  // namespace

void write_trace_files(const Ledger& ledger, const Trace& trace, const std::filesystem::path& folder) {
    std::filesystem::create_directories(folder);
    const TraceWriter writer(ledger, trace, true);
    writer.schedule(folder);
    writer.critical_chain(folder / "critical_path.csv");
    writer.memory(folder / "memory.csv");
    writer.devices(folder / "devices.csv");
    writer.power(folder / "power.csv");
    writer.perfetto(folder / "perfetto.json");
}

void write_recorded_tables(const Ledger& ledger, const Trace& trace, const std::filesystem::path& folder) {
    TraceWriter(ledger, trace, false).schedule(folder);
}

}  // namespace wattspan
