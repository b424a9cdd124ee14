// Half precision: 5 bits of exponent and 10 of mantissa, on the host and the device.
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__

#include "vector_functions.h"

typedef struct {
  unsigned short x;
} __half_raw;

typedef struct __attribute__((aligned(4))) {
  unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus
#define __CUDA_FP16_TYPES_EXIST__

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#define HEDDLE_FORMAT __heddle::narrow::Half
#define HEDDLE_SCALAR __half
#define HEDDLE_SCALAR_RAW __half_raw
#define HEDDLE_PAIR __half2
#define HEDDLE_PAIR_RAW __half2_raw
#define HEDDLE_OTHER __nv_bfloat16
#define HEDDLE_NAMED(before, after) before##half##after
#define HEDDLE_ATOMIC_TYPE "f16"
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define HEDDLE_CONVERTS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define HEDDLE_SCALAR_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define HEDDLE_PAIR_OPERATORS
#endif

extern "C++" {
#include "heddle/narrow/interface.h"

HEDDLE_NARROW __half2 __half2half2(__half x) { return {x, x}; }
}

typedef __half __nv_half;
typedef __half nv_half;
typedef __half_raw __nv_half_raw;
typedef __half2 __nv_half2;
typedef __half2 nv_half2;
typedef __half2_raw __nv_half2_raw;
#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif
#endif

#endif
