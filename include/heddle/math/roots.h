// Cube roots, the lengths of vectors, and their reciprocals.
#pragma once

#include "logarithm.h"

namespace __heddle::math {

template <class Fp> HEDDLE_MATH Fp rsqrt(Fp x) { return 1 / sqrt(x); }

/// fraction 2^power
template <class Fp> struct Root {
  Pair<Fp> fraction;
  int power;
};

template <class Fp> HEDDLE_MATH Fp reciprocal(Root<Fp> root) {
  return rounded(widened(Fp(1)) / root.fraction) * powerOfTwo<Fp>(-root.power);
}

/// An estimate by logarithms, and one of Newton's steps.
template <class Fp> HEDDLE_MATH Root<Fp> cubeRoot(Fp x) {
  const Split<Fp> parts = split(x, Fp(1));
  const int power = parts.power / 3;
  const Fp cube = parts.fraction * powerOfTwo<Fp>(parts.power - 3 * power);
  const Fp root = exp(rounded(logParts(cube)) * Fp(1.0 / 3));
  const Pair<Fp> square = exactProduct(root, root);
  const Fp miss = fma(-square.low, root, fma(-square.high, root, cube));
  return {{root, miss / (3 * square.high)}, power};
}

template <class Fp> HEDDLE_MATH Fp cbrt(Fp x) {
  const Root<Fp> root = cubeRoot(fabs(x));
  const Fp result = copysign(rounded(root.fraction) * powerOfTwo<Fp>(root.power), x);
  return isOrdinary(x) ? result : x;
}

template <class Fp> HEDDLE_MATH Fp rcbrt(Fp x) {
  const Fp result = copysign(reciprocal(cubeRoot(fabs(x))), x);
  return isOrdinary(x) ? result : 1 / x;
}

/// Scales by the largest element, so that no square leaves the range.
template <bool inverse, class Fp> HEDDLE_MATH Fp length(int count, const Fp* elements) {
  Fp largest = 0;
  for (int i = 0; i < count; ++i) largest = fmax(largest, fabs(elements[i]));
  const int power = within(split(largest, Fp(1)).power, Format<Fp>::bias - 1);
  Pair<Fp> sum = widened(Fp(0));
  for (int i = 0; i < count; ++i) {
    const Fp element = elements[i] * powerOfTwo<Fp>(-power);
    // Only the reciprocals have bounds so tight as to need pairs.
    sum = inverse ? sum + exactProduct(element, element) : widened(fma(element, element, sum.high));
  }
  const Fp result =
      inverse ? reciprocal(Root<Fp>{sqrt(sum), power}) : sqrt(sum.high) * powerOfTwo<Fp>(power);
  // An infinite element counts for more than a NaN.
  const bool extreme = largest == infinity<Fp>() || sum.high == 0;
  return !extreme ? result : inverse ? 1 / largest : largest;
}

template <bool inverse, class Fp, class... Rest> HEDDLE_MATH Fp lengthOf(Fp x, Rest... rest) {
  const Fp elements[] = {x, rest...};
  return length<inverse>(1 + sizeof...(rest), elements);
}

template <class Fp> HEDDLE_MATH Fp hypot(Fp x, Fp y) { return lengthOf<false>(x, y); }
template <class Fp> HEDDLE_MATH Fp rhypot(Fp x, Fp y) { return lengthOf<true>(x, y); }

} // namespace __heddle::math
