#pragma once
#include <utility>

#include "sim/calendar.hpp"
#include "sim/solved_flows.hpp"

namespace wattspan {

/// The copies that are sharing links, and which of them need their rates worked out.
///
/// Most do not. Flows that all cross one narrowest link, and meet no others, get equal shares of it, so their ends are
/// plain dates. Such a bundle is dissolved when a flow meets it that does not fit.
class Flows {
public:
    /// `routes` are by flow.
    Flows(const Platform& platform, const std::vector<Route>& routes, Calendar& calendar, SolvedFlows& solved);

    void start(Id id, Bytes bytes, Seconds now);
    /// At the event of the bundle `id`: ends its first flow, and returns that.
    Id end_first(Id id, Seconds now);
    /// For a flow that has ended outside a bundle.
    void end(Id id);

private:
    struct Bundle {
        Route narrowest;                     // the links of that bandwidth which all its flows cross
        MinHeap<std::pair<Bytes, Id>> ends;  // each flow ends when `sent` gets there
        Bytes sent = 0;                      // to a flow that was there from the start
        Seconds since = 0;
        Calendar::Event next{};

        double rate() const { return narrowest.bandwidth / static_cast<double>(ends.size()); }
        void advance(Seconds now) { sent += (now - std::exchange(since, now)) * rate(); }
    };
    struct LinkUse {
        Id flows = 0;
        Id bundle = none;  // that they are all in
    };

    /// The bundle that the route's flow can be in, a new one if it meets no flow, or `none`.
    Id bundle_for(const Route& route, Seconds now);
    void book_next(Id id);
    void dissolve(Id id, Seconds now);

    const Platform& platform_;
    const std::vector<Route>& routes_;
    Calendar& calendar_;
    SolvedFlows& solved_;
    std::vector<LinkUse> links_;
    std::vector<Bundle> bundles_;
    std::vector<Id> empty_bundles_;
};

}  // namespace wattspan
