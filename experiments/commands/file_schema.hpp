#pragma once
#include <string>
#include <string_view>

namespace wattspan {

/// The JSON Schema of an "experiment", "platform" or "workload" file.
std::string file_schema(std::string_view kind);

}  // namespace wattspan
