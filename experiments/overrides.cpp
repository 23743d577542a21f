#include "experiments/overrides.hpp"

#include "experiments/sweep.hpp"
#include "policies/policy.hpp"
#include "support/error.hpp"
#include "workloads/recipe.hpp"

namespace wattspan {

JsonNode overridden(const JsonNode& root, std::string_view assignment) try {
    const std::size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string_view::npos) throw Error("expected KEY=VALUE");
    const std::string_view key = assignment.substr(0, equals);
    const JsonNode value = JsonNode::typed(assignment.substr(equals + 1));
    const JsonNode sweep = root.find("sweep").value_or(JsonNode::typed("{}"));
    if (names_a_field(key) || sweep.find(key)) return root.with("sweep", sweep.with_member(key, value));
    for (const auto& [axis, values] : sweep.members())
        if (names_a_field(axis) && key.starts_with(axis.substr(0, 5)) && key.ends_with(axis.substr(axis.find('.'))))
            throw Error(fmt::format("the sweep sets that field; use --set {}=", axis));
    if (key.starts_with("workloads")) return root.with(key, value, key_of_workload_name);
    if (key.starts_with("policies")) return root.with(key, value, key_of_policy_name);
    const bool lacks_limits = key.starts_with("limits.") && !root.find("limits");
    return (lacks_limits ? root.with("limits", JsonNode::typed("{}")) : root).with(key, value);
} catch (const Error& cause) {
    throw Error(fmt::format("--set {}", assignment), cause.what());
}

}  // namespace wattspan
