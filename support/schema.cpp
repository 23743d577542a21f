#include "support/schema.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace wattspan {

Parameter field(std::string name, std::string schema, std::string help) {
    return structured_parameter(std::move(name), "", std::move(help), std::move(schema));
}

Parameter required(Parameter field) {
    field.is_required = true;
    return field;
}

Fields operator+(Fields fields, const Fields& more) {
    fields.insert(fields.end(), more.begin(), more.end());
    return fields;
}

Arguments read_fields(const JsonNode& object, const Fields& fields) {
    object.allow_keys(names_of(fields));
    Arguments given(object);
    for (const Parameter& own : fields)
        if (const auto value = own.is_required ? object.at(own.name) : object.find(own.name)) given.set(own, *value);
    return given;
}

std::string quantity_schema(Dimension dimension) {
    // Letter case is left to the check, as a pattern has no flags.
    std::string units;
    for (const char letter : fmt::to_string(fmt::join(units_of(dimension), "|")))
        units += std::isalpha(static_cast<unsigned char>(letter)) == 0
                     ? std::string{letter}
                     : fmt::format("[{:c}{:c}]", std::tolower(letter), std::toupper(letter));
    return fmt::format(R"({{"type":["number","string"],"minimum":0,"pattern":"^ *[0-9.][0-9.eE+-]* *({})? *$"}})",
                       units);
}

std::string choice_schema(const std::vector<std::string_view>& choices) {
    return fmt::format(R"({{"enum":[{}]}})", fmt::join(json_strings(choices), ","));
}

std::string defined(std::string_view name) { return fmt::format(R"({{"$ref":"#/definitions/{}"}})", name); }

std::string any_of(const std::vector<std::string>& schemas) {
    return fmt::format(R"({{"anyOf":[{}]}})", fmt::join(schemas, ","));
}

std::string list_of(const std::string& schema) { return fmt::format(R"({{"type":"array","items":{}}})", schema); }

std::string one_or_more(const std::string& schema) {
    return fmt::format(R"({{"if":{{"type":"array"}},"then":{{"items":{0}}},"else":{0}}})", schema);
}

std::string named_schemas(const std::string& schema) {
    return fmt::format(R"({{"type":"object","additionalProperties":{}}})", schema);
}

std::string object_schema(const Fields& fields) {
    std::vector<std::string> properties;
    std::vector<std::string> needed;
    for (const Parameter& own : fields) {
        properties.push_back(fmt::format(R"({}:{{"description":{}{}{},"allOf":[{}]}})", json_string(own.name),
                                         json_string(own.help), own.fallback.empty() ? "" : R"(,"default":)",
                                         own.fallback, own.schema));
        if (own.is_required) needed.push_back(json_string(own.name));
    }
    return fmt::format(R"({{"type":"object","properties":{{{}}},"required":[{}],"additionalProperties":false}})",
                       fmt::join(properties, ","), fmt::join(needed, ","));
}

const Fields& file_fields() {
    static const Fields fields = [] {
        Parameter format = field("format", fmt::format(R"({{"const":{}}})", format_version), "the format's version");
        format.check = [](const JsonNode& value) { value.check_format(); };
        return Fields{format, field("description", text_schema, "for people"),
                      field("$schema", text_schema, "for editors")};
    }();
    return fields;
}

const Fields& range_fields() {
    static const std::string figure = R"({"type":["number","string"]})";
    static const Fields fields = {
        required(field("from", figure, "the first value")), required(field("to", figure, "no value is above it")),
        field("step", figure, "added each time; by default 1"), field("factor", figure, "multiplies each time")};
    return fields;
}

}  // namespace wattspan
