#include "validate/compare/tables.hpp"

#include <algorithm>

#include "support/csv.hpp"
#include "support/error.hpp"
#include "support/statistics.hpp"

namespace wattspan {
namespace {
constexpr std::array<std::pair<std::string_view, Course Simulated::*>, 2> ways = {
    {{"afresh", &Simulated::afresh}, {"replayed", &Simulated::replayed}}};
constexpr std::array courses = {&Simulated::measured, &Simulated::afresh, &Simulated::replayed};

bool is_measured(const Agreement& agreement, const Measure& measure) {
    return std::ranges::any_of(agreement.runs,
                               [&](const Repeats& run) { return run.median_of(&Simulated::measured, measure) > 0; });
}

/// Adding 0 turns −0 into 0.
std::string tau_text(double tau) {
    return is_known(tau) ? fmt::format("{:.2f}", std::round(100 * tau) / 100 + 0.0) : "";
}

/// Each measure's columns, after `pattern`.
std::string columns(std::string_view pattern) {
    std::string text;
    for (const Measure& measure : measures) text += fmt::format(fmt::runtime(pattern), measure.column);
    return text;
}

CsvLine key_of(const Case& own) {
    const Recording& recording = own.recording;
    if (!own.fault.empty()) return CsvLine("", "", "", "", "");
    return CsvLine(recording.platform->name, own.prediction.workload, recording.instance, recording.policy_label,
                   recording.seed);
}

std::string cases_csv(const std::vector<Case>& cases) {
    std::string text = "platform,workload,instance,policy,seed,run,repeat,status" +
                       columns(",measured_{0},predicted_{0},replayed_{0}") + '\n';
    for (const Case& own : cases) {
        CsvLine line = key_of(own);
        line.add(own.name);
        line.add(own.fault.empty() ? own.recording.repeat : unknown);
        line.add(own.fault.empty() ? "ok" : own.fault);
        for (const Measure& measure : measures)
            for (const auto course : courses) line.add((own.prediction.*course).totals.*measure.figure);
        text += std::move(line).text();
    }
    return text;
}

std::string runs_csv(const Agreement& agreement) {
    std::string text = "platform,workload,instance,policy,seed,repeats";
    for (const Measure& measure : measures)
        text += fmt::format(",measured_{0},predicted_{0},replayed_{0},{1}_spread,{1}_error,{1}_replay_error",
                            measure.column, measure.column.substr(0, measure.column.rfind('_')));
    text += '\n';
    for (const Repeats& run : agreement.runs) {
        CsvLine line = key_of(*run.cases.front());
        line.add(run.cases.size());
        for (const Measure& measure : measures) {
            for (const auto course : courses) line.add(run.median_of(course, measure));
            line.add(run.spread(measure));
            for (const auto& [name, course] : ways) line.add(run.error(course, measure));
        }
        text += std::move(line).text();
    }
    return text;
}
}  // namespace

std::string percent(double share, bool with_sign) {
    if (!is_known(share)) return "";
    return with_sign ? fmt::format("{:+.1f}%", 100 * share) : fmt::format("{:.1f}%", 100 * share);
}

Table error_table(const Agreement& agreement) {
    Table table = {{"error in", "runs", "median", "mean", "worst", "bias", "spread between repeats"}};
    for (const Measure& measure : measures) {
        for (const auto& [name, course] : ways) {
            std::vector<double> errors;
            std::vector<double> sizes;
            std::vector<double> spreads;
            for (const Repeats& run : agreement.runs) {
                if (!is_known(run.error(course, measure))) continue;
                sizes.push_back(std::abs(errors.emplace_back(run.error(course, measure))));
                spreads.push_back(run.spread(measure));
            }
            if (errors.empty()) continue;
            table.push_back({fmt::format("{}, {}", measure.name, name), std::to_string(errors.size()),
                             percent(median(sizes)), percent(mean(sizes)), percent(quantile(sizes, 1)),
                             percent(mean(errors), true),
                             is_known(median(spreads)) ? percent(median(spreads)) : "no repeats"});
        }
    }
    return table;
}

Table ranking_summary(const Agreement& agreement) {
    Table table = {{"policies ranked by", "cases", "mean tau", "mean loss", "worst loss", "same winner"}};
    for (const Measure& measure : measures) {
        std::vector<double> taus;
        std::vector<double> losses;
        for (const Ranking& ranking : agreement.rankings) {
            if (ranking.measure->name != measure.name) continue;
            taus.push_back(ranking.tau);
            losses.push_back(ranking.loss);
        }
        if (taus.empty()) continue;
        table.push_back({std::string(measure.name), std::to_string(taus.size()), tau_text(mean(taus)),
                         percent(mean(losses)), percent(quantile(losses, 1)),
                         fmt::format("{} of {}", std::ranges::count(losses, 0), losses.size())});
    }
    return table;
}

Table run_table(const Agreement& agreement) {
    std::vector<Measure> shown;
    std::ranges::copy_if(measures, std::back_inserter(shown), [&](const Measure& measure) {
        return measure.is_objective && is_measured(agreement, measure);
    });
    Table table = {{"run"}};
    for (const Measure& measure : shown)
        table.back().insert(table.back().end(), {std::string(measure.name), "spread", "afresh", "replayed"});
    table.back().emplace_back("policy");
    for (const Repeats& run : agreement.runs) {
        std::vector<std::string>& line = table.emplace_back(1, run.title());
        for (const Measure& measure : shown) {
            const double measured = run.median_of(&Simulated::measured, measure);
            line.push_back(is_known(measured) ? with_prefix(measured, measure.unit) : "");
            line.push_back(percent(run.spread(measure)));
            for (const auto& [name, course] : ways) line.push_back(percent(run.error(course, measure), true));
        }
        line.push_back(run.policy());
    }
    return table;
}

Table ranking_table(const Agreement& agreement) {
    Table table = {{"case", "by", "policies", "tau", "loss", "simulated winner", "measured winner"}};
    for (const auto& [measure, policies, tau, picked, best, loss] : agreement.rankings)
        table.push_back({best->title(), std::string(measure->name), std::to_string(policies), tau_text(tau),
                         percent(loss), picked->policy(), best->policy()});
    return table;
}

Table kernel_table(const Agreement& agreement) {
    Table table = {{"kernel", "size", "tasks", "all measured", "each measured", "each replayed", "error", "device"}};
    for (const auto& [device, kernel, sum] : agreement.kernels)
        table.push_back({std::string(kernel.empty() ? "none" : kernel), sum.size > 0 ? fmt::format("{}", sum.size) : "",
                         std::to_string(sum.tasks), with_prefix(sum.measured, "s"),
                         with_prefix(sum.measured / sum.tasks, "s"), with_prefix(sum.replayed / sum.tasks, "s"),
                         percent(sum.measured > 0 ? sum.replayed / sum.measured - 1 : unknown, true),
                         std::string(device)});
    return table;
}

void write_tables(const std::vector<Case>& cases, const Agreement& agreement, const std::filesystem::path& folder) {
    write_file(folder / "validation.csv", cases_csv(cases));
    write_file(folder / "runs.csv", runs_csv(agreement));
    CsvWriter rankings(folder / "rankings.csv",
                       "platform,workload,instance,seed,measure,policies,tau,simulated_winner,measured_winner,loss");
    for (const auto& [measure, policies, tau, picked, best, loss] : agreement.rankings) {
        const auto& [name, fault, recording, prediction] = *best->cases.front();
        rankings.row(recording.platform->name, prediction.workload, recording.instance, recording.seed, measure->column,
                     policies, tau, picked->policy(), best->policy(), loss);
    }
    rankings.close();
    CsvWriter kernels(folder / "kernel_errors.csv", "device,kernel,size,tasks,measured_s,replayed_s");
    for (const auto& [device, kernel, sum] : agreement.kernels)
        kernels.row(device, kernel, sum.size > 0 ? sum.size : unknown, sum.tasks, sum.measured, sum.replayed);
    kernels.close();
}

}  // namespace wattspan
