// The floating-point intrinsics: single instructions with a chosen rounding, and the hardware's
// approximations.
#pragma once

#include "exponential.h"

#if defined(__CUDA_FTZ) && __CUDA_FTZ
#define HEDDLE_FTZ ".ftz"
#define HEDDLE_FLOAT_BUILTIN(name) __nvvm_##name##_ftz_f
#else
#define HEDDLE_FTZ ""
#define HEDDLE_FLOAT_BUILTIN(name) __nvvm_##name##_f
#endif

#define HEDDLE_REINTERPRET(name, To, From)                                                         \
  HEDDLE_DEVICE_MATH To name(From x) { return __builtin_bit_cast(To, x); }
HEDDLE_REINTERPRET(__float_as_int, int, float)
HEDDLE_REINTERPRET(__float_as_uint, unsigned, float)
HEDDLE_REINTERPRET(__int_as_float, float, int)
HEDDLE_REINTERPRET(__uint_as_float, float, unsigned)
HEDDLE_REINTERPRET(__double_as_longlong, long long, double)
HEDDLE_REINTERPRET(__longlong_as_double, double, long long)
#undef HEDDLE_REINTERPRET

HEDDLE_DEVICE_MATH int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
HEDDLE_DEVICE_MATH int __double2loint(double x) { return int(__double_as_longlong(x)); }
HEDDLE_DEVICE_MATH double __hiloint2double(int high, int low) {
  return __longlong_as_double(static_cast<unsigned long long>(high) << 32 | unsigned(low));
}
HEDDLE_DEVICE_MATH double __int2double_rn(int x) { return x; }
HEDDLE_DEVICE_MATH double __uint2double_rn(unsigned x) { return x; }

// As text, since the optimiser takes a conversion that is out of range for undefined.
#define HEDDLE_CONVERSION(name, To, to, From, from, instruction)                                   \
  HEDDLE_DEVICE_MATH To name(From x) {                                                             \
    To result;                                                                                     \
    asm(instruction " %0, %1;" : "=" to(result) : from(x));                                        \
    return result;                                                                                 \
  }

#define HEDDLE_TO_INTEGER(r, ptx, name, Integer, reg, type)                                        \
  HEDDLE_CONVERSION(__float2##name##_##r, Integer, reg, float, "f",                                \
                    "cvt." #ptx "i" HEDDLE_FTZ "." type ".f32")                                    \
  HEDDLE_CONVERSION(__double2##name##_##r, Integer, reg, double, "d",                              \
                    "cvt." #ptx "i." type ".f64")                                                  \
  HEDDLE_CONVERSION(__##name##2float_##r, float, "f", Integer, reg, "cvt." #ptx ".f32." type)

#define HEDDLE_DOUBLE_BUILTIN(name) __nvvm_##name##_d
#define HEDDLE_ARITHMETIC(r, ptx, Fp, f, BUILTIN)                                                  \
  HEDDLE_DEVICE_MATH Fp __##f##add_##r(Fp x, Fp y) { return BUILTIN(add_##ptx)(x, y); }            \
  HEDDLE_DEVICE_MATH Fp __##f##sub_##r(Fp x, Fp y) { return BUILTIN(add_##ptx)(x, -y); }           \
  HEDDLE_DEVICE_MATH Fp __##f##mul_##r(Fp x, Fp y) { return BUILTIN(mul_##ptx)(x, y); }            \
  HEDDLE_DEVICE_MATH Fp __##f##div_##r(Fp x, Fp y) { return BUILTIN(div_##ptx)(x, y); }            \
  HEDDLE_DEVICE_MATH Fp __##f##rcp_##r(Fp x) { return BUILTIN(rcp_##ptx)(x); }                     \
  HEDDLE_DEVICE_MATH Fp __##f##sqrt_##r(Fp x) { return BUILTIN(sqrt_##ptx)(x); }

// `r` is CUDA's name for a direction of rounding, and `ptx` is PTX's.
#define HEDDLE_ROUNDING(r, ptx)                                                                    \
  HEDDLE_ARITHMETIC(r, ptx, float, f, HEDDLE_FLOAT_BUILTIN)                                        \
  HEDDLE_ARITHMETIC(r, ptx, double, d, HEDDLE_DOUBLE_BUILTIN)                                      \
  HEDDLE_DEVICE_MATH float __fmaf_##r(float x, float y, float z) {                                 \
    return HEDDLE_FLOAT_BUILTIN(fma_##ptx)(x, y, z);                                               \
  }                                                                                                \
  HEDDLE_DEVICE_MATH float __fmaf_ieee_##r(float x, float y, float z) {                            \
    asm("fma." #ptx ".f32 %0, %1, %2, %0;" : "+f"(z) : "f"(x), "f"(y));                            \
    return z;                                                                                      \
  }                                                                                                \
  HEDDLE_DEVICE_MATH double __fma_##r(double x, double y, double z) {                              \
    return __nvvm_fma_##ptx##_d(x, y, z);                                                          \
  }                                                                                                \
  HEDDLE_TO_INTEGER(r, ptx, int, int, "r", "s32")                                                  \
  HEDDLE_TO_INTEGER(r, ptx, uint, unsigned, "r", "u32")                                            \
  HEDDLE_TO_INTEGER(r, ptx, ll, long long, "l", "s64")                                             \
  HEDDLE_TO_INTEGER(r, ptx, ull, unsigned long long, "l", "u64")                                   \
  HEDDLE_CONVERSION(__ll2double_##r, double, "d", long long, "l", "cvt." #ptx ".f64.s64")          \
  HEDDLE_CONVERSION(__ull2double_##r, double, "d", unsigned long long, "l",                        \
                    "cvt." #ptx ".f64.u64")                                                        \
  HEDDLE_CONVERSION(__double2float_##r, float, "f", double, "d", "cvt." #ptx HEDDLE_FTZ ".f32.f64")
HEDDLE_ROUNDING(rn, rn)
HEDDLE_ROUNDING(rz, rz)
HEDDLE_ROUNDING(ru, rp)
HEDDLE_ROUNDING(rd, rm)
#undef HEDDLE_ROUNDING
#undef HEDDLE_ARITHMETIC
#undef HEDDLE_DOUBLE_BUILTIN
#undef HEDDLE_TO_INTEGER
#undef HEDDLE_CONVERSION

// No float's reciprocal root is so near a tie that rounding twice could change it.
HEDDLE_DEVICE_MATH float __frsqrt_rn(float x) { return float(1 / __builtin_sqrt(x)); }

HEDDLE_DEVICE_MATH float __saturatef(float x) { return HEDDLE_FLOAT_BUILTIN(saturate)(x); }

HEDDLE_DEVICE_MATH float __fdividef(float x, float y) {
  return HEDDLE_FLOAT_BUILTIN(div_approx)(x, y);
}

namespace __heddle::math {

HEDDLE_DEVICE_MATH float roughExp2(float x) { return HEDDLE_FLOAT_BUILTIN(ex2_approx)(x); }
HEDDLE_DEVICE_MATH float roughSqrt(float x) { return HEDDLE_FLOAT_BUILTIN(sqrt_approx)(x); }
HEDDLE_DEVICE_MATH float roughRsqrt(float x) { return HEDDLE_FLOAT_BUILTIN(rsqrt_approx)(x); }

} // namespace __heddle::math

HEDDLE_DEVICE_MATH float __expf(float x) { return __heddle::math::roughExp2(x * 1.44269504f); }
HEDDLE_DEVICE_MATH float __exp10f(float x) { return __heddle::math::roughExp2(x * 3.32192809f); }
HEDDLE_DEVICE_MATH float __log2f(float x) { return HEDDLE_FLOAT_BUILTIN(lg2_approx)(x); }
HEDDLE_DEVICE_MATH float __logf(float x) { return __log2f(x) * 0.693147181f; }
HEDDLE_DEVICE_MATH float __log10f(float x) { return __log2f(x) * 0.301029996f; }

HEDDLE_DEVICE_MATH float __powf(float x, float y) {
  return __heddle::math::roughExp2(y * __log2f(x));
}

HEDDLE_DEVICE_MATH float __sinf(float x) { return HEDDLE_FLOAT_BUILTIN(sin_approx)(x); }
HEDDLE_DEVICE_MATH float __cosf(float x) { return HEDDLE_FLOAT_BUILTIN(cos_approx)(x); }
HEDDLE_DEVICE_MATH float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }

HEDDLE_DEVICE_MATH void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}

HEDDLE_DEVICE_MATH float __tanhf(float x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return __heddle::math::tanh(x);
#endif
}

#undef HEDDLE_FLOAT_BUILTIN
#undef HEDDLE_FTZ
