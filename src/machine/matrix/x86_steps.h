// The steps of ordinary_products.cpp that portable vectors cannot say, or that compilers say badly.
// Vectors are passed by reference, since the callers are compiled for no units until inlined.
#pragma once

#include "machine/matrix/vectors.h"

namespace heddle::machine {

/// While it lives, conversions to float round towards zero. Workers otherwise round to nearest.
class RoundingTowardsZero {
public:
  RoundingTowardsZero() { set(nearest | 0x6000); }
  RoundingTowardsZero(const RoundingTowardsZero&) = delete;
  RoundingTowardsZero& operator=(const RoundingTowardsZero&) = delete;
  ~RoundingTowardsZero() { set(nearest); }

private:
  /// With the inexact flag already up, as some CPUs are slow to raise it.
  static constexpr uint32_t nearest = 0x1fa0;

  static void set(uint32_t control) { asm volatile("ldmxcsr %0" : : "m"(control) : "memory"); }
};

[[gnu::target("avx2,f16c")]] inline void widenHalves(const void* from, void* to) {
  const Floats values = __builtin_ia32_vcvtph2ps256(loadVector<VectorOf<int16_t, 8>>(from));
  std::memcpy(to, &values, sizeof values);
}

/// Rounds to nearest, whatever the mode.
[[gnu::target("avx2,f16c")]] inline EightHalves narrowToHalves(const Words& floats) {
  return EightHalves(__builtin_ia32_vcvtps2ph256(Floats(floats), 0));
}

/// Has the compiler compute a vector just here, and not regroup it with others.
template <class Vector>
  requires(sizeof(Vector) == 32)
[[gnu::target("avx2")]] void pin(Vector& vector) {
  asm volatile("" : "+x"(vector));
}

template <class Vector>
  requires(sizeof(Vector) == 64)
[[gnu::target("avx512f")]] void pin(Vector& vector) {
  asm volatile("" : "+v"(vector));
}

[[gnu::target("avx2")]] inline void broadcast(Floats& to, float value) { to = value - Floats{}; }

[[gnu::target("avx512f")]] inline void broadcast(VectorOf<float, 16>& to, float value) {
  to = value - VectorOf<float, 16>{};
}

[[gnu::target("avx2")]] inline void dropSigns(Words& values) {
  asm("vpabsd %1, %0" : "=x"(values) : "x"(values));
}

[[gnu::target("avx512f")]] inline void dropSigns(VectorOf<uint32_t, 16>& values) {
  asm("vpabsd %1, %0" : "=v"(values) : "v"(values));
}

/// Subtracts the halves of each word apart, stopping at zero.
[[gnu::target("avx2")]] inline void subtractHalves(Words& values, const Words& by) {
  asm("vpsubusw %2, %1, %0" : "=x"(values) : "x"(values), "x"(by));
}

[[gnu::target("avx512bw")]] inline void subtractHalves(VectorOf<uint32_t, 16>& values,
                                                       const VectorOf<uint32_t, 16>& by) {
  asm("vpsubusw %2, %1, %0" : "=v"(values) : "v"(values), "v"(by));
}

/// Takes a place in the decoder, and none in a vector unit.
inline void idle() { asm volatile("nop"); }

} // namespace heddle::machine
