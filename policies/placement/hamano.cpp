// Our reading of Hamano, Endo and Matsuoka, IPDPS 2009.
#include <unordered_map>

#include "policies/choice.hpp"
#include "policies/placement/all.hpp"
#include "policies/toolkit/factor_order.hpp"
#include "policies/toolkit/idle_workers.hpp"
#include "policies/toolkit/objective.hpp"

namespace wattspan {
namespace {
using ByKind = std::array<double, 2>;

/// Above idle.
Watts power_of_a_worker(const Platform& platform, Kind kind) {
    Watts power = 0;
    for (const DeviceType& type : platform.types)
        if (type.kind == kind && !type.devices.empty())
            power += (type.busy_power - type.idle_power) * count(type.devices);
    return power / platform.workers_of(kind);
}

/// The factor at which a task takes as much energy above idle on either kind.
double break_even(const Platform& platform) {
    const double factor = power_of_a_worker(platform, Kind::gpu) / power_of_a_worker(platform, Kind::cpu);
    return std::isfinite(factor) ? factor : 1;
}

class Hamano final : public Placement {
public:
    explicit Hamano(const Setting& setting)
        : idle_(setting.platform),
          is_fixed_(setting.arguments.has("threshold")),
          objective_(setting.arguments),
          idle_power_(setting.platform.idle_power()),
          workers_{1.0 * setting.platform.workers_of(Kind::cpu), 1.0 * setting.platform.workers_of(Kind::gpu)},
          order_(is_fixed_ ? setting.arguments.number("threshold") : break_even(setting.platform)) {}

    void decide(View& view) override {
        idle_.update(view);
        for (const TaskId task : view.newly_ended()) {
            const auto [kind, workers, end] = running_.extract(task).mapped();
            busy_.at(kind) -= workers;
            busy_until_.at(kind) = busy_.at(kind) > 0 ? busy_until_.at(kind) - workers * end : 0;
        }
        order_.add(view, view.newly_ready());
        if (!is_fixed_) adapt(view);
        while (start_one(view, Kind::cpu) || start_one(view, Kind::gpu)) {
        }
    }

private:
    struct Running {
        std::size_t kind;
        Id workers;
        Seconds end;
    };

    /// Each step moves the threshold past one task.
    void adapt(const View& view) {
        const auto cost_with = [&](const RatedTask& task, Kind kind, bool is_below) {
            auto [cpu, gpu] = order_.demand();
            if (kind == Kind::cpu && !is_below)
                std::tie(cpu, gpu) = std::pair(cpu + task.demand[0], gpu - task.demand[1]);
            if (kind == Kind::gpu && is_below)
                std::tie(cpu, gpu) = std::pair(cpu - task.demand[0], gpu + task.demand[1]);
            return objective(view.now(), cpu, gpu, task.time.at(static_cast<Id>(kind)));
        };
        const auto gains = [&](const RatedTask* task, bool is_below) {
            return task != nullptr &&
                   (cost_with(*task, Kind::cpu, is_below) < cost_with(*task, Kind::gpu, is_below)) != is_below;
        };
        while (gains(order_.first_above(), false)) order_.cross(view, *order_.first_above());
        while (gains(order_.last_below(), true)) order_.cross(view, *order_.last_below());
    }

    /// Of the running and the waiting tasks, if each kind shares its work out evenly.
    double objective(Seconds now, const Demand& cpu, const Demand& gpu, Seconds shortest) const {
        const auto span = [&](std::size_t kind, const Demand& demand) {
            return (std::max(0.0, busy_until_.at(kind) - now * busy_.at(kind)) + demand.worker_time) /
                   workers_.at(kind);
        };
        const Seconds time = std::max({shortest, span(0, cpu), span(1, gpu)});
        return objective_(time, idle_power_ * time + cpu.energy + gpu.energy);
    }

    bool start_one(View& view, Kind kind) {
        const auto task =
            order_.take(kind, [&](const RatedTask& own) { return idle_.first_device(view, own.task, kind) != none; });
        if (!task) return false;
        const DeviceId device = idle_.first_device(view, task->task, kind);
        idle_.start(view, task->task, device);
        const TypeId type = view.platform().devices[device].type;
        const Running running{static_cast<Id>(kind), view.workers(task->task, type),
                              view.now() + view.time(task->task, type)};
        running_[task->task] = running;
        busy_.at(running.kind) += running.workers;
        busy_until_.at(running.kind) += running.workers * running.end;
        return true;
    }

    IdleWorkers idle_;
    bool is_fixed_;
    Objective objective_;
    Watts idle_power_;
    ByKind workers_;
    FactorOrder order_;
    std::unordered_map<TaskId, Running> running_;
    ByKind busy_{};
    ByKind busy_until_{};  // summed over the busy workers
};
}  // namespace

PlacementKind hamano() {
    PlacementKind kind = online<Hamano>(
        "hamano", "GPUs take the tasks that they speed up most, and CPUs those below a threshold that adapts",
        {choice_parameter("objective", {"edp", "energy", "makespan"}, "what the threshold adapts to"),
         number_parameter("threshold", {}, 0, 1e9, "fixes it; 0 leaves CPUs what only they can run")});
    kind.queues_ahead = false;
    kind.check = [](const Arguments& given, const Costs& costs) {
        if (!given.has("threshold") && Objective(given).weighs_energy) require_power(costs);
    };
    return kind;
}

}  // namespace wattspan
