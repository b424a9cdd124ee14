// Portable vectors, and the means to compile a function for the widest units that the CPU has.
#pragma once

#include "ir/lanes.h"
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

constexpr size_t inOrder(size_t i) { return i; }

template <auto source, class Vector> Vector permute(Vector vector) {
  return pick<lengthOf<Vector>, source>(vector, vector);
}

template <class Vector> auto join(Vector first, Vector second) {
  return pick<2 * lengthOf<Vector>, inOrder>(first, second);
}

template <class Vector> auto lowerHalf(Vector vector) {
  return pick<lengthOf<Vector> / 2, inOrder>(vector, vector);
}

template <class Vector> auto upperHalf(Vector vector) {
  return pick<lengthOf<Vector> / 2, [](size_t i) { return i + lengthOf<Vector> / 2; }>(vector,
                                                                                       vector);
}

template <class Vector> Vector larger(Vector a, Vector b) { return a > b ? a : b; }
template <class Vector> Vector smaller(Vector a, Vector b) { return a < b ? a : b; }

inline bool anyNegative(Ints values) {
  const auto words = as<uint64_t>(lowerHalf(values) | upperHalf(values));
  return ((words[0] | words[1]) & 0x8000'0000'8000'0000) != 0;
}

/// The bits in which some lanes' 64 bits differ from the first lane's.
inline Words differencesIn(const ir::Lanes& values) {
  const Words first = permute<[](size_t i) { return i % 2; }>(loadVector<Words>(values.bytes));
  Words differences{};
#pragma GCC unroll 8
  for (size_t at = 0; at < sizeof values; at += sizeof first)
    differences |= loadVector<Words>(values.bytes + at) ^ first;
  return differences;
}

template <class... Values> bool areUniform(const Values&... values) {
  return !anyNegative((differencesIn(values) | ...) != 0);
}

/// In each 16 bytes, the lower or the upper halves of two vectors, an `Element` from each in turn.
template <class Element, bool upper> Words interleave(Words first, Words second) {
  constexpr size_t n = 16 / sizeof(Element);
  return Words(
      pick<2 * n, [](size_t i) { return i % 2 * 2 * n + i / n * n + upper * n / 2 + i % n / 2; }>(
          as<Element>(first), as<Element>(second)));
}

inline Words swapMiddleQuarters(Words words) {
  const auto quarters = as<uint64_t>(words);
  return Words(__builtin_shufflevector(quarters, quarters, 0, 2, 1, 3));
}

/// Reads a tile of 16-bit elements, transposing it if asked. `from(i)` gives row `i`.
template <class From> void readTile(From from, ir::Lanes& tile, bool transposes) {
  const auto rows = [&](unsigned first, unsigned second) {
    return join(loadVector<FourWords>(from(first)), loadVector<FourWords>(from(second)));
  };
  if (!transposes) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) storeVector(tile.bytes + 32 * i, rows(2 * i, 2 * i + 1));
    return;
  }
  const Words a = rows(0, 4), b = rows(1, 5), c = rows(2, 6), d = rows(3, 7);
  const auto storeTwo = [&](size_t i, Words ab, Words cd) {
    storeVector(tile.bytes + 32 * i, swapMiddleQuarters(interleave<uint32_t, false>(ab, cd)));
    storeVector(tile.bytes + 32 * (i + 1), swapMiddleQuarters(interleave<uint32_t, true>(ab, cd)));
  };
  storeTwo(0, interleave<uint16_t, false>(a, b), interleave<uint16_t, false>(c, d));
  storeTwo(2, interleave<uint16_t, true>(a, b), interleave<uint16_t, true>(c, d));
}

/// The rows of a register, for `readTile`.
template <class Lanes> auto rowsOf(Lanes& tile) {
  return [&tile](unsigned row) { return tile.bytes + row * ir::tileRowBytes; };
}

template <class To> void writeTile(const ir::Lanes& tile, To to, bool transposes) {
  ir::Lanes rows;
  readTile(rowsOf(tile), rows, transposes);
#pragma GCC unroll 8
  for (unsigned i = 0; i < ir::tileRows; ++i) std::memcpy(to(i), rowsOf(rows)(i), ir::tileRowBytes);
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
