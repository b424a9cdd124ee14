// make_float4 and its kin.
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define HEDDLE_MAKER(name, parameters, ...)                                                        \
  static HEDDLE_API_INLINE __host__ __device__ name make_##name parameters {                       \
    name made = {__VA_ARGS__};                                                                     \
    return made;                                                                                   \
  }
#define HEDDLE_MAKER4(name, T) HEDDLE_MAKER(name, (T x, T y, T z, T w), x, y, z, w)
#define HEDDLE_MAKERS(stem, T)                                                                     \
  HEDDLE_MAKER(stem##1, (T x), x)                                                                  \
  HEDDLE_MAKER(stem##2, (T x, T y), x, y)                                                          \
  HEDDLE_MAKER(stem##3, (T x, T y, T z), x, y, z)                                                  \
  HEDDLE_MAKER4(stem##4, T)
#define HEDDLE_WIDE_MAKERS(stem, T)                                                                \
  HEDDLE_MAKERS(stem, T)                                                                           \
  HEDDLE_MAKER4(stem##4_16a, T)                                                                    \
  HEDDLE_MAKER4(stem##4_32a, T)

HEDDLE_MAKERS(char, signed char)
HEDDLE_MAKERS(uchar, unsigned char)
HEDDLE_MAKERS(short, short)
HEDDLE_MAKERS(ushort, unsigned short)
HEDDLE_MAKERS(int, int)
HEDDLE_MAKERS(uint, unsigned)
HEDDLE_MAKERS(float, float)
HEDDLE_WIDE_MAKERS(long, long)
HEDDLE_WIDE_MAKERS(ulong, unsigned long)
HEDDLE_WIDE_MAKERS(longlong, long long)
HEDDLE_WIDE_MAKERS(ulonglong, unsigned long long)
HEDDLE_WIDE_MAKERS(double, double)

#undef HEDDLE_WIDE_MAKERS
#undef HEDDLE_MAKERS
#undef HEDDLE_MAKER4
#undef HEDDLE_MAKER

#endif
