// Bfloat16: a float's 8 bits of exponent and 7 of mantissa, on the host and the device.
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__

#include "cuda_fp16.h"

typedef struct {
  unsigned short x;
} __nv_bfloat16_raw;

typedef struct __attribute__((aligned(4))) {
  unsigned short x, y;
} __nv_bfloat162_raw;

#ifdef __cplusplus
#define __CUDA_BF16_TYPES_EXIST__

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#define HEDDLE_FORMAT __heddle::narrow::Bfloat
#define HEDDLE_SCALAR __nv_bfloat16
#define HEDDLE_SCALAR_RAW __nv_bfloat16_raw
#define HEDDLE_PAIR __nv_bfloat162
#define HEDDLE_PAIR_RAW __nv_bfloat162_raw
#define HEDDLE_OTHER __half
#define HEDDLE_NAMED(before, after) before##bfloat16##after
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define HEDDLE_ATOMIC_TYPE "bf16"
#endif
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define HEDDLE_CONVERTS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define HEDDLE_SCALAR_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define HEDDLE_PAIR_OPERATORS
#endif

extern "C++" {
#include "heddle/narrow/interface.h"

HEDDLE_NARROW __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) { return {x, x}; }

#ifndef __CUDA_NO_HALF_CONVERSIONS__
HEDDLE_NARROW __half::__half(__nv_bfloat16 x) : __half(__bfloat162float(x)) {}
#endif
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
HEDDLE_NARROW __nv_bfloat16::__nv_bfloat16(__half x) : __nv_bfloat16(__half2float(x)) {}
#endif
}

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif

#endif
