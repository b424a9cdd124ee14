// One warp's share of a `wgmma`: it gathers the tiles that descriptors name, and multiplies them.
#include "machine/matrix/operations.h"
#include "machine/matrix/product.h"
#include "machine/matrix/vectors.h"
#include "machine/services/ranges.h"

#include <algorithm>

namespace heddle::machine {
namespace {

using ir::Lanes;
using ir::tileRowBytes;
using ir::tileRows;

constexpr unsigned mostColumnTiles = 32;

/// Where a matrix lies in shared memory.
class Descriptor {
public:
  Descriptor(uint64_t bits, bool transposed)
      : start_(offsetAt(bits, 0)), leading_(offsetAt(bits, 16)), stride_(offsetAt(bits, 32)),
        base_(bits >> 49 & 7), chunks_(bits >> 62 ? 16 >> (bits >> 62) : 1),
        transposed_(transposed) {}

  /// The offset of one of a tile's 8 lines of 16 bytes. In a transposed matrix they are its
  /// columns.
  uint32_t line(unsigned rowTile, unsigned depthTile, unsigned index) const {
    // The lines of `chunks_` tiles lie side by side, and the swizzle permutes them.
    unsigned along = transposed_ ? rowTile : depthTile, across = transposed_ ? depthTile : rowTile;
    if (transposed_ && chunks_ == 1) std::swap(along, across);
    const uint32_t offset = start_ + across * stride_ +
                            (along >> std::countr_zero(chunks_)) * leading_ +
                            (index * chunks_ + (along & (chunks_ - 1))) * tileRowBytes;
    return offset ^ ((offset / 128 - base_) & (chunks_ - 1)) * tileRowBytes;
  }

private:
  static uint32_t offsetAt(uint64_t bits, unsigned shift) { return (bits >> shift & 0x3fff) * 16; }

  uint32_t start_, leading_, stride_, base_, chunks_;
  bool transposed_;
};

/// Fills `tiles` from the row of tiles `firstRow` on. False after a fault.
bool gather(const Operation& operation, const Lanes& descriptors, bool transposed,
            unsigned firstRow, unsigned depthTiles, std::span<Lanes> tiles) {
  if (!areUniform(descriptors))
    return operation.fail(0, FaultKind::IllegalInstruction,
                          "the lanes of a warp gave wgmma different descriptors; they must agree");
  const Descriptor descriptor(descriptors.get<uint64_t>(0), transposed);
  const BlockFrame& block = operation.block;
  for (unsigned tile = 0; tile < tiles.size(); ++tile) {
    uint32_t offsets[tileRows];
    for (unsigned i = 0; i < tileRows; ++i)
      offsets[i] = descriptor.line(firstRow + tile / depthTiles, tile % depthTiles, i);
    if (const uint32_t last = std::ranges::max(offsets); last >= block.sharedBytes) {
      refuseRange(operation, 0,
                  {"a row that a wgmma descriptor names", Within::Shared,
                   ir::windowOf(ir::Space::Shared) + last, tileRowBytes, 1});
      return false;
    }
    readTile([&](unsigned i) { return block.shared + offsets[i]; }, tiles[tile], transposed);
  }
  return true;
}

void negate(Lanes& tile, unsigned bits) {
  const uint32_t signs = static_cast<uint32_t>(~0U / lowBits(bits) << (bits - 1));
  for (unsigned lane = 0; lane < warpSize; ++lane) tile.set(lane, tile.get<uint32_t>(lane) ^ signs);
}

uint32_t* countersOf(const Operation& operation) {
  return reinterpret_cast<uint32_t*>(operation.block.shared + ir::warpgroupCounters);
}

bool gatherAndMultiply(const Operation& operation) {
  const unsigned warp = operation.firstThread / warpSize;
  if (((warp | (ir::warpsPerGroup - 1)) + 1) * warpSize >
      operation.block.grid->launch().block.volume())
    return operation.fail(0, FaultKind::IllegalInstruction,
                          "wgmma needs a whole warpgroup; launch a multiple of 128 threads");
  countersOf(operation)[warp] += 1;

  const auto form = operation.inst.optionsAs<ir::ProductForm>();
  const Lanes* const* next = operation.operands + form.sumRegisters();
  Lanes a[4], b[mostColumnTiles * mostDepthTiles];
  if (!form.sharedA)
    for (Lanes& tile : a) tile = **next++;
  else if (!gather(operation, **next++, form.transposesA, warp % ir::warpsPerGroup * 2, 2, a))
    return false;
  if (form.negates)
    for (Lanes& tile : a) negate(tile, bitsOf(form.a));
  const std::span<Lanes> right(b, form.columnTiles * form.depthTiles);
  if (!gather(operation, **next++, form.transposesB, 0, form.depthTiles, right)) return false;

  static constexpr Lanes zeros{};
  const Lanes *const aTiles[] = {a, a + 1, a + 2, a + 3}, *bTiles[std::size(b)],
                     *noAddends[2 * mostColumnTiles * 2];
  for (size_t i = 0; i < right.size(); ++i) bTiles[i] = b + i;
  const bool addsC = (*next)->get<uint8_t>(0) != 0;
  if (!addsC) std::ranges::fill(noAddends, &zeros);
  multiply(operation,
           {form, aTiles, bTiles, addsC ? operation.operands : noAddends, operation.results});
  return true;
}

} // namespace

/// A block's first warp starts before the others.
void beginWarpgroups(const Operation& operation) {
  if (operation.firstThread == 0)
    std::memset(countersOf(operation), 0, ir::sharedStart - ir::warpgroupCounters);
}

bool multiplyWarpgroup(const Operation& operation) {
  return runVectorised<gatherAndMultiply>(operation);
}

} // namespace heddle::machine
