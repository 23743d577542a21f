#include "policies/toolkit/greedy.hpp"

#include <algorithm>

#include "policies/toolkit/frontier.hpp"

namespace wattspan {

Plan Greedy::plan(const Costs& costs) const {
    const Workload& workload = costs.workload();
    const Rows<Inflow> inflows = find_inflows(costs);
    Timeline timeline(costs, inflows, Fit::at_the_end);
    using Key = std::tuple<double, double, Id>;
    const auto weigh = [&](TaskId task) {
        Option option{task};
        for (DeviceId device = 0; device < count(costs.platform().devices); ++device) {
            Timeline::Slot slot = timeline.slot_on(task, device);
            if (slot.*best_by < option.best.*best_by - instant) std::swap(slot, option.best);
            if (slot.*best_by < option.second.*best_by) option.second = slot;
        }
        const auto [first, second] = urgency(option);  // in whole instants, so that rounding breaks no tie
        return std::pair(Key(std::round(first / instant), std::round(second / instant), none - task), option);
    };

    std::map<Seconds, std::vector<TaskId>> freed;  // by arrival
    const auto on_free = [&](TaskId task) { freed[workload.arrival_of(task)].push_back(task); };
    Frontier frontier(workload, on_free);
    std::vector<std::pair<Key, Option>> options;  // a heap
    const auto key_of = &std::pair<Key, Option>::first;
    for (Seconds arrival = 0; !options.empty() || !freed.empty();) {
        if (options.empty()) arrival = freed.begin()->first;
        if ((options.empty() || !in_batches) && freed.contains(arrival)) {
            for (const auto batch = freed.extract(arrival); const TaskId task : batch.mapped()) {
                options.push_back(weigh(task));
                std::ranges::push_heap(options, {}, key_of);
            }
        }
        while (true) {
            std::ranges::pop_heap(options, {}, key_of);
            if (can_rise) break;
            const Key stale = options.back().first;
            options.back() = weigh(options.back().second.task);
            if (options.back().first >= stale) break;
            std::ranges::push_heap(options, {}, key_of);
        }
        const Option chosen = options.back().second;
        options.pop_back();
        timeline.book(chosen.task, chosen.best);
        frontier.pass(chosen.task, on_free);
        if (!can_rise) continue;
        for (auto& entry : options)
            if (const auto [task, best, second] = entry.second;
                best.device == chosen.best.device || second.device == chosen.best.device)
                entry = weigh(task);
        std::ranges::make_heap(options, {}, key_of);
    }
    return timeline.plan();
}

}  // namespace wattspan
