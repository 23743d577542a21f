#pragma once
#include <string>

namespace wattspan {

/// Checks and summarises a workload, platform or experiment file, or a built-in platform.
std::string inspect(const std::string& name, bool as_json);

}  // namespace wattspan
