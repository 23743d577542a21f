#pragma once
#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "calibrate/fit/device_fit.hpp"
#include "support/json.hpp"

namespace wattspan {

struct CpuPower {
    Watts idle;
    Watts busy;
};

/// Reads "IDLE,BUSY".
CpuPower parse_cpu_power(std::string_view text, std::string_view place = "--cpu-power");

/// A platform file as it is put together. It extends no other, so it can be moved alone.
class PlatformDraft {
public:
    PlatformDraft();
    ~PlatformDraft();

    /// Adds a platform's new device types with their nodes, and to the other types the figures that they lack.
    /// Throws if a type of that name is another device, unless this started from a base.
    void add(const JsonNode& entry, bool is_base);
    /// For the CPUs whose power was not measured, perhaps only `among` some device types. Returns whether there are
    /// any.
    bool assume(const CpuPower& power, const std::optional<JsonNode>& among = {});
    /// The same for CPUs that the fits have left with an idle power alone.
    bool assume_busy(Watts power);
    void apply(const std::string& name, const DeviceFit& fit);

    std::string text() const;
    Platform platform(const std::string& origin) const;

private:
    std::unique_ptr<nlohmann::ordered_json> root_;
    bool has_base_ = false;
};

}  // namespace wattspan
