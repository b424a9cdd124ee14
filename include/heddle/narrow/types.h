// A 16-bit format's scalar and pair. Part of interface.h.

struct HEDDLE_OTHER;

struct alignas(2) HEDDLE_SCALAR {
protected:
  unsigned short __x;

public:
  HEDDLE_SCALAR() = default;
  HEDDLE_NARROW constexpr HEDDLE_SCALAR(const HEDDLE_SCALAR_RAW& raw) : __x(raw.x) {}
  HEDDLE_NARROW operator HEDDLE_SCALAR_RAW() const { return {__x}; }
  HEDDLE_NARROW operator HEDDLE_SCALAR_RAW() const volatile { return {__x}; }

#define HEDDLE_ASSIGN_RAW(ours, theirs)                                                            \
  HEDDLE_NARROW ours HEDDLE_SCALAR& operator=(const theirs HEDDLE_SCALAR_RAW& raw) ours {          \
    __x = raw.x;                                                                                   \
    return *this;                                                                                  \
  }
  HEDDLE_ASSIGN_RAW(, )
  HEDDLE_ASSIGN_RAW(volatile, )
  HEDDLE_ASSIGN_RAW(volatile, volatile)
#undef HEDDLE_ASSIGN_RAW

#ifdef HEDDLE_CONVERTS
#define HEDDLE_FROM(Number, toFloat)                                                               \
  HEDDLE_NARROW HEDDLE_SCALAR(Number x)                                                            \
      : __x(HEDDLE_FORMAT::narrowed(__heddle::narrow::toFloat(x))) {}                              \
  HEDDLE_NARROW HEDDLE_SCALAR& operator=(Number x) { return *this = HEDDLE_SCALAR(x); }
#define HEDDLE_TO(Integer)                                                                         \
  HEDDLE_NARROW operator Integer() const {                                                         \
    return __heddle::narrow::toInteger<Integer>(HEDDLE_FORMAT::widened(__x),                       \
                                                __heddle::narrow::rz);                             \
  }
#define HEDDLE_BOTH_WAYS(Integer)                                                                  \
  HEDDLE_FROM(Integer, stickyInteger)                                                              \
  HEDDLE_FROM(unsigned Integer, stickyInteger)                                                     \
  HEDDLE_TO(Integer)                                                                               \
  HEDDLE_TO(unsigned Integer)
  HEDDLE_FROM(float, sticky)
  HEDDLE_FROM(double, sticky)
  HEDDLE_BOTH_WAYS(short)
  HEDDLE_BOTH_WAYS(int)
  HEDDLE_BOTH_WAYS(long)
  HEDDLE_BOTH_WAYS(long long)
  HEDDLE_TO(char)
  HEDDLE_TO(signed char)
  HEDDLE_TO(unsigned char)
#undef HEDDLE_BOTH_WAYS
#undef HEDDLE_TO
#undef HEDDLE_FROM

  HEDDLE_NARROW explicit HEDDLE_SCALAR(HEDDLE_OTHER x); // In cuda_bf16.h.
  HEDDLE_NARROW operator float() const { return HEDDLE_FORMAT::widened(__x); }
  HEDDLE_NARROW constexpr operator bool() const { return (__x & 0x7fff) != 0; }
#endif
};

struct alignas(4) HEDDLE_PAIR {
  HEDDLE_SCALAR x, y;

  HEDDLE_PAIR() = default;
  HEDDLE_NARROW constexpr HEDDLE_PAIR(const HEDDLE_SCALAR& low, const HEDDLE_SCALAR& high)
      : x(low), y(high) {}
  HEDDLE_NARROW HEDDLE_PAIR(const HEDDLE_PAIR_RAW& raw)
      : x(HEDDLE_SCALAR_RAW{raw.x}), y(HEDDLE_SCALAR_RAW{raw.y}) {}
  HEDDLE_NARROW HEDDLE_PAIR& operator=(const HEDDLE_PAIR_RAW& raw) {
    return *this = HEDDLE_PAIR(raw);
  }
  HEDDLE_NARROW operator HEDDLE_PAIR_RAW() const {
    return __heddle::narrow::sameBits<HEDDLE_PAIR_RAW>(*this);
  }
};

namespace __heddle {
namespace narrow {

HEDDLE_NARROW One bitsOf(HEDDLE_SCALAR x) { return sameBits<One>(x); }
HEDDLE_NARROW Two bitsOf(HEDDLE_PAIR x) { return sameBits<Two>(x); }

} // namespace narrow
} // namespace __heddle

#define HEDDLE_BITS __heddle::narrow::bitsOf
#define HEDDLE_FROM_BITS(Type, ...) __heddle::narrow::sameBits<Type>(__VA_ARGS__)
#define HEDDLE_FLOAT(x) HEDDLE_FORMAT::widened(HEDDLE_BITS(x))
#define HEDDLE_FROM_FLOAT(x) HEDDLE_FROM_BITS(HEDDLE_SCALAR, HEDDLE_FORMAT::narrowed(x))
