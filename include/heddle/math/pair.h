// Numbers of about twice the precision, as an unevaluated sum. They let float functions reach their
// bounds without doubles, which a profile would count against the user.
#pragma once

#include "format.h"

namespace __heddle::math {

template <class Fp> struct Pair {
  Fp high, low;
};

template <class Fp> HEDDLE_MATH Pair<Fp> widened(Fp x) { return {x, 0}; }
template <class Fp> HEDDLE_MATH Fp rounded(Pair<Fp> x) { return x.high + x.low; }

template <class Fp> HEDDLE_MATH Pair<Fp> choose(bool first, Pair<Fp> x, Pair<Fp> y) {
  return {first ? x.high : y.high, first ? x.low : y.low};
}

/// Exact if `large` is zero or has the larger exponent.
template <class Fp> HEDDLE_MATH Pair<Fp> orderedSum(Fp large, Fp small) {
  const Fp sum = large + small;
  return {sum, small - (sum - large)};
}

template <class Fp> HEDDLE_MATH Pair<Fp> normalised(Pair<Fp> x) {
  return orderedSum(x.high, x.low);
}

template <class Fp> HEDDLE_MATH Pair<Fp> exactSum(Fp x, Fp y) {
  const Fp sum = x + y, ofY = sum - x;
  return {sum, (x - (sum - ofY)) + (y - ofY)};
}

template <class Fp> HEDDLE_MATH Pair<Fp> exactProduct(Fp x, Fp y) {
  const Fp high = product(x, y);
  return {high, fma(x, y, -high)};
}

/// For a factor that rounds nothing: a power of two, a sign or zero.
template <class Fp> HEDDLE_MATH Pair<Fp> exactlyTimes(Pair<Fp> x, Fp factor) {
  return {x.high * factor, x.low * factor};
}

template <class Fp> HEDDLE_MATH Pair<Fp> operator-(Pair<Fp> x) { return {-x.high, -x.low}; }

template <class Fp> HEDDLE_MATH Pair<Fp> operator+(Pair<Fp> x, Fp y) {
  const Pair<Fp> sum = exactSum(x.high, y);
  return orderedSum(sum.high, sum.low + x.low);
}

template <class Fp> HEDDLE_MATH Pair<Fp> operator+(Pair<Fp> x, Pair<Fp> y) {
  const Pair<Fp> sum = exactSum(x.high, y.high);
  return orderedSum(sum.high, sum.low + (x.low + y.low));
}

template <class Fp> HEDDLE_MATH Pair<Fp> operator-(Pair<Fp> x, Pair<Fp> y) { return x + -y; }

template <class Fp> HEDDLE_MATH Pair<Fp> operator*(Pair<Fp> x, Fp y) {
  const Pair<Fp> main = exactProduct(x.high, y);
  return {main.high, fma(x.low, y, main.low)};
}

template <class Fp> HEDDLE_MATH Pair<Fp> operator*(Pair<Fp> x, Pair<Fp> y) {
  const Pair<Fp> main = x * y.high;
  return {main.high, fma(x.high, y.low, main.low)};
}

template <class Fp> HEDDLE_MATH Pair<Fp> operator/(Pair<Fp> x, Pair<Fp> y) {
  const Fp inverse = 1 / y.high, high = product(x.high, inverse);
  return {high, fma(-high, y.low, fma(-high, y.high, x.high) + x.low) * inverse};
}

template <class Fp> HEDDLE_MATH Pair<Fp> sqrt(Pair<Fp> x) {
  const Fp root = sqrt(x.high), low = (fma(-root, root, x.high) + x.low) / (2 * root);
  return {root, root == 0 ? 0 : low};
}

} // namespace __heddle::math
