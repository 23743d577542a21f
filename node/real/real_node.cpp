#include "node/real/real_node.hpp"

#include <algorithm>
#include <future>

#include "support/error.hpp"

namespace wattspan {
namespace {
void run_twice(Worker& worker, const Kernel& kernel, int size) {
    const auto [buffers, operands] = OwnOperands(worker, kernel, size);
    kernel.fill(worker, size, operands);
    kernel.run(worker, size, operands);
    kernel.run(worker, size, operands);
    worker.wait();
}
}  // namespace

RealNode::RealNode(const Platform& platform, const Cpu& cpu, const FoundGpus& found)
    : platform_(platform), cpu_(cpu), gpus_(platform.memories.size()) {
    if (platform.nodes.size() > 1)
        throw Error(platform.origin, fmt::format("it has {} nodes, and a real run has one", platform.nodes.size()));
    for (const Device& device : platform.devices)
        if (device.memory == 0) cpu_workers_ += static_cast<int>(device.workers);
    if (cpu_workers_ > cpu.cores())
        throw Error(platform.origin,
                    fmt::format("it has {} CPU workers, and this node has {} cores", cpu_workers_, cpu.cores()));
    constexpr Id most_workers = 1024;  // each is a thread
    if (platform.device_of_worker.size() > most_workers)
        throw Error(platform.origin, fmt::format("its workers are past the limit of {} for a real run", most_workers));
    choose_gpus(found);

    int next_core = 0;
    int next_spare = cpu.cores();
    const auto spare_core = [&] {
        if (next_spare > cpu_workers_) return --next_spare;
        notes_.insert("too few cores are left to drive the GPUs, so tasks and copies there start late");
        return -1;
    };
    for (const DeviceId device : platform.device_of_worker) {
        const Processor& processor = processor_of(device);
        add_lane(processor, &processor == &cpu ? next_core++ : spare_core());
        if (const std::string& name = platform.type_of(device).name; name != type_name(processor.model()))
            notes_.insert(
                fmt::format("the device type '{}' runs on this node's '{}'", name, type_name(processor.model())));
    }
    for (const Gpu* gpu : std::span(gpus_).subspan(1)) {
        add_lane(*gpu, spare_core());
        add_lane(*gpu, spare_core());
        for (const Gpu* other : std::span(gpus_).subspan(1))
            if (other < gpu) gpu->connect(*other);
    }
}

/// A type takes the GPUs that calibration would give its name, and failing those any.
void RealNode::choose_gpus(const FoundGpus& found) {
    if (gpus_.size() - 1 > found.gpus.size())
        throw Error(platform_.origin,
                    fmt::format("it has {} GPUs, and this node has {}{}{}", gpus_.size() - 1, found.gpus.size(),
                                found.gpus.empty() ? ", as " : "", found.why_none));
    for (const bool by_name : {true, false}) {
        for (MemoryId memory = 1; memory < count(gpus_); ++memory) {
            const std::string& name = platform_.type_of(platform_.memories[memory].gpu).name;
            for (const auto& gpu : found.gpus)
                if (gpus_[memory] == nullptr && std::ranges::count(gpus_, gpu.get()) == 0 &&
                    (!by_name || type_name(gpu->model()) == name))
                    gpus_[memory] = gpu.get();
        }
    }
}

void RealNode::add_lane(const Processor& processor, int core) {
    Lane& lane = lanes_.emplace_back(Lane{&processor, core});
    on_thread_of(lane, [&] { lane.worker = processor.make_worker(); });
}

const Processor& RealNode::processor_of(DeviceId device) const {
    const Gpu* gpu = gpus_[platform_.devices[device].memory];
    return gpu != nullptr ? static_cast<const Processor&>(*gpu) : cpu_;
}

Id RealNode::lane_of_copy(MemoryId from, MemoryId to) const {
    return count(platform_.device_of_worker) + (to > 0 ? 2 * (to - 1) : 2 * (from - 1) + 1);
}

void RealNode::bind(const Lane& lane) const {
    if (lane.core >= 0) cpu_.bind(lane.core);
    if (lane.processor != &cpu_) lane.processor->bind(0);
}

void RealNode::on_thread_of(const Lane& lane, const std::function<void()>& work) const {
    std::async(std::launch::async, [&] {
        bind(lane);
        work();
    }).get();
}

void RealNode::check_libraries(const Costs& costs, const Programs& programs) const {
    for (TaskId task = 0; task < count(costs.workload().tasks); ++task) {
        for (DeviceId device = 0; programs.kernel(task) != nullptr && device < count(platform_.devices); ++device) {
            if (costs.workers(task, platform_.devices[device].type) == 0) continue;
            if (const std::string missing = processor_of(device).lacks(programs.kernel(task)->needs); !missing.empty())
                costs.workload().fail(task,
                                      fmt::format("it cannot run on {}: {}", platform_.device_name(device), missing));
        }
    }
}

void RealNode::warm_up(const Costs& costs, const Programs& programs) {
    constexpr int largest_on_cpus = 384;  // they have no code to load for each size, and are slow
    for (TaskId task = 0; task < count(costs.workload().tasks); ++task) {
        const Kernel* kernel = programs.kernel(task);
        const int size = kernel != nullptr ? static_cast<int>(costs.workload().tasks[task].size) : 0;
        for (TypeId type = 0; type < count(platform_.types); ++type) {
            const int used = platform_.types[type].kind == Kind::cpu ? std::min(size, largest_on_cpus) : size;
            if (costs.workers(task, type) == 0 || !warm_.emplace(type, kernel, used).second) continue;
            for (WorkerId worker = 0; worker < count(platform_.device_of_worker); ++worker) {
                if (platform_.devices[platform_.device_of_worker[worker]].type != type) continue;
                Lane& lane = lanes_[worker];
                on_thread_of(lane, [&] {
                    if (kernel != nullptr) return run_twice(*lane.worker, *kernel, used);
                    lane.load = std::make_unique<TimedLoad>(*lane.worker, lane.processor->width());
                });
            }
        }
    }
}

}  // namespace wattspan
