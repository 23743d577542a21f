#pragma once
#include <string>

namespace wattspan {

/// The policies, generators and built-in platforms that an experiment can name, as text.
std::string catalogue();
/// The same, of a plug-in's choices.
std::string catalogue_of(const std::string& plugin);

}  // namespace wattspan
