#pragma once
#include <functional>

#include "support/axis.hpp"

namespace wattspan {

/// A field of an entry, and what it becomes.
struct FieldValue {
    std::string field;
    JsonNode value;
};
using FieldValues = std::vector<FieldValue>;

/// The axes of an experiment's `sweep`.
class Sweep {
public:
    struct Axis {
        std::string name;  ///< "platform.network.bandwidth"
        JsonNode node;
        std::vector<JsonNode> values;
        bool is_used = false;
        std::string fault;  ///< why it is no field of an entry
    };
    /// Whether the values may stand in one run.
    using Allows = std::function<bool(const AxisValues&)>;

    explicit Sweep(const std::optional<JsonNode>& object);

    const std::vector<Axis>& axes() const { return axes_; }
    /// Calls `take` with each combination of those axes of the `part` that an entry has fields for. `probe` reads the
    /// entry with some settings, and throws UnknownKey if it lacks one of their fields.
    void expand(std::string_view part, const Allows& allows, const std::function<void(const FieldValues&)>& probe,
                const std::function<void(const FieldValues&, const AxisValues&)>& take);
    /// Throws if an axis was a field of no entry. Returns a note for each that passed some by.
    std::vector<std::string> finish() const;

private:
    std::vector<Axis> axes_;
};

/// Whether the key is `platform.FIELD`, `workload.FIELD` or `policy.FIELD`.
bool names_a_field(std::string_view key);

}  // namespace wattspan
