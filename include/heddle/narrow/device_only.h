// A 16-bit format's math functions, shuffles and atomics. Part of interface.h. Loads and stores
// with cache hints are the device's own, which take any type of a fitting size.

#define HEDDLE_FUNCTION(name, ofFloat)                                                             \
  HEDDLE_INTRINSIC HEDDLE_SCALAR h##name(HEDDLE_SCALAR a) {                                        \
    const float x = HEDDLE_FLOAT(a);                                                               \
    return HEDDLE_FROM_FLOAT(ofFloat);                                                             \
  }                                                                                                \
  HEDDLE_INTRINSIC HEDDLE_PAIR h2##name(HEDDLE_PAIR a) { return {h##name(a.x), h##name(a.y)}; }

// These bypass the public names, which --use_fast_math would make rough.
#define HEDDLE_PRECISE(name) HEDDLE_FUNCTION(name, __heddle::math::name(x))
HEDDLE_PRECISE(ceil)
HEDDLE_PRECISE(floor)
HEDDLE_PRECISE(rint)
HEDDLE_PRECISE(trunc)
HEDDLE_PRECISE(sqrt)
HEDDLE_PRECISE(rsqrt)
HEDDLE_PRECISE(exp)
HEDDLE_PRECISE(exp2)
HEDDLE_PRECISE(exp10)
HEDDLE_PRECISE(log)
HEDDLE_PRECISE(log2)
HEDDLE_PRECISE(log10)
HEDDLE_PRECISE(sin)
HEDDLE_PRECISE(cos)
HEDDLE_PRECISE(tanh)
HEDDLE_FUNCTION(rcp, __heddle::math::quotient(1.0f, x))
HEDDLE_FUNCTION(tanh_approx, __tanhf(x))
#undef HEDDLE_PRECISE
#undef HEDDLE_FUNCTION

#define HEDDLE_SHUFFLE(name, Lane)                                                                 \
  HEDDLE_INTRINSIC HEDDLE_PAIR name(unsigned mask, HEDDLE_PAIR a, Lane lane, int width = 32) {     \
    return HEDDLE_FROM_BITS(HEDDLE_PAIR, name(mask, HEDDLE_BITS(a), lane, width));                 \
  }                                                                                                \
  HEDDLE_INTRINSIC HEDDLE_SCALAR name(unsigned mask, HEDDLE_SCALAR a, Lane lane, int width = 32) { \
    return name(mask, HEDDLE_PAIR(a, a), lane, width).x;                                           \
  }
HEDDLE_SHUFFLE(__shfl_sync, int)
HEDDLE_SHUFFLE(__shfl_up_sync, unsigned)
HEDDLE_SHUFFLE(__shfl_down_sync, unsigned)
HEDDLE_SHUFFLE(__shfl_xor_sync, int)
#undef HEDDLE_SHUFFLE

#define HEDDLE_ATOMIC_ADD(Type, two, reg, suffix)                                                  \
  HEDDLE_INTRINSIC Type atomicAdd(Type* address, Type value) {                                     \
    auto bits = HEDDLE_BITS(value);                                                                \
    HEDDLE_EXCHANGE_SUM(Type, two, reg, suffix)                                                    \
    return HEDDLE_FROM_BITS(Type, bits);                                                           \
  }

#ifdef HEDDLE_ATOMIC_TYPE
#define HEDDLE_EXCHANGE_SUM(Type, two, reg, suffix)                                                \
  asm volatile("atom.add.noftz." HEDDLE_ATOMIC_TYPE suffix " %0, [%1], %0;"                        \
               : "+" reg(bits)                                                                     \
               : "l"(address)                                                                      \
               : "memory");
#else
// The first guess is the value itself, since a plain load would race with other threads' sums.
#define HEDDLE_EXCHANGE_SUM(Type, two, reg, suffix)                                                \
  for (auto guess = decltype(bits)(~bits); guess != bits;) {                                       \
    guess = bits;                                                                                  \
    const Type sum = __hadd##two(HEDDLE_FROM_BITS(Type, guess), value);                            \
    bits = atomicCAS(reinterpret_cast<decltype(bits)*>(address), guess, HEDDLE_BITS(sum));         \
  }
#endif
HEDDLE_ATOMIC_ADD(HEDDLE_SCALAR, , "h", "")
HEDDLE_ATOMIC_ADD(HEDDLE_PAIR, 2, "r", "x2")
#undef HEDDLE_EXCHANGE_SUM
#undef HEDDLE_ATOMIC_ADD
