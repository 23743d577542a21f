#pragma once
#include "support/parameters.hpp"

namespace wattspan {

/// What a policy's parameter `objective` tells it to lower: the makespan, the energy, or their product.
struct Objective {
    explicit Objective(const Arguments& given)
        : weighs_time(!given.is("objective", "energy")), weighs_energy(!given.is("objective", "makespan")) {}

    double operator()(Seconds time, Joules energy) const {
        return (weighs_time ? time : 1) * (weighs_energy ? energy : 1);
    }

    bool weighs_time;
    bool weighs_energy;
};

}  // namespace wattspan
