#pragma once
#include <filesystem>

namespace wattspan {

/// Writes a commented experiment to start from. Throws if the file is there.
void write_first_experiment(const std::filesystem::path& path);

}  // namespace wattspan
