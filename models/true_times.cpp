#include "models/true_times.hpp"

#include "support/error.hpp"
#include "support/random.hpp"

namespace wattspan {
namespace {
double measured_variation(const Costs& costs, TaskId task, TypeId type) {
    if (costs.workers(task, type) == 0) return 0;
    if (const double spread = costs.spread(task, type); is_known(spread)) return spread;
    throw Error(costs.platform().origin, fmt::format(R"(the noise is "measured", but device type '{}' has no 'spread')",
                                                     costs.platform().types[type].name));
}
}  // namespace

TrueTimes::TrueTimes(const Costs& costs, Noise noise, std::uint64_t seed)
    : costs_(costs), columns_(noise.is_measured ? costs.platform().types.size() : 1) {
    if (noise.variation == 0 && !noise.is_measured) return;
    const Random random(seed, "noise");
    const Workload& workload = costs.workload();
    luck_.reserve(workload.tasks.size() * columns_);
    for (TaskId task = 0; task < count(workload.tasks); ++task)
        for (TypeId type = 0; type < columns_; ++type)
            luck_.push_back(random.about(workload.identity_of(task))
                                .factor(noise.is_measured ? measured_variation(costs, task, type) : noise.variation));
}

}  // namespace wattspan
