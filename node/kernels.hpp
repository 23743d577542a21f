#pragma once
#include <span>
#include <vector>

#include "node/processor.hpp"
#include "support/quantity.hpp"

namespace wattspan {

/// What an operand holds, for a kernel of size n.
enum class Shape : std::uint8_t {
    tile,     ///< n × n
    factors,  ///< QR's triangular factors for a tile
    doubles,  ///< n values near 1
    floats,
};

Extent extent_of(Shape shape, int size);
/// The doubles' worth of memory that it takes, in whole cache lines.
std::size_t room_for(Shape shape, int size);
/// A tile's values are within `scale` of 0, but for a pivot's diagonal, which is near 1.
void fill(Worker& worker, Block operand, Shape shape, int size, double scale, std::uint32_t seed, bool is_pivot = true);
/// A `scale` at which a matrix of this order can be factorised without pivoting. Its norm grows as the order's root.
inline double scale_for(double order) { return 0.2 / std::sqrt(order); }

struct Kernel {
    std::string name;
    std::vector<Shape> operands;  ///< in the order of a generated task's: inputs, updates, outputs
    Needs needs = Needs::nothing;
    std::function<void(Worker&, int size, std::span<const Block> operands)> run;
    /// Of each element of a vector. A tile kernel has its flop from `flop_count`.
    double flops_each = unknown;
    Bytes bytes_each = unknown;
    int steps = 0;  ///< of an intensity kernel

    bool is_on_tiles() const { return operands.front() == Shape::tile; }
    /// Another arrangement of a kernel's operands, which LU needs. It takes that kernel's time.
    bool is_variant() const { return name.find('.') != std::string::npos; }
    /// Its first operand is factorised or divided by, and so needs a heavy diagonal.
    bool has_pivot() const { return needs == Needs::solver || name.starts_with("trsm"); }
    /// With values as in a large factorisation, since power depends on them. It can run on its own result many times.
    void fill(Worker& worker, int size, std::span<const Block> blocks, std::uint32_t seed = 0) const;
    Flops flops(int size) const;
    Bytes bytes(int size) const;
};

/// Memory for a kernel's operands.
struct OwnOperands {
    OwnOperands(Worker& worker, const Kernel& kernel, int size);

    std::vector<Buffer> buffers;
    std::vector<Block> blocks;
};

const std::vector<Kernel>& kernel_library();

}  // namespace wattspan
