#include "experiments/commands/catalogue.hpp"

#include "models/platform_file.hpp"
#include "policies/plugin_loader.hpp"
#include "support/children.hpp"
#include "support/error.hpp"
#include "workloads/recipe.hpp"

namespace wattspan {
namespace {
std::string entry(std::string_view name, std::string_view help, const std::vector<Parameter>& parameters = {}) {
    std::string text = fmt::format("  {:19}{}\n", name, help);
    for (const Parameter& parameter : parameters)
        text += fmt::format("      {:17}{} [{}{}{}]\n", parameter.name, parameter.help, parameter.range,
                            parameter.fallback.empty() ? "" : "; default ", parameter.fallback);
    return text;
}

template <class Kind>
std::string section(std::string_view title, const std::vector<Kind>& kinds) {
    if (kinds.empty()) return "";
    std::string text = fmt::format("{}\n", title);
    for (const Kind& kind : kinds)
        text += entry(kind.name, kind.help + (kind.clairvoyant ? " (clairvoyant)" : ""), kind.parameters);
    return text + '\n';
}

std::string sections(const Kinds& kinds) {
    return section("Policies", kinds.placements) + section("Splits (a policy's \"split\")", kinds.splits) +
           section("Admissions (its \"admission\")", kinds.admissions) +
           section("Governors (its \"governor\")", kinds.governors);
}
}  // namespace

std::string catalogue_of(const std::string& plugin) {
    const Reply reply = in_child([&] { return Packet(sections(load_plugin(plugin, usual_patience))); });
    reply.check("plug-in " + plugin);
    return reply.packet.bytes;
}

std::string catalogue() {
    std::string text = sections({placements(), splits(), admissions(), governors()}) +
                       section("Estimates (its \"estimates\")", estimates_kinds()) + "Generators\n";
    for (const Generator& generator : generators()) text += entry(generator.name, generator.help, generator.parameters);
    text += "\nBuilt-in platforms (`inspect` shows which figures are assumed)\n";
    for (const auto& [name, json] : built_in_platforms())
        text += entry(name, JsonNode::parse(json, name).at("description").text());
    return text;
}

}  // namespace wattspan
