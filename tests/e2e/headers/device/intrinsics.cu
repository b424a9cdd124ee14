// What device code has without an #include.
#include "expect.h"

#include <cassert>
#include <cstdint>
#include <cstring>
#include <limits>

/// Many of its bytes are at the ends of their range.
__device__ unsigned awkward(unsigned seed) {
  const unsigned char ends[] = {0, 0x7f, 0x80, 0xff};
  unsigned word = mix(seed);
  for (unsigned i = 0, choice = mix(word); i < 32; i += 8, choice >>= 4)
    if (choice & 12) word = (word & ~(0xffU << i)) | ends[choice & 3] << i;
  return word;
}

template <class Part> __device__ long long partOf(unsigned word, int shift) {
  return Part(word >> shift);
}

template <class Part, class Rule>
__device__ unsigned eachPart(unsigned a, unsigned b, unsigned c, Rule rule) {
  unsigned long long result = 0;
  for (int i = 0, bits = 8 * sizeof(Part); i < 32; i += bits)
    result |=
        (rule(partOf<Part>(a, i), partOf<Part>(b, i), partOf<Part>(c, i)) & ((1ULL << bits) - 1))
        << i;
  return result;
}

template <class Part> __device__ long long saturated(long long x) {
  const long long bits = 8 * sizeof(Part), lowest = Part(-1) < 0 ? -(1LL << (bits - 1)) : 0;
  return max(lowest, min(x, lowest + (1LL << bits) - 1));
}

using Long = long long;
#define PARTS(Part, rule)                                                                          \
  eachPart<Part>(a, b, c, [](Long x, Long y, Long z) -> Long { return rule; })

#define COMPARISON(name, Part, relation)                                                           \
  EXPECT(__vset##name(a, b), PARTS(Part, x relation y));                                           \
  EXPECT(__vcmp##name(a, b), PARTS(Part, -(x relation y)))

#define OF_SIGNEDNESS(sign, n, Part)                                                               \
  EXPECT(__vadd##sign##s##n(a, b), PARTS(Part, saturated<Part>(x + y)));                           \
  EXPECT(__vsub##sign##s##n(a, b), PARTS(Part, saturated<Part>(x - y)));                           \
  EXPECT(__vavg##sign##n(a, b), PARTS(Part, (x + y + (x + y >= 0)) >> 1));                         \
  EXPECT(__vmin##sign##n(a, b), PARTS(Part, x < y ? x : y));                                       \
  EXPECT(__vmax##sign##n(a, b), PARTS(Part, x < y ? y : x));                                       \
  EXPECT(__vabsdiff##sign##n(a, b), PARTS(Part, x < y ? y - x : x - y));                           \
  EXPECT(__vsad##sign##n(a, b), sumOfParts(__vabsdiff##sign##n(a, b), n));                         \
  COMPARISON(lt##sign##n, Part, <);                                                                \
  COMPARISON(le##sign##n, Part, <=);                                                               \
  COMPARISON(gt##sign##n, Part, >);                                                                \
  COMPARISON(ge##sign##n, Part, >=)

#define IN_PARTS(n, Part)                                                                          \
  OF_SIGNEDNESS(s, n, Part);                                                                       \
  OF_SIGNEDNESS(u, n, u##Part);                                                                    \
  COMPARISON(eq##n, Part, ==);                                                                     \
  COMPARISON(ne##n, Part, !=);                                                                     \
  EXPECT(__vadd##n(a, b), PARTS(Part, x + y));                                                     \
  EXPECT(__vsub##n(a, b), PARTS(Part, x - y));                                                     \
  EXPECT(__vneg##n(a), PARTS(Part, -x));                                                           \
  EXPECT(__vnegss##n(a), PARTS(Part, saturated<Part>(-x)));                                        \
  EXPECT(__vabs##n(a), PARTS(Part, x < 0 ? -x : x));                                               \
  EXPECT(__vabsss##n(a), PARTS(Part, saturated<Part>(x < 0 ? -x : x)));                            \
  EXPECT(__vhaddu##n(a, b), PARTS(u##Part, (x + y) / 2))

#define FUSED(op, type, Part)                                                                      \
  EXPECT(__vi##op##3_##type(a, b, c), PARTS(Part, op(op(x, y), z)));                               \
  EXPECT(__viadd##op##_##type(a, b, c), PARTS(Part, op(Long(Part(x + y)), z)))

#define RECTIFIED(op, type, Part)                                                                  \
  EXPECT(__vi##op##_##type##_relu(a, b), PARTS(Part, max(op(x, y), 0LL)));                         \
  EXPECT(__vi##op##3_##type##_relu(a, b, c), PARTS(Part, max(op(op(x, y), z), 0LL)));              \
  EXPECT(__viadd##op##_##type##_relu(a, b, c), PARTS(Part, max(op(Long(Part(x + y)), z), 0LL)))

__device__ unsigned sumOfParts(unsigned word, int parts) {
  if (parts == 4) word = (word & 0xff00ff) + (word >> 8 & 0xff00ff);
  return (word & 0xffff) + (word >> 16);
}

__global__ void simd() {
  const unsigned t = threadIdx.x, a = awkward(t), b = awkward(t + 1000), c = awkward(t + 2000);
  IN_PARTS(2, int16_t);
  IN_PARTS(4, int8_t);
  FUSED(min, s32, int32_t);
  FUSED(max, u32, uint32_t);
  FUSED(max, s16x2, int16_t);
  FUSED(min, u16x2, uint16_t);
  RECTIFIED(max, s32, int32_t);
  RECTIFIED(min, s16x2, int16_t);
  bool high, low;
  EXPECT(__vibmax_s16x2(a, b, &high, &low), __vmaxs2(a, b));
  EXPECT(high << 16 | low, __vsetges2(a, b));
  EXPECT(__vibmin_u32(a, b, &low), a < b ? a : b);
  EXPECT(low, a <= b);
}

__global__ void integers() {
  const unsigned t = threadIdx.x, a = awkward(t), b = awkward(t + 1000), c = mix(t);
  const unsigned long long both = (unsigned long long)b << 32 | a;
  EXPECT(__hadd(int(a), int(b)), (Long(int(a)) + int(b)) >> 1);
  EXPECT(__rhadd(a, b), (Long(int(a)) + int(b) + 1) >> 1);
  EXPECT(__uhadd(a, b), (Long(a) + b) >> 1);
  EXPECT(__urhadd(a, b), (Long(a) + b + 1) >> 1);
  EXPECT(__byte_perm(a, b, c) & 0xff, both >> 8 * (c & 7) & 0xff);
  EXPECT(__funnelshift_r(a, b, c), both >> c % 32);
  EXPECT(__funnelshift_lc(a, b, t), both << min(t, 32) >> 32);
  EXPECT(__clz(t / 128) + __clzll(t / 128) + __ffs(t / 128), t < 128 ? 96 : 95);
  EXPECT(min(-1, t), t);
  EXPECT(max(-1L, size_t(t)), SIZE_MAX);
  EXPECT(__dp2a_hi(make_short2(-3, t), make_char4(9, 9, 5, -7), 1), -14 - 7 * int(t));
}

struct alignas(16) Wide {
  long long low, high;
};

struct Cells {
  unsigned most, least;
  int sum;
  unsigned short narrow;
  float2 pair;
  Wide wide;
};
__device__ Cells cells = {0, ~0U};

__global__ void atomics() {
  const unsigned t = threadIdx.x;
  atomicMax_block(&cells.most, t << 26);
  atomicMin_system(&cells.least, (t + 1) << 25 | 1U << 31);
  atomicSub_block(&cells.sum, t);
  atomicAdd(&cells.pair, make_float2(1, t));
  for (unsigned short seen = 0, old; (old = atomicCAS(&cells.narrow, seen, seen + 2)) != seen;)
    seen = old;
  for (Wide seen{};;) {
    const Wide old = atomicCAS(&cells.wide, seen, Wide{seen.low + 1, seen.high - 3});
    if (old.low == seen.low) break;
    seen = old;
  }
  if (__syncthreads_count(t < 5) != 5 || t != 0) return;
  EXPECT(cells.most, 63U << 26);
  EXPECT(cells.least, 1U << 31);
  EXPECT(cells.sum, -2016);
  EXPECT(cells.narrow, 128);
  EXPECT(cells.pair.x + cells.pair.y, 64 + 2016);
  EXPECT(atomicExch_system(&cells.wide, Wide{7, 8}).high, -192);
  EXPECT(cells.wide.high, 8);
}

__device__ int message, isSent;
__device__ long least;
__device__ float balance;
__device__ Wide wide;

__global__ void ordered() {
  __nv_atomic_min(&least, -long(blockIdx.x) - 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_fetch_sub(&balance, 1.5F, __NV_ATOMIC_ACQ_REL);
  if (blockIdx.x == 0) {
    message = 42;
    __nv_atomic_store_n(&isSent, 1, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
    return;
  }
  while (!__nv_atomic_load_n(&isSent, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE)) {
  }
  EXPECT(message + least + balance, 42 - 2 - 3);
  int seen = 7;
  for (const bool succeeds : {false, true})
    EXPECT(__nv_atomic_compare_exchange_n(&message, &seen, 6, false, __NV_ATOMIC_SEQ_CST,
                                          __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK),
           succeeds);
  EXPECT(__nv_atomic_fetch_xor(&message, 3, __NV_ATOMIC_RELAXED) + seen, 48);
  EXPECT(__nv_atomic_exchange_n(&message, 0, __NV_ATOMIC_RELAXED), 5);
  Wide in = {3, 4}, out;
  __nv_atomic_store(&wide, &in, __NV_ATOMIC_RELAXED);
  __nv_atomic_load(&wide, &out, __NV_ATOMIC_RELAXED);
  EXPECT(out.low * 10 + out.high, 34);
}

template <class Value> __device__ void copyWithHints(Value* at, Value value) {
  __stwb(at, value);
  __stcg(at + 1, __ldca(at));
  __stcs(at + 2, __ldcg(at + 1));
  __stwt(at + 3, __ldcs(at + 2));
  at[4] = __ldcv(at + 3);
  const Value copy = __ldlu(at + 4);
  for (size_t i = 0; i < sizeof value; ++i) EXPECT(((char*)&copy)[i], ((char*)&value)[i]);
}

__device__ double2 room[5];
__device__ short4 readOnly = {1, -2, 3, -4};
__constant__ int constant;

struct alignas(256) Aligned {
  int value = 5;
};

__global__ void memory() {
  copyWithHints((signed char*)room, (signed char)-3);
  copyWithHints((char2*)room, make_char2(1, -2));
  copyWithHints((float*)room, 1.5F);
  copyWithHints((double*)room, 0.1);
  copyWithHints((int2*)room, make_int2(3, -4));
  copyWithHints(room, make_double2(0.1, -0.3));
  EXPECT(__ldg(&readOnly).w + __ldg(&readOnly.y), -6);

  __shared__ int shared;
  EXPECT(__isShared(&shared) + 2 * __isGlobal(&shared), 1);
  EXPECT(__isGlobal(room) + 2 * __isConstant(&constant) + 4 * __isLocal(room), 3);
  EXPECT(__cvta_shared_to_generic(__cvta_generic_to_shared(&shared)) == &shared, true);

  Aligned* const aligned = new Aligned[2];
  EXPECT(size_t(aligned) % 256 + aligned[1].value, 5);
  delete[] aligned;
  char* const bytes = static_cast<char*>(std::malloc(8));
  std::memset(bytes, 3, 8);
  std::memcpy(&shared, bytes + 1, 4);
  std::free(bytes);
  EXPECT(shared, 0x03030303);
  const long long start = clock64();
  __nanosleep(100);
  EXPECT(clock64() >= start, true);
}

__device__ unsigned volume(const dim3& size) { return size.x * size.y * size.z; }

__global__ void variables() {
  const auto thread = threadIdx;
  const uint3 block = blockIdx;
  const dim3 grid(gridDim);
  EXPECT(volume(blockDim) + 100 * volume(grid), 24 + 100 * 30);
  EXPECT(thread.z + 10 * block.y, threadIdx.z + 10 * blockIdx.y);
  int onlyFirst;
  if (thread.x + thread.y + thread.z == 0) onlyFirst = block.x + 7;
  EXPECT(__shfl_sync(0xffffff, onlyFirst, 0), block.x + 7);
}

int main() {
  simd<<<1, 256>>>();
  report("simd");
  integers<<<1, 256>>>();
  report("integers");
  atomics<<<1, 64>>>();
  ordered<<<2, 1>>>();
  report("atomics");
  memory<<<1, 1>>>();
  report("memory");
  variables<<<dim3(2, 3, 5), dim3(4, 3, 2)>>>();
  report("variables");
}
