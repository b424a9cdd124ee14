// What reductions and scans combine values with.
#pragma once

#include "../../cooperative_groups.h"

namespace cooperative_groups {

#define HEDDLE_OPERATOR(name, result)                                                              \
  template <class Value> struct name {                                                             \
    HEDDLE_INTRINSIC Value operator()(Value a, Value b) const { return result; }                   \
  };
HEDDLE_OPERATOR(plus, a + b)
HEDDLE_OPERATOR(less, b < a ? b : a)
HEDDLE_OPERATOR(greater, a < b ? b : a)
HEDDLE_OPERATOR(bit_and, a& b)
HEDDLE_OPERATOR(bit_or, a | b)
HEDDLE_OPERATOR(bit_xor, a ^ b)
#undef HEDDLE_OPERATOR

namespace __detail {

/// The type of an operator's result, which may be wider than the values given.
template <class Operator, class Value> struct Combination {
  static __device__ Operator& combine();
  static __device__ Value& value();
  using type = __remove_cvref(decltype(combine()(value(), value())));
};
template <class Operator, class Value> using Combined = typename Combination<Operator, Value>::type;

/// Combines a value into a cuda::atomic or cuda::atomic_ref, and gives what that held.
template <class Atomic, class Value, class Operator>
HEDDLE_INTRINSIC Value update(Atomic& atomic, Value value, Operator& combine) {
  auto old = atomic.load();
  while (!atomic.compare_exchange_weak(old, combine(old, value))) {
  }
  return old;
}

template <class Atomic, class Value, class = If<__is_integral(Value)>>
HEDDLE_INTRINSIC Value update(Atomic& atomic, Value value, plus<Value>&) {
  return atomic.fetch_add(value);
}

} // namespace __detail
} // namespace cooperative_groups
