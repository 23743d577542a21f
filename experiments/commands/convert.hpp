#pragma once
#include <filesystem>
#include <string>

namespace wattspan {

struct ConvertOptions {
    std::string workload;  ///< a path, a generator's name, or an experiment's entry as JSON
    std::filesystem::path output;
    std::string format;  ///< empty to go by the output's ending
    std::string platform = "workstation";
};

void convert_workload(const ConvertOptions& options);

}  // namespace wattspan
