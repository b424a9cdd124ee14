// Votes, matches, reductions and shuffles among the lanes of a warp.
#pragma once

#include "common.h"

HEDDLE_INTRINSIC unsigned __activemask() { return __nvvm_activemask(); }

HEDDLE_INTRINSIC int __all_sync(unsigned mask, int predicate) {
  return __nvvm_vote_all_sync(mask, predicate);
}
HEDDLE_INTRINSIC int __any_sync(unsigned mask, int predicate) {
  return __nvvm_vote_any_sync(mask, predicate);
}
HEDDLE_INTRINSIC int __uni_sync(unsigned mask, int predicate) {
  return __nvvm_vote_uni_sync(mask, predicate);
}
HEDDLE_INTRINSIC unsigned __ballot_sync(unsigned mask, int predicate) {
  return __nvvm_vote_ballot_sync(mask, predicate);
}

#define HEDDLE_REDUCE(name, Type, operation)                                                       \
  HEDDLE_INTRINSIC Type __reduce_##name##_sync(unsigned mask, Type value) {                        \
    Type result;                                                                                   \
    asm volatile("redux.sync." operation " %0, %1, %2;" : "=r"(result) : "r"(value), "r"(mask));   \
    return result;                                                                                 \
  }
HEDDLE_REDUCE(add, int, "add.s32")
HEDDLE_REDUCE(min, int, "min.s32")
HEDDLE_REDUCE(max, int, "max.s32")
HEDDLE_REDUCE(add, unsigned, "add.u32")
HEDDLE_REDUCE(min, unsigned, "min.u32")
HEDDLE_REDUCE(max, unsigned, "max.u32")
HEDDLE_REDUCE(and, unsigned, "and.b32")
HEDDLE_REDUCE(or, unsigned, "or.b32")
HEDDLE_REDUCE(xor, unsigned, "xor.b32")
#undef HEDDLE_REDUCE

// A lane that only receives may pass a variable that it never wrote. Without `maybe_undef`, clang
// would take that lane's path for one that never runs.
#define HEDDLE_SHUFFLE(name, Type, Lane, mode, limit)                                              \
  HEDDLE_INTRINSIC Type name(unsigned mask, __attribute__((maybe_undef)) Type value, Lane lane,    \
                             int width = 32) {                                                     \
    const int bounds = (32 - width) << 8 | limit;                                                  \
    auto words = __heddle::Words<Type>::of(value);                                                 \
    for (unsigned& word : words.word)                                                              \
      word = __nvvm_shfl_sync_##mode##_i32(mask, word, lane, bounds);                              \
    return words.value();                                                                          \
  }

#define HEDDLE_EXCHANGES(Type, Bits, bits)                                                         \
  HEDDLE_SHUFFLE(__shfl_sync, Type, int, idx, 31)                                                  \
  HEDDLE_SHUFFLE(__shfl_up_sync, Type, unsigned, up, 0)                                            \
  HEDDLE_SHUFFLE(__shfl_down_sync, Type, unsigned, down, 31)                                       \
  HEDDLE_SHUFFLE(__shfl_xor_sync, Type, int, bfly, 31)                                             \
  HEDDLE_INTRINSIC unsigned __match_any_sync(unsigned mask, Type value) {                          \
    return __nvvm_match_any_sync_##bits(mask, __builtin_bit_cast(Bits, value));                    \
  }                                                                                                \
  HEDDLE_INTRINSIC unsigned __match_all_sync(unsigned mask, Type value, int* allMatch) {           \
    return __nvvm_match_all_sync_##bits##p(mask, __builtin_bit_cast(Bits, value), allMatch);       \
  }
HEDDLE_EXCHANGES(int, int, i32)
HEDDLE_EXCHANGES(unsigned, int, i32)
HEDDLE_EXCHANGES(float, int, i32)
HEDDLE_EXCHANGES(long, long, i64)
HEDDLE_EXCHANGES(unsigned long, long, i64)
HEDDLE_EXCHANGES(long long, long, i64)
HEDDLE_EXCHANGES(unsigned long long, long, i64)
HEDDLE_EXCHANGES(double, long, i64)
#undef HEDDLE_EXCHANGES
#undef HEDDLE_SHUFFLE
