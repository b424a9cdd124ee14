// Exponentials and hyperbolic functions. Each writes e^x as 2^n e^r, with |r| at most ln(2) / 2.
#pragma once

#include "fits_elementary.h"

namespace __heddle::math {

/// Beyond this, e^x is zero or infinite with room to spare.
template <class Fp> HEDDLE_MATH Fp expLimit() { return either<Fp>(125, 800); }

template <class Fp> HEDDLE_MATH Fp expNearZero(Fp r) {
  return polynomial(r, Fp(1), Fp(1), Fits<Fp>::expTail(r));
}

template <class Fp> HEDDLE_MATH Fp exp(Fp x) {
  const Pair<Fp> ln2 = Fits<Fp>::ln2();
  x = within(x, expLimit<Fp>());
  const Nearest<Fp> n = nearest(x, Fits<Fp>::log2e().high);
  return scaled(expNearZero(fma(n.value, -ln2.low, fma(n.value, -ln2.high, x))), n.whole);
}

template <class Fp> HEDDLE_MATH Fp exp2(Fp x) {
  const Pair<Fp> ln2 = Fits<Fp>::ln2();
  x = within(x, Fp(1.5) * expLimit<Fp>());
  const Nearest<Fp> n = nearest(x, Fp(1));
  const Fp rest = x - n.value;
  return scaled(expNearZero(fma(rest, ln2.high, rest * ln2.low)), n.whole);
}

/// (1 + excess) 2^power
template <class Fp> struct Growth {
  Pair<Fp> excess;
  int power;
};

template <class Fp> HEDDLE_MATH Pair<Fp> fractionOf(Growth<Fp> e) {
  const Pair<Fp> sum = orderedSum(Fp(1), e.excess.high);
  return {sum.high, sum.low + e.excess.low};
}

/// e^x to a fraction of the last place.
template <class Fp> HEDDLE_MATH Growth<Fp> growth(Pair<Fp> x) {
  const Pair<Fp> ln2 = Fits<Fp>::ln2();
  x = choose(fabs(x.high) > expLimit<Fp>(), widened(copysign(expLimit<Fp>(), x.high)), x);
  const Nearest<Fp> n = nearest(x.high, Fits<Fp>::log2e().high);
  const Pair<Fp> r = exactSum(fma(n.value, -ln2.high, x.high), fma(n.value, -ln2.low, x.low));
  const Fp tail = fma(r.high * r.high, Fits<Fp>::expTail(r.high), fma(r.low, r.high, r.low));
  return {orderedSum(r.high, tail), n.whole};
}

template <class Fp> HEDDLE_MATH Fp exp(Pair<Fp> x) {
  const Growth<Fp> e = growth(x);
  return scaled(rounded(fractionOf(e)), e.power);
}

template <class Fp> HEDDLE_MATH Fp exp10(Fp x) { return exp(Fits<Fp>::ln10() * x); }

/// (e^x - 1) / 2, which is finite for every x that has a finite expm1.
template <class Fp> HEDDLE_MATH Pair<Fp> halfExpm1(Fp x) {
  const Growth<Fp> e = growth(widened(atLeast(atMost(x, either<Fp>(89, 710)), Fp(-45))));
  const Fp scale = powerOfTwo<Fp>(e.power - 1);
  return exactSum(scale, Fp(-0.5)) + exactlyTimes(e.excess, scale);
}

template <class Fp> HEDDLE_MATH Fp expm1(Fp x) {
  const Fp result = 2 * halfExpm1(x).high;
  return fabs(x) < negligible<Fp>() * negligible<Fp>() ? x : result;
}

/// (e^x + sign e^-x) / 2 for a positive x.
template <class Fp> HEDDLE_MATH Fp hyperbolic(Fp x, Fp sign) {
  const Growth<Fp> e = growth(widened(x));
  const Pair<Fp> up = fractionOf(e), down = widened(sign) / up;
  const Pair<Fp> sum = up + exactlyTimes(down, powerOfTwo<Fp>(-2 * within(e.power, 40)));
  return scaled(sum.high, e.power - 1);
}

template <class Fp> HEDDLE_MATH Fp cosh(Fp x) { return hyperbolic(fabs(x), Fp(1)); }

template <class Fp> HEDDLE_MATH Fp sinh(Fp x) {
  const Fp result = copysign(hyperbolic(fabs(x), Fp(-1)), x);
  return fabs(x) < negligible<Fp>() ? x : result;
}

template <class Fp> HEDDLE_MATH Fp tanh(Fp x) {
  const Pair<Fp> t = halfExpm1(2 * atMost(fabs(x), Fp(20)));
  const Fp result = copysign(rounded(t / (t + Fp(1))), x);
  return fabs(x) < negligible<Fp>() ? x : result;
}

} // namespace __heddle::math
