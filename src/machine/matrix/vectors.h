// Portable vectors, and the means to compile a function for the widest units that the CPU has.
#pragma once

#include "ir/matrix.h"

#include <cstddef>
#include <cstring>
#include <utility>

// No vector crosses between functions that are compiled for different units.
#pragma GCC diagnostic ignored "-Wpsabi"

namespace heddle::machine {

template <class Element, size_t bytes> struct VectorType {
  using Type [[gnu::vector_size(bytes)]] = Element;
};

template <class Element, size_t count>
using VectorOf = VectorType<Element, count * sizeof(Element)>::Type;

/// The same bits, as elements of another type.
template <class Element, class Vector> auto as(Vector vector) {
  return VectorOf<Element, sizeof(Vector) / sizeof(Element)>(vector);
}

/// The same values, in a type of the same size.
template <class Element, class Vector> auto convertTo(Vector vector) {
  return __builtin_convertvector(vector, decltype(as<Element>(vector)));
}

using Floats [[gnu::vector_size(32)]] = float;
using Ints [[gnu::vector_size(32)]] = int32_t;
using Words [[gnu::vector_size(32)]] = uint32_t;
using Shorts [[gnu::vector_size(32)]] = int16_t;
using FourWords [[gnu::vector_size(16)]] = uint32_t;
using EightHalves [[gnu::vector_size(16)]] = uint16_t;

template <class Vector> Vector loadVector(const void* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class Vector> void storeVector(void* to, Vector vector) {
  std::memcpy(to, &vector, sizeof vector);
}

template <class Vector> constexpr size_t lengthOf = sizeof(Vector) / sizeof(Vector{}[0]);

/// Element `i` of the `count` is element `source(i)` of the two vectors, one after the other.
template <size_t count, auto source, class Vector> auto pick(Vector first, Vector second) {
  return [&]<size_t... i>(std::index_sequence<i...>) {
    return __builtin_shufflevector(first, second, int{source(i)}...);
  }(std::make_index_sequence<count>{});
}

template <auto source, class Vector> Vector permute(Vector vector) {
  return pick<lengthOf<Vector>, source>(vector, vector);
}

template <class Vector> auto join(Vector first, Vector second) {
  return pick<2 * lengthOf<Vector>, [](size_t i) { return i; }>(first, second);
}

template <class Vector> auto lowerHalf(Vector vector) {
  return pick<lengthOf<Vector> / 2, [](size_t i) { return i; }>(vector, vector);
}

template <class Vector> auto upperHalf(Vector vector) {
  return pick<lengthOf<Vector> / 2, [](size_t i) { return i + lengthOf<Vector> / 2; }>(vector,
                                                                                       vector);
}

template <class Vector> Vector larger(Vector a, Vector b) { return a > b ? a : b; }
template <class Vector> Vector smaller(Vector a, Vector b) { return a < b ? a : b; }

/// Copies a tile of 16-bit elements, transposing it if asked. `from(i)` and `to(i)` give row `i`.
template <class From, class To> void copyTile(From from, To to, bool transposes) {
  EightHalves rows[ir::tileRows];
#pragma GCC unroll 8
  for (unsigned i = 0; i < ir::tileRows; ++i) rows[i] = loadVector<EightHalves>(from(i));
  // Three perfect shuffles make a transpose.
#pragma GCC unroll 3
  for (unsigned round = 0; round < 3; ++round) {
    if (!transposes) break;
    EightHalves mixed[ir::tileRows];
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) {
      mixed[2 * i] = __builtin_shufflevector(rows[i], rows[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
      mixed[2 * i + 1] = __builtin_shufflevector(rows[i], rows[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
#pragma GCC unroll 8
    for (unsigned i = 0; i < ir::tileRows; ++i) rows[i] = mixed[i];
  }
#pragma GCC unroll 8
  for (unsigned i = 0; i < ir::tileRows; ++i) storeVector(to(i), rows[i]);
}

/// The rows of a register, for `copyTile`.
template <class Lanes> auto rowsOf(Lanes& tile) {
  return [&tile](unsigned row) { return tile.bytes + row * ir::tileRowBytes; };
}

#ifdef __x86_64__
/// Every CPU that has these has F16C too.
inline bool hasAvx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

inline bool hasAvx512() {
  return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512dq");
}

template <class Function>
[[gnu::target("avx2,fma,f16c,popcnt"), gnu::flatten]] auto withAvx2(Function function) {
  return function();
}

template <class Function>
[[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,fma,f16c,popcnt"), gnu::flatten]] auto
withAvx512(Function function) {
  return function();
}
#endif

template <class Function> [[gnu::flatten, gnu::noinline]] auto withAnyCpu(Function function) {
  return function();
}

template <auto function, class Argument> auto runVectorised(const Argument& argument) {
  const auto call = [&argument] { return function(argument); };
#ifdef __x86_64__
  if (hasAvx512()) return withAvx512(call);
  if (hasAvx2()) return withAvx2(call);
#endif
  return withAnyCpu(call);
}

} // namespace heddle::machine
