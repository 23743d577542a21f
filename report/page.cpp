#include "report/page.hpp"

#include <nlohmann/json.hpp>

#include "report/filters.hpp"
#include "report/finding.hpp"
#include "report/means.hpp"
#include "report/shell.hpp"
#include "report/trace_data.hpp"
#include "support/embed.hpp"
#include "support/shell.hpp"

WATTSPAN_EMBED(page_html, "page.html")
WATTSPAN_EMBED(study_script, "study.js")
WATTSPAN_EMBED(charts_script, "charts.js")
WATTSPAN_EMBED(schedule_script, "schedule.js")
WATTSPAN_EMBED(page_script, "page.js")

namespace wattspan {
namespace {
using Json = nlohmann::json;
using Run = Results::Run;

// Past these a page grows too large to send or open.
constexpr std::size_t most_traces = 60;
constexpr double most_traced_tasks = 250'000;
constexpr std::size_t most_rows_with_details = 50'000;
constexpr std::size_t most_slowdowns = 100'000;
constexpr std::size_t most_failures = 1000;

Json about(const JsonNode& experiment) {
    Json own = Json::object();
    for (const char* key :
         {"name", "description", "versions", "together", "inputs", "assumed", "model_errors", "notes", "text"})
        if (const auto value = experiment.find(key)) own[key] = Json::parse(value->dump());
    if (const auto file = experiment.find("file")) {
        std::vector<std::string> words = {"wattspan", "run", file->text()};
        for (const JsonNode& assignment : experiment.optional_items("set"))
            words.insert(words.end(), {"--set", assignment.text()});
        own["command"] = shell_words(words);
    }
    return own;
}

Json variants_json(const std::vector<Results::Variant>& variants) {
    Json all = Json::array();
    for (const Results::Variant& variant : variants) all.push_back({variant.label, variant.axes, variant.family});
    return all;
}

Json metrics_json(const std::vector<std::size_t>& positions) {
    Json all = Json::array();
    for (const std::size_t at : positions) {
        const auto& [column, title, unit, best] = metrics.at(at);
        all.push_back({{"column", column},
                       {"title", title},
                       {"unit", unit},
                       {"best", std::array{"min", "max", ""}.at(static_cast<std::size_t>(best))}});
    }
    return all;
}

void add_filters(const Results& results, const std::vector<Standings>& overall, Json& data) {
    const std::vector<Filter> filters = filters_of(results);
    for (const Filter& filter : filters)
        data["filters"].push_back(
            {{"name", filter.name}, {"is_axis", filter.is_axis}, {"values", filter.values.names().all()}});
    FloatRows cases{{"platform", "workload", "noise"}};
    for (std::size_t at = 0; at < filters.size(); ++at) cases.columns.push_back(std::to_string(at));
    for (Id own = 0; own < count(results.cases); ++own) {
        const auto [platform, workload, noise] = results.cases[own];
        cases.add({1.0 * platform, 1.0 * workload, 1.0 * noise});
        for (const Filter& filter : filters) cases.add({filter.value_of[own] == none ? -1.0 : filter.value_of[own]});
    }
    data["cases"] = cases.json();
    for (const auto& [choice, own_cases] : filtered_cases(results, filters)) {
        std::string key;
        for (const Id value : choice) key += (value == none ? "" : std::to_string(value)) + ',';
        for (const Standings& on_all : overall) {
            const Standings standings =
                own_cases.size() == results.cases.size() ? on_all : standings_on(results, own_cases, on_all.metric);
            std::vector<std::vector<std::string>> table = standings_table(results, standings);
            data["standings_header"] = table.front();
            Json rows = Json::array();
            for (std::size_t line = 1; const Standing& row : standings.rows) {
                rows.push_back(table[line++]);
                rows.back()[0] = row.policy;
            }
            data["standings"][key].push_back({{"finding", finding(results, standings)},
                                              {"rows", std::move(rows)},
                                              {"note", ranking_note(standings)}});
        }
    }
}

void add_once(std::vector<std::size_t>& figures, std::size_t figure) {
    if (std::ranges::count(figures, figure) == 0) figures.push_back(figure);
}

/// A row for each case and policy.
void add_means(const Results& results, Json& data) {
    std::vector<std::size_t> figures = results.shown;
    std::vector<std::size_t> plotted = results.compared();
    for (const std::size_t figure : {figure_in("makespan_s"), figure_in("energy_j")}) {
        add_once(figures, figure);
        add_once(plotted, figure);
    }
    if (std::min(results.runs.size(), results.cases.size() * results.policies.size()) <= most_rows_with_details) {
        add_once(figures, figure_in("gpu_energy_j"));
        for (std::size_t figure = figure_in("cpu_energy_j"); figure <= figure_in("gpu_load"); ++figure)
            add_once(figures, figure);
    }
    FloatRows rows{{"case", "policy", "runs", "failed", "is_whole", "caveat"}};
    for (const std::size_t metric : plotted) rows.columns.push_back("geometric " + std::string(column_of(metric)));
    for (const std::size_t figure : figures) rows.columns.emplace_back(column_of(figure));
    NameIndex caveats;
    for (Id own = 0; own < count(results.cases); ++own) {
        for (const Means& means : means_of(results, results.runs_of(own))) {
            rows.add({1.0 * own, 1.0 * means.policy, 1.0 * means.runs, 1.0 * means.failed, means.is_whole() ? 1.0 : 0.0,
                      1.0 * caveats.intern(means.caveat())});
            for (const std::size_t metric : plotted) rows.add({means.geometric(metric)});
            for (const std::size_t figure : figures) rows.add({means[figure]});
            if (means.failed > 0 && data["failures"].size() < most_failures)
                data["failures"].push_back(
                    {own, means.policy, means.failed, results.failures.names()[means.first_failure]});
        }
    }
    data["means"] = rows.json();
    data["caveats"] = caveats.names().all();
}

/// A row for each case, instance and policy, once all its seeds have run. Its geometric means are unknown unless they
/// are whole.
Json instance_means(const Results& results) {
    const std::vector<std::size_t> compared = results.compared();
    FloatRows rows{{"case", "instance", "policy"}};
    for (const std::size_t metric : compared) rows.columns.emplace_back(column_of(metric));
    for (auto first = results.runs.begin(), end = first; first != results.runs.end(); first = end) {
        while (end != results.runs.end() && end->case_id == first->case_id && end->instance == first->instance) ++end;
        for (const Means& means : means_of(results, {first, end})) {
            if (means.unreached > 0) continue;
            rows.add({1.0 * first->case_id, 1.0 * first->instance, 1.0 * means.policy});
            for (const std::size_t metric : compared) rows.add({means.is_whole() ? means.geometric(metric) : unknown});
        }
    }
    return rows.json();
}

/// Evenly spaced quantiles for each case and policy, each of which stands for some jobs.
Json slowdowns_json(const Results& results) {
    FloatRows rows{{"case", "policy", "slowdown", "jobs"}};
    const std::size_t most =
        std::clamp<std::size_t>(most_slowdowns / std::max<std::size_t>(1, results.slowdowns.size()), 2, 1000);
    for (auto [key, values] : results.slowdowns) {
        std::ranges::sort(values);
        const std::size_t points = std::min(most, values.size());
        for (std::size_t at = 0; at < points; ++at)
            rows.add({1.0 * key.first, 1.0 * key.second, values[(2 * at + 1) * values.size() / (2 * points)],
                      static_cast<double>(values.size()) / static_cast<double>(points)});
    }
    return rows.json();
}

/// Of the first traced instance and seed of each case.
void add_traces(const Results& results, Json& data) {
    double tasks = 0;
    const Run* first = nullptr;
    for (const Run& run : results.runs) {
        if (run.trace == none) continue;
        if (first == nullptr || first->case_id != run.case_id) first = &run;
        if (run.instance != first->instance || run.seed != first->seed) continue;
        if (data["traces"].size() == most_traces || tasks + run.figures[figure_in("tasks")] > most_traced_tasks) {
            data["has_more_traces"] = true;
            continue;
        }
        tasks += run.figures[figure_in("tasks")];
        Json& trace = data["traces"].emplace_back(trace_data(results.traces[run.trace]));
        trace.update({{"case", run.case_id},
                      {"policy", run.policy},
                      {"instance", run.instance},
                      {"seed", run.seed},
                      {"run", results.traces[run.trace].filename().string()}});
    }
}
}  // namespace

void write_page(const Results& results, const std::vector<Standings>& overall, const std::filesystem::path& path) {
    Json data = {{"platforms", variants_json(results.platforms)},
                 {"workloads", variants_json(results.workloads)},
                 {"policies", variants_json(results.policies)},
                 {"noises", results.noises.names().all()},
                 {"baseline", results.baseline},
                 {"shown", metrics_json(results.shown)},
                 {"compared", metrics_json(results.compared())},
                 {"instances", instance_means(results)},
                 {"slowdowns", slowdowns_json(results)}};
    for (const char* list : {"experiments", "filters", "failures", "traces"}) data[list] = Json::array();
    for (const JsonNode& experiment : results.experiments) data["experiments"].push_back(about(experiment));
    std::map<std::string, double> numbers;
    for (const auto* variants : {&results.platforms, &results.workloads, &results.policies})
        for (const Results::Variant& variant : *variants)
            for (const auto& [axis, value] : variant.axes)
                if (!numbers.contains(value)) numbers[value] = any_quantity(value);
    for (const std::string_view noise : results.noises.names().all()) numbers[std::string(noise)] = any_quantity(noise);
    data["numbers"] = std::vector<std::pair<std::string, double>>(numbers.begin(), numbers.end());
    add_filters(results, overall, data);
    add_means(results, data);
    add_traces(results, data);
    write_html(path, page_html(), data,
               std::string(study_script()).append(charts_script()).append(schedule_script()).append(page_script()));
}

}  // namespace wattspan
