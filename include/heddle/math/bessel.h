// Bessel functions, in double precision for floats too. Below 8 the zeros are divided out of each
// polynomial, which keeps the error relative beside them. From 8 on each is a slowly changing wave.
#pragma once

#include "fits_bessel.h"
#include "logarithm.h"
#include "trigonometric.h"

namespace __heddle::math {

struct Wave {
  double first, second; ///< The functions of the two kinds, J and Y.
};

template <int order> HEDDLE_MATH Wave besselWave(double x) {
  using Fit = BesselFits<order>;
  if (x == infinity<double>()) return {0, 0};
  double sine, cosine;
  sincos(x, &sine, &cosine);
  // These are of x - (2 order + 1) pi/4, times the square root of 2.
  const double along = order ? sine - cosine : sine + cosine;
  const double across = order ? -sine - cosine : sine - cosine;
  const double inverse = 1 / x, w = inverse * inverse, root = sqrt(x);
  const double p = Fit::inPhase(w), q = inverse * Fit::outOfPhase(w);
  return {(p * along - q * across) / root, (p * across + q * along) / root};
}

HEDDLE_MATH Pair<double> distance(double x, Pair<double> zero) { return -zero + x; }

HEDDLE_MATH Pair<double> distanceOfSquares(double x, Pair<double> zero) {
  return distance(x, zero) * (zero + x);
}

/// For a positive x below 8.
template <int order> HEDDLE_MATH double besselJNear(double x) {
  using Fit = BesselFits<order>;
  if (x < negligible<double>()) return order ? x / 2 : 1;
  const Pair<double> zeros = distanceOfSquares(x, Fit::jZero0()) *
                             distanceOfSquares(x, Fit::jZero1()) *
                             distanceOfSquares(x, Fit::jZero2());
  return rounded(zeros * Fit::jRest(fma(x, x, -64.0)) * (order ? x : 1.0));
}

template <int order> HEDDLE_MATH double besselJ(double x) {
  const double size = fabs(x);
  const double value = size < 8 ? besselJNear<order>(size) : besselWave<order>(size).first;
  return order ? oddIn(x, value) : value;
}

template <int order> HEDDLE_MATH double besselY(double x) {
  using Fit = BesselFits<order>;
  if (!(x > 0)) return logOrLimit(x, x);
  if (x >= 8) return besselWave<order>(x).second;
  if (x < 0.5) {
    const double singular = log(x) / Fits<double>::halfPi().high;
    return fma(singular, besselJNear<order>(x), Fit::yRegular(x * x) / (order ? x : 1));
  }
  const double rest = x < 1   ? Fit::yRestTo1(x - 1)
                      : x < 2 ? Fit::yRestTo2(x - 2)
                      : x < 4 ? Fit::yRestTo4(x - 4)
                              : Fit::yRestTo8(x - 8);
  return rounded(distance(x, Fit::yZero0()) * distance(x, Fit::yZero1()) *
                 distance(x, Fit::yZero2()) * rest);
}

template <int order> HEDDLE_MATH double besselI(double x) {
  using Fit = BesselFits<order>;
  const double size = atMost(fabs(x), expLimit<double>());
  if (size < 8) {
    const Pair<double> z = exactProduct(x, x);
    const double series = fma(z.high, Fit::iNear(z.high), 1.0);
    // The square's rounding would grow fourfold; a rough slope of the logarithm takes it back.
    const double value = fma(series, z.low / (2 * sqrt(z.high + (order ? 16 : 4))), series);
    return order ? x / 2 * value : value;
  }
  const Growth<double> e = growth(widened(size));
  const Pair<double> fraction = fractionOf(e) * Fit::iFar(16 / size - 1) / sqrt(widened(size));
  const double value = scaled(rounded(fraction), e.power);
  return order ? copysign(value, x) : value;
}

/// From orders 0 and 1 up to order n. That is stable for Y, and for J while n is at most x.
HEDDLE_MATH double raisedOrder(int n, double x, double lower, double upper) {
  for (int k = 1; k < n && isFinite(upper); ++k) {
    const double next = fma(2.0 * k / x, upper, -lower);
    lower = upper;
    upper = next;
  }
  return n == 0 ? lower : upper;
}

HEDDLE_MATH double besselJ(int n, double x) {
  if (n < 0 || x != x) return notANumber<double>();
  const double size = fabs(x);
  const int stable = n < 2 || size >= n ? n : int(size);
  double value = raisedOrder(stable, size, besselJ<0>(size), besselJ<1>(size));
  if (stable < n) {
    // The ratios of neighbouring orders are stable downward, and soon forget where they began.
    double ratio = 0;
    for (double k = n + 20 + floor(sqrt(40.0 * n)); k > stable; --k) {
      ratio = size / fma(-size, ratio, 2 * k);
      if (k <= n) value *= ratio;
    }
  }
  return n % 2 ? oddIn(x, value) : value;
}

HEDDLE_MATH double besselY(int n, double x) {
  return n < 0 ? notANumber<double>() : raisedOrder(n, x, besselY<0>(x), besselY<1>(x));
}

template <class Fp> HEDDLE_MATH Fp j0(Fp x) { return Fp(besselJ<0>(x)); }
template <class Fp> HEDDLE_MATH Fp j1(Fp x) { return Fp(besselJ<1>(x)); }
template <class Fp> HEDDLE_MATH Fp y0(Fp x) { return Fp(besselY<0>(x)); }
template <class Fp> HEDDLE_MATH Fp y1(Fp x) { return Fp(besselY<1>(x)); }
template <class Fp> HEDDLE_MATH Fp cyl_bessel_i0(Fp x) { return Fp(besselI<0>(x)); }
template <class Fp> HEDDLE_MATH Fp cyl_bessel_i1(Fp x) { return Fp(besselI<1>(x)); }

} // namespace __heddle::math
