// The error function, its complements and its inverses. All tails come from erfcx, which varies
// slowly enough for one polynomial to cover every positive number.
#pragma once

#include "logarithm.h"

namespace __heddle::math {

/// (x + 1/2) erfcx(x) - 1/2 for a finite positive x, which stays between 0 and 0.15.
template <class Fp> HEDDLE_MATH Fp erfcxExcess(Fp x) {
  const Fp t = x / (x + 3);
  return product(t, Fits<Fp>::erfcxTail(fma(t, Fp(2), Fp(-1))));
}

template <class Fp> HEDDLE_MATH Pair<Fp> erfcxParts(Fp x) {
  return orderedSum(Fp(0.5), erfcxExcess(x)) / exactSum(x, Fp(0.5));
}

template <class Fp> HEDDLE_MATH Fp erf(Fp x) {
  const Fp size = atMost(fabs(x), Fp(7)), z = size * size;
  const Fp near = fma(size, Fits<Fp>::erfTail(z), size);
  const Fp far = fma(-exp(-z), (Fp(0.5) + erfcxExcess(size)) / (size + Fp(0.5)), Fp(1));
  return copysign(size < 1 ? near : far, x);
}

/// erfc(x) 2^power
template <class Fp> HEDDLE_MATH Fp scaledErfc(Pair<Fp> x, int power) {
  const Pair<Fp> size = choose(fabs(x.high) > 30, widened(Fp(30)), choose(x.high < 0, -x, x));
  const Growth<Fp> decay = growth(-(size * size));
  const Fp tail = scaled(rounded(fractionOf(decay) * erfcxParts(size.high)), decay.power + power);
  return x.high < 0 ? powerOfTwo<Fp>(power + 1) - tail : tail;
}

template <class Fp> HEDDLE_MATH Fp erfc(Fp x) { return scaledErfc(widened(x), 0); }

template <class Fp> HEDDLE_MATH Fp normcdf(Fp x) {
  return scaledErfc(Fits<Fp>::sqrtHalf() * -x, -1);
}

template <class Fp> HEDDLE_MATH Fp erfcx(Fp x) {
  const Fp size = fabs(x);
  const Fp near = rounded(erfcxParts(size));
  const Fp value = size > Fp(0x1p40) ? quotient(Fp(0.5) / Fits<Fp>::halfSqrtPi().high, size) : near;
  return x < 0 ? 2 * exp(exactProduct(x, x)) - value : value;
}

/// erfcinv(c) for c up to 1/4: an estimate, and one of Halley's steps on log(erfc(y)) = log(c).
template <class Fp> HEDDLE_MATH Fp inverseOfTail(Fp c) {
  const Pair<Fp> target = normalised(logParts(c));
  const Fp s = sqrt(-target.high), y = s * Fits<Fp>::erfcinvGuess(1 / sqrt(s));
  const Pair<Fp> scaledTail = erfcxParts(y);
  const Fp miss = (logParts(scaledTail) - (target + exactProduct(y, y))).high;
  const Fp slope = 1 / (Fits<Fp>::halfSqrtPi().high * scaledTail.high), step = miss / slope;
  const Fp result = y + fma(step * step, y - slope / 2, step);
  return c > 0 ? result : c == 0 ? infinity<Fp>() : notANumber<Fp>();
}

/// erfinv(x), given also 1 - |x|, which near the ends has digits that x has lost.
template <class Fp> HEDDLE_MATH Fp inverseErf(Fp x, Fp complement) {
  if (complement < Fp(0.25)) return copysign(inverseOfTail(complement), x);
  const Pair<Fp> slope = Fits<Fp>::halfSqrtPi();
  const Fp z = x * x;
  return copysign(fma(x, slope.high, x * fma(z, Fits<Fp>::erfinvTail(z), slope.low)), x);
}

template <class Fp> HEDDLE_MATH Fp erfinv(Fp x) { return inverseErf(x, 1 - fabs(x)); }
template <class Fp> HEDDLE_MATH Fp erfcinv(Fp x) { return inverseErf(1 - x, x > 1 ? 2 - x : x); }

template <class Fp> HEDDLE_MATH Fp normcdfinv(Fp x) {
  return fma(erfcinv(2 * x), -2 * Fits<Fp>::sqrtHalf().high, Fp(0));
}

} // namespace __heddle::math
