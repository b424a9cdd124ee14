// What the device's headers share.
#pragma once

#include "../../host_defines.h"
#include "../../vector_types.h"

#include <stddef.h>

#define HEDDLE_INTRINSIC __device__ HEDDLE_API_INLINE

// Removes the parentheses that let a list pass as one argument of a macro.
#define HEDDLE_LIST(...) __VA_ARGS__

// The standard library has these, but costs more to parse than all the device's headers.
namespace __heddle {

template <bool condition, class Result = void> struct EnableIf {};
template <class Result> struct EnableIf<true, Result> {
  using type = Result;
};
template <bool condition, class Result = void>
using If = typename EnableIf<condition, Result>::type;

/// The type itself, where a call's arguments must not deduce it.
template <class Value> using Given = If<sizeof(Value) != 0, Value>;

template <class To, class From> __host__ HEDDLE_INTRINSIC To bitsAs(const From& from) {
  return __builtin_bit_cast(To, from);
}

template <class Value> __host__ HEDDLE_INTRINSIC constexpr Value lesser(Value a, Value b) {
  return b < a ? b : a;
}

template <class Value> __host__ HEDDLE_INTRINSIC constexpr Value greater(Value a, Value b) {
  return a < b ? b : a;
}

/// The bytes of a value of any type, as registers hold them.
template <class Value, int count = (sizeof(Value) + 3) / 4> struct Words {
  unsigned word[count];

  static HEDDLE_INTRINSIC Words of(const Value& value) {
    Words words{};
    __builtin_memcpy(words.word, __builtin_addressof(value), sizeof(Value));
    return words;
  }

  HEDDLE_INTRINSIC Value value() const {
    struct Bytes {
      char byte[sizeof(Value)];
    } bytes;
    __builtin_memcpy(&bytes, word, sizeof(Value));
    return __builtin_bit_cast(Value, bytes);
  }
};

} // namespace __heddle
