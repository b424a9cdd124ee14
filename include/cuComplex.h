// Complex numbers as the libraries take them, for C and C++ on the host and the device.
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include "vector_types.h"

#include <math.h>

typedef float2 cuFloatComplex;
typedef float2 cuComplex;
typedef double2 cuDoubleComplex;

#define HEDDLE_COMPLEX __host__ __device__ static HEDDLE_API_INLINE

#define HEDDLE_FUNCTIONS(Complex, Real, f)                                                         \
  HEDDLE_COMPLEX Complex make_##Complex(Real real, Real imaginary) {                               \
    const Complex made = {real, imaginary};                                                        \
    return made;                                                                                   \
  }                                                                                                \
  HEDDLE_COMPLEX Real cuCreal##f(Complex a) { return a.x; }                                        \
  HEDDLE_COMPLEX Real cuCimag##f(Complex a) { return a.y; }                                        \
  HEDDLE_COMPLEX Real cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }                          \
  HEDDLE_COMPLEX Complex cuConj##f(Complex a) { return make_##Complex(a.x, -a.y); }                \
  HEDDLE_COMPLEX Complex cuCadd##f(Complex a, Complex b) {                                         \
    return make_##Complex(a.x + b.x, a.y + b.y);                                                   \
  }                                                                                                \
  HEDDLE_COMPLEX Complex cuCsub##f(Complex a, Complex b) {                                         \
    return make_##Complex(a.x - b.x, a.y - b.y);                                                   \
  }                                                                                                \
  HEDDLE_COMPLEX Complex cuCmul##f(Complex a, Complex b) {                                         \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                           \
  }                                                                                                \
  HEDDLE_COMPLEX Complex cuCfma##f(Complex a, Complex b, Complex c) {                              \
    return make_##Complex(c.x + a.x * b.x - a.y * b.y, c.y + a.x * b.y + a.y * b.x);               \
  }                                                                                                \
  /* Both are multiplied by the divisor's conjugate, shrunk so that no square overflows. */        \
  HEDDLE_COMPLEX Complex cuCdiv##f(Complex a, Complex b) {                                         \
    const Real size = fmax##f(fabs##f(b.x), fabs##f(b.y));                                         \
    const Complex turn = make_##Complex(b.x / size / 2, -b.y / size / 2);                          \
    const Complex above = cuCmul##f(a, turn);                                                      \
    const Real below = cuCmul##f(b, turn).x;                                                       \
    return make_##Complex(above.x / below, above.y / below);                                       \
  }
HEDDLE_FUNCTIONS(cuFloatComplex, float, f)
HEDDLE_FUNCTIONS(cuDoubleComplex, double, )
#undef HEDDLE_FUNCTIONS

HEDDLE_COMPLEX cuComplex make_cuComplex(float real, float imaginary) {
  return make_cuFloatComplex(real, imaginary);
}

HEDDLE_COMPLEX cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) {
  return make_cuDoubleComplex(a.x, a.y);
}

HEDDLE_COMPLEX cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_cuFloatComplex((float)a.x, (float)a.y);
}

#undef HEDDLE_COMPLEX

#endif
