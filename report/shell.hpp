#pragma once
#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace wattspan {

/// A table of many figures in a page's data, at seven digits and about five bytes each. `rowsOf` in shell.js reads it.
struct FloatRows {
    std::vector<std::string> columns;
    std::vector<float> cells;

    void add(std::initializer_list<double> figures) { cells.insert(cells.end(), figures.begin(), figures.end()); }
    /// At 14 digits, in two columns: "NAME" and "+NAME".
    void add_exact(double figure) { add({figure, figure - static_cast<float>(figure)}); }
    nlohmann::json json() const;
};

/// Writes a page that needs no other file and no network. Its `script` has Plotly, shell.js, exports.js and `data`.
void write_html(const std::filesystem::path& path, std::string_view body, const nlohmann::json& data,
                std::string_view script);

}  // namespace wattspan
