// The formats of 16 bits and fewer, with each 16-bit pattern as the first operand. Prints a hash
// for each function, and says where the host disagrees with the device. nvcc's build prints the
// same.
#include "../../programs/check.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#include <cstring>

constexpr u32 count = 1 << 16, capacity = 160;

template <class To, class From> __host__ __device__ To sameBits(From from) {
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// All NaNs count as one.
__host__ __device__ u32 digest(u64 n) { return mix(u32(n)) ^ u32(n >> 32); }
__host__ __device__ u32 digest(float x) { return x != x ? ~0u : sameBits<u32>(x); }
__host__ __device__ u32 digest(float2 a) { return mix(digest(a.x)) ^ digest(a.y); }
__host__ __device__ u32 digest(half x) { return digest(__half2float(x)); }
__host__ __device__ u32 digest(nv_bfloat16 x) { return digest(__bfloat162float(x)); }
__host__ __device__ u32 digest(half2 a) { return digest(__half22float2(a)); }
__host__ __device__ u32 digest(nv_bfloat162 a) { return digest(__bfloat1622float2(a)); }

/// Fills a column of results, and the names of the rows if it has a place for them.
struct Sink {
  u32* column;
  const char** names;

  template <class T> __host__ __device__ void operator()(const char* name, T value) {
    using Digested = std::conditional_t<std::is_integral_v<T>, u64, T>;
    if (names) *names++ = name;
    *column = digest(Digested(value)), column += count;
  }
};

#define ROW(...) sink(#__VA_ARGS__, __VA_ARGS__)
#define ROUNDINGS(name, x)                                                                         \
  ROW(name##_rn(x)), ROW(name##_rz(x)), ROW(name##_ru(x)), ROW(name##_rd(x))

/// Operands from an index. A quarter of the second ones are equal, opposite or special.
template <class T, class T2> struct Operands {
  T a, b, c;
  T2 p, q;
  float f;
  double d;
  i64 n;

  __host__ __device__ explicit Operands(u32 i) {
    const u16 special[] = {u16(i), u16(i ^ 0x8000), 0, 0x8000, 0x7fff, 0x7c00, 0xff80, u16(i + 1)};
    a = sameBits<T>(u16(i));
    b = sameBits<T>(mix(i) % 4 ? u16(mix(i) >> 8) : special[mix(i) / 4 % 8]);
    c = sameBits<T>(u16(mix(~i)));
    p = T2(a, b);
    q = mix(i) & 64 ? p : T2(c, a);
    // Few digits make ties, and one far below them tells a second rounding.
    f = sameBits<float>(i << 16 | (mix(i) & (i % 2 ? 0xf000 : 0xffff)));
    d = f * (1 + (int(mix(i + 1) % 3) - 1) * 0x1p-40);
    n = (i64(u64(mix(i)) << 32 & ~0ull << 52) >> mix(i + 2) % 64) + mix(i + 3) % 2;
  }
};

#define BOTH_SIDES(T, word)                                                                        \
  inline __host__ __device__ void bothSides(Operands<T, T##2> operands, Sink& sink) {              \
    auto [a, b, c, p, q, f, d, n] = operands;                                                      \
    ROUNDINGS(__float2##word, f), ROW(__double2##word(d)), ROW(T(d)), ROW(T(n)), ROW(T(u32(n)));   \
    ROW(__##word##2float(a)), ROW(__##word##2char_rz(a)), ROW(__##word##2uchar_rz(a));             \
    ROW(short(a)), ROW(u16(a)), ROW(int(a)), ROW(u32(a)), ROW(i64(a)), ROW(u64(a)), ROW(bool(a));  \
    ROW(__hadd_rn(a, b)), ROW(__hsub_rn(a, b)), ROW(__hmul_rn(a, b)), ROW(a + b), ROW(a - b);      \
    ROW(a* b), ROW(a / b), ROW(-a), ROW(__habs(a)), ROW(p + q), ROW(p - q), ROW(p* q);             \
    ROW(p / q), ROW(-p), ROW(__habs2(p)), ROW(__hadd_sat(a, b) == T(0.0f)),                        \
        ROW(__hmul2_sat(p, q) + q);                                                                \
    ROW(__hmin(a, b)), ROW(__hmax(a, b)), ROW(__hmin2_nan(p, q)), ROW(__hmax2_nan(p, q));          \
    ROW(a == b), ROW(a != b), ROW(a < b), ROW(a <= b), ROW(a > b), ROW(a >= b), ROW(p == q);       \
    ROW(p != q), ROW(p <= q), ROW(__hne(a, b)), ROW(__hequ2(p, q)), ROW(__hltu2_mask(p, q));       \
    ROW(__hbgeu2(p, q)), ROW(__hleu(a, b)), ROW(__hgtu(a, b)), ROW(__hisnan2(p)),                  \
        ROW(__hisinf(a));                                                                          \
    ROW(__lows2##word##2(p, q)), ROW(__high2##word##2(q)), ROW(__##word##2##word##2(a));           \
    ROW(__floats2##word##2_rn(f, -f)), ROW(__lowhigh2highlow(p)), ROW(half(a)),                    \
        ROW(nv_bfloat16(a));                                                                       \
    ROW(float(__nv_fp8_e4m3(a))), ROW(float2(__nv_fp8x2_e5m2(p))), ROW(c++), ROW(--c), ROW(p++);   \
    ROW(p -= q);                                                                                   \
  }                                                                                                \
  inline __device__ void deviceOnly(Operands<T, T##2> operands, Sink& sink) {                      \
    auto [a, b, c, p, q, f, d, n] = operands;                                                      \
    ROUNDINGS(__ll2##word, n), ROUNDINGS(__ull2##word, u64(n)), ROUNDINGS(__int2##word, int(n));   \
    ROUNDINGS(__ushort2##word, u16(n)), ROUNDINGS(__##word##2short, a),                            \
        ROUNDINGS(__##word##2uint, a);                                                             \
    ROUNDINGS(__##word##2ll, a), ROW(__hfma(a, b, c)), ROW(__hfma2(p, q, p)),                      \
        ROW(__hcmadd(p, q, q));                                                                    \
    ROW(__hfma_relu(a, b, c) + c), ROW(__hfma2_sat(p, q, p) + q), ROW(h2floor(p)), ROW(hceil(a));  \
    ROW(hrint(a)), ROW(htrunc(a)), ROW(__shfl_sync(~0u, a, 3)), ROW(__shfl_up_sync(~0u, p, 1));    \
    ROW(__shfl_down_sync(~0u, a, 2, 8)), ROW(__shfl_xor_sync(~0u, p, 5));                          \
  }
BOTH_SIDES(half, half)
BOTH_SIDES(nv_bfloat16, bfloat16)

inline __host__ __device__ void bytes(Operands<half, half2> operands, Sink& sink) {
  auto [a, b, c, p, q, f, d, n] = operands;
  const u16 bits = sameBits<u16>(a);
  const auto oneNan = [](u8 x, u8 largest) { return (x & 0x7f) > largest ? 0x7f : x; };
  ROW(oneNan(__nv_cvt_float_to_fp8(f, __NV_NOSAT, __NV_E4M3), 0x7e));
  ROW(oneNan(__nv_cvt_double_to_fp8(d, __NV_NOSAT, __NV_E5M2), 0x7c));
  ROW(oneNan(__nv_cvt_halfraw_to_fp8(a, __NV_SATFINITE, __NV_E5M2), 0x7c));
  ROW(half2(__nv_cvt_fp8x2_to_halfraw2(bits, __NV_E4M3)));
  ROW(half2(__nv_cvt_fp8x2_to_halfraw2(bits, __NV_E5M2)));
  ROW(__nv_cvt_float_to_e8m0(f, __NV_NOSAT, cudaRoundZero));
  ROW(__nv_cvt_double2_to_e8m0x2(make_double2(d, f), __NV_SATFINITE, cudaRoundPosInf));
  ROW(nv_bfloat162(__nv_cvt_e8m0x2_to_bf162raw(bits)));
  ROW(float(__nv_fp8_e4m3(d))), ROW(int(__nv_fp8_e5m2(n))), ROW(u8(__nv_fp8_e4m3(f)));
  ROW(float(__nv_fp8_e8m0(f))), ROW(__nv_fp8x4_e8m0(p, q).__x);
  ROW(float4(__nv_fp8x4_e4m3(make_float4(1, 2, f, 3))).z), ROW(half2(__nv_fp8x2_e4m3(q)));
  ROW(__nv_cvt_float_to_fp6(f, __NV_E2M3, cudaRoundZero)), ROW(__nv_fp6x2_e3m2(p).__x);
  ROW(half2(__nv_cvt_fp6x2_to_halfraw2(bits & 0x3f3f, __NV_E3M2))), ROW(float(__nv_fp6_e2m3(d)));
  ROW(__nv_fp4x4_e2m1(p, q).__x), ROW(float2(__nv_fp4x2_e2m1(make_float2(f, -f))));
}

template <class Operands, int part> __global__ void sweep(u32* results, const char** names) {
  Sink sink{results + globalIndex(), globalIndex() == 0 ? names : nullptr};
  if constexpr (part == 0) bothSides(Operands(globalIndex()), sink);
  if constexpr (part == 1) deviceOnly(Operands(globalIndex()), sink);
  if constexpr (part == 2) bytes(Operands(globalIndex()), sink);
}

__global__ void copyNames(const char* const* names, char* text) {
  const char* name = names[threadIdx.x];
  for (int i = 0; name && name[i]; ++i) text[128 * threadIdx.x + i] = name[i];
}

template <class Operands, int part> void report(const char* title) {
  const DeviceArray<u32> results(capacity * count);
  const DeviceArray<const char*> names(capacity);
  const DeviceArray<char> text(128 * capacity);
  sweep<Operands, part><<<count / 128, 128>>>(results, names);
  copyNames<<<1, capacity>>>(names, text);
  const std::vector<u32> device = results.read();
  std::vector<u32> host = device;
  for (u32 i = 0; i < count; ++i) {
    Sink sink{&host[i], nullptr};
    if constexpr (part == 0) bothSides(Operands(i), sink);
    if constexpr (part == 2) bytes(Operands(i), sink);
  }
  const std::vector<char> labels = text.read();
  for (u32 row = 0; labels[128 * row]; ++row) {
    const bool agree = std::memcmp(&host[row * count], &device[row * count], 4 * count) == 0;
    u32 hash = 0;
    for (u32 i = 0; i < count; ++i) hash = mix(hash ^ device[row * count + i]);
    std::printf("%s %s %08x%s\n", title, &labels[128 * row], hash, agree ? "" : " HOST DIFFERS");
  }
}

template <class T, class T2> __global__ void addAtomically(T* one, T2* two) {
  atomicAdd(one + threadIdx.x % 2, T(1));
  atomicAdd(two, T2(T(2), T(-1)));
  __syncthreads();
  if (threadIdx.x == 0) __stcg(two + 1, __ldcg(two) + T2(__ldcv(one), __ldca(one + 1)));
}

template <class T, class T2> void reportFormat(const char* title) {
  report<Operands<T, T2>, 0>(title);
  report<Operands<T, T2>, 1>(title);
  const DeviceArray<T> one(2);
  const DeviceArray<T2> two(2);
  addAtomically<T, T2><<<1, 64>>>(one, two);
  const T2 sum = two.read()[1];
  std::printf("%s sums %g %g\n", title, float(sum.x), float(sum.y));
}

int main() {
  reportFormat<nv_bfloat16, nv_bfloat162>("bfloat");
#ifndef ONLY_BFLOATS
  reportFormat<half, half2>("half");
  report<Operands<half, half2>, 2>("byte");
#endif
}
