#include "policies/estimates.hpp"

#include "models/kernel_file.hpp"
#include "support/random.hpp"

namespace wattspan {
namespace {
class Biased final : public Estimates {
public:
    Biased(const Arguments& given, const Costs& costs)
        : types_(costs.platform().types), cpu_(given.number("cpu")), gpu_(given.number("gpu")) {}

    Seconds work(TaskId /*task*/, TypeId type, Seconds modelled) const override {
        return modelled * (types_[type].kind == Kind::cpu ? cpu_ : gpu_);
    }

private:
    const std::vector<DeviceType>& types_;
    double cpu_;
    double gpu_;
};

class Noisy final : public Estimates {
public:
    Noisy(const Arguments& given, const Costs& costs) : costs_(costs), variation_(given.number("variation")) {}

    void start(std::uint64_t seed) override {
        const Random random(seed, "estimates");
        for (TaskId task = 0; task < count(costs_.workload().tasks); ++task)
            for (const Random own = random.about(costs_.workload().identity_of(task));
                 const DeviceType& type : costs_.platform().types)
                errors_.push_back(own.about(type.name).factor(variation_));
    }
    Seconds work(TaskId task, TypeId type, Seconds modelled) const override {
        return modelled * errors_[task * costs_.platform().types.size() + type];
    }

private:
    const Costs& costs_;
    double variation_;
    std::vector<double> errors_;
};

/// Means of what it has been shown: for each kernel and device type, or over all.
class Means : public Estimates {
public:
    Means(const Costs& costs, bool by_kernel)
        : workload_(costs.workload()),
          types_(costs.platform().types.size()),
          by_kernel_(by_kernel ? (workload_.kernels.size() + 1) * types_ : 0) {}

    /// A type that has not run the kernel seems twice as fast as the best that has, so that it is tried.
    Seconds work(TaskId task, TypeId type, Seconds /*modelled*/) const override {
        Seconds best = infinite;
        for (TypeId other = 0; !by_kernel_.empty() && other < types_; ++other) {
            const Mean& mean = by_kernel_[place(task, other)];
            if (mean.tasks > 0 && other == type) return mean.sum / mean.tasks;
            if (mean.tasks > 0) best = std::min(best, mean.sum / mean.tasks);
        }
        return best != infinite ? best / 2 : all_.tasks > 0 ? all_.sum / all_.tasks : 1;
    }

protected:
    void add(TaskId task, TypeId type, Seconds work) {
        all_.add(work);
        if (!by_kernel_.empty()) by_kernel_[place(task, type)].add(work);
    }

private:
    struct Mean {
        Seconds sum = 0;
        double tasks = 0;

        void add(Seconds work) { *this = {sum + work, tasks + 1}; }
    };

    std::size_t place(TaskId task, TypeId type) const {
        return std::min(workload_.tasks[task].kernel, count(workload_.kernels)) * types_ + type;
    }

    const Workload& workload_;
    std::size_t types_;
    std::vector<Mean> by_kernel_;
    Mean all_;
};

template <bool by_kernel>
class ModelledMeans final : public Means {
public:
    ModelledMeans(const Arguments& /*given*/, const Costs& costs) : Means(costs, by_kernel) {
        for (TaskId task = 0; task < count(costs.workload().tasks); ++task)
            for (TypeId type = 0; type < count(costs.platform().types); ++type)
                if (costs.workers(task, type) > 0) add(task, type, costs.work(task, type));
    }
};

class Learned final : public Means {
public:
    Learned(const Arguments& /*given*/, const Costs& costs) : Means(costs, true) {}
    void observe(TaskId task, TypeId type, Seconds work) override { add(task, type, work); }
};
}  // namespace

const std::vector<EstimatesKind>& estimates_kinds() {
    static const std::vector<EstimatesKind> all = {
        {"modelled", "the platform's models, as they are"},
        {"biased",
         "those times, multiplied",
         {number_parameter("cpu", 1, 1e-6, 1e6, "on CPUs, by this"),
          number_parameter("gpu", 1, 1e-6, 1e6, "on GPUs, by this")},
         construct<Biased>},
        {"noisy",
         "those times, each with a log-normal error of its own",
         {number_parameter("variation", 0.3, 0, most_spread, "its coefficient of variation")},
         construct<Noisy>},
        {"mean", "only the mean of each kernel on each device type", {}, construct<ModelledMeans<true>>},
        {"none", "one time for all tasks on all devices", {}, construct<ModelledMeans<false>>},
        {"learned", "the mean of each kernel on each device type so far; not for planners", {}, construct<Learned>}};
    return all;
}

}  // namespace wattspan
