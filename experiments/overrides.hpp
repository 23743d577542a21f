#pragma once
#include "support/json.hpp"

namespace wattspan {

/// The experiment after `--set KEY=VALUE`.
JsonNode overridden(const JsonNode& root, std::string_view assignment);

}  // namespace wattspan
