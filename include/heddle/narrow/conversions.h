// A 16-bit format's conversions, and the moves between scalars and pairs. Part of interface.h.

#define HEDDLE_ROUNDED(r, x)                                                                       \
  HEDDLE_FROM_BITS(HEDDLE_SCALAR, HEDDLE_FORMAT::narrowed<__heddle::narrow::r>(x))

#define HEDDLE_TO_INTEGER(r, name, Integer)                                                        \
  HEDDLE_NARROW Integer HEDDLE_NAMED(__, 2##name##_##r)(HEDDLE_SCALAR x) {                         \
    return __heddle::narrow::toInteger<Integer>(HEDDLE_FLOAT(x), __heddle::narrow::r);             \
  }

#define HEDDLE_INTEGER(r, name, Integer)                                                           \
  HEDDLE_TO_INTEGER(r, name, Integer)                                                              \
  HEDDLE_NARROW HEDDLE_SCALAR HEDDLE_NAMED(__##name##2, _##r)(Integer n) {                         \
    return HEDDLE_ROUNDED(r, __heddle::narrow::stickyInteger(n));                                  \
  }

#define HEDDLE_ROUNDING(r)                                                                         \
  HEDDLE_NARROW HEDDLE_SCALAR HEDDLE_NAMED(__float2, _##r)(float x) {                              \
    return HEDDLE_ROUNDED(r, x);                                                                   \
  }                                                                                                \
  HEDDLE_INTEGER(r, short, short)                                                                  \
  HEDDLE_INTEGER(r, ushort, unsigned short)                                                        \
  HEDDLE_INTEGER(r, int, int)                                                                      \
  HEDDLE_INTEGER(r, uint, unsigned)                                                                \
  HEDDLE_INTEGER(r, ll, long long)                                                                 \
  HEDDLE_INTEGER(r, ull, unsigned long long)
HEDDLE_ROUNDING(rn)
HEDDLE_ROUNDING(rz)
HEDDLE_ROUNDING(ru)
HEDDLE_ROUNDING(rd)
HEDDLE_TO_INTEGER(rz, char, signed char)
HEDDLE_TO_INTEGER(rz, uchar, unsigned char)
#undef HEDDLE_ROUNDING
#undef HEDDLE_INTEGER
#undef HEDDLE_TO_INTEGER
#undef HEDDLE_ROUNDED

HEDDLE_NARROW float HEDDLE_NAMED(__, 2float)(HEDDLE_SCALAR x) { return HEDDLE_FLOAT(x); }
HEDDLE_NARROW HEDDLE_SCALAR HEDDLE_NAMED(__float2, )(float x) { return HEDDLE_FROM_FLOAT(x); }

HEDDLE_NARROW HEDDLE_SCALAR HEDDLE_NAMED(__double2, )(double x) {
  return HEDDLE_FROM_FLOAT(__heddle::narrow::sticky(x));
}

#define HEDDLE_REINTERPRET(name, Integer)                                                          \
  HEDDLE_NARROW Integer HEDDLE_NAMED(__, _as_##name)(HEDDLE_SCALAR x) {                            \
    return HEDDLE_FROM_BITS(Integer, x);                                                           \
  }                                                                                                \
  HEDDLE_NARROW HEDDLE_SCALAR HEDDLE_NAMED(__##name##_as_, )(Integer bits) {                       \
    return HEDDLE_FROM_BITS(HEDDLE_SCALAR, bits);                                                  \
  }
HEDDLE_REINTERPRET(short, short)
HEDDLE_REINTERPRET(ushort, unsigned short)
#undef HEDDLE_REINTERPRET

HEDDLE_NARROW HEDDLE_PAIR HEDDLE_NAMED(make_, 2)(HEDDLE_SCALAR low, HEDDLE_SCALAR high) {
  return {low, high};
}

HEDDLE_NARROW HEDDLE_PAIR HEDDLE_NAMED(__halves2, 2)(HEDDLE_SCALAR low, HEDDLE_SCALAR high) {
  return {low, high};
}

HEDDLE_NARROW HEDDLE_PAIR HEDDLE_NAMED(__floats2, 2_rn)(float low, float high) {
  return {HEDDLE_FROM_FLOAT(low), HEDDLE_FROM_FLOAT(high)};
}

HEDDLE_NARROW HEDDLE_PAIR HEDDLE_NAMED(__float2, 2_rn)(float x) {
  return HEDDLE_NAMED(__floats2, 2_rn)(x, x);
}

HEDDLE_NARROW HEDDLE_PAIR HEDDLE_NAMED(__float22, 2_rn)(float2 a) {
  return HEDDLE_NAMED(__floats2, 2_rn)(a.x, a.y);
}

HEDDLE_NARROW float2 HEDDLE_NAMED(__, 22float2)(HEDDLE_PAIR a) {
  return {HEDDLE_FLOAT(a.x), HEDDLE_FLOAT(a.y)};
}

#define HEDDLE_SIDE(side, member)                                                                  \
  HEDDLE_NARROW float __##side##2float(HEDDLE_PAIR a) { return HEDDLE_FLOAT(a.member); }           \
  HEDDLE_NARROW HEDDLE_SCALAR HEDDLE_NAMED(__##side##2, )(HEDDLE_PAIR a) { return a.member; }      \
  HEDDLE_NARROW HEDDLE_PAIR HEDDLE_NAMED(__##side##2, 2)(HEDDLE_PAIR a) {                          \
    return {a.member, a.member};                                                                   \
  }                                                                                                \
  HEDDLE_NARROW HEDDLE_PAIR HEDDLE_NAMED(__##side##s2, 2)(HEDDLE_PAIR a, HEDDLE_PAIR b) {          \
    return {a.member, b.member};                                                                   \
  }
HEDDLE_SIDE(low, x)
HEDDLE_SIDE(high, y)
#undef HEDDLE_SIDE

HEDDLE_NARROW HEDDLE_PAIR __lowhigh2highlow(HEDDLE_PAIR a) { return {a.y, a.x}; }
