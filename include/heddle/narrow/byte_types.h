// The types of cuda_fp8.h: each format's scalar, and its vectors of two and four. They saturate,
// and e8m0 rounds up.
#pragma once

// `choice` selects the format, and `index` one of the bytes in __x.
#define HEDDLE_PACKED(choice, x, index)                                                            \
  unsigned(__heddle::narrow::toByte(x, __NV_SATFINITE, choice)) << 8 * index
#define HEDDLE_UNPACKED(choice, index)                                                             \
  __heddle::narrow::fromByte(__nv_fp8_storage_t(__x >> 8 * index), choice)
#define HEDDLE_PACKED_TWO(choice, x, y, index)                                                     \
  (HEDDLE_PACKED(choice, __heddle::narrow::sticky(x), index) |                                     \
   HEDDLE_PACKED(choice, __heddle::narrow::sticky(y), (index + 1)))

#define HEDDLE_FROM(Type, choice, Number, asFloat)                                                 \
  HEDDLE_NARROW explicit Type(Number x)                                                            \
      : __x(__heddle::narrow::toByte(asFloat(x), __NV_SATFINITE, choice)) {}

#define HEDDLE_TO(choice, Integer)                                                                 \
  HEDDLE_NARROW explicit operator Integer() const {                                                \
    return __heddle::narrow::toInteger<Integer>(HEDDLE_UNPACKED(choice, 0), __heddle::narrow::rz); \
  }

#define HEDDLE_BOTH_WAYS(Type, choice, Integer)                                                    \
  HEDDLE_FROM(Type, choice, Integer, __heddle::narrow::stickyInteger)                              \
  HEDDLE_FROM(Type, choice, unsigned Integer, __heddle::narrow::stickyInteger)                     \
  HEDDLE_TO(choice, Integer)                                                                       \
  HEDDLE_TO(choice, unsigned Integer)

#define HEDDLE_SCALAR(Type, choice)                                                                \
  struct Type {                                                                                    \
    __nv_fp8_storage_t __x;                                                                        \
                                                                                                   \
    Type() = default;                                                                              \
    HEDDLE_FROM(Type, choice, __half, __half2float)                                                \
    HEDDLE_FROM(Type, choice, __nv_bfloat16, __bfloat162float)                                     \
    HEDDLE_FROM(Type, choice, float, __heddle::narrow::sticky)                                     \
    HEDDLE_FROM(Type, choice, double, __heddle::narrow::sticky)                                    \
    HEDDLE_BOTH_WAYS(Type, choice, short)                                                          \
    HEDDLE_BOTH_WAYS(Type, choice, int)                                                            \
    HEDDLE_BOTH_WAYS(Type, choice, long)                                                           \
    HEDDLE_BOTH_WAYS(Type, choice, long long)                                                      \
    HEDDLE_TO(choice, char)                                                                        \
    HEDDLE_TO(choice, signed char)                                                                 \
    HEDDLE_TO(choice, unsigned char)                                                               \
    HEDDLE_NARROW explicit operator float() const { return HEDDLE_UNPACKED(choice, 0); }           \
    HEDDLE_NARROW explicit operator double() const { return float(*this); }                        \
    HEDDLE_NARROW explicit operator bool() const { return float(*this) != 0; }                     \
    HEDDLE_NARROW explicit operator __half() const { return __float2half(float(*this)); }          \
    HEDDLE_NARROW explicit operator __nv_bfloat16() const {                                        \
      return __float2bfloat16(float(*this));                                                       \
    }                                                                                              \
  };

#define HEDDLE_PAIR(Type, choice)                                                                  \
  struct Type {                                                                                    \
    __nv_fp8x2_storage_t __x;                                                                      \
                                                                                                   \
    Type() = default;                                                                              \
    HEDDLE_NARROW explicit Type(float2 a)                                                          \
        : __x(__nv_fp8x2_storage_t(HEDDLE_PACKED_TWO(choice, a.x, a.y, 0))) {}                     \
    HEDDLE_NARROW explicit Type(double2 a)                                                         \
        : __x(__nv_fp8x2_storage_t(HEDDLE_PACKED_TWO(choice, a.x, a.y, 0))) {}                     \
    HEDDLE_NARROW explicit Type(__half2 a) : Type(__half22float2(a)) {}                            \
    HEDDLE_NARROW explicit Type(__nv_bfloat162 a) : Type(__bfloat1622float2(a)) {}                 \
    HEDDLE_NARROW explicit operator float2() const {                                               \
      return {HEDDLE_UNPACKED(choice, 0), HEDDLE_UNPACKED(choice, 1)};                             \
    }                                                                                              \
    HEDDLE_NARROW explicit operator __half2() const {                                              \
      return __float22half2_rn(operator float2());                                                 \
    }                                                                                              \
    HEDDLE_NARROW explicit operator __nv_bfloat162() const {                                       \
      return __float22bfloat162_rn(operator float2());                                             \
    }                                                                                              \
  };

#define HEDDLE_FROM_FOUR(Type, choice, Vector)                                                     \
  HEDDLE_NARROW explicit Type(const Vector& a)                                                     \
      : __x(HEDDLE_PACKED_TWO(choice, a.x, a.y, 0) | HEDDLE_PACKED_TWO(choice, a.z, a.w, 2)) {}

#define HEDDLE_FROM_PAIRS(Type, Pair)                                                              \
  HEDDLE_NARROW explicit Type(Pair low, Pair high)                                                 \
      : Type(float4{__low2float(low), __high2float(low), __low2float(high), __high2float(high)}) { \
  }

#define HEDDLE_FOUR(Type, choice)                                                                  \
  struct Type {                                                                                    \
    __nv_fp8x4_storage_t __x;                                                                      \
                                                                                                   \
    Type() = default;                                                                              \
    HEDDLE_FROM_FOUR(Type, choice, float4)                                                         \
    HEDDLE_FROM_FOUR(Type, choice, double4)                                                        \
    HEDDLE_FROM_FOUR(Type, choice, double4_16a)                                                    \
    HEDDLE_FROM_FOUR(Type, choice, double4_32a)                                                    \
    HEDDLE_FROM_PAIRS(Type, __half2)                                                               \
    HEDDLE_FROM_PAIRS(Type, __nv_bfloat162)                                                        \
    HEDDLE_NARROW explicit operator float4() const {                                               \
      return {HEDDLE_UNPACKED(choice, 0), HEDDLE_UNPACKED(choice, 1), HEDDLE_UNPACKED(choice, 2),  \
              HEDDLE_UNPACKED(choice, 3)};                                                         \
    }                                                                                              \
  };

#define HEDDLE_TYPES(name, choice)                                                                 \
  HEDDLE_SCALAR(__nv_fp8_##name, choice)                                                           \
  HEDDLE_PAIR(__nv_fp8x2_##name, choice)                                                           \
  HEDDLE_FOUR(__nv_fp8x4_##name, choice)
HEDDLE_TYPES(e4m3, __NV_E4M3)
HEDDLE_TYPES(e5m2, __NV_E5M2)
HEDDLE_TYPES(e8m0, cudaRoundPosInf)

#undef HEDDLE_TYPES
#undef HEDDLE_FOUR
#undef HEDDLE_FROM_PAIRS
#undef HEDDLE_FROM_FOUR
#undef HEDDLE_PAIR
#undef HEDDLE_SCALAR
#undef HEDDLE_BOTH_WAYS
#undef HEDDLE_TO
#undef HEDDLE_FROM
#undef HEDDLE_PACKED_TWO
#undef HEDDLE_UNPACKED
#undef HEDDLE_PACKED
