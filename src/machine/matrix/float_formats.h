// Between the float types of the tensor cores and vectors of floats.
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

template <class Bits> Bits roundToHalves(Bits magnitudes, Bits signs) {
  const auto normal = (magnitudes - (112U << 23) + 0xfff + (magnitudes >> 13 & 1)) >> 13;
  // Adding a half leaves the units of the smallest f16 in the low bits.
  const Bits subnormal = Bits(as<float>(magnitudes) + 0.5F) - std::bit_cast<uint32_t>(0.5F);
  const Bits halves =
      as<int32_t>(magnitudes) < 113 << 23 ? subnormal : smaller(normal, Bits{} + 0x7c00);
  return halves | (signs >> 16 & Bits(halves != 0));
}

/// The bits of `magnitudes * units` in the type of the sums, with the signs of `totals`.
template <bool toHalves, class Bits>
Bits narrow(Bits totals, Bits magnitudes, Bits units, uint32_t kept = ~0U) {
  const Bits signs = totals & 0x8000'0000;
  // Clearing the first bit that does not fit makes the conversion round down.
  const auto cut = convertTo<float>(as<int32_t>(magnitudes & ~(magnitudes >> 24)));
  const auto bits = Bits(cut * as<float>(units));
  if constexpr (!toHalves) return (bits & kept) | signs;
  const auto inexact = Bits(Bits(convertTo<int32_t>(cut)) != magnitudes);
  return roundToHalves(bits | inexact >> 31, signs);
}

template <bool toHalves> Floats loadAddends(const ir::Lanes* const* c, unsigned row) {
  if constexpr (!toHalves) return Floats(loadSumRow(*c[0], *c[1], row));
  const Words pairs = loadSumRow(*c[0], *c[0], row);
  return widen<ir::MatrixType::F16>(
      __builtin_shufflevector(pairs << 16, pairs, 0, 1, 2, 3, 12, 13, 14, 15));
}

template <bool toHalves> void storeSums(ir::Lanes* const* d, unsigned row, Words sums) {
  if constexpr (toHalves)
    storeVector(rowsOf(*d[0])(row), lowerHalf(sums) | upperHalf(sums) << 16);
  else
    storeSumRow(*d[0], *d[1], row, sums);
}

} // namespace heddle::machine
