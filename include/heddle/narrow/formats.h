// The arithmetic of floating-point formats narrower than float, on their bits. The host computes it
// in software, and so does a device that lacks the instruction.
#pragma once

#include "../../host_defines.h"

#define HEDDLE_NARROW __host__ __device__ HEDDLE_API_INLINE

namespace __heddle {
namespace narrow {

using One = unsigned short; ///< The bits of a 16-bit number.
using Two = unsigned;       ///< Those of two, the first in the low half.

enum Rounding { rn, rz, ru, rd };

template <class To, class From> HEDDLE_NARROW To sameBits(From from) {
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

HEDDLE_NARROW Two joined(One low, One high) { return low | Two(high) << 16; }

// An inexact float whose last bit is set rounds again, in any direction, as the exact number would.

HEDDLE_NARROW float sticky(float x) { return x; }

/// The number is x + excess, where the excess is below the last place of x.
HEDDLE_NARROW float sticky(double x, double excess = 0) {
  const float near = float(x);
  const double miss = near == x ? excess : x - near;
  const unsigned bits = sameBits<unsigned>(near);
  if (bits & 1 || !(miss < 0 || miss > 0)) return near;
  return sameBits<float>((miss < 0) == (bits >> 31 != 0) ? bits + 1 : bits - 1);
}

template <class Integer> HEDDLE_NARROW float stickyInteger(Integer n) {
  using Wide = unsigned long long;
  const bool negative = n != 0 && !(n > 0);
  const Wide size = negative ? 0 - Wide(n) : Wide(n);
  const int lost = size >> 24 ? 40 - __builtin_clzll(size) : 0;
  const float kept = float((size >> lost | (size >> lost << lost != size)) << lost);
  return negative ? -kept : kept;
}

/// Saturates. A NaN gives zero, or in 64 bits just the top one.
template <class Integer> HEDDLE_NARROW Integer toInteger(float x, Rounding rounding) {
  const Integer top = Integer(1ull << (8 * sizeof(Integer) - 1));
  const Integer least = Integer(-1) > 0 ? Integer(0) : top, most = Integer(~least);
  if (x != x) return sizeof(Integer) == 8 ? top : Integer(0);
  if (rounding != rz)
    x = rounding == rn   ? __builtin_rintf(x)
        : rounding == ru ? __builtin_ceilf(x)
                         : __builtin_floorf(x);
  return x <= float(least) ? least : x >= float(most) ? most : Integer(x);
}

/// The exponent and mantissa of a rounded |x|, as though the exponent had no upper limit.
template <int bias, int mantissaBits>
HEDDLE_NARROW unsigned magnitudeCode(float x, Rounding rounding) {
  const unsigned bits = sameBits<unsigned>(x), field = bits >> 23 & 0xff;
  const unsigned significand = (bits & 0x7fffff) | (field ? 0x800000 : 0);
  const int above = (field ? int(field) : 1) - 128 + bias; // Binades above the smallest normal.
  const int wanted = 23 - mantissaBits - (above < 0 ? above : 0), shift = wanted < 25 ? wanted : 25;
  const unsigned code = (above < 0 ? 0 : unsigned(above) << mantissaBits) + (significand >> shift);
  const unsigned rest = significand & ((1u << shift) - 1);
  if (rounding == rn) return code + (rest + (code & 1) > 1u << (shift - 1));
  return code + (rest != 0 && rounding == (bits >> 31 ? rd : ru));
}

/// The number with that exponent and mantissa, in a format whose numbers are all normal floats.
template <int bias, int mantissaBits> HEDDLE_NARROW float magnitudeOf(unsigned code) {
  if (code >> mantissaBits)
    return sameBits<float>((code << (23 - mantissaBits)) + ((127u - bias) << 23));
  return float(code) * sameBits<float>((128u - bias - mantissaBits) << 23);
}

/// What the 16-bit formats share. `Format` may hide any operation with an instruction.
template <class Format, int bias, int mantissaBits> struct Software {
  enum : One { sign = 0x8000, nan = 0x7fff, one = bias << mantissaBits };
  enum : One { infinity = (2 * bias + 1) << mantissaBits };

  static HEDDLE_NARROW bool isNan(One x) { return (x & nan) > infinity; }

  template <Rounding rounding> static HEDDLE_NARROW One encoded(float x) {
    if (x != x) return nan;
    const bool negative = sameBits<int>(x) < 0;
    const bool toInfinity =
        rounding == rn || rounding == (negative ? rd : ru) || __builtin_isinf(x);
    const unsigned code = magnitudeCode<bias, mantissaBits>(x, rounding);
    const unsigned largest = unsigned(infinity) - !toInfinity;
    return One((code < largest ? code : largest) | (negative ? 0x8000 : 0));
  }

  template <Rounding rounding = rn> static HEDDLE_NARROW One narrowed(float x) {
    return encoded<rounding>(x);
  }

  static HEDDLE_NARROW One fma(One x, One y, One z) {
    const double product = double(Format::widened(x)) * Format::widened(y),
                 addend = Format::widened(z);
    const double sum = product + addend, ofAddend = sum - product;
    return Format::narrowed(sticky(sum, (product - (sum - ofAddend)) + (addend - ofAddend)));
  }

  static HEDDLE_NARROW Two fma(Two x, Two y, Two z) {
    return joined(fma(One(x), One(y), One(z)), fma(One(x >> 16), One(y >> 16), One(z >> 16)));
  }

  // `Bits` is One or Two. `fusable` lets a compiler join a product and a sum.
  template <bool fusable, class Bits> static HEDDLE_NARROW Bits add(Bits x, Bits y) {
    return Format::fma(x, Bits(joined(one, one)), y);
  }

  template <bool fusable, class Bits> static HEDDLE_NARROW Bits sub(Bits x, Bits y) {
    return Format::fma(y, Bits(joined(one | sign, one | sign)), x);
  }

  template <bool fusable, class Bits> static HEDDLE_NARROW Bits mul(Bits x, Bits y) {
    return Format::fma(x, y, Bits(joined(sign, sign)));
  }

  static HEDDLE_NARROW One negated(One x) { return isNan(x) ? One(nan) : One(x ^ sign); }
  static HEDDLE_NARROW One absolute(One x) { return isNan(x) ? One(nan) : One(x & nan); }
  static HEDDLE_NARROW One saturated(One x) { return x > infinity ? 0 : x > one ? One(one) : x; }
  static HEDDLE_NARROW One rectified(One x) { return isNan(x) ? One(nan) : x & sign ? 0 : x; }

  /// The larger or the smaller, with -0 below +0.
  static HEDDLE_NARROW One extreme(One x, One y, bool larger, bool spreadsNan) {
    if (spreadsNan ? isNan(x) || isNan(y) : isNan(x) && isNan(y)) return nan;
    if (isNan(x) || isNan(y)) return isNan(x) ? y : x;
    return ((x | y) & sign ? x < y : x > y) == larger ? x : y;
  }
};

struct Half : Software<Half, 15, 10> {
#ifdef __CUDA_ARCH__
  static HEDDLE_NARROW float widened(One x) {
    float result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(x));
    return result;
  }

  template <Rounding rounding = rn> static HEDDLE_NARROW One narrowed(float x) {
    One result;
    if (rounding == rn) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
    if (rounding == rz) asm("cvt.rz.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
    if (rounding == ru) asm("cvt.rp.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
    if (rounding == rd) asm("cvt.rm.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
    return result;
  }

#define HEDDLE_BINARY(name, Bits, type, reg)                                                       \
  template <bool fusable> static HEDDLE_NARROW Bits name(Bits x, Bits y) {                         \
    Bits result;                                                                                   \
    if (fusable) asm(#name "." type " %0, %1, %2;" : "=" reg(result) : reg(x), reg(y));            \
    if (!fusable) asm(#name ".rn." type " %0, %1, %2;" : "=" reg(result) : reg(x), reg(y));        \
    return result;                                                                                 \
  }
#define HEDDLE_FMA(Bits, type, reg)                                                                \
  static HEDDLE_NARROW Bits fma(Bits x, Bits y, Bits z) {                                          \
    Bits result;                                                                                   \
    asm("fma.rn." type " %0, %1, %2, %3;" : "=" reg(result) : reg(x), reg(y), reg(z));             \
    return result;                                                                                 \
  }
  HEDDLE_BINARY(add, One, "f16", "h")
  HEDDLE_BINARY(sub, One, "f16", "h")
  HEDDLE_BINARY(mul, One, "f16", "h")
  HEDDLE_BINARY(add, Two, "f16x2", "r")
  HEDDLE_BINARY(sub, Two, "f16x2", "r")
  HEDDLE_BINARY(mul, Two, "f16x2", "r")
  HEDDLE_FMA(One, "f16", "h")
  HEDDLE_FMA(Two, "f16x2", "r")
#else
  static HEDDLE_NARROW float widened(One x) {
    if (isNan(x)) return sameBits<float>(0x7fffffff);
    const float size = (x & nan) == infinity ? __builtin_inff() : magnitudeOf<15, 10>(x & nan);
    return x & sign ? -size : size;
  }
#endif
};

struct Bfloat : Software<Bfloat, 127, 7> {
  static HEDDLE_NARROW float widened(One x) { return sameBits<float>(unsigned(x) << 16); }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  template <Rounding rounding = rn> static HEDDLE_NARROW One narrowed(float x) {
    if (rounding != rn) return encoded<rounding>(x);
    One result;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result) : "f"(x));
    return result;
  }

  HEDDLE_FMA(One, "bf16", "h")
  HEDDLE_FMA(Two, "bf16x2", "r")
#endif
};

#undef HEDDLE_FMA
#undef HEDDLE_BINARY

} // namespace narrow
} // namespace __heddle
