// The 6-bit formats, e2m3 and e3m2. Each number takes a byte.
#ifndef __CUDA_FP6_H__
#define __CUDA_FP6_H__

#include "cuda_fp8.h"

typedef unsigned char __nv_fp6_storage_t;
typedef unsigned short __nv_fp6x2_storage_t;
typedef unsigned __nv_fp6x4_storage_t;

typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP6_TYPES_EXIST__
extern "C++" {

namespace __heddle {
namespace narrow {

using E2m3 = Finite<6, 1, 3>;
using E3m2 = Finite<6, 3, 2>;

HEDDLE_NARROW Byte toByte(float x, __nv_fp6_interpretation_t kind, cudaRoundMode rounding) {
  return kind == __NV_E2M3 ? E2m3::narrowed(x, rounding) : E3m2::narrowed(x, rounding);
}

HEDDLE_NARROW float fromByte(Byte x, __nv_fp6_interpretation_t kind) {
  return kind == __NV_E2M3 ? E2m3::widened(x) : E3m2::widened(x);
}

HEDDLE_NARROW Byte defaultByte(float x, __nv_fp6_interpretation_t kind) {
  return toByte(x, kind, cudaRoundNearest);
}

} // namespace narrow
} // namespace __heddle

HEDDLE_BYTE_CONVERSIONS(6, 8, __nv_fp6_interpretation_t, cudaRoundMode)
HEDDLE_BYTE_TYPES(6, 8, e2m3, __NV_E2M3)
HEDDLE_BYTE_TYPES(6, 8, e3m2, __NV_E3M2)
}
#endif

#endif
