// Logarithms, powers and inverse hyperbolic functions. With x = 2^k (1 + f) and s = f / (2 + f),
// log(x) is k ln(2) + 2 atanh(s), and |s| is at most 0.172.
#pragma once

#include "exponential.h"

namespace __heddle::math {

/// For an ordinary positive x. The low part may be a fifth of the high one.
template <class Fp> HEDDLE_MATH Pair<Fp> logParts(Fp x) {
  const Pair<Fp> ln2 = Fits<Fp>::ln2();
  const Split<Fp> parts = split(x, Fits<Fp>::sqrtHalf().high);
  const Fp k = Fp(parts.power), f = parts.fraction - 1, s = f / (2 + f), z = s * s;
  const Fp head = fma(k, ln2.high, f), lost = fma(k, ln2.high, -head) + f;
  // 2s = f - sf, which keeps the error of s out of the leading term.
  return {head, fma(s, fma(z, Fits<Fp>::logTail(z), -f), fma(k, ln2.low, lost))};
}

template <class Fp> HEDDLE_MATH Pair<Fp> logParts(Pair<Fp> x) {
  const Pair<Fp> main = logParts(x.high);
  return {main.high, main.low + x.low / x.high};
}

/// With ten more bits, for a logarithm that an exponential will magnify.
template <class Fp> HEDDLE_MATH Pair<Fp> fineLog(Fp x) {
  const Split<Fp> parts = split(x, Fits<Fp>::sqrtHalf().high);
  const Fp f = parts.fraction - 1;
  const Pair<Fp> s = widened(f) / orderedSum(Fp(2), f), z = s * s;
  const Pair<Fp> tail = Fits<Fp>::twoThirds() + product(z.high, Fits<Fp>::logFineTail(z.high));
  return Fits<Fp>::ln2() * Fp(parts.power) + (exactlyTimes(s, Fp(2)) + z * s * tail);
}

/// `usual` where x is ordinary and positive, and else the logarithm of x.
template <class Fp> HEDDLE_MATH Fp logOrLimit(Fp x, Fp usual) {
  const Fp outside = x == 0 ? -infinity<Fp>() : notANumber<Fp>();
  const Fp inside = x < infinity<Fp>() ? usual : x;
  return x > 0 ? inside : outside;
}

template <class Fp> HEDDLE_MATH Fp log(Fp x) { return logOrLimit(x, rounded(logParts(x))); }

template <class Fp> HEDDLE_MATH Fp log2(Fp x) {
  return logOrLimit(x, rounded(normalised(logParts(x)) * Fits<Fp>::log2e()));
}

template <class Fp> HEDDLE_MATH Fp log10(Fp x) {
  return logOrLimit(x, rounded(normalised(logParts(x)) * Fits<Fp>::log10e()));
}

template <class Fp> HEDDLE_MATH Fp log1p(Fp x) {
  const Pair<Fp> sum = exactSum(x, Fp(1));
  const Fp result = logOrLimit(sum.high, rounded(logParts(sum)));
  return sum.high == 1 ? x : result;
}

template <class Fp> HEDDLE_MATH Fp pow(Fp x, Fp y) {
  if (__builtin_constant_p(y) && y == 2) return product(x, x);
  const Fp size = fabs(x);
  const Pair<Fp> logarithm = fineLog(size);
  const Fp magnitude = exp(Pair<Fp>{logOrLimit(size, logarithm.high), logarithm.low} * y);
  const Fp withSign = isNegative(x) && isOdd(y) ? -magnitude : magnitude;
  const bool imaginary = x < 0 && isFinite(x) && trunc(y) != y;
  const bool one = x == 1 || y == 0 || (x == -1 && fabs(y) == infinity<Fp>());
  return one ? 1 : imaginary ? notANumber<Fp>() : withSign;
}

/// log(x + sqrt(x^2 + offset)), which is log(2x) long before the square overflows.
template <class Fp> HEDDLE_MATH Fp logWithRoot(Fp x, Fp offset) {
  const bool large = x > 1 / negligible<Fp>();
  const Pair<Fp> main = logParts(choose(large, widened(x), sqrt(exactProduct(x, x) + offset) + x));
  return logOrLimit(x, (main + exactlyTimes(Fits<Fp>::ln2(), Fp(large))).high);
}

template <class Fp> HEDDLE_MATH Fp asinh(Fp x) {
  const Fp result = copysign(logWithRoot(fabs(x), Fp(1)), x);
  return fabs(x) < negligible<Fp>() ? x : result;
}

template <class Fp> HEDDLE_MATH Fp acosh(Fp x) {
  const Fp result = logWithRoot(x, Fp(-1));
  return x < 1 ? notANumber<Fp>() : result;
}

template <class Fp> HEDDLE_MATH Fp atanh(Fp x) {
  const Fp size = fabs(x);
  const Pair<Fp> ratio = orderedSum(Fp(1), size) / orderedSum(Fp(1), -size);
  const Fp result = copysign(logOrLimit(ratio.high, rounded(logParts(ratio)) / 2), x);
  return size < negligible<Fp>() ? x : size > 1 ? notANumber<Fp>() : result;
}

} // namespace __heddle::math
