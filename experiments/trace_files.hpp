#pragma once
#include <filesystem>

#include "runtime/ledger.hpp"

namespace wattspan {

/// Makes the folder, and writes the tables and the Perfetto trace of a finished run there.
void write_trace_files(const Ledger& ledger, const Trace& trace, const std::filesystem::path& folder);
/// The tasks, copies, chunks and clocks of a real run. Their energy is not measured, and stays empty.
void write_recorded_tables(const Ledger& ledger, const Trace& trace, const std::filesystem::path& folder);

}  // namespace wattspan
