#include "node/real/real_machine.hpp"

#include <condition_variable>
#include <deque>
#include <future>
#include <latch>

#include "node/clock.hpp"
#include "support/error.hpp"
#include "support/heap.hpp"

namespace wattspan {
namespace {

/// Waking a thread takes tens of microseconds, so one with a core of its own first spins for a while.
template <class IsDone>
bool spin_until(const Lane& lane, IsDone is_done) {
    constexpr Seconds longest = 0.002;
    for (const Seconds until = read_clock() + (lane.core >= 0 ? longest : 0); !is_done();) {
        if (read_clock() >= until) return false;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    return true;
}

class RealMachine final : public Machine {
public:
    RealMachine(const RealRun& run, const Costs& costs)
        : run_(run),
          platform_(costs.platform()),
          workload_(costs.workload()),
          desks_(run.node.lanes().size()),
          clock_changes_(costs.platform().devices.size()) {}

    void start_launch(LaunchId id, const Launch& launch, std::span<const WorkerId> workers) override {
        if (id >= workers_left_.size()) workers_left_.resize(id + 1);
        workers_left_[id] = count(workers);
        for (const WorkerId worker : workers) {
            Desk& desk = desks_[worker];
            desk.launch = id;
            desk.task = launch.task;
            desk.load_time = launch.work;
            desk.fills_outputs = worker == workers.front() && !launch.is_chunk();
            desk.clock_change = clock_changes_[launch.device];
            desk.items.clear();
            for (const Access& access : workload_.accesses[launch.task])
                desk.items.push_back(run_.data.space(access.item, platform_.devices[launch.device].memory).get());
            ++under_way_;
            call(desk);
        }
    }

    void set_clocks(DeviceId device, SettingId setting) override {
        std::shared_future<void>& last = clock_changes_[device];
        last = std::async(std::launch::async, [this, device, setting, earlier = last]() mutable {
            if (earlier.valid()) std::exchange(earlier, {}).get();
            run_.set_clocks(device, platform_.type_of(device).settings[setting]);
        });
    }

    void start_copy(CopyId id, const Copy& copy) override {
        Desk& desk = desks_[run_.node.lane_of_copy(copy.from, copy.to)];
        desk.copies.push_back({id, run_.data.space(copy.item, copy.from), run_.data.space(copy.item, copy.to),
                               static_cast<std::size_t>(copy.bytes)});
        ++under_way_;
        if (desk.copies.size() == 1) call_for_copy(desk);
    }

    void space_changed(MemoryId memory, DataId item, bool taken) override {
        taken ? run_.data.take(item, memory) : run_.data.free(item, memory);
    }

    void wake_at(Seconds time) override {
        wakes_.push(time);
        changed_.notify_one();
    }

    void forget_wakes() override { wakes_ = {}; }

    void run(std::function<void(const Instant&)> on_instant) override {
        on_instant_ = std::move(on_instant);
        run_.data.fill(run_.programs);
        std::latch bound(std::ssize(desks_));
        {
            std::vector<std::jthread> threads;
            threads.reserve(desks_.size());
            for (Id lane = 0; lane < count(desks_); ++lane)
                threads.emplace_back([&, lane] { guarded([&] { serve(lane, bound); }); });
            bound.wait();
            guarded([&] { keep_time(); });
            const std::lock_guard lock(mutex_);
            is_over_ = true;
            for (Desk& desk : desks_) call(desk);
        }
        if (fault_) std::rethrow_exception(fault_);
    }

private:
    struct Transfer {
        CopyId id;
        RunData::Space from;
        RunData::Space to;
        std::size_t bytes;
    };
    /// A lane's work. Its thread reads it, with no lock, from the call until it reports the end.
    struct alignas(128) Desk {
        std::atomic<int> is_called = 0;
        LaunchId launch = none;
        TaskId task = none;
        Seconds load_time = 0;
        bool fills_outputs = false;
        std::shared_future<void> clock_change;
        std::vector<double*> items;
        const Transfer* copy = nullptr;
        std::deque<Transfer> copies;  // that one, and those behind it; only under the lock
    };

    static void call(Desk& desk) {
        desk.is_called = 1;
        desk.is_called.notify_one();
    }

    static void call_for_copy(Desk& desk) {
        desk.copy = &desk.copies.front();
        call(desk);
    }

    void guarded(const std::function<void()>& work) try { work(); } catch (...) {
        const std::lock_guard lock(mutex_);
        if (!fault_) fault_ = std::current_exception();
        is_over_ = true;
        changed_.notify_one();
    }

    void keep_time() {
        constexpr Seconds between_looks = 5;
        run_.on_start();
        std::unique_lock lock(mutex_);
        origin_ = read_clock();
        on_instant_(moment_);
        for (Seconds next_look = between_looks; !is_over_ && (under_way_ > 0 || !wakes_.empty());) {
            const Seconds now = read_clock() - origin_;
            const Seconds next_wake = wakes_.empty() ? infinite : wakes_.top();
            if (next_wake <= now) {
                wakes_.pop();
                pass();
            } else if (next_look <= now) {
                next_look = now + between_looks;
                lock.unlock();
                run_.meanwhile();
                lock.lock();
            } else {
                changed_.wait_for(lock, std::chrono::duration<double>(std::min(next_wake, next_look) - now));
            }
        }
    }

    void serve(Id number, std::latch& bound) {
        const Lane& lane = run_.node.lanes()[number];
        Desk& desk = desks_[number];
        guarded([&] { run_.node.bind(lane); });
        bound.count_down();
        while (!is_over_) {
            if (!spin_until(lane, [&] { return desk.is_called != 0; })) desk.is_called.wait(0);
            desk.is_called = 0;
            if (is_over_) return;
            work(lane, desk);
            std::unique_lock lock(mutex_, std::defer_lock);
            if (!spin_until(lane, [&] { return lock.try_lock(); })) lock.lock();
            if (!is_over_) report_end(desk);
        }
    }

    void work(const Lane& lane, const Desk& desk) const {
        Worker& worker = *lane.worker;
        if (desk.clock_change.valid()) desk.clock_change.get();
        if (desk.copy != nullptr) {
            worker.copy(desk.copy->to.get(), desk.copy->from.get(), desk.copy->bytes);
        } else if (run_.programs.kernel(desk.task) != nullptr) {
            run_.programs.run(desk.task, worker, desk.items);
        } else {
            lane.load->run(desk.load_time);
            for (Id at = 0; const Access& access : workload_.accesses[desk.task])
                if (double* item = desk.items[at++]; desk.fills_outputs && !access.reads())
                    run_.programs.fill(access.item, worker, item);
        }
        worker.wait();
    }

    void report_end(Desk& desk) {
        --under_way_;
        if (desk.copy != nullptr) {
            moment_.copies.push_back(desk.copy->id);
            desk.copies.pop_front();
            if (!desk.copies.empty()) call_for_copy(desk);
        } else if (--workers_left_[desk.launch] == 0) {
            moment_.launches.push_back(desk.launch);
        }
        try {
            pass();
        } catch (...) {
            is_over_ = true;  // before the lock goes, as the runtime is left in mid-pass
            throw;
        }
        if (under_way_ == 0) changed_.notify_one();
    }

    void pass() {
        moment_.time = std::round((read_clock() - origin_) * 1e9) / 1e9;
        on_instant_(moment_);
        moment_.copies.clear();
        moment_.launches.clear();
    }

    const RealRun& run_;
    const Platform& platform_;
    const Workload& workload_;
    std::vector<Desk> desks_;  // by lane
    std::atomic<bool> is_over_ = false;

    std::mutex mutex_;  // of the runtime, and all below
    std::condition_variable changed_;
    std::function<void(const Instant&)> on_instant_;
    Instant moment_;
    Seconds origin_ = 0;
    MinHeap<Seconds> wakes_;
    std::vector<std::shared_future<void>> clock_changes_;  // by device: the last
    std::vector<Id> workers_left_;                         // by launch
    Id under_way_ = 0;
    std::exception_ptr fault_;
};
}  // namespace

Ledger run_for_real(const RealRun& real, const Costs& costs, const Policy& policy, std::uint64_t seed) {
    const auto make_machine = [&](const TrueTimes& /*times*/) { return std::make_unique<RealMachine>(real, costs); };
    return run(TrueTimes(costs, {}, seed), policy, seed, make_machine, true);
}

}  // namespace wattspan
