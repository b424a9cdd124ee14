// float4 and its kin, and dim3.
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "host_defines.h"

// Vectors of two and four are aligned to their size, up to 16 bytes, so that one access moves them.
#define HEDDLE_VECTOR(name, alignment, members)                                                    \
  typedef struct __attribute__((aligned(alignment))) name {                                        \
    members                                                                                        \
  } name;
#define HEDDLE_VECTOR4(name, T, alignment) HEDDLE_VECTOR(name, alignment, T x; T y; T z; T w;)
#define HEDDLE_VECTORS(stem, T)                                                                    \
  HEDDLE_VECTOR(stem##1, sizeof(T), T x;)                                                          \
  HEDDLE_VECTOR(stem##2, 2 * sizeof(T), T x; T y;)                                                 \
  HEDDLE_VECTOR(stem##3, sizeof(T), T x; T y; T z;)                                                \
  HEDDLE_VECTOR4(stem##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)
#define HEDDLE_WIDE_VECTORS(stem, T)                                                               \
  HEDDLE_VECTORS(stem, T)                                                                          \
  HEDDLE_VECTOR4(stem##4_16a, T, 16)                                                               \
  HEDDLE_VECTOR4(stem##4_32a, T, 32)

HEDDLE_VECTORS(char, signed char)
HEDDLE_VECTORS(uchar, unsigned char)
HEDDLE_VECTORS(short, short)
HEDDLE_VECTORS(ushort, unsigned short)
HEDDLE_VECTORS(int, int)
HEDDLE_VECTORS(uint, unsigned)
HEDDLE_VECTORS(float, float)
HEDDLE_WIDE_VECTORS(long, long)
HEDDLE_WIDE_VECTORS(ulong, unsigned long)
HEDDLE_WIDE_VECTORS(longlong, long long)
HEDDLE_WIDE_VECTORS(ulonglong, unsigned long long)
HEDDLE_WIDE_VECTORS(double, double)

#undef HEDDLE_WIDE_VECTORS
#undef HEDDLE_VECTORS
#undef HEDDLE_VECTOR4
#undef HEDDLE_VECTOR

#if defined(__cplusplus) && __cplusplus >= 201103L
#define HEDDLE_DIM3_MEMBER __host__ __device__ HEDDLE_API_INLINE constexpr
#else
#define HEDDLE_DIM3_MEMBER __host__ __device__ HEDDLE_API_INLINE
#endif

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  HEDDLE_DIM3_MEMBER dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  HEDDLE_DIM3_MEMBER dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  HEDDLE_DIM3_MEMBER operator uint3() const { return __extension__(uint3){x, y, z}; }
#endif
} dim3;

#undef HEDDLE_DIM3_MEMBER

#endif
