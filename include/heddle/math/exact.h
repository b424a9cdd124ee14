// The functions whose results are exact: rounding, exponents, neighbours and remainders.
#pragma once

#include "format.h"

namespace __heddle::math {

template <class Fp> HEDDLE_MATH Fp nearbyint(Fp x) { return rint(x); }

template <class Fp> HEDDLE_MATH Fp round(Fp x) {
  // A whole half would carry the number just below it up to 1.
  return trunc(x + copysign(fromBits<Fp>(bitsOf(Fp(0.5)) - 1), x));
}

template <class Fp> HEDDLE_MATH Fp modf(Fp x, Fp* whole) {
  const Fp integer = trunc(x);
  *whole = integer;
  return copysign(x == integer ? 0 : x - integer, x);
}

template <class Fp> HEDDLE_MATH Fp fdim(Fp x, Fp y) { return x <= y ? 0 : x - y; }

template <class Fp> HEDDLE_MATH Fp frexp(Fp x, int* power) {
  const Split<Fp> parts = split(fabs(x), Fp(0.5));
  *power = isOrdinary(x) ? parts.power : 0;
  return isOrdinary(x) ? copysign(parts.fraction, x) : x;
}

template <class Fp> HEDDLE_MATH Fp ldexp(Fp x, int power) {
  const Split<Fp> parts = split(fabs(x), Fp(1));
  const int beyond = Format<Fp>::bias + Format<Fp>::digits + 2;
  const int total = within(parts.power + within(power, 2 * beyond), beyond);
  return isOrdinary(x) ? scaled(copysign(parts.fraction, x), total) : x;
}

template <class Fp> HEDDLE_MATH Fp scalbn(Fp x, int power) { return ldexp(x, power); }

template <class Fp> HEDDLE_MATH Fp scalbln(Fp x, long power) {
  return ldexp(x, int(within(power, long(__INT_MAX__))));
}

template <class Fp> HEDDLE_MATH int ilogb(Fp x) {
  const int special = fabs(x) == infinity<Fp>() ? __INT_MAX__ : -__INT_MAX__ - 1;
  return isOrdinary(x) ? split(fabs(x), Fp(1)).power : special;
}

template <class Fp> HEDDLE_MATH Fp logb(Fp x) {
  return isOrdinary(x) ? Fp(ilogb(x)) : x == 0 ? -infinity<Fp>() : fabs(x);
}

template <class Fp> HEDDLE_MATH Fp nextafter(Fp x, Fp toward) {
  if (x != x || toward != toward) return x + toward;
  if (x == toward) return toward;
  if (x == 0) return copysign(fromBits<Fp>(1), toward);
  return fromBits<Fp>((x < toward) == (x > 0) ? bitsOf(x) + 1 : bitsOf(x) - 1);
}

/// Long division, with digits small enough that a rounded quotient is at most one too large.
template <class Fp> HEDDLE_MATH Fp fmod(Fp x, Fp y) {
  const Fp divisor = fabs(y);
  Fp rest = isFinite(x) && divisor > 0 ? fabs(x) : notANumber<Fp>();
  while (rest >= divisor) {
    const int excess = ilogb(rest) - ilogb(divisor) - (Format<Fp>::digits - 3);
    const Fp step = excess > 0 ? ldexp(divisor, excess) : divisor;
    rest = fma(-trunc(quotient(rest, step)), step, rest);
    if (rest < 0) rest += step;
  }
  return copysign(rest, x);
}

template <class Fp> HEDDLE_MATH Fp remquo(Fp x, Fp y, int* lowBits) {
  const Fp divisor = fabs(y);
  Fp rest = fmod(fabs(x), 8 * divisor);
  int count = 0;
  for (int bit = 4; bit > 0; bit /= 2) {
    const Fp step = product(Fp(bit), divisor);
    count += rest >= step ? bit : 0;
    rest -= rest >= step ? step : 0;
  }
  if (count % 2 ? 2 * rest >= divisor : 2 * rest > divisor) {
    rest -= divisor;
    count = (count + 1) % 8;
  }
  *lowBits = isNegative(x) == isNegative(y) ? count : -count;
  return isNegative(x) ? -rest : rest;
}

template <class Fp> HEDDLE_MATH Fp remainder(Fp x, Fp y) {
  int lowBits;
  return remquo(x, y, &lowBits);
}

} // namespace __heddle::math
