#pragma once
#include <cstdint>
#include <vector>

#include "models/costs.hpp"

namespace wattspan {

/// How far true task times scatter around their estimates.
struct Noise {
    double variation = 0;      ///< the coefficient of variation
    bool is_measured = false;  ///< then it is the platform's, for each kernel and device type
};

/// What tasks really take in one run: the estimates, each scaled by the task's own luck. No policy sees these.
class TrueTimes {
public:
    /// A task's luck follows from the seed and the task alone. Throws if measured noise lacks a spread.
    TrueTimes(const Costs& costs, Noise noise, std::uint64_t seed);

    const Costs& costs() const { return costs_; }
    double luck(TaskId task, TypeId type) const {
        return luck_.empty() ? 1 : luck_[task * columns_ + (columns_ > 1 ? type : 0)];
    }
    /// With the device to itself, launch included.
    Seconds time(TaskId task, TypeId type) const { return costs_.time(task, type) * luck(task, type); }

private:
    const Costs& costs_;
    std::size_t columns_;  // one for each type, if the noise differs between them
    std::vector<double> luck_;
};

}  // namespace wattspan
