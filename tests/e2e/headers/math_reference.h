// In long double, the functions that the C library lacks.
#pragma once

#include <cmath>

using Exact = long double;

namespace reference {

inline const Exact pi = std::acos(Exact(-1));

inline Exact sinpi(Exact x) {
  const Exact t = std::remainder(x, Exact(2));
  if (t == std::trunc(t)) return std::copysign(Exact(0), x);
  return std::sin(pi * (std::fabs(t) > 0.5 ? std::copysign(Exact(1), t) - t : t));
}

inline Exact cospi(Exact x) { return sinpi(0.5L - std::fabs(std::remainder(x, Exact(2)))); }

inline Exact erfcx(Exact x) {
  if (x < -100) return INFINITY;
  if (x < 100) return std::exp(x * x) * std::erfc(x) * (1 + std::fma(x, x, -(x * x)));
  Exact sum = 1;
  for (int k = 8; k > 0; --k) sum = 1 - sum * (k - 0.5L) / (x * x);
  return sum / (x * std::sqrt(pi));
}

inline Exact normcdf(Exact x) { return std::erfc(-x / std::sqrt(Exact(2))) / 2; }

/// The y with erf(y) = x and erfc(|y|) = c, by Newton's method on whichever has more digits.
inline Exact inverseErf(Exact x, Exact c) {
  if (!(c > 0)) return c == 0 ? x * INFINITY : NAN;
  Exact y = c > 0.5 ? std::fabs(x) : std::sqrt(-std::log(c));
  for (int step = 0; step < 7; ++step) {
    const Exact miss =
        c > 0.5 ? std::fabs(x) - std::erf(y) : std::erfc(y) * std::log(std::erfc(y) / c);
    y += miss * std::exp(y * y) * std::sqrt(pi) / 2;
  }
  return std::copysign(y, x);
}

inline Exact erfinv(Exact x) { return inverseErf(x, 1 - std::fabs(x)); }
inline Exact erfcinv(Exact x) { return inverseErf(1 - x, x > 1 ? 2 - x : x); }
inline Exact normcdfinv(Exact x) { return 0 - std::sqrt(Exact(2)) * erfcinv(2 * x); }

inline Exact besselI(int order, Exact x) {
  if (std::fabs(x) > 720) return order ? x * INFINITY : INFINITY;
  Exact sum = 1;
  for (int k = 30 + (std::isnan(x) ? 0 : int(std::fabs(x))); k > 0; --k)
    sum = 1 + sum * x * x / (4 * k * (k + order));
  return order ? sum * x / 2 : sum;
}

// Beside their zeros, long double's Bessel functions are too rough to judge a double's.
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
#define QUADRUPLE(name)                                                                            \
  extern "C" __float128 name##f128(__float128);                                                    \
  inline Exact name(Exact x) { return Exact(name##f128(x)); }
#else
#define QUADRUPLE(name)                                                                            \
  inline Exact name(Exact x) { return name##l(x); }
#endif
QUADRUPLE(j0)
QUADRUPLE(j1)
QUADRUPLE(y0)
QUADRUPLE(y1)

} // namespace reference
