#pragma once
#include "report/standings.hpp"

namespace wattspan {

/// The page needs no other file and no network. `overall` are on all the cases, for each measure that is compared.
void write_page(const Results& results, const std::vector<Standings>& overall, const std::filesystem::path& path);

}  // namespace wattspan
