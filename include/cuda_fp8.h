// The 8-bit formats: e4m3, e5m2, and e8m0, which is an unsigned power of two.
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__

#include "cuda_bf16.h"
#include "cuda_runtime_api.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP8_TYPES_EXIST__
extern "C++" {
#include "heddle/narrow/bytes.h"

namespace __heddle {
namespace narrow {

/// e4m3 has no infinity, and so one more binade.
HEDDLE_NARROW Byte toByte(float x, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) {
  if (x != x) return 0x7f;
  const unsigned code =
      kind == __NV_E4M3 ? magnitudeCode<7, 3>(x, rn) : magnitudeCode<15, 2>(x, rn);
  const unsigned largest = (kind == __NV_E4M3 ? 0x7fu : 0x7cu) - (saturation == __NV_SATFINITE);
  const unsigned size = code < largest ? code : largest;
  return Byte(size == 0x7f ? size : size | (sameBits<unsigned>(x) >> 24 & 0x80));
}

HEDDLE_NARROW Byte defaultByte(float x, __nv_fp8_interpretation_t kind) {
  return toByte(x, __NV_SATFINITE, kind);
}

HEDDLE_NARROW float fromByte(Byte x, __nv_fp8_interpretation_t kind) {
  if (kind == __NV_E5M2) return Half::widened(One(x << 8));
  const float size = magnitudeOf<7, 3>(x & 0x7fu);
  return (x & 0x7f) == 0x7f ? sameBits<float>(0x7fffffff) : x & 0x80 ? -size : size;
}

// For e8m0 the choice is a rounding.

HEDDLE_NARROW Byte toByte(float x, __nv_saturation_t saturation, cudaRoundMode rounding) {
  if (x != x) return 0xff;
  // The smallest power is a subnormal float.
  const unsigned size = sameBits<unsigned>(x) & 0x7fffffff, least = 0x400000;
  const unsigned carry = rounding == cudaRoundPosInf    ? 0x7fffff
                         : rounding == cudaRoundNearest ? least
                                                        : 0;
  const unsigned code = size <= least ? 0 : (size + carry) >> 23;
  return Byte(code == 0xff && saturation == __NV_SATFINITE ? 0xfe : code);
}

HEDDLE_NARROW Byte defaultByte(float x, cudaRoundMode rounding) {
  return toByte(x, __NV_SATFINITE, rounding);
}

HEDDLE_NARROW float fromByte(Byte x, cudaRoundMode) {
  return sameBits<float>(x == 0xff ? 0x7fffffff : x == 0 ? 0x400000 : x << 23);
}

} // namespace narrow
} // namespace __heddle

HEDDLE_BYTE_CONVERSIONS(8, 8, __nv_saturation_t, __nv_fp8_interpretation_t)
HEDDLE_BYTE_TYPES(8, 8, e4m3, __NV_E4M3)
HEDDLE_BYTE_TYPES(8, 8, e5m2, __NV_E5M2)
HEDDLE_BYTE_TYPES(8, 8, e8m0, cudaRoundPosInf)

HEDDLE_TO_BYTES(8, 8, e8m0, __nv_saturation_t, cudaRoundMode, float, float, float2, float2)
HEDDLE_TO_BYTES(8, 8, e8m0, __nv_saturation_t, cudaRoundMode, double, double, double2, double2)
HEDDLE_TO_BYTES(8, 8, e8m0, __nv_saturation_t, cudaRoundMode, bfloat16raw, __nv_bfloat16_raw,
                bfloat162raw, __nv_bfloat162_raw)

HEDDLE_NARROW __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return __float2bfloat16(__heddle::narrow::fromByte(x, cudaRoundZero));
}

HEDDLE_NARROW __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return {__nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t(x)).x,
          __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t(x >> 8)).x};
}
}
#endif

#endif
