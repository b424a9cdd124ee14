// What the formats of 8, 6 and 4 bits share. They only convert. A header defines three functions
// for each enumeration that chooses among its formats, and these macros build its interface on
// them:
//
//   toByte(x, second, third)   rounds a float, given the other arguments of the public conversions
//   defaultByte(x, choice)     rounds it as constructors do
//   fromByte(bits, choice)     widens the number in the low bits
//
// `bits` is the number in the names, and `stride` the distance between the numbers of a vector.
#pragma once

#include "../../cuda_bf16.h"
#include "../../cuda_runtime_api.h"

namespace __heddle {
namespace narrow {

using Byte = unsigned char;

HEDDLE_NARROW float sticky(__half_raw x) { return Half::widened(x.x); }
HEDDLE_NARROW float sticky(__nv_bfloat16_raw x) { return Bfloat::widened(x.x); }

/// A format with neither infinity nor NaN. It saturates, and takes a NaN for the largest number.
template <int width, int bias, int mantissaBits> struct Finite {
  enum : unsigned { sign = 1 << (width - 1), largest = sign - 1 };

  static HEDDLE_NARROW Byte narrowed(float x, cudaRoundMode mode) {
    const Rounding rounding = mode == cudaRoundNearest  ? rn
                              : mode == cudaRoundZero   ? rz
                              : mode == cudaRoundPosInf ? ru
                                                        : rd;
    const unsigned code = magnitudeCode<bias, mantissaBits>(x, rounding);
    const bool negative = x == x && sameBits<int>(x) < 0;
    return Byte((code < largest ? code : unsigned(largest)) | (negative ? unsigned(sign) : 0));
  }

  static HEDDLE_NARROW float widened(Byte x) {
    const float size = magnitudeOf<bias, mantissaBits>(x & largest);
    return x & sign ? -size : size;
  }
};

} // namespace narrow
} // namespace __heddle

#define HEDDLE_TO_BYTES(bits, stride, to, Second, Third, one, Scalar, two, Pair)                   \
  HEDDLE_NARROW __nv_fp##bits##_storage_t __nv_cvt_##one##_to_##to(Scalar x, Second second,        \
                                                                   Third third) {                  \
    return __heddle::narrow::toByte(__heddle::narrow::sticky(x), second, third);                   \
  }                                                                                                \
  HEDDLE_NARROW __nv_fp##bits##x2_storage_t __nv_cvt_##two##_to_##to##x2(Pair a, Second second,    \
                                                                         Third third) {            \
    return __nv_fp##bits##x2_storage_t(__nv_cvt_##one##_to_##to(Scalar{a.x}, second, third) |      \
                                       __nv_cvt_##one##_to_##to(Scalar{a.y}, second, third)        \
                                           << stride);                                             \
  }

#define HEDDLE_BYTE_CONVERSIONS(bits, stride, Second, Third)                                       \
  HEDDLE_TO_BYTES(bits, stride, fp##bits, Second, Third, float, float, float2, float2)             \
  HEDDLE_TO_BYTES(bits, stride, fp##bits, Second, Third, double, double, double2, double2)         \
  HEDDLE_TO_BYTES(bits, stride, fp##bits, Second, Third, halfraw, __half_raw, halfraw2,            \
                  __half2_raw)                                                                     \
  HEDDLE_TO_BYTES(bits, stride, fp##bits, Second, Third, bfloat16raw, __nv_bfloat16_raw,           \
                  bfloat16raw2, __nv_bfloat162_raw)                                                \
  HEDDLE_NARROW __half_raw __nv_cvt_fp##bits##_to_halfraw(__nv_fp##bits##_storage_t x,             \
                                                          __nv_fp##bits##_interpretation_t kind) { \
    return __float2half(HEDDLE_BYTE_AT(x, 0, kind));                                               \
  }                                                                                                \
  HEDDLE_NARROW __half2_raw __nv_cvt_fp##bits##x2_to_halfraw2(                                     \
      __nv_fp##bits##x2_storage_t x, __nv_fp##bits##_interpretation_t kind) {                      \
    return __floats2half2_rn(HEDDLE_BYTE_AT(x, 0, kind), HEDDLE_BYTE_AT(x, stride, kind));         \
  }

#define HEDDLE_BYTE_AT(x, shift, choice)                                                           \
  __heddle::narrow::fromByte(__heddle::narrow::Byte(x >> (shift)), choice)

#define HEDDLE_BYTE_PAIR(x, y, stride, choice)                                                     \
  (unsigned(__heddle::narrow::defaultByte(__heddle::narrow::sticky(x), choice)) |                  \
   unsigned(__heddle::narrow::defaultByte(__heddle::narrow::sticky(y), choice)) << stride)

#define HEDDLE_BYTE_FROM(Type, choice, Number, asFloat)                                            \
  HEDDLE_NARROW explicit Type(Number x) : __x(__heddle::narrow::defaultByte(asFloat(x), choice)) {}

#define HEDDLE_BYTE_TO(Integer)                                                                    \
  HEDDLE_NARROW explicit operator Integer() const {                                                \
    return __heddle::narrow::toInteger<Integer>(float(*this), __heddle::narrow::rz);               \
  }

#define HEDDLE_BYTE_BOTH_WAYS(Type, choice, Integer)                                               \
  HEDDLE_BYTE_FROM(Type, choice, Integer, __heddle::narrow::stickyInteger)                         \
  HEDDLE_BYTE_FROM(Type, choice, unsigned Integer, __heddle::narrow::stickyInteger)                \
  HEDDLE_BYTE_TO(Integer)                                                                          \
  HEDDLE_BYTE_TO(unsigned Integer)

#define HEDDLE_ONE_BYTE(Type, Storage, choice)                                                     \
  struct Type {                                                                                    \
    Storage __x;                                                                                   \
                                                                                                   \
    Type() = default;                                                                              \
    HEDDLE_NARROW explicit operator float() const { return HEDDLE_BYTE_AT(__x, 0, choice); }       \
    HEDDLE_NARROW explicit operator double() const { return float(*this); }                        \
    HEDDLE_NARROW explicit operator bool() const { return float(*this) != 0; }                     \
    HEDDLE_NARROW explicit operator __half() const { return __float2half(float(*this)); }          \
    HEDDLE_NARROW explicit operator __nv_bfloat16() const {                                        \
      return __float2bfloat16(float(*this));                                                       \
    }                                                                                              \
    HEDDLE_BYTE_FROM(Type, choice, __half, __half2float)                                           \
    HEDDLE_BYTE_FROM(Type, choice, __nv_bfloat16, __bfloat162float)                                \
    HEDDLE_BYTE_FROM(Type, choice, float, __heddle::narrow::sticky)                                \
    HEDDLE_BYTE_FROM(Type, choice, double, __heddle::narrow::sticky)                               \
    HEDDLE_BYTE_BOTH_WAYS(Type, choice, short)                                                     \
    HEDDLE_BYTE_BOTH_WAYS(Type, choice, int)                                                       \
    HEDDLE_BYTE_BOTH_WAYS(Type, choice, long)                                                      \
    HEDDLE_BYTE_BOTH_WAYS(Type, choice, long long)                                                 \
    HEDDLE_BYTE_TO(char)                                                                           \
    HEDDLE_BYTE_TO(signed char)                                                                    \
    HEDDLE_BYTE_TO(unsigned char)                                                                  \
  };

#define HEDDLE_TWO_BYTES(Type, Storage, stride, choice)                                            \
  struct Type {                                                                                    \
    Storage __x;                                                                                   \
                                                                                                   \
    Type() = default;                                                                              \
    HEDDLE_NARROW explicit Type(float2 a)                                                          \
        : __x(Storage(HEDDLE_BYTE_PAIR(a.x, a.y, stride, choice))) {}                              \
    HEDDLE_NARROW explicit Type(double2 a)                                                         \
        : __x(Storage(HEDDLE_BYTE_PAIR(a.x, a.y, stride, choice))) {}                              \
    HEDDLE_NARROW explicit Type(__half2 a) : Type(__half22float2(a)) {}                            \
    HEDDLE_NARROW explicit Type(__nv_bfloat162 a) : Type(__bfloat1622float2(a)) {}                 \
    HEDDLE_NARROW explicit operator float2() const {                                               \
      return {HEDDLE_BYTE_AT(__x, 0, choice), HEDDLE_BYTE_AT(__x, stride, choice)};                \
    }                                                                                              \
    HEDDLE_NARROW explicit operator __half2() const {                                              \
      return __float22half2_rn(operator float2());                                                 \
    }                                                                                              \
    HEDDLE_NARROW explicit operator __nv_bfloat162() const {                                       \
      return __float22bfloat162_rn(operator float2());                                             \
    }                                                                                              \
  };

#define HEDDLE_BYTES_FROM_FOUR(Type, Storage, stride, choice, Vector)                              \
  HEDDLE_NARROW explicit Type(const Vector& a)                                                     \
      : __x(Storage(HEDDLE_BYTE_PAIR(a.x, a.y, stride, choice) |                                   \
                    HEDDLE_BYTE_PAIR(a.z, a.w, stride, choice) << 2 * stride)) {}

#define HEDDLE_BYTES_FROM_PAIRS(Type, Pair)                                                        \
  HEDDLE_NARROW explicit Type(Pair low, Pair high)                                                 \
      : Type(float4{__low2float(low), __high2float(low), __low2float(high), __high2float(high)}) { \
  }

#define HEDDLE_FOUR_BYTES(Type, Storage, stride, choice)                                           \
  struct Type {                                                                                    \
    Storage __x;                                                                                   \
                                                                                                   \
    Type() = default;                                                                              \
    HEDDLE_BYTES_FROM_FOUR(Type, Storage, stride, choice, float4)                                  \
    HEDDLE_BYTES_FROM_FOUR(Type, Storage, stride, choice, double4)                                 \
    HEDDLE_BYTES_FROM_FOUR(Type, Storage, stride, choice, double4_16a)                             \
    HEDDLE_BYTES_FROM_FOUR(Type, Storage, stride, choice, double4_32a)                             \
    HEDDLE_BYTES_FROM_PAIRS(Type, __half2)                                                         \
    HEDDLE_BYTES_FROM_PAIRS(Type, __nv_bfloat162)                                                  \
    HEDDLE_NARROW explicit operator float4() const {                                               \
      return {HEDDLE_BYTE_AT(__x, 0, choice), HEDDLE_BYTE_AT(__x, stride, choice),                 \
              HEDDLE_BYTE_AT(__x, 2 * stride, choice), HEDDLE_BYTE_AT(__x, 3 * stride, choice)};   \
    }                                                                                              \
  };

#define HEDDLE_BYTE_TYPES(bits, stride, name, choice)                                              \
  HEDDLE_ONE_BYTE(__nv_fp##bits##_##name, __nv_fp##bits##_storage_t, choice)                       \
  HEDDLE_TWO_BYTES(__nv_fp##bits##x2_##name, __nv_fp##bits##x2_storage_t, stride, choice)          \
  HEDDLE_FOUR_BYTES(__nv_fp##bits##x4_##name, __nv_fp##bits##x4_storage_t, stride, choice)
