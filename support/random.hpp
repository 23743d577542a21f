#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <string>

#include "support/hash.hpp"
#include "support/ids.hpp"

namespace wattspan {

/// A stream of random numbers (SplitMix64). The standard library's distributions differ between vendors; these do not.
class Random {
public:
    /// Streams of one seed and different purposes are independent.
    Random(std::uint64_t seed, std::string_view purpose) : state_(hash_text(purpose, seed)) {}

    /// An independent stream for one task, job or device type. It leaves this stream where it is.
    Random about(std::string_view subject) const { return {state_, subject}; }
    Random about(std::uint64_t identity) const { return {state_ ^ identity, "identity"}; }

    std::uint64_t bits() {
        std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
        mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
        return mixed ^ (mixed >> 31);
    }
    /// In [0, 1).
    double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
    /// Uniform, from mean × (1 − spread) to mean × (1 + spread).
    double around(double mean, double spread) { return mean * (1 + spread * (2 * uniform() - 1)); }
    Id below(Id limit) { return static_cast<Id>(bits() % limit); }
    template <class T>
    void shuffle(std::span<T> values) {
        for (Id at = 0; at < count(values); ++at) std::swap(values[at], values[at + below(count(values) - at)]);
    }
    double exponential(double mean) { return -mean * std::log1p(-uniform()); }
    /// Log-normal, with mean 1 and this coefficient of variation.
    double factor(double variation) {
        const double variance = std::log1p(variation * variation);
        const double radius = std::sqrt(exponential(2));
        const double normal = radius * std::cos(2 * std::numbers::pi * uniform());
        return std::exp(normal * std::sqrt(variance) - variance / 2);
    }

private:
    std::uint64_t state_;
};

/// The seed of a run's draws. Instances count as independent samples, so they must not share their luck.
inline std::uint64_t luck_of(std::uint64_t seed, Id instance) {
    return instance == 0 ? seed : hash_text(std::to_string(instance), seed);
}

}  // namespace wattspan
