// What the math library's parts build on: the two formats, and the operations that are one
// instruction. Each function is written once, as a template over float and double.
#pragma once

// Without debug information of its own, inlined code takes the line of the user's call.
#define HEDDLE_MATH inline __attribute__((host, device, always_inline, nodebug))
#define HEDDLE_DEVICE_MATH static inline __attribute__((device, always_inline, nodebug))

namespace __heddle::math {

template <class Fp> struct Format;

template <> struct Format<float> {
  using Bits = unsigned;
  using SignedBits = int;
  static constexpr int digits = 24, bias = 127;
};

template <> struct Format<double> {
  using Bits = unsigned long long;
  using SignedBits = long long;
  static constexpr int digits = 53, bias = 1023;
};

template <class Fp> HEDDLE_MATH typename Format<Fp>::Bits bitsOf(Fp x) {
  return __builtin_bit_cast(typename Format<Fp>::Bits, x);
}

template <class Fp> HEDDLE_MATH Fp fromBits(typename Format<Fp>::Bits bits) {
  return __builtin_bit_cast(Fp, bits);
}

/// The first number for floats and the second for doubles.
template <class Fp> HEDDLE_MATH Fp either(float single, double twice) {
  return sizeof(Fp) == sizeof(float) ? Fp(single) : Fp(twice);
}

template <class Fp> HEDDLE_MATH Fp infinity() { return Fp(__builtin_inff()); }
template <class Fp> HEDDLE_MATH Fp notANumber() { return Fp(__builtin_nanf("")); }

/// Below this, x^2 is lost beside 1.
template <class Fp> HEDDLE_MATH Fp negligible() { return either<Fp>(0x1p-13f, 0x1p-27); }

#define HEDDLE_BUILTIN(Fp, f)                                                                      \
  HEDDLE_MATH Fp fabs(Fp x) { return __builtin_fabs##f(x); }                                       \
  HEDDLE_MATH Fp floor(Fp x) { return __builtin_floor##f(x); }                                     \
  HEDDLE_MATH Fp ceil(Fp x) { return __builtin_ceil##f(x); }                                       \
  HEDDLE_MATH Fp trunc(Fp x) { return __builtin_trunc##f(x); }                                     \
  HEDDLE_MATH Fp rint(Fp x) { return __builtin_rint##f(x); }                                       \
  HEDDLE_MATH Fp sqrt(Fp x) { return __builtin_sqrt##f(x); }                                       \
  HEDDLE_MATH Fp fmin(Fp x, Fp y) { return __builtin_fmin##f(x, y); }                              \
  HEDDLE_MATH Fp fmax(Fp x, Fp y) { return __builtin_fmax##f(x, y); }                              \
  HEDDLE_MATH Fp copysign(Fp x, Fp y) { return __builtin_copysign##f(x, y); }                      \
  HEDDLE_MATH Fp fma(Fp x, Fp y, Fp z) { return __builtin_fma##f(x, y, z); }
HEDDLE_BUILTIN(float, f)
HEDDLE_BUILTIN(double, )
#undef HEDDLE_BUILTIN

/// A product that is never fused with a sum, and a quotient that no flag makes approximate.
#ifdef __CUDA_ARCH__
HEDDLE_MATH float product(float x, float y) { return __nvvm_mul_rn_f(x, y); }
HEDDLE_MATH double product(double x, double y) { return __nvvm_mul_rn_d(x, y); }
HEDDLE_MATH float quotient(float x, float y) { return __nvvm_div_rn_f(x, y); }
HEDDLE_MATH double quotient(double x, double y) { return x / y; }
#else
template <class Fp> HEDDLE_MATH Fp product(Fp x, Fp y) {
  const volatile Fp result = x * y;
  return result;
}
template <class Fp> HEDDLE_MATH Fp quotient(Fp x, Fp y) { return x / y; }
#endif

template <class Fp> HEDDLE_MATH bool isNegative(Fp x) {
  return typename Format<Fp>::SignedBits(bitsOf(x)) < 0;
}

template <class Fp> HEDDLE_MATH bool isFinite(Fp x) { return fabs(x) < infinity<Fp>(); }

/// Neither zero, infinite nor NaN.
template <class Fp> HEDDLE_MATH bool isOrdinary(Fp x) { return x != 0 && isFinite(x); }

template <class Fp> HEDDLE_MATH bool isOdd(Fp x) { return fabs(x - 2 * trunc(x / 2)) == 1; }

// Unlike fmin and fmax, these let a NaN through.
template <class Fp> HEDDLE_MATH Fp atMost(Fp x, Fp limit) { return x > limit ? limit : x; }
template <class Fp> HEDDLE_MATH Fp atLeast(Fp x, Fp limit) { return x < limit ? limit : x; }
template <class Fp> HEDDLE_MATH Fp within(Fp x, Fp limit) {
  return atMost(atLeast(x, -limit), limit);
}

/// For the exponents of normal numbers.
template <class Fp> HEDDLE_MATH Fp powerOfTwo(int power) {
  using Bits = typename Format<Fp>::Bits;
  return fromBits<Fp>((Bits(power) + Format<Fp>::bias) << (Format<Fp>::digits - 1));
}

/// x 2^power for an x near 1, in two steps so that the result may be subnormal or infinite.
template <class Fp> HEDDLE_MATH Fp scaled(Fp x, int power) {
  return product(x * powerOfTwo<Fp>(power >> 1), powerOfTwo<Fp>(power - (power >> 1)));
}

template <class Fp> struct Split {
  Fp fraction;
  int power;
};

/// A positive x as fraction 2^power, where the fraction is from `low` up to twice that.
template <class Fp> HEDDLE_MATH Split<Fp> split(Fp x, Fp low) {
  using Form = Format<Fp>;
  const bool subnormal = x < powerOfTwo<Fp>(1 - Form::bias);
  const auto bits = bitsOf(subnormal ? x * powerOfTwo<Fp>(Form::digits) : x);
  const auto power = typename Form::SignedBits(bits - bitsOf(low)) >> (Form::digits - 1);
  return {fromBits<Fp>(bits - (typename Form::Bits(power) << (Form::digits - 1))),
          int(power) - (subnormal ? Form::digits : 0)};
}

template <class Fp> struct Nearest {
  Fp value;
  int whole;
};

/// The integer nearest to x y, which must be small. The sum leaves it in the low bits.
template <class Fp> HEDDLE_MATH Nearest<Fp> nearest(Fp x, Fp y) {
  const Fp rounder = either<Fp>(0x1.8p23f, 0x1.8p52), sum = fma(x, y, rounder);
  return {sum - rounder, int(bitsOf(sum) - bitsOf(rounder))};
}

/// The coefficients start with the constant.
template <class Fp> HEDDLE_MATH Fp polynomial(Fp, Fp constant) { return constant; }
template <class Fp, class... Rest> HEDDLE_MATH Fp polynomial(Fp x, Fp constant, Rest... rest) {
  return fma(polynomial(x, rest...), x, constant);
}

} // namespace __heddle::math
