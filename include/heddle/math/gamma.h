// The gamma function and its logarithm.
#pragma once

#include "logarithm.h"
#include "trigonometric.h"

namespace __heddle::math {

template <class Fp> HEDDLE_MATH Pair<Fp> fineLogOfSize(Pair<Fp> x) {
  return fineLog(fabs(x.high)) + quotient(x.low, x.high);
}

/// Steps by gamma(x + 1) = x gamma(x) to the number nearest to 2.
template <class Fp> HEDDLE_MATH Pair<Fp> logGammaBySteps(Fp x) {
  const Fp whole = rint(x), t = x - whole;
  Pair<Fp> steps = widened(Fp(1));
  for (Fp i = fmin(whole, Fp(2)); i < fmax(whole, Fp(2)); ++i) steps = steps * exactSum(i, t);
  const Pair<Fp> nearTwo = (Fits<Fp>::lgammaSlope() + product(t, Fits<Fp>::lgammaTail(t))) * t;
  return nearTwo + exactlyTimes(fineLogOfSize(normalised(steps)), Fp(whole < 2 ? -1 : 1));
}

template <class Fp> HEDDLE_MATH Pair<Fp> logGammaByStirling(Fp x) {
  const Fp inverse = 1 / x, series = product(inverse, Fits<Fp>::stirlingTail(inverse * inverse));
  const Pair<Fp> main = (fineLog(x) + Fp(-1)) * exactSum(x, Fp(-0.5));
  const Pair<Fp> sum = main + (Fits<Fp>::stirlingOffset() + series);
  return choose(isFinite(sum.high), sum, widened(infinity<Fp>()));
}

/// log|gamma(x)| for a finite x that is no pole.
template <class Fp> HEDDLE_MATH Pair<Fp> logGamma(Fp x) {
  if (fabs(x) < 10) return logGammaBySteps(x);
  const Pair<Fp> mirrored = logGammaByStirling(fabs(x));
  if (x > 0) return mirrored;
  return fineLogOfSize(Fits<Fp>::pi() / exactProduct(x, sinpi(x))) - mirrored;
}

template <class Fp> HEDDLE_MATH bool isPole(Fp x) { return x <= 0 && x == trunc(x); }

template <class Fp> HEDDLE_MATH Fp lgamma(Fp x) {
  if (!isFinite(x)) return fabs(x);
  return isPole(x) ? infinity<Fp>() : logGamma(x).high;
}

template <class Fp> HEDDLE_MATH Fp tgamma(Fp x) {
  if (isPole(x)) return x == 0 ? 1 / x : notANumber<Fp>();
  if (!isFinite(x)) return x;
  const Fp size = exp(logGamma(x));
  return x < 0 && isOdd(floor(x)) ? -size : size;
}

} // namespace __heddle::math
