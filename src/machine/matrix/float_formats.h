// What both ways of summing floats know of the tensor cores' types.
#pragma once

#include "machine/matrix/panel.h"

#include <cmath>

namespace heddle::machine {

constexpr int bias = 127;

struct Format {
  unsigned bits, exponentBits;
  int leastExponent; ///< That of the subnormals.
  float beyond;      ///< What `widen` makes of infinity, or of NaN if the format has none.
};

constexpr Format formatOf(ir::MatrixType type) {
  switch (type) {
  case ir::MatrixType::F16: return {16, 5, -14, 65536};
  case ir::MatrixType::BF16: return {16, 8, -126, INFINITY};
  case ir::MatrixType::E4M3: return {8, 4, -6, 480};
  case ir::MatrixType::E5M2: return {8, 5, -14, 65536};
  default: return {32, 8, -126, INFINITY};
  }
}

/// The element at the top of each word. The largest exponent is taken as one more finite one.
template <ir::MatrixType type> Floats widen(Words words) {
  constexpr Format format = formatOf(type);
  constexpr unsigned kept = type == ir::MatrixType::TF32 ? 19 : format.bits;
  constexpr unsigned shift = 8 - format.exponentBits;
  constexpr uint32_t magnitude = (~0U << (32 - kept) & INT32_MAX) >> shift;
  const auto value = Floats(Words(Ints(words) >> shift) & (0x8000'0000 | magnitude));
  if constexpr (shift == 0) return value;
  return value * std::bit_cast<float>(uint32_t(2 * bias - 1 + format.leastExponent) << 23);
}

/// Sixteen products stay below 2^31, so a total that C made overflow is beyond this either way.
constexpr uint32_t largestSafeTotal = (1U << 31) - (1U << 26);

} // namespace heddle::machine
