// Functions of integers and of their bits.
#pragma once

#include "common.h"

// The host has these too. Operands of mixed signedness are compared as unsigned.
#define HEDDLE_EXTREMES(prefix, Result, Left, Right)                                               \
  __host__ HEDDLE_INTRINSIC Result prefix##min(Left a, Right b) {                                  \
    return __heddle::lesser<Result>(a, b);                                                         \
  }                                                                                                \
  __host__ HEDDLE_INTRINSIC Result prefix##max(Left a, Right b) {                                  \
    return __heddle::greater<Result>(a, b);                                                        \
  }
#define HEDDLE_EXTREMES_OF_SIZE(Type)                                                              \
  HEDDLE_EXTREMES(, Type, Type, Type)                                                              \
  HEDDLE_EXTREMES(, unsigned Type, unsigned Type, unsigned Type)                                   \
  HEDDLE_EXTREMES(, unsigned Type, Type, unsigned Type)                                            \
  HEDDLE_EXTREMES(, unsigned Type, unsigned Type, Type)
HEDDLE_EXTREMES_OF_SIZE(int)
HEDDLE_EXTREMES_OF_SIZE(long)
HEDDLE_EXTREMES_OF_SIZE(long long)
HEDDLE_EXTREMES(u, unsigned, unsigned, unsigned)
HEDDLE_EXTREMES(ll, long long, long long, long long)
HEDDLE_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)
#undef HEDDLE_EXTREMES_OF_SIZE
#undef HEDDLE_EXTREMES

HEDDLE_INTRINSIC int __popc(unsigned x) { return __builtin_popcount(x); }
HEDDLE_INTRINSIC int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
HEDDLE_INTRINSIC int __clz(int x) { return x ? __builtin_clz(x) : 32; }
HEDDLE_INTRINSIC int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
HEDDLE_INTRINSIC int __ffs(int x) { return __builtin_ffs(x); }
HEDDLE_INTRINSIC int __ffsll(long long x) { return __builtin_ffsll(x); }
HEDDLE_INTRINSIC unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
HEDDLE_INTRINSIC unsigned long long __brevll(unsigned long long x) {
  return __builtin_bitreverse64(x);
}
HEDDLE_INTRINSIC unsigned __fns(unsigned mask, unsigned base, int offset) {
  return __nvvm_fns(mask, base, offset);
}

__host__ HEDDLE_INTRINSIC unsigned short __nv_bswap16(unsigned short x) {
  return __builtin_bswap16(x);
}
__host__ HEDDLE_INTRINSIC unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__host__ HEDDLE_INTRINSIC unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}

// The top bit of a selector would make `prmt` spread the byte's sign.
HEDDLE_INTRINSIC unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  return __nvvm_prmt(low, high, selectors & 0x7777);
}

HEDDLE_INTRINSIC int __mul24(int x, int y) { return __nvvm_mul24_i(x, y); }
HEDDLE_INTRINSIC unsigned __umul24(unsigned x, unsigned y) { return __nvvm_mul24_ui(x, y); }
HEDDLE_INTRINSIC int __mulhi(int x, int y) { return __nvvm_mulhi_i(x, y); }
HEDDLE_INTRINSIC unsigned __umulhi(unsigned x, unsigned y) { return __nvvm_mulhi_ui(x, y); }
HEDDLE_INTRINSIC long long __mul64hi(long long x, long long y) { return __nvvm_mulhi_ll(x, y); }
HEDDLE_INTRINSIC unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return __nvvm_mulhi_ull(x, y);
}

HEDDLE_INTRINSIC unsigned __sad(int x, int y, unsigned sum) { return __nvvm_sad_i(x, y, sum); }
HEDDLE_INTRINSIC unsigned __usad(unsigned x, unsigned y, unsigned sum) {
  return __nvvm_sad_ui(x, y, sum);
}

// Averages that cannot overflow: x + y is 2(x & y) + (x ^ y), and also 2(x | y) - (x ^ y).
HEDDLE_INTRINSIC int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
HEDDLE_INTRINSIC unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
HEDDLE_INTRINSIC int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
HEDDLE_INTRINSIC unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

#define HEDDLE_TERNARY(name, instruction, Result, First, Second)                                   \
  HEDDLE_INTRINSIC Result name(First a, Second b, Result c) {                                      \
    Result result;                                                                                 \
    asm(instruction " %0, %1, %2, %3;"                                                             \
        : "=r"(result)                                                                             \
        : "r"(__builtin_bit_cast(unsigned, a)), "r"(__builtin_bit_cast(unsigned, b)), "r"(c));     \
    return result;                                                                                 \
  }
HEDDLE_TERNARY(__funnelshift_l, "shf.l.wrap.b32", unsigned, unsigned, unsigned)
HEDDLE_TERNARY(__funnelshift_lc, "shf.l.clamp.b32", unsigned, unsigned, unsigned)
HEDDLE_TERNARY(__funnelshift_r, "shf.r.wrap.b32", unsigned, unsigned, unsigned)
HEDDLE_TERNARY(__funnelshift_rc, "shf.r.clamp.b32", unsigned, unsigned, unsigned)

#define HEDDLE_DOT_PRODUCT(name, instruction, Vector)                                              \
  HEDDLE_TERNARY(name, instruction ".s32.s32", int, int, int)                                      \
  HEDDLE_TERNARY(name, instruction ".s32.s32", int, Vector, char4)                                 \
  HEDDLE_TERNARY(name, instruction ".u32.u32", unsigned, unsigned, unsigned)                       \
  HEDDLE_TERNARY(name, instruction ".u32.u32", unsigned, u##Vector, uchar4)
HEDDLE_DOT_PRODUCT(__dp4a, "dp4a", char4)
HEDDLE_DOT_PRODUCT(__dp2a_lo, "dp2a.lo", short2)
HEDDLE_DOT_PRODUCT(__dp2a_hi, "dp2a.hi", short2)
#undef HEDDLE_DOT_PRODUCT
#undef HEDDLE_TERNARY
