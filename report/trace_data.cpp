#include "report/trace_data.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "report/shell.hpp"
#include "support/csv.hpp"
#include "support/names.hpp"

namespace wattspan {
namespace {
using Json = nlohmann::json;
namespace fs = std::filesystem;

constexpr std::size_t most_power_points = 1500;

/// Power as (from when, watts), up to a last point at the end.
using Curve = std::vector<std::pair<Seconds, Watts>>;

/// Means over equal spans, which keep the energy.
Curve thinned(const Curve& curve) {
    const Seconds span = curve.back().first / most_power_points;
    Curve means;
    for (std::size_t at = 0; at < most_power_points; ++at) means.emplace_back(span * static_cast<double>(at), 0);
    means.push_back(curve.back());
    for (std::size_t step = 0, at = 0; step + 1 < curve.size() && at < most_power_points;) {
        const Seconds overlap =
            std::min(curve[step + 1].first, means[at + 1].first) - std::max(curve[step].first, means[at].first);
        means[at].second += curve[step].second * overlap / span;
        ++(curve[step + 1].first < means[at + 1].first ? step : at);
    }
    return means;
}

/// A curve for each kind of part, all with the same times.
Json power_json(const fs::path& file, Seconds makespan) {
    std::map<std::string, Curve> curves = {
        {"base", {{0, 0}}}, {"cpu", {{0, 0}}}, {"gpu", {{0, 0}}}, {"network", {{0, 0}}}};
    const auto extend = [&](Seconds time) {
        for (auto& [kind, curve] : curves)
            if (time > curve.back().first) curve.emplace_back(time, curve.back().second);
    };
    std::map<std::string, Watts> drawn;
    for (CsvReader steps(read_file(file), {"time_s", "device", "kind", "power_w"}); steps.next();) {
        extend(steps.number("time_s"));
        const Watts power = steps.number("power_w");
        curves.at(std::string(steps.text("kind"))).back().second +=
            power - std::exchange(drawn[std::string(steps.text("device"))], power);
    }
    extend(makespan);
    const bool is_thinned = curves.at("base").size() > most_power_points;
    if (is_thinned)
        for (auto& [kind, curve] : curves) curve = thinned(curve);
    Json power = {{"thinned", is_thinned}};
    for (const auto& [kind, curve] : curves) {
        FloatRows rows{{"time", "+time", "power"}};
        for (const auto& [time, watts] : curve) {
            rows.add_exact(time);
            rows.add({watts});
        }
        power[kind] = rows.json();
    }
    return power;
}

void add_bar(FloatRows& rows, std::initializer_list<double> first_cells, Seconds start, Seconds end) {
    rows.add(first_cells);
    rows.add_exact(start);
    rows.add_exact(end);
}

/// A bar for each row of workers that a task or chunk holds, and for each copy into a memory.
class Bars {
public:
    explicit Bars(const fs::path& folder) : folder_(folder) {
        for (CsvReader table(read_file(folder / "devices.csv"), {"device", "first_worker", "workers"}); table.next();) {
            workers_of_[std::string(table.text("device"))] = {table.number("first_worker"), table.number("workers")};
            devices_.push_back({{"name", table.text("device")},
                                {"node", table.text("node")},
                                {"first", table.number("first_worker")},
                                {"workers", table.number("workers")},
                                {"energy", table.number("energy_j")}});
        }
        if (fs::exists(folder / "chunks.csv"))
            for (CsvReader table(read_file(folder / "chunks.csv"), {"task"}); table.next();)
                chunks_.emplace(table.text("task"), Chunk{table.number("start_s"), table.number("end_s"),
                                                          workers_of_[std::string(table.text("device"))]});
        for (CsvReader table(read_file(folder / "tasks.csv"), {"task"}); table.next();) add_task(table);
        for (CsvReader table(read_file(folder / "transfers.csv"), {"to"}); table.next();)
            add_bar(copies_, {1.0 * names_.intern(table.text("item")), 1.0 * memories_.intern(table.text("to"))},
                    table.number("start_s"), table.number("end_s"));
    }

    Json json() const {
        std::vector<Id> chain;
        if (fs::exists(folder_ / "critical_path.csv"))
            for (CsvReader table(read_file(folder_ / "critical_path.csv"), {"task"}); table.next();)
                chain.push_back(names_.find(table.text("task")));
        return {{"devices", devices_},
                {"names", names_.names().all()},
                {"groups", groups_.names().all()},
                {"memories", memories_.names().all()},
                {"tasks", tasks_.json()},
                {"copies", copies_.json()},
                {"critical", chain},
                {"makespan", makespan_},
                {"power", power_json(folder_ / "power.csv", makespan_)}};
    }

private:
    struct Workers {
        double first = 0;
        double count = 0;
    };
    struct Chunk {
        Seconds start;
        Seconds end;
        Workers workers;
    };

    void add_task(const CsvReader& row) {
        const double name = names_.intern(row.text("task"));
        const double group = groups_.intern(row.text(row.text("job").empty() ? "kernel" : "job"));
        makespan_ = std::max(makespan_, row.number("end_s"));
        const auto [first, end] = chunks_.equal_range(row.text("task"));
        for (auto own = first; own != end; ++own)
            add_bar(tasks_, {name, group, own->second.workers.first, own->second.workers.count}, own->second.start,
                    own->second.end);
        if (first != end) return;
        const std::vector<Id> workers = row.counts(row.text("workers").empty() ? "worker" : "workers");
        for (std::size_t from = 0, to = 0; from < workers.size(); from = to) {
            for (++to; to < workers.size() && workers[to] == workers[to - 1] + 1;) ++to;
            add_bar(tasks_, {name, group, 1.0 * workers[from], static_cast<double>(to - from)}, row.number("start_s"),
                    row.number("end_s"));
        }
    }

    const fs::path& folder_;
    Json devices_ = Json::array();
    std::map<std::string, Workers> workers_of_;
    std::multimap<std::string, Chunk, std::less<>> chunks_;
    NameIndex names_;
    NameIndex groups_;
    NameIndex memories_;
    FloatRows tasks_{{"name", "group", "worker", "workers", "start", "+start", "end", "+end"}};
    FloatRows copies_{{"name", "memory", "start", "+start", "end", "+end"}};
    Seconds makespan_ = 0;
};
}  // namespace

Json trace_data(const fs::path& folder) { return Bars(folder).json(); }

}  // namespace wattspan
