#include "runtime/replicas.hpp"

#include <algorithm>

namespace wattspan {
using enum Replica::State;

namespace {
auto first_from(auto first, auto end, Id tier, MemoryId memory) {
    return std::partition_point(first, end, [&](const Replicas::Place& place) {
        return place.tier != tier ? place.tier < tier : place.memory < memory;
    });
}
}  // namespace

Replicas::Replicas(Machine& machine, Ledger& ledger)
    : machine_(machine),
      ledger_(ledger),
      copy_times_(ledger.costs().copy_times()),
      items_(ledger.costs().workload().items),
      places_of_(items_.size()) {
    const Platform& platform = ledger.costs().platform();
    Bytes all_data = 0;
    for (const Item& item : items_) all_data += space_of(item);
    const auto is_divisible = [](const Task& task) { return task.divisible; };
    if (std::ranges::any_of(ledger.costs().workload().tasks, is_divisible)) all_data *= 2;  // chunks come on top
    for (const Memory& memory : platform.memories)
        stores_.push_back({memory.capacity < all_data ? std::floor(memory.capacity) : infinite});
    for (DataId item = 0; item < count(items_); ++item) {
        if (items_[item].produced) continue;
        const ReplicaId home = in(item, platform.nodes[ledger.costs().home(item)].memory);
        use(home);
        pool_[home].state = complete;
    }
}

ReplicaId Replicas::in(DataId item, MemoryId memory) {
    const Id tier = copy_times_.spot(memory).tier;
    const std::span<const Place> places = places_of(item);
    const auto place = first_from(places.begin(), places.end(), tier, memory);
    if (place != places.end() && place->memory == memory) return place->replica;
    const ReplicaId made = pool_.add(Replica{item, memory});
    places_.insert(places_of_[item], static_cast<Id>(place - places.begin()), {tier, memory, made});
    return made;
}

Replicas::Source Replicas::best_source(DataId item, MemoryId memory) const {
    const NodeId node = copy_times_.spot(memory).node;
    const MemoryId first_on_node = ledger_.costs().platform().nodes[node].memory;
    const std::span<const Place> places = places_of(item);
    Source best;
    for (auto next = places.begin(); next != places.end();) {
        const auto [tier, from, id] = *next++;
        if (pool_[id].state != complete) continue;
        const Seconds time = copy_times_(from, memory, items_[item].bytes);
        if (time < best.time || (time == best.time && from < pool_[best.replica].memory)) best = {id, time};
        // The rest of the tier can only tie with it, but for those on the target's node.
        if (copy_times_.spot(from).node != node)
            next = first_from(next, places.end(), tier, from < first_on_node ? first_on_node : none);
    }
    return best;
}

bool Replicas::is_bound_for(DataId item, MemoryId memory) const {
    const std::span<const Place> places = places_of(item);
    const auto place = first_from(places.begin(), places.end(), copy_times_.spot(memory).tier, memory);
    return place != places.end() && place->memory == memory &&
           (pool_[place->replica].state != absent || pool_[place->replica].claims > 0);
}

bool Replicas::is_only_copy(ReplicaId id) const {
    return std::ranges::none_of(places_of(pool_[id].item), [&](const Place& place) {
        return place.replica != id && pool_[place.replica].state == complete;
    });
}

void Replicas::use(ReplicaId id) {
    Replica& replica = pool_[id];
    Store& store = stores_[replica.memory];
    if (replica.state == absent) {
        replica.state = filling;
        change_room(replica.memory, replica.item, true, space(id));
        machine_.space_changed(replica.memory, replica.item, true);
    } else {
        unlist(replica);
    }
    if (!is_tight(replica.memory)) return;
    replica.newer = none;
    replica.older = std::exchange(store.newest, id);
    (replica.older == none ? store.oldest : pool_[replica.older].newer) = id;
}

void Replicas::unlist(const Replica& replica) {
    if (!is_tight(replica.memory)) return;
    (replica.older == none ? stores_[replica.memory].oldest : pool_[replica.older].newer) = replica.newer;
    (replica.newer == none ? stores_[replica.memory].newest : pool_[replica.newer].older) = replica.older;
}

void Replicas::give_up(ReplicaId id) {
    unlist(pool_[id]);
    pool_[id].state = absent;
    pool_[id].pins = 0;
}

void Replicas::free_space(DataId item, MemoryId memory) {
    change_room(memory, item, false, space_of(items_[item]));
    machine_.space_changed(memory, item, false);
}

void Replicas::change_room(MemoryId memory, DataId item, bool taken, Bytes bytes) {
    stores_[memory].room += taken ? -bytes : bytes;
    ledger_.space_changed(memory, item, taken, bytes);
}

void Replicas::forget(DataId item) {
    for (const Place& place : places_of(item)) pool_.release(place.replica);
    places_.clear(places_of_[item]);
}

}  // namespace wattspan
