// The 4-bit format, e2m1. A vector has two numbers in each byte.
#ifndef __CUDA_FP4_H__
#define __CUDA_FP4_H__

#include "cuda_fp6.h"

typedef unsigned char __nv_fp4_storage_t;
typedef unsigned char __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp4x4_storage_t;

typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP4_TYPES_EXIST__
extern "C++" {

namespace __heddle {
namespace narrow {

using E2m1 = Finite<4, 1, 1>;

HEDDLE_NARROW Byte toByte(float x, __nv_fp4_interpretation_t, cudaRoundMode rounding) {
  return E2m1::narrowed(x, rounding);
}

HEDDLE_NARROW float fromByte(Byte x, __nv_fp4_interpretation_t) { return E2m1::widened(x); }

HEDDLE_NARROW Byte defaultByte(float x, __nv_fp4_interpretation_t kind) {
  return toByte(x, kind, cudaRoundNearest);
}

} // namespace narrow
} // namespace __heddle

HEDDLE_BYTE_CONVERSIONS(4, 4, __nv_fp4_interpretation_t, cudaRoundMode)
HEDDLE_BYTE_TYPES(4, 4, e2m1, __NV_E2M1)
}
#endif

#endif
