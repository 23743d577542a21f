#include "node/kernels.hpp"

#include <fmt/core.h>

#include "node/tile_qr.hpp"
#include "workloads/kernels.hpp"

namespace wattspan {
namespace {
using enum Shape;
using Operands = std::span<const Block>;

void gemm(Worker& worker, int n, Operands x) { worker.gemm(Transposed::second, {n, n}, n, -1, x[0], x[1], 1, x[2]); }

Kernel solution(std::string name, Solve solve) {
    return {std::move(name), {tile, tile}, Needs::blas, [=](Worker& worker, int n, Operands x) {
                worker.trsm(solve, {n, n}, x[0], x[1]);
            }};
}

void stencil(Worker& worker, int n, Operands x) {
    const Block next{worker.scratch(room_for(tile, n)), n};
    worker.run(loops::Stencil{{n, n}, x[0], x[1], x[2], x[3], x[4], next});
    worker.run(loops::Move{{n, n}, x[4], next});
}

template <class Real>
Kernel intensity(std::string_view precision, Shape shape, int steps) {
    const auto run = [steps](Worker& worker, int n, Operands x) {
        worker.run(loops::Intensity<Real>{
            {n}, reinterpret_cast<Real*>(x[0].first), reinterpret_cast<Real*>(x[1].first), steps});
    };
    return {fmt::format("intensity_{}_{}", precision, steps),
            {shape, shape},
            Needs::nothing,
            run,
            2.0 * steps,
            2 * sizeof(Real),
            steps};
}

template <class Body>
Kernel on_three_vectors(std::string name, Bytes bytes_each) {
    const auto run = [](Worker& worker, int n, Operands x) {
        worker.run(Body{{n}, x[0].first, x[1].first, x[2].first, x[3].first});
    };
    return {std::move(name), {doubles, doubles, doubles, doubles}, Needs::nothing, run, unknown, bytes_each};
}

std::vector<Kernel> make_library() {
    std::vector<Kernel> kernels = {
        {"gemm", {tile, tile, tile}, Needs::blas, gemm},
        {"syrk", {tile, tile}, Needs::blas, [](Worker& worker, int n, Operands x) { worker.syrk(n, x[0], x[1]); }},
        solution("trsm", Solve::cholesky),
        solution("trsm.lu_row", Solve::lu_row_transposed),
        solution("trsm.lu_column", Solve::lu_column),
        {"potrf", {tile}, Needs::solver, [](Worker& worker, int n, Operands x) { worker.potrf(n, x[0]); }},
        {"getrf", {tile}, Needs::solver, [](Worker& worker, int n, Operands x) { worker.getrf(n, x[0]); }},
        {"geqrt",
         {tile, factors},
         Needs::solver,
         [](Worker& worker, int n, Operands x) { geqrt(worker, n, x[0], x[1]); }},
        {"ormqr",
         {tile, factors, tile},
         Needs::blas,
         [](Worker& worker, int n, Operands x) { ormqr(worker, n, x[0], x[1], x[2]); }},
        {"tsqrt",
         {tile, tile, factors},
         Needs::solver,
         [](Worker& worker, int n, Operands x) { tsqrt(worker, n, x[0], x[1], x[2]); }},
        {"tsmqr",
         {tile, factors, tile, tile},
         Needs::blas,
         [](Worker& worker, int n, Operands x) { tsmqr(worker, n, x[0], x[1], x[2], x[3]); }},
        {"stencil", {tile, tile, tile, tile, tile}, Needs::nothing, stencil},
        {"triad",
         {doubles, doubles, doubles},
         Needs::nothing,
         [](Worker& worker, int n, Operands x) { worker.run(loops::Triad{{n}, x[0].first, x[1].first, x[2].first}); },
         2,
         24},
        on_three_vectors<loops::BlackScholes>("black_scholes", 32),
        on_three_vectors<loops::Particles>("particles", 32),
    };
    for (const int steps : {1, 8, 64, 512}) {
        kernels.push_back(intensity<double>("double", doubles, steps));
        kernels.push_back(intensity<float>("single", floats, steps));
    }
    return kernels;
}
}  // namespace

Extent extent_of(Shape shape, int size) {
    return shape == tile ? Extent{size, size} : shape == factors ? Extent{panel_width, size} : Extent{size};
}

std::size_t room_for(Shape shape, int size) {
    constexpr std::size_t line = 32;  // 256 bytes, as CUDA aligns
    const auto [rows, columns] = extent_of(shape, size);
    const std::size_t elements = static_cast<std::size_t>(rows) * columns;
    return ((shape == floats ? (elements + 1) / 2 : elements) + line - 1) / line * line;
}

void fill(Worker& worker, Block operand, Shape shape, int size, double scale, std::uint32_t seed, bool is_pivot) {
    const Extent extent = extent_of(shape, size);
    if (shape == floats)
        worker.run(loops::Fill<float>{extent, reinterpret_cast<float*>(operand.first), seed, 1, 0.5, 0});
    else if (shape == doubles)
        worker.run(loops::Fill<double>{extent, operand.first, seed, 1, 0.5, 0});
    else
        worker.run(loops::Fill<double>{extent, operand.first, seed, 0, scale, shape == tile && is_pivot ? 1.0 : 0});
}

void Kernel::fill(Worker& worker, int size, Operands blocks, std::uint32_t seed) const {
    constexpr double tiles = 64;
    for (std::uint32_t at = 0; at < operands.size(); ++at)
        wattspan::fill(worker, blocks[at], operands[at], size, scale_for(tiles * size), seed + at,
                       at == 0 && has_pivot());
}

Flops Kernel::flops(int size) const { return is_on_tiles() ? flop_count(name).at(size) : flops_each * size; }

Bytes Kernel::bytes(int size) const { return bytes_each * size; }

OwnOperands::OwnOperands(Worker& worker, const Kernel& kernel, int size) {
    for (const Shape shape : kernel.operands)
        blocks.push_back(
            {buffers.emplace_back(worker.allocate(room_for(shape, size))).get(), extent_of(shape, size).rows});
}

const std::vector<Kernel>& kernel_library() {
    static const std::vector<Kernel> kernels = make_library();
    return kernels;
}

}  // namespace wattspan
