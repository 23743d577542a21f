#include <algorithm>

#include "policies/governor/all.hpp"
#include "policies/placement/all.hpp"
#include "policies/search/moves.hpp"

namespace wattspan {
namespace {
std::vector<std::string_view> baselines_for(const Costs& costs) {
    constexpr std::size_t most_for_quadratic = 5000;
    std::vector<std::string_view> names = {"heft",        "cpop",       "peft",           "mct",         "met",
                                           "energy-heft", "eager",      "work-stealing",  "round-robin", "dmda",
                                           "dmdas",       "heteroprio", "owner-computes", "hamano"};
    if (costs.workload().tasks.size() <= most_for_quadratic)
        names.insert(names.end(), {"lookahead", "dls", "etf", "min-min", "max-min", "sufferage"});
    return names;
}

bool copies_never_meet(const Costs& costs) {
    const auto is_empty = [](const Item& item) { return item.bytes == 0; };
    return !costs.platform().fair_sharing || costs.platform().memories.size() == 1 ||
           std::ranges::all_of(costs.workload().items, is_empty);
}

bool may_set_clocks(const Arguments& given) { return Objective(given).weighs_energy && given.is("clocks", "any"); }

Policy search_for_plan(const Arguments& given, const Policy& base, const Costs& costs, const Evaluator& evaluate) {
    Judge judge(given, base, costs, evaluate);
    Search search{costs, judge, Random(given.count("seed"), "search")};
    for (const std::string_view name : baselines_for(costs)) {
        const Policy baseline = read_policy_entry(JsonNode::parse(json_string(name), name)).front();
        Judge::Verdict verdict = judge.try_placement([baseline](const Costs& own, std::uint64_t seed) {
            if (baseline.check_placement) baseline.check_placement(own);
            return baseline.make_placement(own, seed);
        });
        if (verdict.score < search.current.score) search.current = std::move(verdict);
    }
    if (search.current.score == infinite) return judge.best();

    const bool sets_clocks = may_set_clocks(given) && !base.governor && check_clocks(costs.platform());
    if (copies_never_meet(costs) && !judge.weighs_energy()) {
        tune_list_scheduler(search, 0.1);
        anneal_on_timeline(search, 0.8);
    }
    if (sets_clocks) tune_clocks(search, 0.05);
    tune_list_scheduler(search, 0.35);
    if (sets_clocks) tune_clocks(search, 0.45);
    move_tasks(search, sets_clocks ? 0.9 : 1);
    if (sets_clocks) tune_clocks(search, 1);
    return judge.best();
}
}  // namespace

PlacementKind search() {
    return {
        .name = "search",
        .help = "improves the best baseline's plan, judged by simulating each change on the estimates",
        .parameters = {choice_parameter("objective", {"makespan", "energy", "edp"}, "what it lowers"),
                       count_parameter("budget", 1000, 1, 100'000'000, "simulations, beside those of the baselines"),
                       choice_parameter("clocks", {"any", "highest"},
                                        "that it may plan for energy or edp, if it has no governor"),
                       count_parameter("seed", 0, 0, none, "of its moves")},
        .clairvoyant = true,
        .check =
            [](const Arguments& given, const Costs& costs) {
                if (Objective(given).weighs_energy) require_power(costs);
                if (may_set_clocks(given)) check_clocks(costs.platform());
            },
        .search = search_for_plan};
}

}  // namespace wattspan
