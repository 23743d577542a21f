#include "node/reference.hpp"

#include <Eigen/Core>
#include <map>
#include <numbers>

#include "node/tile_qr.hpp"
#include "support/ids.hpp"

namespace wattspan {
namespace {
using Matrix = Eigen::MatrixXd;
using Matrices = std::vector<Matrix>;

/// Two things that should be equal, from the operands before and after.
using Equation = std::pair<Matrix, Matrix>;
using Reference = Equation (*)(const Matrices& before, const Matrices& after);

Matrix lower(const Matrix& a) { return a.triangularView<Eigen::Lower>(); }
Matrix unit_lower(const Matrix& a) { return a.triangularView<Eigen::UnitLower>(); }
Matrix upper(const Matrix& a) { return a.triangularView<Eigen::Upper>(); }
Matrix transposed(const Matrix& a) { return a.transpose(); }
Matrix times(const Matrix& a, const Matrix& b) { return a.lazyProduct(b); }
Matrix identity(const Matrix& like) { return Matrix::Identity(like.rows(), like.rows()); }

Matrix stacked(const Matrix& top, const Matrix& bottom) {
    return (Matrix(top.rows() + bottom.rows(), top.cols()) << top, bottom).finished();
}

/// Qᵀ C, where Q is the product of I − V T Vᵀ over the panels.
Matrix reflected(const Matrix& v, const Matrix& t, Matrix c) {
    for (Eigen::Index first = 0; first < v.cols(); first += panel_width) {
        const Eigen::Index width = std::min<Eigen::Index>(panel_width, v.cols() - first);
        const Matrix panel = v.middleCols(first, width);
        c -= times(panel, times(transposed(t.block(0, first, width, width)), times(transposed(panel), c)));
    }
    return c;
}

/// With the lengths of the columns, which a true reflection keeps.
Equation factorised(const Matrix& a, const Matrix& v, const Matrix& t, const Matrix& r) {
    return {stacked(reflected(v, t, a), a.colwise().norm()), stacked(r, r.colwise().norm())};
}

Equation stencil(const Matrices& x, const Matrices& y) {
    const Eigen::Index n = x[4].rows();
    Matrix all = Matrix::Zero(3 * n, 3 * n);
    all.block(0, n, n, n) = x[0];
    all.middleRows(n, n) << x[1], x[4], x[2];
    all.block(2 * n, n, n, n) = x[3];
    return {5 * y[4], x[4] + all.block(n - 1, n, n, n) + all.block(n + 1, n, n, n) + all.block(n, n - 1, n, n) +
                          all.block(n, n + 1, n, n)};
}

/// The discounted pay-off, integrated over the normal distribution by Simpson's rule.
Equation black_scholes(const Matrices& x, const Matrices& y) {
    constexpr int steps = 4000;
    const loops::BlackScholes terms{};
    Matrix prices = Matrix::Zero(x[0].rows(), 1);
    for (Eigen::Index at = 0; at < prices.rows(); ++at) {
        const double deviation = terms.volatility * std::sqrt(x[2](at));
        const double drift = terms.rate * x[2](at) - deviation * deviation / 2;
        const double in_the_money = (std::log(x[1](at) / x[0](at)) - drift) / deviation;
        const double step = (10 - in_the_money) / steps;
        for (int node = 1; node < steps; ++node) {
            const double z = in_the_money + node * step;
            prices(at) += (node % 2 == 1 ? 4 : 2) * (x[0](at) * std::exp(drift + deviation * z) - x[1](at)) *
                          std::exp(-z * z / 2);
        }
        prices(at) *= step / 3 * std::exp(-terms.rate * x[2](at)) / std::sqrt(2 * std::numbers::pi);
    }
    return {y[3], prices};
}

Equation particles(const Matrices& x, const Matrices& y) {
    const Eigen::Index n = x[0].rows();
    Matrix forces = Matrix::Zero(n, 1);
    for (Eigen::Index atom = 0; atom < n; ++atom) {
        const Eigen::Index reach = std::max<Eigen::Index>(16, 256 - std::abs(512 * atom / n - 256) * 9 / 4);
        for (Eigen::Index other = 0; other < n; ++other) {
            const double dx = x[0](atom) - x[0](other);
            const double square = std::pow(std::hypot(dx, x[1](atom) - x[1](other), x[2](atom) - x[2](other)), 2);
            if (std::abs(atom - other) <= reach && square < 0.5)
                forces(atom) += dx * (2 * std::pow(square + 0.5, -7) - std::pow(square + 0.5, -4));
        }
    }
    return {y[3], forces};
}

/// Repeating v → a v + b moves v towards b / (1 − a) by the factor a each time.
Equation intensity(const Matrices& x, const Matrices& y, int steps) {
    constexpr double factor = -1023.0 / 1024;
    constexpr double limit = 0.75 / (1 - factor);
    return {y[1], (x[0].array() - limit) * std::pow(factor, steps) + limit};
}

Equation equation(const Kernel& kernel, const Matrices& before, const Matrices& after) {
    using In = const Matrices&;
    static const std::map<std::string_view, Reference> references = {
        {"gemm", [](In x, In y) { return Equation(y[2], x[2] - times(x[0], transposed(x[1]))); }},
        {"syrk", [](In x, In y) { return Equation(lower(y[1]), lower(x[1] - times(x[0], transposed(x[0])))); }},
        {"trsm", [](In x, In y) { return Equation(times(y[1], transposed(lower(x[0]))), x[1]); }},
        {"trsm.lu_row", [](In x, In y) { return Equation(times(y[1], transposed(unit_lower(x[0]))), x[1]); }},
        {"trsm.lu_column", [](In x, In y) { return Equation(times(y[1], upper(x[0])), x[1]); }},
        {"potrf", [](In x, In y) { return Equation(lower(times(lower(y[0]), transposed(lower(y[0])))), lower(x[0])); }},
        {"getrf", [](In x, In y) { return Equation(times(unit_lower(y[0]), upper(y[0])), x[0]); }},
        {"geqrt", [](In x, In y) { return factorised(x[0], unit_lower(y[0]), y[1], upper(y[0])); }},
        {"ormqr", [](In x, In y) { return Equation(y[2], reflected(unit_lower(x[0]), x[1], x[2])); }},
        {"tsqrt",
         [](In x, In y) {
             // What is below the triangle belongs to geqrt, and must stay.
             const Matrix r = y[0] - (x[0] - upper(x[0]));
             return factorised(stacked(upper(x[0]), x[1]), stacked(identity(r), y[1]), y[2], stacked(r, 0 * r));
         }},
        {"tsmqr",
         [](In x, In y) {
             return Equation(stacked(y[2], y[3]), reflected(stacked(identity(x[0]), x[0]), x[1], stacked(x[2], x[3])));
         }},
        {"stencil", stencil},
        {"triad", [](In x, In y) { return Equation(y[2], x[0] + 3 * x[1]); }},
        {"black_scholes", black_scholes},
        {"particles", particles}};
    return kernel.steps > 0 ? intensity(before, after, kernel.steps) : references.at(kernel.name)(before, after);
}

Matrix downloaded(Worker& worker, Block operand, Shape shape, int size) {
    const auto [rows, columns] = extent_of(shape, size);
    const auto download = [&](auto matrix) {
        worker.copy(matrix.data(), operand.first, matrix.size() * sizeof(matrix(0)));
        worker.wait();
        return Matrix(matrix.template cast<double>());
    };
    return shape == Shape::floats ? download(Eigen::MatrixXf(rows, columns)) : download(Matrix(rows, columns));
}
}  // namespace

bool gives_right_result(const Kernel& kernel, Worker& worker) {
    const int size = kernel.is_on_tiles() ? 75 : 777;  // neither fills its last panel or vector
    const auto [buffers, operands] = OwnOperands(worker, kernel, size);
    Matrices before;
    for (const Shape shape : kernel.operands) {
        const Block operand = operands[before.size()];
        fill(worker, operand, shape, size, 0.04, count(before) + 1);
        before.push_back(downloaded(worker, operand, shape, size));
    }
    kernel.run(worker, size, operands);
    Matrices after;
    for (const Shape shape : kernel.operands) after.push_back(downloaded(worker, operands[after.size()], shape, size));
    const auto [got, wanted] = equation(kernel, before, after);
    return (got - wanted).norm() < (kernel.operands.front() == Shape::floats ? 1e-4 : 1e-9) * wanted.norm();
}

}  // namespace wattspan
