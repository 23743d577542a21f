#include "models/platform.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace wattspan {

std::string Platform::device_name(DeviceId device) const {
    return fmt::format("{}/{}{}", nodes[devices[device].node].name, name_of(type_of(device).kind),
                       devices[device].position);
}

std::string Platform::memory_name(MemoryId memory) const {
    return memories[memory].gpu == none ? nodes[memories[memory].node].name : device_name(memories[memory].gpu);
}

Watts Platform::idle_power(const Node& node) const {
    Watts power = node.base_power;
    for (Id at = 0; at < node.devices; ++at) power += type_of(node.first_device + at).idle_power;
    return power;
}

Id Platform::workers_of(Kind kind) const {
    Id workers = 0;
    for (const DeviceType& type : types) workers += type.kind == kind ? type.workers * count(type.devices) : 0;
    return workers;
}

std::vector<Id> Platform::most_workers_on_a_node() const {
    std::vector<Id> most;
    for (const DeviceType& type : types) {
        std::map<NodeId, Id> on_node;
        Id& own = most.emplace_back();
        for (const DeviceId device : type.devices) own = std::max(own, on_node[devices[device].node] += type.workers);
    }
    return most;
}

Watts Platform::idle_power() const {
    Watts power = routing.idle_power;
    for (const Node& node : nodes) power += idle_power(node);
    return power;
}

Route Platform::route(MemoryId from, MemoryId to) const {
    Route route;
    if (from == to) return route;
    const auto cross = [&](LinkId link) {
        if (link == none) return;
        route.steps[route.length++] = link;
        route.latency += links[link].latency;
        route.bandwidth = std::min(route.bandwidth, links[link].bandwidth);
    };
    const Memory& source = memories[from];
    const Memory& target = memories[to];
    if (source.node == target.node) {
        for (const Memory::Peering& near : source.peerings) {
            const auto far = std::ranges::find(target.peerings, near.group, &Memory::Peering::group);
            if (far == target.peerings.end()) continue;
            cross(near.port.out);
            cross(far->port.in);
            return route;
        }
    }
    const bool leaves_switch = source.uplink.out != target.uplink.out;
    cross(source.link.out);
    if (leaves_switch) cross(source.uplink.out);
    if (source.node != target.node && routing.routes) {
        for (const LinkId link : (*routing.routes)[nodes[source.node].host * routing.hosts + nodes[target.node].host])
            cross(routing.first_link + link);
    } else if (source.node != target.node) {
        cross(nodes[source.node].network.out);
        cross(backbone);
        cross(nodes[target.node].network.in);
    }
    if (leaves_switch) cross(target.uplink.in);
    cross(target.link.in);
    return route;
}

}  // namespace wattspan
