// Chooses the arithmetic of a product, and makes a sparse A dense.
#include "machine/matrix/product.h"

#include "base/bits.h"
#include "machine/matrix/operations.h"

#include <cfenv>

namespace heddle::machine {
namespace {

using ir::Lanes;
using ir::tileRowBytes;
using ir::tileRows;

[[gnu::noinline]] void multiplyDoublesRounding(const Product& product, ir::Rounding rounding) {
  constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(modes[static_cast<size_t>(rounding)]);
  multiplyDoubles(product);
  std::fesetround(FE_TONEAREST);
}

inline void multiplyDense(const Product& product, ir::Rounding rounding) {
  if (product.form.sum == ir::MatrixType::S32) return multiplyIntegers(product);
  if (product.form.sum != ir::MatrixType::F64) {
    if (!multiplyOrdinaryFloats(product)) multiplyFloats(product);
  } else if (rounding == ir::Rounding::Nearest) {
    multiplyDoubles(product);
  } else {
    multiplyDoublesRounding(product, rounding);
  }
}

/// Two bits of metadata place each stored unit among four. A unit is two bytes for elements of 16
/// bits or more, and otherwise one.
[[gnu::noinline]] void multiplySparse(Product product, const Lanes& metadata, unsigned selector) {
  constexpr unsigned rows = 2 * tileRows;
  const unsigned depth = product.form.depthTiles, storedDepth = depth / 2;
  const unsigned unit = bitsOf(product.form.a) >= 16 ? 2 : 1;
  Lanes dense[2 * mostDepthTiles] = {};
  const Lanes* tiles[2 * mostDepthTiles];
  for (unsigned i = 0; i < 2 * depth; ++i) tiles[i] = &dense[i];
  uint64_t stored[rows] = {};

  for (unsigned row = 0; row < rows; ++row) {
    const unsigned half = row / tileRows, quad = row % tileRows * 4;
    const unsigned rowStart = row % tileRows * tileRowBytes;
    for (unsigned tile = 0; tile < storedDepth; ++tile) {
      const unsigned part = selector * storedDepth + tile;
      uint32_t places = unit == 2 ? metadata.get<uint32_t>(quad + part) >> 16 * half
                                  : metadata.get<uint32_t>(quad + 2 * part + half);
      const std::byte* from = product.a[half * storedDepth + tile]->bytes + rowStart;
      for (unsigned i = 0; i < tileRowBytes / unit; ++i, places >>= 2) {
        const unsigned byte = tile * 2 * tileRowBytes + (i / 2 * 4 + (places & 3)) * unit;
        std::byte* to = dense[half * depth + byte / tileRowBytes].bytes + rowStart;
        for (unsigned k = 0; k < unit; ++k) to[byte % tileRowBytes + k] = from[i * unit + k];
        stored[row] |= lowBits(unit) << byte;
      }
    }
  }
  product.a = tiles;
  product.stored = stored;
  multiplyDense(product, ir::Rounding::Nearest);
}

} // namespace

void multiply(const Operation& operation, const Product& product) {
  if (!product.form.sparse) return multiplyDense(product, operation.inst.rounding);
  const Lanes* const* end = operation.operands + operation.inst.operands.size();
  multiplySparse(product, *end[-2], end[-1]->get<uint32_t>(0));
}

[[gnu::flatten]] void multiplyRegisters(const Operation& operation) {
  const auto form = operation.inst.optionsAs<ir::ProductForm>();
  const Lanes* const* a = operation.operands + form.sumRegisters();
  multiply(operation, {form, a, a + form.rowTiles * form.storedDepthTiles(), operation.operands,
                       operation.results});
}

} // namespace heddle::machine
