// A thread's part of a matrix.
#pragma once

#include "../../cuda_bf16.h"
#include "../../cuda_fp16.h"
#include "../../cuda_runtime.h"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;

enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
} // namespace precision

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
} // namespace precision

enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

namespace __detail {

template <class Element, class Kept = Element> struct Whole {
  using element_type = Element;
  using storage_element_type = Kept;
  using fill_argument_type = Kept;
  static constexpr int __packed = 1;
  static HEDDLE_INTRINSIC Kept __repeated(Kept value) { return value; }
};

/// Elements of less than a byte, which are kept in words.
template <class Element, class Word, int bits, class Argument = Word> struct Packed {
  using element_type = Element;
  using storage_element_type = Word;
  using fill_argument_type = Argument;
  static constexpr int __packed = 32 / bits;
  static HEDDLE_INTRINSIC Word __repeated(unsigned value) {
    constexpr unsigned mask = (1 << bits) - 1;
    return (value & mask) * (0xffffffff / mask);
  }
};

using experimental::precision::b1;
using experimental::precision::s4;
using experimental::precision::u4;

template <class Element> struct Traits : Whole<Element> {};
template <> struct Traits<precision::tf32> : Whole<precision::tf32, float> {};
template <> struct Traits<u4> : Packed<u4, unsigned, 4> {};
template <> struct Traits<s4> : Packed<s4, int, 4> {};
template <> struct Traits<b1> : Packed<b1, unsigned, 1, bool> {};

/// A thread has a 32nd of the matrix, but always 16 elements of a factor in half precision.
template <class Use, class Element> constexpr int elementsOf(int rows, int columns, int depth) {
  return __is_same(Use, accumulator)  ? rows * columns / 32
         : __is_same(Element, __half) ? 16
         : __is_same(Use, matrix_a)   ? rows * depth / 32
                                      : depth * columns / 32;
}

} // namespace __detail

template <class Use, int rows, int columns, int depth, class Element, class Layout = void>
struct fragment : __detail::Traits<Element> {
  static_assert(__is_same(Use, accumulator) == __is_same(Layout, void),
                "matrix_a and matrix_b have a layout, and an accumulator has none");

  enum { num_elements = __detail::elementsOf<Use, Element>(rows, columns, depth) };
  enum { num_storage_elements = num_elements / __detail::Traits<Element>::__packed };

  alignas(8) typename __detail::Traits<Element>::storage_element_type x[num_storage_elements];
};

template <class Use, int rows, int columns, int depth, class Element, class Layout>
HEDDLE_INTRINSIC void
fill_fragment(fragment<Use, rows, columns, depth, Element, Layout>& matrix,
              const typename __detail::Traits<Element>::fill_argument_type& value) {
#pragma unroll
  for (auto& kept : matrix.x) kept = __detail::Traits<Element>::__repeated(value);
}

HEDDLE_INTRINSIC float __float_to_tf32(float value) {
  return __builtin_bit_cast(float, __nvvm_f2tf32_rna(value));
}

} // namespace wmma
} // namespace nvcuda
