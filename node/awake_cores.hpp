#pragma once
#include "node/cpu.hpp"

namespace wattspan {

/// A core that has slept for long is slow for a while: its clock must rise, and a hypervisor may have put it on the
/// same physical core as another.
class AwakeCores {
public:
    explicit AwakeCores(const Cpu& cpu) : cpu_(cpu) {}

    /// Warms the first so many up, unless the last call had as many.
    void need(int cores);

private:
    const Cpu& cpu_;
    int awake_ = 1;
};

}  // namespace wattspan
