// The factors that both versions multiply.
#pragma once

#include "../../bench.h"

/// Reals between -1 and 1, cut to the 11 digits that an f16 has.
inline std::vector<float> randomHalves(size_t count, uint64_t seed) {
  std::vector<float> values = bench::uniform<float>(count, seed, -1, 1);
  for (float& value : values) {
    const float unit = std::ldexp(1.0F, std::max(std::ilogb(value), -14) - 10);
    value = std::trunc(value / unit) * unit;
  }
  return values;
}
