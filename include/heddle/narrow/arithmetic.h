// A 16-bit format's arithmetic, comparisons and operators. Part of interface.h. A pair's function
// has a 2 in its name, and works on each side by itself.

namespace __heddle {
namespace narrow {

#define HEDDLE_MAPPED(name)                                                                        \
  HEDDLE_NARROW HEDDLE_SCALAR name(HEDDLE_SCALAR a) {                                              \
    return sameBits<HEDDLE_SCALAR>(HEDDLE_FORMAT::name(bitsOf(a)));                                \
  }                                                                                                \
  HEDDLE_NARROW HEDDLE_PAIR name(HEDDLE_PAIR a) { return {name(a.x), name(a.y)}; }
HEDDLE_MAPPED(negated)
HEDDLE_MAPPED(absolute)
HEDDLE_MAPPED(saturated)
HEDDLE_MAPPED(rectified)
#undef HEDDLE_MAPPED

} // namespace narrow
} // namespace __heddle

#define HEDDLE_BINARY(Type, two, name)                                                             \
  HEDDLE_NARROW Type __h##name##two(Type a, Type b) {                                              \
    return HEDDLE_FROM_BITS(Type, HEDDLE_FORMAT::name<true>(HEDDLE_BITS(a), HEDDLE_BITS(b)));      \
  }                                                                                                \
  HEDDLE_NARROW Type __h##name##two##_rn(Type a, Type b) {                                         \
    return HEDDLE_FROM_BITS(Type, HEDDLE_FORMAT::name<false>(HEDDLE_BITS(a), HEDDLE_BITS(b)));     \
  }                                                                                                \
  HEDDLE_NARROW Type __h##name##two##_sat(Type a, Type b) {                                        \
    return __heddle::narrow::saturated(__h##name##two(a, b));                                      \
  }

#define HEDDLE_ARITHMETIC(Type, two)                                                               \
  HEDDLE_BINARY(Type, two, add)                                                                    \
  HEDDLE_BINARY(Type, two, sub)                                                                    \
  HEDDLE_BINARY(Type, two, mul)                                                                    \
  HEDDLE_NARROW Type __hneg##two(Type a) { return __heddle::narrow::negated(a); }                  \
  HEDDLE_NARROW Type __habs##two(Type a) { return __heddle::narrow::absolute(a); }                 \
  HEDDLE_NARROW Type __hfma##two(Type a, Type b, Type c) {                                         \
    return HEDDLE_FROM_BITS(Type,                                                                  \
                            HEDDLE_FORMAT::fma(HEDDLE_BITS(a), HEDDLE_BITS(b), HEDDLE_BITS(c)));   \
  }                                                                                                \
  HEDDLE_NARROW Type __hfma##two##_sat(Type a, Type b, Type c) {                                   \
    return __heddle::narrow::saturated(__hfma##two(a, b, c));                                      \
  }                                                                                                \
  HEDDLE_NARROW Type __hfma##two##_relu(Type a, Type b, Type c) {                                  \
    return __heddle::narrow::rectified(__hfma##two(a, b, c));                                      \
  }
HEDDLE_ARITHMETIC(HEDDLE_SCALAR, )
HEDDLE_ARITHMETIC(HEDDLE_PAIR, 2)
#undef HEDDLE_ARITHMETIC
#undef HEDDLE_BINARY

// A float has over twice the digits, so rounding its quotient again changes nothing.
HEDDLE_NARROW HEDDLE_SCALAR __hdiv(HEDDLE_SCALAR a, HEDDLE_SCALAR b) {
#ifdef __CUDA_ARCH__
  return HEDDLE_FROM_FLOAT(__nvvm_div_rn_f(HEDDLE_FLOAT(a), HEDDLE_FLOAT(b)));
#else
  return HEDDLE_FROM_FLOAT(HEDDLE_FLOAT(a) / HEDDLE_FLOAT(b));
#endif
}

HEDDLE_NARROW HEDDLE_PAIR __h2div(HEDDLE_PAIR a, HEDDLE_PAIR b) {
  return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)};
}

/// a b + c, as complex numbers.
HEDDLE_NARROW HEDDLE_PAIR __hcmadd(HEDDLE_PAIR a, HEDDLE_PAIR b, HEDDLE_PAIR c) {
  return __hfma2({__hneg(a.y), a.y}, {b.y, b.x}, __hfma2({a.x, a.x}, b, c));
}

#define HEDDLE_EXTREME(name, suffix, larger, spreadsNan)                                           \
  HEDDLE_NARROW HEDDLE_SCALAR __h##name##suffix(HEDDLE_SCALAR a, HEDDLE_SCALAR b) {                \
    return HEDDLE_FROM_BITS(HEDDLE_SCALAR, HEDDLE_FORMAT::extreme(HEDDLE_BITS(a), HEDDLE_BITS(b),  \
                                                                  larger, spreadsNan));            \
  }                                                                                                \
  HEDDLE_NARROW HEDDLE_PAIR __h##name##2##suffix(HEDDLE_PAIR a, HEDDLE_PAIR b) {                   \
    return {__h##name##suffix(a.x, b.x), __h##name##suffix(a.y, b.y)};                             \
  }
HEDDLE_EXTREME(min, , false, false)
HEDDLE_EXTREME(max, , true, false)
HEDDLE_EXTREME(min, _nan, false, true)
HEDDLE_EXTREME(max, _nan, true, true)
#undef HEDDLE_EXTREME

// A pair's comparison gives ones and zeros, a mask, or whether both sides hold.
#define HEDDLE_COMPARISON(name, holds)                                                             \
  HEDDLE_NARROW bool __h##name(HEDDLE_SCALAR a, HEDDLE_SCALAR b) {                                 \
    const float x = HEDDLE_FLOAT(a), y = HEDDLE_FLOAT(b);                                          \
    return holds;                                                                                  \
  }                                                                                                \
  HEDDLE_NARROW unsigned __h##name##2_mask(HEDDLE_PAIR a, HEDDLE_PAIR b) {                         \
    return (__h##name(a.x, b.x) ? 0xffffu : 0) | (__h##name(a.y, b.y) ? 0xffff0000u : 0);          \
  }                                                                                                \
  HEDDLE_NARROW HEDDLE_PAIR __h##name##2(HEDDLE_PAIR a, HEDDLE_PAIR b) {                           \
    return HEDDLE_FROM_BITS(HEDDLE_PAIR, __h##name##2_mask(a, b) & HEDDLE_FORMAT::one * 0x10001u); \
  }                                                                                                \
  HEDDLE_NARROW bool __hb##name##2(HEDDLE_PAIR a, HEDDLE_PAIR b) {                                 \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                             \
  }
HEDDLE_COMPARISON(eq, x == y)
HEDDLE_COMPARISON(ne, x<y || x> y)
HEDDLE_COMPARISON(lt, x < y)
HEDDLE_COMPARISON(le, x <= y)
HEDDLE_COMPARISON(gt, x > y)
HEDDLE_COMPARISON(ge, x >= y)
HEDDLE_COMPARISON(equ, !(x < y || x > y))
HEDDLE_COMPARISON(neu, x != y)
HEDDLE_COMPARISON(ltu, !(x >= y))
HEDDLE_COMPARISON(leu, !(x > y))
HEDDLE_COMPARISON(gtu, !(x <= y))
HEDDLE_COMPARISON(geu, !(x < y))
#undef HEDDLE_COMPARISON

HEDDLE_NARROW bool __hisnan(HEDDLE_SCALAR a) { return HEDDLE_FORMAT::isNan(HEDDLE_BITS(a)); }
HEDDLE_NARROW HEDDLE_PAIR __hisnan2(HEDDLE_PAIR a) { return __hneu2(a, a); }

/// The sign of an infinity, and else zero.
HEDDLE_NARROW int __hisinf(HEDDLE_SCALAR a) {
  const float x = HEDDLE_FLOAT(a);
  return (x == __builtin_inff()) - (x == -__builtin_inff());
}

#define HEDDLE_OPERATOR(Type, symbol, function)                                                    \
  HEDDLE_NARROW Type operator symbol(const Type& a, const Type& b) { return function(a, b); }      \
  HEDDLE_NARROW Type& operator symbol##=(Type & a, const Type & b) { return a = function(a, b); }

#define HEDDLE_STEP(Type, symbol, function, ones)                                                  \
  HEDDLE_NARROW Type& operator symbol(Type & a) {                                                  \
    return a = function(a, HEDDLE_FROM_BITS(Type, ones));                                          \
  }                                                                                                \
  HEDDLE_NARROW Type operator symbol(Type& a, int) {                                               \
    const Type before = a;                                                                         \
    symbol a;                                                                                      \
    return before;                                                                                 \
  }

#define HEDDLE_RELATION(Type, symbol, function)                                                    \
  HEDDLE_NARROW bool operator symbol(const Type& a, const Type& b) { return function(a, b); }

#define HEDDLE_OPERATORS(Type, two, both, ones)                                                    \
  HEDDLE_OPERATOR(Type, +, __hadd##two)                                                            \
  HEDDLE_OPERATOR(Type, -, __hsub##two)                                                            \
  HEDDLE_OPERATOR(Type, *, __hmul##two)                                                            \
  HEDDLE_OPERATOR(Type, /, __h##two##div)                                                          \
  HEDDLE_STEP(Type, ++, __hadd##two, ones)                                                         \
  HEDDLE_STEP(Type, --, __hsub##two, ones)                                                         \
  HEDDLE_NARROW Type operator+(const Type& a) { return a; }                                        \
  HEDDLE_NARROW Type operator-(const Type& a) { return __hneg##two(a); }                           \
  HEDDLE_RELATION(Type, ==, __h##both##eq##two)                                                    \
  HEDDLE_RELATION(Type, !=, __h##both##neu##two)                                                   \
  HEDDLE_RELATION(Type, <, __h##both##lt##two)                                                     \
  HEDDLE_RELATION(Type, <=, __h##both##le##two)                                                    \
  HEDDLE_RELATION(Type, >, __h##both##gt##two)                                                     \
  HEDDLE_RELATION(Type, >=, __h##both##ge##two)
#ifdef HEDDLE_SCALAR_OPERATORS
HEDDLE_OPERATORS(HEDDLE_SCALAR, , , __heddle::narrow::One(HEDDLE_FORMAT::one))
#endif
#ifdef HEDDLE_PAIR_OPERATORS
HEDDLE_OPERATORS(HEDDLE_PAIR, 2, b, HEDDLE_FORMAT::one * 0x10001u)
#endif
#undef HEDDLE_OPERATORS
#undef HEDDLE_RELATION
#undef HEDDLE_STEP
#undef HEDDLE_OPERATOR
