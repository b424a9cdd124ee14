// Every shape and type of wmma, on whole numbers, against plain loops.
#include "expect.h"

#include <cuda_bf16.h>
#include <mma.h>

#include <type_traits>

using namespace nvcuda::wmma;
using experimental::precision::b1;
using experimental::precision::s4;
using experimental::precision::u4;

constexpr int stride = 128, cells = 32 * stride;
__device__ __align__(32) char left[8 * cells], right[8 * cells], sums[8 * cells];

/// How a matrix of `Element` lies in memory.
template <class Element> struct Memory {
  using Stored = std::conditional_t<std::is_same_v<Element, precision::tf32>, float, Element>;
  static constexpr int lowest = std::is_unsigned_v<Stored> ? 0 : -8, range = 16;
  static __device__ void write(char* to, int index, int value) {
    reinterpret_cast<Stored*>(to)[index] = Stored(value);
  }
};

template <int bits, int least> struct Packed {
  using Stored = void;
  static constexpr int lowest = least, range = 1 << bits;
  static __device__ void write(char* to, int index, int value) {
    unsigned* const word = reinterpret_cast<unsigned*>(to) + index * bits / 32;
    atomicAnd(word, ~((range - 1U) << index * bits % 32));
    atomicOr(word, (value & (range - 1U)) << index * bits % 32);
  }
};
template <> struct Memory<s4> : Packed<4, -8> {};
template <> struct Memory<u4> : Packed<4, 0> {};
template <> struct Memory<b1> : Packed<1, 0> {};

template <class Element> __device__ int at(int seed, int row, int column) {
  return Memory<Element>::lowest + mix(seed << 20 | row << 10 | column) % Memory<Element>::range;
}

template <class Element, class Layout>
__device__ auto fill(char* to, int seed, int rows, int columns) {
  for (int i = threadIdx.x; i < rows * columns; i += 32) {
    const int row = i / columns, column = i % columns;
    const bool byRow = std::is_same_v<Layout, row_major>;
    Memory<Element>::write(to, byRow ? row * stride + column : column * stride + row,
                           at<Element>(seed, row, column));
  }
  __syncwarp();
  return reinterpret_cast<const typename Memory<Element>::Stored*>(to);
}

template <int m, int n, int k, class Element, class Sum, class Left = row_major,
          class Right = col_major, class Result = Sum>
__device__ void product() {
  fragment<matrix_a, m, n, k, Element, Left> a;
  fragment<matrix_b, m, n, k, Element, Right> b;
  fragment<accumulator, m, n, k, Sum> c;
  fragment<accumulator, m, n, k, Result> d;
  load_matrix_sync(a, fill<Element, Left>(left, 1, m, k), stride);
  load_matrix_sync(b, fill<Element, Right>(right, 2, k, n), stride);
  load_matrix_sync(c, fill<Sum, col_major>(sums, 3, m, n), stride, mem_col_major);
  constexpr bool ofBits = std::is_same_v<Element, b1>;
  if constexpr (ofBits)
    bmma_sync(d, a, b, c);
  else
    mma_sync(d, a, b, c);
  for (int i = 0; i < d.num_elements; ++i) d.x[i] += Result(1);
  __syncwarp();
  store_matrix_sync(reinterpret_cast<Result*>(sums), d, stride, mem_row_major);
  __syncwarp();
  for (int i = threadIdx.x; i < m * n; i += 32) {
    int sum = at<Sum>(3, i / n, i % n) + 1;
    for (int j = 0; j < k; ++j) {
      const int x = at<Element>(1, i / n, j), y = at<Element>(2, j, i % n);
      sum += ofBits ? x ^ y : x * y;
    }
    EXPECT(int(reinterpret_cast<Result*>(sums)[i / n * stride + i % n]), sum);
  }
  __syncwarp();
}

template <int m, int n, class Left, class Right> __global__ void shape() {
  product<m, n, 16, half, half, Left, Right>();
  product<m, n, 16, half, half, Right, Left, float>();
  product<m, n, 16, half, float, Left, Right, half>();
  product<m, n, 16, __nv_bfloat16, float, Left, Right>();
  product<m, n, 16, signed char, int, Left, Right>();
  product<m, n, 16, unsigned char, int, Right, Left>();
}

__global__ void others() {
  product<16, 16, 8, precision::tf32, float, col_major, row_major>();
  product<8, 8, 4, double, double, col_major>();
  product<8, 8, 32, s4, int>();
  product<8, 8, 32, u4, int>();
  product<8, 8, 128, b1, int>();

  fragment<matrix_a, 8, 8, 32, s4, row_major> a;
  fragment<matrix_b, 8, 8, 32, s4, col_major> b;
  fragment<accumulator, 8, 8, 32, int> c, d;
  fill_fragment(a, -3);
  fill_fragment(b, -2);
  fill_fragment(c, INT_MAX - 100);
  mma_sync(d, a, b, c, true);
  EXPECT(d.x[1], INT_MAX);
  mma_sync(d, a, b, c);
  EXPECT(d.x[0], INT_MIN + 91);
  EXPECT(__float_as_uint(__float_to_tf32(__uint_as_float(0x3f801000))), 0x3f802000);
}

int main() {
  shape<16, 16, row_major, col_major><<<1, 32>>>();
  shape<32, 8, row_major, row_major><<<1, 32>>>();
  shape<8, 32, col_major, col_major><<<1, 32>>>();
  report("shapes");
  others<<<1, 32>>>();
  report("others");
}
