// A kernel's time is taken as a curve over sizes, times a factor for the clocks, times one for the busy workers.
#include "calibrate/fit/kernel_fit.hpp"

#include "calibrate/fit/cleaning.hpp"
#include "support/statistics.hpp"

namespace wattspan {
namespace {

/// With all workers busy, on the line from the idle power that fits these samples best.
Watts full_power(std::span<const Sample> by_busy, const DeviceType& type) {
    double products = 0;
    double squares = 0;
    for (const Sample& sample : by_busy) {
        if (sample.busy > type.workers || !is_known(sample.power)) continue;
        if (!is_known(type.idle_power) && sample.busy == type.workers) return sample.power;
        products += sample.busy * (sample.power - type.idle_power);
        squares += 1.0 * sample.busy * sample.busy;
    }
    return squares > 0 ? type.idle_power + std::max(products / squares, 0.0) * type.workers : unknown;
}

class KernelFitter {
public:
    KernelFitter(std::vector<Sample> samples, const DeviceType& type) : samples_(std::move(samples)), type_(type) {
        std::ranges::sort(samples_, {},
                          [](const Sample& sample) { return std::tie(sample.size, sample.clocks, sample.busy); });
    }

    KernelFit fit(SizeRange tried) && {
        fit_.model.spread = median(figures_of(samples_, &Sample::spread));
        const std::vector<SizePoint> crowded = crowded_times();
        fold_busy_workers();
        fold_clocks();
        fit_sizes(tried);
        fit_slowdown_by_size(crowded);
        return std::move(fit_);
    }

private:
    Seconds work(const Sample& sample) const { return without_launch(sample.time, type_.launch_overhead); }

    /// By size, with the most workers that were ever busy. There are none if clocks vary too.
    std::vector<SizePoint> crowded_times() const {
        const Id most = std::ranges::max(samples_, {}, &Sample::busy).busy;
        std::vector<SizePoint> times;
        for (const Sample& sample : samples_) {
            if (sample.clocks != samples_.front().clocks) return {};
            if (sample.busy == most) times.push_back({sample.size, sample.time});
        }
        return times;
    }

    /// Cores share caches and memory, which small tiles feel more than large ones.
    void fit_slowdown_by_size(const std::vector<SizePoint>& crowded) {
        constexpr std::size_t fewest_sizes = 3;
        if (crowded.size() < fewest_sizes || fit_.model.slowdown.points.empty()) return;
        const SizeCurve curve(crowded, type_.launch_overhead);
        const KernelModel alone = fit_.model;
        for (KernelModel::Point& point : fit_.model.points) {
            const double size = std::clamp(point.size, crowded.front().size, crowded.back().size);
            const double factor = without_launch(curve.at(size), type_.launch_overhead) / alone.time(size);
            point.time *= std::min(1.0, factor);  // company makes nothing faster, and its time has more samples
            point.slowdown = std::max(1.0, factor);
        }
    }

    /// Leaves, for each size and clocks, the time alone and the power with all workers.
    void fold_busy_workers() {
        const auto place = [](const Sample& sample) { return std::tie(sample.size, sample.clocks); };
        const Id fewest = std::ranges::min(samples_, {}, &Sample::busy).busy;
        const auto has_crowded_power = [&](const Sample& sample) {
            return sample.busy > fewest && is_known(sample.power);
        };
        std::map<Id, std::vector<double>> factors;
        std::vector<double> power_factors;
        for_each_group(samples_, place, [&](std::span<Sample> by_busy) {
            if (by_busy.front().busy != fewest || by_busy.size() == 1) return;
            for (const Sample& sample : by_busy) factors[sample.busy].push_back(work(sample) / work(by_busy.front()));
            if (std::ranges::any_of(by_busy, has_crowded_power))
                power_factors.push_back(full_power(by_busy, type_) / full_power(by_busy.first(1), type_));
        });
        fit_.model.slowdown = median_slowdown(factors);
        // The first busy core draws more than each further one, so a size measured with one alone would overshoot.
        const double lone_correction = is_known(median(power_factors)) ? median(power_factors) : 1;

        std::vector<Sample> alone;
        for_each_group(samples_, place, [&](std::span<Sample> by_busy) {
            Sample& sample = alone.emplace_back(by_busy.front());
            if (sample.busy != fewest)
                sample.time = type_.launch_overhead + work(sample) / fit_.model.slowdown.at(sample.busy);
            sample.power =
                full_power(by_busy, type_) * (std::ranges::any_of(by_busy, has_crowded_power) ? 1 : lone_correction);
        });
        samples_ = std::move(alone);
    }

    /// Leaves one sample for each size, as if at the kernel's highest clocks.
    void fold_clocks() {
        const auto size_of = [](const Sample& sample) { return sample.size; };
        const Clocks highest = std::ranges::max(samples_, {}, &Sample::clocks).clocks;
        ClockTable& table = fit_.model.clocks;
        for_each_group(samples_, size_of, [&](std::span<Sample> by_clocks) {
            const Sample& top = by_clocks.back();
            if (top.clocks != highest || by_clocks.size() == 1) return;
            for (const Sample& sample : by_clocks)
                table.rows.push_back(
                    {sample.size, sample.clocks, {work(sample) / work(top), sample.power / top.power}});
        });
        fit_.clock_error = interpolation_error(table);

        std::vector<Sample> at_highest;
        for_each_group(samples_, size_of, [&](std::span<Sample> by_clocks) {
            Sample& sample = at_highest.emplace_back(by_clocks.back());
            if (sample.clocks == highest) return;
            const ClockTable::Factors factors = table.at(sample.size, sample.clocks);
            sample.time = type_.launch_overhead + work(sample) / factors.time;
            sample.power /= factors.power;
        });
        samples_ = std::move(at_highest);
        if (table.rows.empty() && highest != Clocks()) table.rows.push_back({samples_.back().size, highest, {}});
    }

    static double interpolation_error(const ClockTable& table) {
        constexpr std::size_t most_tried = 32;
        std::vector<double> errors;
        for (std::size_t at = 0; at < table.rows.size(); at += table.rows.size() / most_tried + 1) {
            const ClockTable::Row& row = table.rows[at];
            ClockTable others;
            for (const ClockTable::Row& other :
                 std::ranges::equal_range(table.rows, row.size, {}, &ClockTable::Row::size))
                if (&other != &row) others.rows.push_back(other);
            const ClockTable::Factors guess = others.at(row.size, row.clocks);
            if (!guess.is_outside) errors.push_back(std::abs(guess.time / row.factors.time - 1));
        }
        return mean(errors);
    }

    void fit_sizes(SizeRange tried) {
        std::vector<SizePoint> times;
        std::vector<SizePoint> powers;
        for (const Sample& sample : samples_) {
            times.push_back({sample.size, sample.time});
            if (sample.power > 0) powers.push_back({sample.size, sample.power});
        }
        const SizeCurve time(times, type_.launch_overhead);
        fit_.form = time.form();
        fit_.sizes = count(samples_);
        fit_.time_error = time.error();
        for (const double size : time.knots(tried))
            fit_.model.points.push_back({size, without_launch(surer_of(time.at(size), size), type_.launch_overhead)});
        if (powers.empty()) return;
        const SizeCurve power(powers, 0);
        fit_.power_error = power.error();
        for (KernelModel::Point& point : fit_.model.points)
            point.power =
                std::fmax(type_.idle_power, power.at(std::clamp(point.size, powers.front().size, powers.back().size)));
    }

    /// Libraries have odd sizes. Where a measurement is known to be precise and the curve misses it, it stands.
    Seconds surer_of(Seconds on_curve, double size) const {
        constexpr double deviations = 4;
        const auto own = std::ranges::lower_bound(samples_, size, {}, &Sample::size);
        if (own == samples_.end() || own->size != size) return on_curve;
        return std::abs(on_curve / own->time - 1) > deviations * own->uncertainty ? own->time : on_curve;
    }

    std::vector<Sample> samples_;
    const DeviceType& type_;
    KernelFit fit_;
};
}  // namespace

Slowdown median_slowdown(const std::map<Id, std::vector<double>>& factors) {
    Slowdown slowdown;
    for (const auto& [busy, own] : factors)
        if (busy > 1) slowdown.points.push_back({busy, std::max(1.0, median(own))});
    return slowdown;
}

KernelFit fit_kernel(std::vector<Sample> samples, SizeRange tried, const DeviceType& type) {
    return KernelFitter(std::move(samples), type).fit(tried);
}

}  // namespace wattspan
