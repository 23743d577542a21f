#include "report/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "support/csv.hpp"
#include "support/error.hpp"

namespace wattspan {
namespace {
namespace fs = std::filesystem;
using Run = Results::Run;

const std::vector<std::string_view> key_columns = {"platform", "workload", "instance", "policy", "seed"};

auto identity_of(const Run& run) { return std::tie(run.case_id, run.instance, run.seed, run.policy); }

bool has_same_figures(const Run& a, const Run& b) {
    return std::ranges::equal(a.figures, b.figures,
                              [](double x, double y) { return x == y || !is_known(x) || !is_known(y); });
}

std::string family_of(const JsonNode& object) {
    const JsonNode entry = object.find("entry").value_or(object);
    const auto member = [&](std::string_view key) { return entry.is_object() ? entry.find(key) : std::nullopt; };
    // A random generator draws the same numbers whatever its other parameters are.
    if (member("generator") && member("seed")) return entry.at("generator").dump() + entry.at("seed").written();
    return object.find("family").value_or(member("file").value_or(entry)).dump();
}

/// The variants of one part, by label.
class Variants {
public:
    explicit Variants(std::vector<Results::Variant>& all) : all_(all) {}

    Id id_of(std::string_view label) {
        if (last_ < all_.size() && all_[last_].label == label) return last_;
        last_ = labels_.intern(label);
        if (last_ < all_.size()) return last_;
        const auto described = described_.find(label);
        const std::string own(label);
        all_.push_back(described != described_.end() ? described->second
                                                     : Results::Variant{own, {}, families_.intern(own)});
        return last_;
    }

    void describe(const JsonNode& object, const std::string& folder) {
        const std::string label = object.at("label").text();
        Results::Variant variant{
            label, {}, families_.intern(family_of(object)), object.find("content") ? object.at("content").text() : ""};
        if (const auto axes = object.find("axes"))
            for (const auto& [axis, value] : axes->members()) variant.axes.emplace_back(axis, value.text());
        const std::string& known = described_.try_emplace(label, variant).first->second.content;
        if (!known.empty() && !variant.content.empty() && known != variant.content)
            throw Error(folder,
                        fmt::format("its '{}' is not that of an earlier folder; give one another label", label));
    }

private:
    std::vector<Results::Variant>& all_;
    std::map<std::string, Results::Variant, std::less<>> described_;
    NameIndex labels_;
    NameIndex families_;
    Id last_ = none;
};

class ResultsReader {
public:
    void add_folder(const fs::path& folder, const std::string& name) {
        TextFile table = read_file(folder / "results.csv");
        const bool is_described = fs::exists(folder / "resolved.json");
        const JsonNode& experiment = results_.experiments.emplace_back(
            is_described ? JsonNode::parse(read_file(folder / "resolved.json")) : JsonNode::typed("{}"));
        if (const auto format = experiment.find("format")) format->check_format();
        for (const JsonNode& object : experiment.optional_items("platforms")) platforms_.describe(object, name);
        for (const JsonNode& object : experiment.optional_items("workloads")) workloads_.describe(object, name);
        for (const JsonNode& object : experiment.optional_items("policies")) policies_.describe(object, name);
        noise_ = experiment.find("noise") ? experiment.at("noise").written() : "0";
        if (const double number = any_quantity(noise_); is_known(number)) noise_ = fmt::format("{}", number);
        read_runs(std::move(table), folder / "traces");
        if (!fs::exists(folder / "jobs.csv")) return;
        if (const auto reference = experiment.find("reference_policy")) check_reference(reference->dump(), name);
        read_jobs(read_file(folder / "jobs.csv"));
    }

    Results finish(const std::string& baseline) && {
        sort_runs();
        choose_measures();
        std::vector<std::string_view> labels;
        labels.reserve(results_.policies.size());
        for (const Results::Variant& policy : results_.policies) labels.emplace_back(policy.label);
        const auto given = results_.experiments.front().find("baseline");
        const auto found =
            std::ranges::find(labels, baseline.empty() && given && given->is_text() ? given->text() : baseline);
        if (found != labels.end()) results_.baseline = static_cast<Id>(found - labels.begin());
        if (found == labels.end() && !baseline.empty())
            throw Error("--baseline", unknown_name("policy", baseline, labels));
        return std::move(results_);
    }

private:
    void check_reference(const std::string& policy, const std::string& folder) {
        if (policy == R"("none")") return;
        if (reference_.empty()) reference_ = policy;
        if (policy != reference_)
            throw Error(folder,
                        "its 'reference_policy' is not that of an earlier folder, so their slowdowns do not compare");
    }

    /// With the columns that name it.
    Run run_in(const CsvReader& row) {
        const std::string_view noise = row.text("noise");
        const Results::Case own{platforms_.id_of(row.text("platform")), workloads_.id_of(row.text("workload")),
                                results_.noises.intern(noise.empty() ? noise_ : noise)};
        const auto [known, is_new] = cases_.try_emplace(own, count(results_.cases));
        if (is_new) results_.cases.push_back(own);
        const auto whole = [&](std::string_view column, double most) {
            const double number = row.number(column);
            if (number != std::floor(number) || number > most)
                row.fail(fmt::format("{}: expected a whole number", column));
            return number;
        };
        return {known->second, static_cast<Id>(whole("instance", none)),
                static_cast<std::uint64_t>(whole("seed", 0x1p53)), policies_.id_of(row.text("policy"))};
    }

    void read_runs(TextFile table, const fs::path& traces) {
        const std::string place = table.path.string();
        const std::size_t before = results_.runs.size();
        results_.runs.reserve(before + static_cast<std::size_t>(std::ranges::count(table.text, '\n')));
        std::set<std::string, std::less<>> traced;
        std::error_code missing;
        for (const fs::path& trace : fs::directory_iterator(traces, missing)) traced.insert(trace.filename());
        std::vector<std::string_view> columns = key_columns;
        columns.insert(columns.end(), {"status", "makespan_s"});
        CsvReader row(std::move(table), columns);
        std::array<std::size_t, Figures().size()> positions{};
        for (std::size_t at = 0; at < positions.size(); ++at) positions.at(at) = row.position_of(column_of(at));
        while (row.next()) {
            if (row.text("status").empty()) row.fail("status: it is empty, so the row is no run");
            Run& run = results_.runs.emplace_back(run_in(row));
            run.failure = lower_case(row.text("status")) == "ok" ? none : results_.failures.intern(row.text("status"));
            run.trace = run.is_ok() && traced.contains(row.text("run")) ? count(results_.traces) : none;
            if (run.trace != none) results_.traces.push_back(traces / row.text("run"));
            run.is_clairvoyant = lower_case(row.text("clairvoyant")) == "true";
            std::ranges::transform(positions, run.figures.begin(), [&](std::size_t at) { return row.number_at(at); });
        }
        if (results_.runs.size() == before) throw Error(place, "it has no runs");
    }

    void read_jobs(TextFile table) {
        const std::set before = with_jobs_;
        for (CsvReader row(std::move(table), key_columns); row.next();) {
            const Run run = run_in(row);
            if (!is_known(row.number("slowdown")) || before.contains(identity_of(run))) continue;
            with_jobs_.insert(identity_of(run));
            results_.slowdowns[{run.case_id, run.policy}].push_back(row.number("slowdown"));
        }
    }

    /// Of a run's copies, the one that got furthest stays.
    void sort_runs() {
        std::vector<Run>& runs = results_.runs;
        const auto order = [&](const Run& run) {
            return std::tuple_cat(identity_of(run), std::tuple(!run.is_ok(), results_.is_unreached(run), run.trace));
        };
        if (!std::ranges::is_sorted(runs, {}, order)) std::ranges::sort(runs, {}, order);
        const auto is_copy = [&](const Run& a, const Run& b) {
            if (identity_of(a) != identity_of(b)) return false;
            if (b.is_ok() && !has_same_figures(a, b))
                throw Error(fmt::format("'{}' has two different results for {}; give one another label",
                                        results_.policies[a.policy].label, results_.title_of(a.case_id)));
            return true;
        };
        runs.erase(std::unique(runs.begin(), runs.end(), is_copy), runs.end());
        results_.case_starts.resize(results_.cases.size() + 1);
        for (const Run& run : runs) ++results_.case_starts[run.case_id + 1];
        std::partial_sum(results_.case_starts.begin(), results_.case_starts.end(), results_.case_starts.begin());
    }

    void choose_measures() {
        for (const JsonNode& measure : results_.experiments.front().optional_items("measures"))
            results_.shown.push_back(measure.choice("measure", metric_columns()));
        if (!results_.shown.empty()) return;
        const bool has_streams = std::ranges::any_of(
            results_.runs, [](const Run& run) { return is_known(run.figures[figure_in("mean_slowdown")]); });
        results_.shown.resize(has_streams ? 7 : 5);
        std::iota(results_.shown.begin(), results_.shown.end(), 0);
    }

    Results results_;
    Variants platforms_{results_.platforms};
    Variants workloads_{results_.workloads};
    Variants policies_{results_.policies};
    std::map<Results::Case, Id> cases_;
    std::set<std::tuple<Id, Id, std::uint64_t, Id>> with_jobs_;
    std::string reference_;
    std::string noise_;  // of the folder at hand, unless it has a column for it
};
}  // namespace

std::string Results::title_of(Id case_id) const {
    const auto [platform, workload, noise] = cases[case_id];
    return fmt::format("{} on {}{}{}", workloads[workload].label, platforms[platform].label,
                       noises.size() > 1 ? ", noise " : "", noises.size() > 1 ? noises.names()[noise] : "");
}

std::vector<std::size_t> Results::compared() const {
    std::vector<std::size_t> own = shown;
    std::erase_if(own, [](std::size_t metric) { return metrics.at(metric).best == Metric::Best::neither; });
    return own.empty() ? std::vector{figure_in("makespan_s")} : own;
}

Results read_results(const std::vector<fs::path>& folders, const std::vector<fs::path>& names,
                     const std::string& baseline) {
    ResultsReader reader;
    for (std::size_t at = 0; at < folders.size(); ++at)
        reader.add_folder(folders[at], (names.empty() ? folders : names)[at]);
    return std::move(reader).finish(baseline);
}

}  // namespace wattspan
