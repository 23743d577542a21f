#pragma once
#include "node/cpu.hpp"
#include "node/gpu.hpp"
#include "support/quantity.hpp"

namespace wattspan {

/// What an empty task takes under the real runtime, in a chain on one worker: the CPU's, or the first GPU's of `type`.
Seconds time_of_empty_task(const Cpu& cpu, const FoundGpus& found, const std::string& type, bool on_gpu);

}  // namespace wattspan
