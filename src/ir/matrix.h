// The options of a Call to Service::Matrix.
//
// Across a warp, one register is a tile: 8 rows, each held by 4 consecutive lanes. The rows of A
// run along k, and so do those of B, which is held transposed. A tile of C or D is 8 by 8; at 32
// bits and more it takes two registers, one for its even columns and one for its odd. A Call takes
// the tiles of each matrix in row-major order.
#pragma once

#include "ir/ops.h"

#include <algorithm>

namespace heddle::ir {

enum class MatrixType : uint8_t { F16, BF16, TF32, E4M3, E5M2, F32, F64, S32, S8, U8, S4, U4, B1 };

constexpr unsigned bitsOf(MatrixType type) {
  constexpr uint8_t widths[] = {16, 16, 32, 8, 8, 32, 64, 32, 8, 8, 4, 4, 1};
  return widths[static_cast<unsigned>(type)];
}

constexpr bool isInteger(MatrixType type) { return type >= MatrixType::S32; }

constexpr unsigned tileRows = 8, tileRowBytes = 16;

/// The elements in a row of a tile of A or B.
constexpr unsigned tileDepth(MatrixType type) {
  return type == MatrixType::F64 ? 4 : 8 * tileRowBytes / bitsOf(type);
}

constexpr unsigned registersPerSumTile(MatrixType type) { return type == MatrixType::F16 ? 1 : 2; }

/// The first member of every form. The comments list a Call's operands.
enum class MatrixOp : uint8_t {
  // ProductForm. A sparse product ends with two more operands: its metadata and its selector.
  Multiply,          ///< C, A, B
  MultiplyQuarters,  ///< C as 8 f32, A, B: the four products of `mma.m8n8k4` on f16.
  MultiplyWarpgroup, ///< C, A or its descriptor, B's descriptor, whether to add C
  // FragmentForm.
  LoadFragment,  ///< generic address, stride in bytes
  StoreFragment, ///< generic address, stride in bytes, tiles
  LoadRows,      ///< the generic address of a row, in each lane
  StoreRows,     ///< the same, tiles
  Transpose,     ///< tile
  // No form.
  BeginWarpgroups, ///< Clears the counters at `warpgroupCounters`.
};

/// How many of a Call's first operands say where in memory it goes.
constexpr unsigned placeOperands(MatrixOp op) {
  if (op == MatrixOp::LoadFragment || op == MatrixOp::StoreFragment) return 2;
  return op == MatrixOp::LoadRows || op == MatrixOp::StoreRows ? 1 : 0;
}

struct ProductForm {
  MatrixOp op = MatrixOp::Multiply;
  MatrixType a{}, b{}, sum{};
  uint8_t rowTiles = 0, columnTiles = 0;
  uint8_t depthTiles = 0; ///< Of B. A sparse A has half as many.
  bool sparse : 1 = false;
  bool saturates : 1 = false;
  bool exclusiveOr : 1 = false; ///< Single bits are otherwise combined with `and`.
  bool asHalves : 1 = false;    ///< 8-bit floats are summed as f16 is.
  bool negates : 1 = false;
  bool sharedA : 1 = false;
  bool transposesA : 1 = false, transposesB : 1 = false;

  unsigned sumRegisters() const { return rowTiles * columnTiles * registersPerSumTile(sum); }
  unsigned storedDepthTiles() const { return sparse ? depthTiles / 2 : depthTiles; }
};

struct FragmentForm {
  MatrixOp op = MatrixOp::LoadFragment;
  uint8_t rowTiles = 1, columnTiles = 1;
  uint8_t elementBytes = 2; ///< Smaller elements move as whole bytes.
  uint8_t alignment = 16;
  bool paired = false;     ///< A tile takes two registers.
  bool transposed = false; ///< It is the tiles' columns that are contiguous in memory.

  unsigned rows() const { return rowTiles * tileRows; }
  unsigned columns() const {
    return columnTiles * (paired ? 2 : 1) * std::max(tileRowBytes / elementBytes, 4U);
  }
};

/// In the system's part of shared memory, a word for each warp counts its warpgroup products.
constexpr uint32_t warpgroupCounters = sharedStart - 32 * 4, warpsPerGroup = 4;

} // namespace heddle::ir
