// Loads, stores and products of fragments. Each shape and type that exists has its overloads, which
// call clang's builtin for the instruction.
#pragma once

#include "fragment.h"

namespace nvcuda {
namespace wmma {
namespace __detail {

/// Converts to whichever pointer a builtin takes.
struct Registers {
  const void* address;
  template <class Word> HEDDLE_INTRINSIC operator Word*() const {
    return static_cast<Word*>(const_cast<void*>(address));
  }
};

} // namespace __detail

#define HEDDLE_AT(address)                                                                         \
  __detail::Registers { address }
#define HEDDLE_FRAGMENT(Use, shape, ...) fragment<Use, HEDDLE_LIST shape, __VA_ARGS__>

#define HEDDLE_FACTOR(Use, shape, Element, Stored, Layout, load)                                   \
  HEDDLE_INTRINSIC void load_matrix_sync(HEDDLE_FRAGMENT(Use, shape, Element, Layout) & matrix,    \
                                         const Stored* from, unsigned stride) {                    \
    load(HEDDLE_AT(matrix.x), HEDDLE_AT(from), stride, __is_same(Layout, col_major));              \
  }

#define HEDDLE_FACTORS(shape, Element, Stored, prefix, suffix)                                     \
  HEDDLE_FACTOR(matrix_a, shape, Element, Stored, row_major, prefix##_ld_a##suffix)                \
  HEDDLE_FACTOR(matrix_a, shape, Element, Stored, col_major, prefix##_ld_a##suffix)                \
  HEDDLE_FACTOR(matrix_b, shape, Element, Stored, row_major, prefix##_ld_b##suffix)                \
  HEDDLE_FACTOR(matrix_b, shape, Element, Stored, col_major, prefix##_ld_b##suffix)

// Elements of less than a byte lie only along the depth.
#define HEDDLE_PACKED_FACTORS(shape, Element, prefix, suffix)                                      \
  HEDDLE_FACTOR(matrix_a, shape, Element, void, row_major, prefix##_ld_a##suffix)                  \
  HEDDLE_FACTOR(matrix_b, shape, Element, void, col_major, prefix##_ld_b##suffix)

#define HEDDLE_SUMS(shape, Sum, load, store)                                                       \
  HEDDLE_INTRINSIC void load_matrix_sync(HEDDLE_FRAGMENT(accumulator, shape, Sum) & matrix,        \
                                         const Sum* from, unsigned stride, layout_t layout) {      \
    if (layout == mem_row_major) return load(HEDDLE_AT(matrix.x), HEDDLE_AT(from), stride, 0);     \
    load(HEDDLE_AT(matrix.x), HEDDLE_AT(from), stride, 1);                                         \
  }                                                                                                \
  HEDDLE_INTRINSIC void store_matrix_sync(Sum* to,                                                 \
                                          const HEDDLE_FRAGMENT(accumulator, shape, Sum) & matrix, \
                                          unsigned stride, layout_t layout) {                      \
    if (layout == mem_row_major) return store(HEDDLE_AT(to), HEDDLE_AT(matrix.x), stride, 0);      \
    store(HEDDLE_AT(to), HEDDLE_AT(matrix.x), stride, 1);                                          \
  }

// The head of a function for d = a b + c. Further parameters follow it.
#define HEDDLE_PRODUCT(shape, Result, Element, Sum, ...)                                           \
  template <class Left, class Right>                                                               \
  HEDDLE_INTRINSIC void mma_sync(HEDDLE_FRAGMENT(accumulator, shape, Result) & d,                  \
                                 const HEDDLE_FRAGMENT(matrix_a, shape, Element, Left) & a,        \
                                 const HEDDLE_FRAGMENT(matrix_b, shape, Element, Right) & b,       \
                                 const HEDDLE_FRAGMENT(accumulator, shape, Sum) & c,               \
                                 ##__VA_ARGS__)

#define HEDDLE_OPERANDS                                                                            \
  HEDDLE_AT(d.x), HEDDLE_AT(a.x), HEDDLE_AT(b.x), HEDDLE_AT(c.x),                                  \
      2 * __is_same(Left, col_major) + __is_same(Right, col_major)

#define HEDDLE_REAL_PRODUCT(shape, Result, Element, Sum, builtin)                                  \
  HEDDLE_PRODUCT(shape, Result, Element, Sum) { builtin(HEDDLE_OPERANDS, 0); }

#define HEDDLE_INTEGER_PRODUCT(shape, Element, builtin)                                            \
  HEDDLE_PRODUCT(shape, int, Element, int, bool saturates = false) {                               \
    if (saturates) return builtin(HEDDLE_OPERANDS, 1);                                             \
    builtin(HEDDLE_OPERANDS, 0);                                                                   \
  }

#define HEDDLE_SHAPE(shape, name)                                                                  \
  HEDDLE_FACTORS(shape, __half, __half, __hmma_##name, )                                           \
  HEDDLE_FACTORS(shape, __nv_bfloat16, __nv_bfloat16, __mma_bf16_##name, )                         \
  HEDDLE_FACTORS(shape, signed char, signed char, __imma_##name, _s8)                              \
  HEDDLE_FACTORS(shape, unsigned char, unsigned char, __imma_##name, _u8)                          \
  HEDDLE_SUMS(shape, __half, __hmma_##name##_ld_c_f16, __hmma_##name##_st_c_f16)                   \
  HEDDLE_SUMS(shape, float, __hmma_##name##_ld_c_f32, __hmma_##name##_st_c_f32)                    \
  HEDDLE_SUMS(shape, int, __imma_##name##_ld_c, __imma_##name##_st_c_i32)                          \
  HEDDLE_REAL_PRODUCT(shape, __half, __half, __half, __hmma_##name##_mma_f16f16)                   \
  HEDDLE_REAL_PRODUCT(shape, __half, __half, float, __hmma_##name##_mma_f16f32)                    \
  HEDDLE_REAL_PRODUCT(shape, float, __half, __half, __hmma_##name##_mma_f32f16)                    \
  HEDDLE_REAL_PRODUCT(shape, float, __half, float, __hmma_##name##_mma_f32f32)                     \
  HEDDLE_REAL_PRODUCT(shape, float, __nv_bfloat16, float, __mma_bf16_##name##_mma_f32)             \
  HEDDLE_INTEGER_PRODUCT(shape, signed char, __imma_##name##_mma_s8)                               \
  HEDDLE_INTEGER_PRODUCT(shape, unsigned char, __imma_##name##_mma_u8)
HEDDLE_SHAPE((16, 16, 16), m16n16k16)
HEDDLE_SHAPE((32, 8, 16), m32n8k16)
HEDDLE_SHAPE((8, 32, 16), m8n32k16)

HEDDLE_FACTORS((16, 16, 8), precision::tf32, float, __mma_tf32_m16n16k8, )
HEDDLE_SUMS((16, 16, 8), float, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
HEDDLE_REAL_PRODUCT((16, 16, 8), float, precision::tf32, float, __mma_tf32_m16n16k8_mma_f32)

HEDDLE_FACTORS((8, 8, 4), double, double, __dmma_m8n8k4, )
HEDDLE_SUMS((8, 8, 4), double, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
HEDDLE_REAL_PRODUCT((8, 8, 4), double, double, double, __dmma_m8n8k4_mma_f64)

HEDDLE_PACKED_FACTORS((8, 8, 32), __detail::s4, __imma_m8n8k32, _s4)
HEDDLE_PACKED_FACTORS((8, 8, 32), __detail::u4, __imma_m8n8k32, _u4)
HEDDLE_SUMS((8, 8, 32), int, __imma_m8n8k32_ld_c, __imma_m8n8k32_st_c_i32)
HEDDLE_INTEGER_PRODUCT((8, 8, 32), __detail::s4, __imma_m8n8k32_mma_s4)
HEDDLE_INTEGER_PRODUCT((8, 8, 32), __detail::u4, __imma_m8n8k32_mma_u4)

HEDDLE_PACKED_FACTORS((8, 8, 128), __detail::b1, __bmma_m8n8k128, _b1)
HEDDLE_SUMS((8, 8, 128), int, __bmma_m8n8k128_ld_c, __bmma_m8n8k128_st_c_i32)

HEDDLE_INTRINSIC void
bmma_sync(fragment<accumulator, 8, 8, 128, int>& d,
          const fragment<matrix_a, 8, 8, 128, __detail::b1, row_major>& a,
          const fragment<matrix_b, 8, 8, 128, __detail::b1, col_major>& b,
          const fragment<accumulator, 8, 8, 128, int>& c,
          experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
          experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  using Left = row_major;
  using Right = col_major;
  if (operation == experimental::bmmaBitOpXOR)
    return __bmma_m8n8k128_mma_xor_popc_b1(HEDDLE_OPERANDS);
#if __CUDA_ARCH__ >= 800
  __bmma_m8n8k128_mma_and_popc_b1(HEDDLE_OPERANDS);
#else
  __assert_fail("bmmaBitOpAND needs sm_80", "mma.h", 0, "bmma_sync");
#endif
}

#undef HEDDLE_SHAPE
#undef HEDDLE_INTEGER_PRODUCT
#undef HEDDLE_REAL_PRODUCT
#undef HEDDLE_OPERANDS
#undef HEDDLE_PRODUCT
#undef HEDDLE_SUMS
#undef HEDDLE_PACKED_FACTORS
#undef HEDDLE_FACTORS
#undef HEDDLE_FACTOR
#undef HEDDLE_FRAGMENT
#undef HEDDLE_AT

} // namespace wmma
} // namespace nvcuda
