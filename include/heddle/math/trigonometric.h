// Circular functions and their inverses.
#pragma once

#include "fits_elementary.h"

namespace __heddle::math {

/// quadrant pi/2 + rest, where |rest| is hardly more than pi/4.
template <class Fp> struct Angle {
  Pair<Fp> rest;
  int quadrant;
};

HEDDLE_MATH unsigned long long twoOverPiFrom(int bit) {
  return twoOverPi(bit / 64) << bit % 64 | twoOverPi(bit / 64 + 1) >> 1 >> (63 - bit % 64);
}

/// Multiplies a large positive x by just those 192 digits of 2/pi that matter modulo 4.
template <class Fp> HEDDLE_MATH Angle<Fp> largeAngle(Fp x) {
  using Word = unsigned long long;
  using Wide = unsigned __int128;
  constexpr int digits = Format<Fp>::digits;
  const Word unit = Word(1) << (digits - 1), integer = (bitsOf(x) & (unit - 1)) | unit;
  const int first = int(bitsOf(x) >> (digits - 1)) - Format<Fp>::bias - (digits - 1) + 62;
  const Wide turns = (Wide(integer * twoOverPiFrom(first)) << 64) +
                     Wide(integer) * twoOverPiFrom(first + 64) +
                     (Wide(integer) * twoOverPiFrom(first + 128) >> 64);
  const bool past = (turns >> 125 & 1) != 0;
  const Wide size = past ? -(turns << 2) : turns << 2;

  // No double comes within 2^-63 of a quadrant's end, so the high word has a bit set.
  const int zeros = __builtin_clzll(Word(size >> 64));
  const Word top = Word(size << zeros >> 64), low = top << digits >> digits;
  const Fp scale = powerOfTwo<Fp>(-64 - zeros);
  const Pair<Fp> rest = exactlyTimes(orderedSum(Fp(top - low), Fp(low)), past ? -scale : scale);
  return {rest * Fits<Fp>::halfPi(), int(turns >> 126) + past};
}

template <class Fp> HEDDLE_MATH Angle<Fp> angleOf(Fp x) {
  const Fp size = fabs(x);
  if (__builtin_expect(size > either<Fp>(0x1p17f, 0x1p30) && isFinite(x), false))
    return largeAngle(size);
  const Pair<Fp> halfPi = Fits<Fp>::halfPi();
  const Nearest<Fp> n = nearest(size, 1 / halfPi.high);
  const Pair<Fp> middle = exactProduct(n.value, -halfPi.low);
  const Pair<Fp> rest = exactSum(fma(n.value, -halfPi.high, size), middle.high);
  const Fp low = fma(n.value, -Fits<Fp>::halfPiRest().high, rest.low + middle.low);
  return {orderedSum(rest.high, low), n.whole};
}

template <class Fp> HEDDLE_MATH Angle<Fp> angleOfHalfTurns(Fp x) {
  const Fp size = fabs(x), inOneTurn = fma(rint(size / 2), Fp(-2), size);
  const Nearest<Fp> n = nearest(inOneTurn, Fp(2));
  return {Fits<Fp>::pi() * fma(n.value, Fp(-0.5), inOneTurn), n.whole};
}

template <class Fp> HEDDLE_MATH Pair<Fp> sineNearZero(Pair<Fp> r) {
  const Fp z = r.high * r.high;
  return {r.high, fma(r.high * z, Fits<Fp>::sinTail(z), r.low)};
}

template <class Fp> HEDDLE_MATH Pair<Fp> cosineNearZero(Pair<Fp> r) {
  const Fp z = r.high * r.high, halved = r.high / -2, head = fma(halved, r.high, Fp(1));
  const Fp lost = fma(-r.high, r.low, fma(halved, r.high, 1 - head));
  return {head, fma(z * z, Fits<Fp>::cosTail(z), lost)};
}

/// The sine of the angle, some quadrants further on.
template <class Fp> HEDDLE_MATH Fp sineOf(Angle<Fp> angle, unsigned further) {
  const unsigned quadrant = angle.quadrant + further;
  const Fp sine = rounded(sineNearZero(angle.rest)), cosine = rounded(cosineNearZero(angle.rest));
  const Fp value = quadrant & 1 ? cosine : sine;
  return quadrant & 2 ? 0 - value : value; // A zero stays positive.
}

/// Angles are those of |x|, so an odd function takes its sign here.
template <class Fp> HEDDLE_MATH Fp oddIn(Fp x, Fp value) {
  return fromBits<Fp>(bitsOf(value) ^ (bitsOf(x) & bitsOf(Fp(-0.0))));
}

template <class Fp> HEDDLE_MATH Fp sin(Fp x) { return oddIn(x, sineOf(angleOf(x), 0)); }
template <class Fp> HEDDLE_MATH Fp cos(Fp x) { return sineOf(angleOf(x), 1); }

template <class Fp> HEDDLE_MATH Fp sinpi(Fp x) { return oddIn(x, sineOf(angleOfHalfTurns(x), 0)); }

template <class Fp> HEDDLE_MATH Fp cospi(Fp x) { return sineOf(angleOfHalfTurns(x), 1); }

template <class Fp> HEDDLE_MATH void sincos(Fp x, Fp* sine, Fp* cosine) {
  const Angle<Fp> angle = angleOf(x);
  *sine = oddIn(x, sineOf(angle, 0));
  *cosine = sineOf(angle, 1);
}

template <class Fp> HEDDLE_MATH void sincospi(Fp x, Fp* sine, Fp* cosine) {
  *sine = sinpi(x);
  *cosine = cospi(x);
}

template <class Fp> HEDDLE_MATH Fp tan(Fp x) {
  const Angle<Fp> angle = angleOf(x);
  const Pair<Fp> sine = normalised(sineNearZero(angle.rest));
  const Pair<Fp> cosine = normalised(cosineNearZero(angle.rest));
  const bool steep = angle.quadrant & 1;
  return oddIn(x, rounded(choose(steep, -cosine, sine) / choose(steep, sine, cosine)));
}

/// quadrants pi/2 + factor angle, where the factor is a small power of two of either sign.
template <class Fp> HEDDLE_MATH Fp turned(Fp quadrants, Fp factor, Pair<Fp> angle) {
  const Pair<Fp> start = exactlyTimes(Fits<Fp>::halfPi(), quadrants);
  const Pair<Fp> sum = orderedSum(start.high, factor * angle.high);
  return sum.high + fma(factor, angle.low, sum.low + start.low);
}

template <class Fp> HEDDLE_MATH Fp atan2(Fp y, Fp x) {
  const Fp rise = fabs(y), run = fabs(x);
  const bool steep = rise > run, backward = isNegative(x);
  const Fp ratio = quotient(steep ? run : rise, steep ? rise : run);
  const Fp t = rise == run ? Fp(run != 0) : ratio, z = t * t;
  const Pair<Fp> angle{t, t * z * Fits<Fp>::atanTail(z)};
  return copysign(turned(Fp(steep      ? 1
                            : backward ? 2
                                       : 0),
                         Fp(steep == backward ? 1 : -1), angle),
                  y);
}

template <class Fp> HEDDLE_MATH Fp atan(Fp x) { return atan2(x, Fp(1)); }

/// asin(x) up to 1/2, and beyond it acos(x) / 2, which is asin(sqrt((1 - x) / 2)).
template <class Fp> HEDDLE_MATH Pair<Fp> smallArc(Fp x) {
  const Fp far = (1 - x) / 2, root = sqrt(far);
  const Fp z = x > Fp(0.5) ? far : x * x, t = x > Fp(0.5) ? root : x;
  return {t, t * z * Fits<Fp>::asinTail(z)};
}

template <class Fp> HEDDLE_MATH Fp asin(Fp x) {
  const bool far = fabs(x) > Fp(0.5);
  return copysign(turned(Fp(far), Fp(far ? -2 : 1), smallArc(fabs(x))), x);
}

template <class Fp> HEDDLE_MATH Fp acos(Fp x) {
  const bool far = fabs(x) > Fp(0.5);
  const Fp sign = copysign(Fp(1), x);
  return turned(far ? 1 - sign : 1, far ? 2 * sign : -sign, smallArc(fabs(x)));
}

} // namespace __heddle::math
