// The public names. Each of C's functions gets device overloads beside the host's: `sinf`, and
// `sin` of a float, of a double and of other numbers, also in namespace std.
//
// The C++ library's own `std::sin(float)` is constexpr, and so callable on the device, where clang
// cannot compile it. Ours win over it because clang prefers a function of the caller's own side.
#pragma once

#include "../device/integers.h"
#include "intrinsics.h"

#include <math.h>

namespace __heddle::math {

/// The result of a function that C++ computes in double for arguments of mixed or integer types.
template <class Result, class First, class Second = int, class Third = int>
using Promoted = If<(__is_arithmetic(First) || __is_enum(First)) &&
                        (__is_arithmetic(Second) || __is_enum(Second)) &&
                        (__is_arithmetic(Third) || __is_enum(Third)),
                    Result>;

} // namespace __heddle::math

#define HEDDLE_PRECISE(name) __heddle::math::name

#ifdef __CLANG_GPU_APPROX_TRANSCENDENTALS__ // --use_fast_math
#define HEDDLE_OR_FAST(name) __##name##f
#else
#define HEDDLE_OR_FAST(name) __heddle::math::name
#endif

#if defined(__CUDA_PREC_SQRT) && !__CUDA_PREC_SQRT
#define HEDDLE_SQRT(name) __heddle::math::roughSqrt
#else
#define HEDDLE_SQRT(name) __heddle::math::sqrt
#endif

#define HEDDLE_IN_STD(name)                                                                        \
  namespace std {                                                                                  \
  using ::name;                                                                                    \
  using ::name##f;                                                                                 \
  }

// SINGLE(name) is what computes the function for floats.
#define HEDDLE_UNARY(specifiers, name, SINGLE)                                                     \
  specifiers float name##f(float x) { return SINGLE(name)(x); }                                    \
  specifiers float name(float x) { return SINGLE(name)(x); }                                       \
  specifiers double name(double x) { return __heddle::math::name(x); }                             \
  template <class Number> specifiers __heddle::math::Promoted<double, Number> name(Number x) {     \
    return __heddle::math::name(double(x));                                                        \
  }

#define HEDDLE_BINARY(name, SINGLE)                                                                \
  HEDDLE_DEVICE_MATH float name##f(float x, float y) { return SINGLE(name)(x, y); }                \
  HEDDLE_DEVICE_MATH float name(float x, float y) { return SINGLE(name)(x, y); }                   \
  HEDDLE_DEVICE_MATH double name(double x, double y) { return __heddle::math::name(x, y); }        \
  template <class First, class Second>                                                             \
  HEDDLE_DEVICE_MATH __heddle::math::Promoted<double, First, Second> name(First x, Second y) {     \
    return name(double(x), double(y));                                                             \
  }                                                                                                \
  HEDDLE_IN_STD(name)

#define HEDDLE_STANDARD_AS(name, SINGLE)                                                           \
  HEDDLE_UNARY(HEDDLE_DEVICE_MATH, name, SINGLE) HEDDLE_IN_STD(name)
#define HEDDLE_STANDARD(name) HEDDLE_STANDARD_AS(name, HEDDLE_PRECISE)

// The exponent is an integer, or a place for one.
#define HEDDLE_WITH_EXPONENT(name, Exponent)                                                       \
  HEDDLE_DEVICE_MATH float name##f(float x, Exponent n) { return __heddle::math::name(x, n); }     \
  HEDDLE_DEVICE_MATH float name(float x, Exponent n) { return __heddle::math::name(x, n); }        \
  HEDDLE_DEVICE_MATH double name(double x, Exponent n) { return __heddle::math::name(x, n); }      \
  template <class Number>                                                                          \
  HEDDLE_DEVICE_MATH __heddle::math::Promoted<double, Number> name(Number x, Exponent n) {         \
    return name(double(x), n);                                                                     \
  }                                                                                                \
  HEDDLE_IN_STD(name)

#define HEDDLE_TO_INTEGER(Integer, name, ofFloat, ofDouble)                                        \
  HEDDLE_DEVICE_MATH Integer name##f(float x) { return ofFloat; }                                  \
  HEDDLE_DEVICE_MATH Integer name(float x) { return ofFloat; }                                     \
  HEDDLE_DEVICE_MATH Integer name(double x) { return ofDouble; }                                   \
  template <class Number>                                                                          \
  HEDDLE_DEVICE_MATH __heddle::math::Promoted<Integer, Number> name(Number x) {                    \
    return name(double(x));                                                                        \
  }                                                                                                \
  HEDDLE_IN_STD(name)

// clang-format off
HEDDLE_STANDARD(fabs)  HEDDLE_STANDARD(floor)  HEDDLE_STANDARD(ceil)   HEDDLE_STANDARD(trunc)
HEDDLE_STANDARD(rint)  HEDDLE_STANDARD(round)  HEDDLE_STANDARD(logb)   HEDDLE_STANDARD(nearbyint)
HEDDLE_STANDARD(cbrt)  HEDDLE_STANDARD(exp2)   HEDDLE_STANDARD(expm1)  HEDDLE_STANDARD(log1p)
HEDDLE_STANDARD(asin)  HEDDLE_STANDARD(acos)   HEDDLE_STANDARD(atan)   HEDDLE_STANDARD(sinh)
HEDDLE_STANDARD(cosh)  HEDDLE_STANDARD(asinh)  HEDDLE_STANDARD(acosh)  HEDDLE_STANDARD(atanh)
HEDDLE_STANDARD(erf)   HEDDLE_STANDARD(erfc)   HEDDLE_STANDARD(lgamma) HEDDLE_STANDARD(tgamma)

HEDDLE_STANDARD_AS(tanh, HEDDLE_OR_FAST)  HEDDLE_STANDARD_AS(exp, HEDDLE_OR_FAST)
HEDDLE_STANDARD_AS(log, HEDDLE_OR_FAST)   HEDDLE_STANDARD_AS(log2, HEDDLE_OR_FAST)
HEDDLE_STANDARD_AS(log10, HEDDLE_OR_FAST) HEDDLE_STANDARD_AS(sin, HEDDLE_OR_FAST)
HEDDLE_STANDARD_AS(cos, HEDDLE_OR_FAST)   HEDDLE_STANDARD_AS(tan, HEDDLE_OR_FAST)
HEDDLE_STANDARD_AS(sqrt, HEDDLE_SQRT)

HEDDLE_BINARY(pow, HEDDLE_OR_FAST)        HEDDLE_BINARY(atan2, HEDDLE_PRECISE)
HEDDLE_BINARY(hypot, HEDDLE_PRECISE)      HEDDLE_BINARY(copysign, HEDDLE_PRECISE)
HEDDLE_BINARY(fmin, HEDDLE_PRECISE)       HEDDLE_BINARY(fmax, HEDDLE_PRECISE)
HEDDLE_BINARY(fdim, HEDDLE_PRECISE)       HEDDLE_BINARY(nextafter, HEDDLE_PRECISE)
HEDDLE_BINARY(fmod, HEDDLE_PRECISE)       HEDDLE_BINARY(remainder, HEDDLE_PRECISE)

HEDDLE_WITH_EXPONENT(frexp, int*)         HEDDLE_WITH_EXPONENT(ldexp, int)
HEDDLE_WITH_EXPONENT(scalbn, int)         HEDDLE_WITH_EXPONENT(scalbln, long)

HEDDLE_TO_INTEGER(int, ilogb, __heddle::math::ilogb(x), __heddle::math::ilogb(x))
HEDDLE_TO_INTEGER(long, lrint, __float2ll_rn(x), __double2ll_rn(x))
HEDDLE_TO_INTEGER(long long, llrint, __float2ll_rn(x), __double2ll_rn(x))
HEDDLE_TO_INTEGER(long, lround, __float2ll_rz(round(x)), __double2ll_rz(round(x)))
HEDDLE_TO_INTEGER(long long, llround, __float2ll_rz(round(x)), __double2ll_rz(round(x)))

// The host has these from the C library, if at all.
HEDDLE_UNARY(HEDDLE_DEVICE_MATH, exp10, HEDDLE_OR_FAST)
HEDDLE_UNARY(HEDDLE_DEVICE_MATH, j0, HEDDLE_PRECISE)
HEDDLE_UNARY(HEDDLE_DEVICE_MATH, j1, HEDDLE_PRECISE)
HEDDLE_UNARY(HEDDLE_DEVICE_MATH, y0, HEDDLE_PRECISE)
HEDDLE_UNARY(HEDDLE_DEVICE_MATH, y1, HEDDLE_PRECISE)
HEDDLE_UNARY(HEDDLE_DEVICE_MATH, cyl_bessel_i0, HEDDLE_PRECISE)
HEDDLE_UNARY(HEDDLE_DEVICE_MATH, cyl_bessel_i1, HEDDLE_PRECISE)

// CUDA supplies these on the host too.
HEDDLE_UNARY(static HEDDLE_MATH, rcbrt, HEDDLE_PRECISE)
HEDDLE_UNARY(static HEDDLE_MATH, erfinv, HEDDLE_PRECISE)
HEDDLE_UNARY(static HEDDLE_MATH, erfcinv, HEDDLE_PRECISE)
HEDDLE_UNARY(static HEDDLE_MATH, erfcx, HEDDLE_PRECISE)
HEDDLE_UNARY(static HEDDLE_MATH, normcdf, HEDDLE_PRECISE)
HEDDLE_UNARY(static HEDDLE_MATH, normcdfinv, HEDDLE_PRECISE)

// And these, until the C library follows C23.
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 41
HEDDLE_UNARY(HEDDLE_DEVICE_MATH, sinpi, HEDDLE_PRECISE)
HEDDLE_UNARY(HEDDLE_DEVICE_MATH, cospi, HEDDLE_PRECISE)
#else
HEDDLE_UNARY(static HEDDLE_MATH, sinpi, HEDDLE_PRECISE)
HEDDLE_UNARY(static HEDDLE_MATH, cospi, HEDDLE_PRECISE)
#endif

#ifdef __CUDA_ARCH__
#define HEDDLE_RSQRT(name) __heddle::math::roughRsqrt
#else
#define HEDDLE_RSQRT(name) __heddle::math::rsqrt
#endif
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 42
HEDDLE_UNARY(HEDDLE_DEVICE_MATH, rsqrt, HEDDLE_RSQRT)
#else
HEDDLE_UNARY(static HEDDLE_MATH, rsqrt, HEDDLE_RSQRT)
#endif

HEDDLE_DEVICE_MATH double fdivide(double x, double y) { return x / y; }
HEDDLE_DEVICE_MATH float fdividef(float x, float y) { return x / y; }
// clang-format on

// The remaining shapes. With no `f`, a float's function is the C++ overload.
#define HEDDLE_OTHERS(Fp, f)                                                                       \
  HEDDLE_DEVICE_MATH Fp fma##f(Fp x, Fp y, Fp z) { return __heddle::math::fma(x, y, z); }          \
  HEDDLE_DEVICE_MATH Fp modf##f(Fp x, Fp* whole) { return __heddle::math::modf(x, whole); }        \
  HEDDLE_DEVICE_MATH Fp remquo##f(Fp x, Fp y, int* bits) {                                         \
    return __heddle::math::remquo(x, y, bits);                                                     \
  }                                                                                                \
  HEDDLE_DEVICE_MATH Fp jn##f(int n, Fp x) { return Fp(__heddle::math::besselJ(n, x)); }           \
  HEDDLE_DEVICE_MATH Fp yn##f(int n, Fp x) { return Fp(__heddle::math::besselY(n, x)); }           \
  static HEDDLE_MATH void sincospi##f(Fp x, Fp* sine, Fp* cosine) {                                \
    __heddle::math::sincospi(x, sine, cosine);                                                     \
  }
HEDDLE_OTHERS(float, f)
HEDDLE_OTHERS(float, )
HEDDLE_OTHERS(double, )

#define HEDDLE_LENGTHS(Fp, f, r, inverse)                                                          \
  HEDDLE_DEVICE_MATH Fp r##norm##f(int count, const Fp* elements) {                                \
    return __heddle::math::length<inverse>(count, elements);                                       \
  }                                                                                                \
  HEDDLE_DEVICE_MATH Fp r##norm3d##f(Fp x, Fp y, Fp z) {                                           \
    return __heddle::math::lengthOf<inverse>(x, y, z);                                             \
  }                                                                                                \
  HEDDLE_DEVICE_MATH Fp r##norm4d##f(Fp x, Fp y, Fp z, Fp w) {                                     \
    return __heddle::math::lengthOf<inverse>(x, y, z, w);                                          \
  }

// These have no overloads.
#define HEDDLE_C_ONLY(Fp, f)                                                                       \
  HEDDLE_LENGTHS(Fp, f, , false)                                                                   \
  HEDDLE_LENGTHS(Fp, f, r, true)                                                                   \
  HEDDLE_DEVICE_MATH Fp rhypot##f(Fp x, Fp y) { return __heddle::math::rhypot(x, y); }             \
  HEDDLE_DEVICE_MATH Fp nan##f(const char*) { return __heddle::math::notANumber<Fp>(); }           \
  HEDDLE_DEVICE_MATH int __finite##f(Fp x) { return __builtin_isfinite(x); }                       \
  HEDDLE_DEVICE_MATH int __isinf##f(Fp x) { return __builtin_isinf(x); }                           \
  HEDDLE_DEVICE_MATH int __isnan##f(Fp x) { return __builtin_isnan(x); }                           \
  HEDDLE_DEVICE_MATH int __signbit##f(Fp x) { return __heddle::math::isNegative(x); }
HEDDLE_C_ONLY(float, f)
HEDDLE_C_ONLY(double, )

template <class First, class Second, class Third>
HEDDLE_DEVICE_MATH __heddle::math::Promoted<double, First, Second, Third> fma(First x, Second y,
                                                                              Third z) {
  return fma(double(x), double(y), double(z));
}

template <class First, class Second>
HEDDLE_DEVICE_MATH __heddle::math::Promoted<double, First, Second> remquo(First x, Second y,
                                                                          int* bits) {
  return remquo(double(x), double(y), bits);
}

HEDDLE_IN_STD(fma)
HEDDLE_IN_STD(modf)
HEDDLE_IN_STD(remquo)
HEDDLE_IN_STD(nan)

HEDDLE_DEVICE_MATH void sincos(double x, double* sine, double* cosine) {
  __heddle::math::sincos(x, sine, cosine);
}

HEDDLE_DEVICE_MATH void sincosf(float x, float* sine, float* cosine) {
  HEDDLE_OR_FAST(sincos)(x, sine, cosine);
}

static HEDDLE_MATH void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }

#define HEDDLE_EXTREMES(Fp, Left, Right)                                                           \
  HEDDLE_MATH Fp min(Left x, Right y) { return __heddle::math::fmin(Fp(x), Fp(y)); }               \
  HEDDLE_MATH Fp max(Left x, Right y) { return __heddle::math::fmax(Fp(x), Fp(y)); }
HEDDLE_EXTREMES(float, float, float)
HEDDLE_EXTREMES(double, double, double)
HEDDLE_EXTREMES(double, float, double)
HEDDLE_EXTREMES(double, double, float)

// The absolute values of floats and doubles are constexpr, and compile as they are.
HEDDLE_DEVICE_MATH long long llabs(long long n) { return n < 0 ? 0ull - n : n; }
HEDDLE_DEVICE_MATH long labs(long n) { return llabs(n); }
HEDDLE_DEVICE_MATH int abs(int n) { return n < 0 ? 0u - n : n; }
HEDDLE_DEVICE_MATH long abs(long n) { return llabs(n); }
HEDDLE_DEVICE_MATH long long abs(long long n) { return llabs(n); }

namespace std {
using ::abs;
using ::labs;
using ::llabs;
} // namespace std

#undef HEDDLE_EXTREMES
#undef HEDDLE_C_ONLY
#undef HEDDLE_LENGTHS
#undef HEDDLE_OTHERS
#undef HEDDLE_RSQRT
#undef HEDDLE_TO_INTEGER
#undef HEDDLE_WITH_EXPONENT
#undef HEDDLE_STANDARD
#undef HEDDLE_STANDARD_AS
#undef HEDDLE_BINARY
#undef HEDDLE_UNARY
#undef HEDDLE_IN_STD
#undef HEDDLE_SQRT
#undef HEDDLE_OR_FAST
#undef HEDDLE_PRECISE
