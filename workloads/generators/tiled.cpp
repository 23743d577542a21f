// Algorithms that work in place on a matrix of square tiles.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>

#include "support/error.hpp"
#include "workloads/generators/generator.hpp"
#include "workloads/kernels.hpp"

namespace wattspan {
namespace {

/// Makes tiles as tasks first use them, each at its block-cyclic home.
class Tiling {
public:
    using Tiles = std::initializer_list<DataId>;

    Tiling(const Arguments& arguments, const Site& site, WorkloadBuilder& builder)
        : builder_(builder),
          nodes_(site.nodes),
          side_(arguments.count("tiles")),
          tile_size_(arguments.number("tile_size")),
          row_bytes_(tile_size_ *
                     (arguments.has("element_bytes") ? arguments.count("element_bytes") : site.element_bytes)),
          grid_rows_(arguments.has("grid_rows") ? arguments.count("grid_rows") : squarest_rows(count(nodes_))) {
        if (nodes_.size() % grid_rows_ != 0)
            arguments.node("grid_rows").fail(fmt::format("{} does not divide the {} nodes", grid_rows_, nodes_.size()));
    }

    Id side() const { return side_; }

    DataId tile(Id row, Id column, char matrix = 'A') {
        std::vector<DataId>& tiles = matrices_.at(static_cast<std::size_t>(matrix - 'A'));
        tiles.resize(std::size_t{side_} * side_, none);
        DataId& tile = tiles[std::size_t{row} * side_ + column];
        if (tile == none) tile = add_item(matrix, row, column, tile_size_ * row_bytes_);
        return tile;
    }

    /// The block of Householder factors that QR keeps beside a tile.
    DataId reflectors(Id row, Id column) {
        constexpr double inner_block = 32;
        return add_item('T', row, column, std::min(inner_block, tile_size_) * row_bytes_);
    }

    /// A task of step `step`, named after the tile at (row, column).
    void task(std::string_view kernel, Id step, Id row, Id column, Tiles inputs, Tiles updates, Tiles outputs = {}) {
        if (kernel != kernel_) {
            kernel_ = kernel;
            costs_ = {
                .flops = flop_count(kernel).at(tile_size_), .size = tile_size_, .kernel = builder_.kernel(kernel)};
        }
        fmt::memory_buffer id;
        fmt::format_to(fmt::appender(id), FMT_COMPILE("{}_{}_{}_{}"), kernel, step, row, column);
        builder_.add_task({id.data(), id.size()}, costs_);
        for (const DataId item : inputs)
            if (item != none) builder_.add_access(item, Mode::input);
        for (const DataId item : updates) builder_.add_access(item, Mode::update);
        for (const DataId item : outputs) builder_.add_access(item, Mode::output);
    }

private:
    static Id squarest_rows(Id nodes) {
        auto rows = static_cast<Id>(std::sqrt(nodes));
        while (nodes % rows != 0) --rows;
        return rows;
    }

    DataId add_item(char matrix, Id row, Id column, Bytes bytes) {
        const Id grid_columns = count(nodes_) / grid_rows_;
        const Id home = builder_.home(nodes_[row % grid_rows_ * grid_columns + column % grid_columns]);
        return builder_.add_item(fmt::format("{}_{}_{}", matrix, row, column),
                                 {.bytes = bytes, .home = home, .keep = true});
    }

    WorkloadBuilder& builder_;
    const std::vector<std::string>& nodes_;
    Id side_;
    double tile_size_;
    Bytes row_bytes_;
    Id grid_rows_;
    std::array<std::vector<DataId>, 3> matrices_;
    std::string_view kernel_;
    Task costs_;
};

void cholesky(Tiling& a, const Arguments& /*arguments*/) {
    for (Id k = 0; k < a.side(); ++k) {
        a.task("potrf", k, k, k, {}, {a.tile(k, k)});
        for (Id i = k + 1; i < a.side(); ++i) a.task("trsm", k, i, k, {a.tile(k, k)}, {a.tile(i, k)});
        for (Id i = k + 1; i < a.side(); ++i) {
            a.task("syrk", k, i, i, {a.tile(i, k)}, {a.tile(i, i)});
            for (Id j = k + 1; j < i; ++j) a.task("gemm", k, i, j, {a.tile(i, k), a.tile(j, k)}, {a.tile(i, j)});
        }
    }
}

void lu(Tiling& a, const Arguments& /*arguments*/) {
    for (Id k = 0; k < a.side(); ++k) {
        a.task("getrf", k, k, k, {}, {a.tile(k, k)});
        for (Id i = k + 1; i < a.side(); ++i) {
            a.task("trsm", k, k, i, {a.tile(k, k)}, {a.tile(k, i)});
            a.task("trsm", k, i, k, {a.tile(k, k)}, {a.tile(i, k)});
        }
        for (Id i = k + 1; i < a.side(); ++i)
            for (Id j = k + 1; j < a.side(); ++j) a.task("gemm", k, i, j, {a.tile(i, k), a.tile(k, j)}, {a.tile(i, j)});
    }
}

void qr(Tiling& a, const Arguments& /*arguments*/) {
    for (Id k = 0; k < a.side(); ++k) {
        const DataId diagonal = a.reflectors(k, k);
        a.task("geqrt", k, k, k, {}, {a.tile(k, k)}, {diagonal});
        for (Id j = k + 1; j < a.side(); ++j) a.task("ormqr", k, k, j, {a.tile(k, k), diagonal}, {a.tile(k, j)});
        for (Id i = k + 1; i < a.side(); ++i) {
            const DataId below = a.reflectors(i, k);
            a.task("tsqrt", k, i, k, {}, {a.tile(k, k), a.tile(i, k)}, {below});
            for (Id j = k + 1; j < a.side(); ++j)
                a.task("tsmqr", k, i, j, {a.tile(i, k), below}, {a.tile(k, j), a.tile(i, j)});
        }
    }
}

void matmul(Tiling& m, const Arguments& /*arguments*/) {
    for (Id k = 0; k < m.side(); ++k)
        for (Id i = 0; i < m.side(); ++i)
            for (Id j = 0; j < m.side(); ++j) {
                const DataId own = m.tile(i, j, 'C');  // first, so that no compiler numbers the items otherwise
                m.task("gemm", k, i, j, {m.tile(i, k, 'A'), m.tile(k, j, 'B')}, {own});
            }
}

void stencil(Tiling& a, const Arguments& arguments) {
    const auto near = [&](Id i, Id j) { return i < a.side() && j < a.side() ? a.tile(i, j) : none; };  // 0 - 1 wraps
    for (Id step = 0, steps = arguments.count("steps"); step < steps; ++step)
        for (Id i = 0; i < a.side(); ++i)
            for (Id j = 0; j < a.side(); ++j) {
                const DataId own = a.tile(i, j);
                a.task("stencil", step, i, j, {near(i - 1, j), near(i, j - 1), near(i, j + 1), near(i + 1, j)}, {own});
            }
}

template <void algorithm(Tiling&, const Arguments&)>
Generator tiled(std::string name, std::string help, double (*task_count)(const Arguments&),
                std::vector<Parameter> more = {}) {
    more.insert(more.begin(), {count_parameter("tiles", 16, 1, 10'000, "tiles along each side of the matrix"),
                               count_parameter("tile_size", 1024, 1, 1'000'000, "elements along each side of a tile"),
                               count_parameter("element_bytes", {}, 1, 16,
                                               "8 for double precision, 4 for single; by default 8, or the platform's"),
                               count_parameter("grid_rows", {}, 1, 1'000'000,
                                               "rows of the grid of home nodes; by default the squarest")});
    return {std::move(name),
            std::move(help),
            std::move(more),
            false,
            task_count,
            [](const Arguments& arguments, const Site& site, Random& /*random*/, WorkloadBuilder& builder) {
                Tiling tiling(arguments, site, builder);
                algorithm(tiling, arguments);
            }};
}

template <int divisor>
double cubic(const Arguments& arguments) {
    return std::pow(arguments.number("tiles"), 3) / divisor;
}
}  // namespace

std::vector<Generator> tiled_generators() {
    const auto sweeps = [](const Arguments& given) {
        return std::pow(given.number("tiles"), 2) * given.number("steps");
    };
    return {tiled<cholesky>("cholesky", "Cholesky factorisation: potrf, trsm, syrk, gemm", cubic<6>),
            tiled<lu>("lu", "LU factorisation without pivoting: getrf, trsm, gemm", cubic<3>),
            tiled<qr>("qr", "QR factorisation on a flat tree: geqrt, ormqr, tsqrt, tsmqr", cubic<3>),
            tiled<matmul>("matmul", "matrix product C += A B: gemm", cubic<1>),
            tiled<stencil>("stencil", "five-point stencil, in place; a task reads its four neighbouring tiles", sweeps,
                           {count_parameter("steps", 10, 1, most_tasks, "sweeps over the matrix")})};
}

}  // namespace wattspan
