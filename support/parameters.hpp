#pragma once
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/axis.hpp"

namespace wattspan {

/// A setting of a policy or generator. The check of an experiment, `wattspan list` and the schema come from this.
struct Parameter {
    std::string name;
    std::string fallback;  ///< the default as JSON, or empty
    std::string help;
    std::string range;  ///< what `check` accepts, in words
    std::function<void(const JsonNode&)> check;
    Dimension dimension = Dimension::plain;
    bool sweeps = true;  ///< whether a list in its place is a sweep axis
    bool is_required = false;
    std::string schema = "{}";  ///< what `check` accepts, as JSON Schema
};

Parameter count_parameter(std::string name, std::optional<Id> fallback, Id lowest, Id highest, std::string help);
Parameter number_parameter(std::string name, std::optional<double> fallback, double lowest, double highest,
                           std::string help);
/// `fallback` is a text such as "8 MB", or empty.
Parameter quantity_parameter(std::string name, std::string_view fallback, Dimension dimension, std::string help);
/// One of a few words; the first is the default.
Parameter choice_parameter(const std::string& name, std::vector<std::string_view> choices, std::string help);
/// One whose owner checks its value. It has no default, and a list is its value.
Parameter structured_parameter(std::string name, std::string range, std::string help, std::string schema = "{}");

/// Checked values for a set of parameters.
class Arguments {
public:
    explicit Arguments(JsonNode entry) : entry_(std::move(entry)) {}
    void set(const Parameter& parameter, const JsonNode& value);

    bool has(const std::string& name) const { return values_.contains(name); }
    /// Throws if the entry lacks it and it has no default.
    const JsonNode& node(const std::string& name) const { return value(name).node; }
    double number(const std::string& name) const { return node(name).quantity(value(name).dimension); }
    Id count(const std::string& name) const { return static_cast<Id>(number(name)); }
    bool is(const std::string& name, std::string_view choice) const;

    /// Leaves `figure` as it is if there is no such value.
    template <class Figure>
    void read(const std::string& name, Figure& figure) const {
        if (has(name)) figure = static_cast<Figure>(number(name));
    }

    /// The object that gave these arguments, for messages.
    const JsonNode& entry() const { return entry_; }
    /// As members of a JSON object, each behind a comma.
    std::string json_members() const;

private:
    struct Value {
        JsonNode node;
        Dimension dimension;
    };
    const Value& value(const std::string& name) const;

    JsonNode entry_;
    std::map<std::string, Value> values_;
};

struct Variant {
    std::string label;  ///< the name and the values given, or the entry's own `label` and the values swept
    Arguments arguments;
    AxisValues swept;  ///< each axis is a parameter's name
};

/// Each combination of the sweep axes in `entry`: a bare name, or an object that has the name under `name_key`.
/// The object may also have `other_keys`, which the caller reads.
std::vector<Variant> expand_sweeps(const JsonNode& entry, std::string_view name_key, std::string_view name,
                                   const std::vector<Parameter>& parameters,
                                   std::vector<std::string_view> other_keys = {});

}  // namespace wattspan
