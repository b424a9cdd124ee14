// Atomic functions. All are relaxed; the suffix _block or _system changes the scope.
#pragma once

#include "common.h"

// The suffix __cluster is for ordered_atomics.h. Code for a GPU with no clusters takes the device.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define HEDDLE_CLUSTER "cluster"
#else
#define HEDDLE_CLUSTER "gpu"
#endif

// Clang finds the state space of a builtin's address, which it cannot do for assembly. Its builtins
// with a scope take every minimum and maximum as signed, so those forms are assembly.
#define HEDDLE_SCOPED(name, scope, Type, operation, kind)                                          \
  HEDDLE_INTRINSIC Type name(Type* address, Type value) {                                          \
    Type old;                                                                                      \
    asm volatile("atom." scope "." operation " %0, [%1], %2;"                                      \
                 : "=" kind(old)                                                                   \
                 : "l"(address), kind(value)                                                       \
                 : "memory");                                                                      \
    return old;                                                                                    \
  }

#define HEDDLE_ATOMIC(name, Type, operation, kind, builtin, Builtin)                               \
  HEDDLE_INTRINSIC Type name(Type* address, Type value) {                                          \
    return __builtin_bit_cast(Type, __nvvm_atom_##builtin(reinterpret_cast<Builtin*>(address),     \
                                                          __builtin_bit_cast(Builtin, value)));    \
  }                                                                                                \
  HEDDLE_SCOPED(name##_block, "cta", Type, operation, kind)                                        \
  HEDDLE_SCOPED(name##__cluster, HEDDLE_CLUSTER, Type, operation, kind)                            \
  HEDDLE_SCOPED(name##_system, "sys", Type, operation, kind)

HEDDLE_ATOMIC(atomicAdd, int, "add.s32", "r", add_gen_i, int)
HEDDLE_ATOMIC(atomicAdd, unsigned, "add.u32", "r", add_gen_i, int)
HEDDLE_ATOMIC(atomicAdd, unsigned long long, "add.u64", "l", add_gen_ll, long long)
HEDDLE_ATOMIC(atomicAdd, float, "add.f32", "f", add_gen_f, float)
HEDDLE_ATOMIC(atomicAdd, double, "add.f64", "d", add_gen_d, double)
HEDDLE_ATOMIC(atomicInc, unsigned, "inc.u32", "r", inc_gen_ui, unsigned)
HEDDLE_ATOMIC(atomicDec, unsigned, "dec.u32", "r", dec_gen_ui, unsigned)
HEDDLE_ATOMIC(atomicExch, int, "exch.b32", "r", xchg_gen_i, int)
HEDDLE_ATOMIC(atomicExch, unsigned, "exch.b32", "r", xchg_gen_i, int)
HEDDLE_ATOMIC(atomicExch, unsigned long long, "exch.b64", "l", xchg_gen_ll, long long)
HEDDLE_ATOMIC(atomicExch, float, "exch.b32", "f", xchg_gen_i, int)

#define HEDDLE_EXTREME(name, operation)                                                            \
  HEDDLE_ATOMIC(name, int, #operation ".s32", "r", operation##_gen_i, int)                         \
  HEDDLE_ATOMIC(name, unsigned, #operation ".u32", "r", operation##_gen_ui, unsigned)              \
  HEDDLE_ATOMIC(name, long long, #operation ".s64", "l", operation##_gen_ll, long long)            \
  HEDDLE_ATOMIC(name, unsigned long long, #operation ".u64", "l", operation##_gen_ull,             \
                unsigned long long)
HEDDLE_EXTREME(atomicMin, min)
HEDDLE_EXTREME(atomicMax, max)

#define HEDDLE_BITWISE(name, operation, narrow, wide)                                              \
  HEDDLE_ATOMIC(name, int, operation ".b32", "r", narrow, int)                                     \
  HEDDLE_ATOMIC(name, unsigned, operation ".b32", "r", narrow, int)                                \
  HEDDLE_ATOMIC(name, long long, operation ".b64", "l", wide, long long)                           \
  HEDDLE_ATOMIC(name, unsigned long long, operation ".b64", "l", wide, long long)
HEDDLE_BITWISE(atomicAnd, "and", and_gen_i, and_gen_ll)
HEDDLE_BITWISE(atomicOr, "or", or_gen_i, or_gen_ll)
HEDDLE_BITWISE(atomicXor, "xor", xor_gen_i, xor_gen_ll)

#define HEDDLE_CAS(name, scope, Type, bits, kind)                                                  \
  HEDDLE_INTRINSIC Type name(Type* address, Type expected, Type value) {                           \
    Type old;                                                                                      \
    asm volatile("atom." scope ".cas." bits " %0, [%1], %2, %3;"                                   \
                 : "=" kind(old)                                                                   \
                 : "l"(address), kind(expected), kind(value)                                       \
                 : "memory");                                                                      \
    return old;                                                                                    \
  }

#define HEDDLE_CAS_IN_ALL_SCOPES(Type, bits, kind, builtin, Builtin)                               \
  HEDDLE_INTRINSIC Type atomicCAS(Type* address, Type expected, Type value) {                      \
    return __nvvm_atom_##builtin(reinterpret_cast<Builtin*>(address), expected, value);            \
  }                                                                                                \
  HEDDLE_CAS(atomicCAS_block, "cta", Type, bits, kind)                                             \
  HEDDLE_CAS(atomicCAS__cluster, HEDDLE_CLUSTER, Type, bits, kind)                                 \
  HEDDLE_CAS(atomicCAS_system, "sys", Type, bits, kind)
HEDDLE_CAS_IN_ALL_SCOPES(int, "b32", "r", cas_gen_i, int)
HEDDLE_CAS_IN_ALL_SCOPES(unsigned, "b32", "r", cas_gen_i, int)
HEDDLE_CAS_IN_ALL_SCOPES(unsigned long long, "b64", "l", cas_gen_ll, long long)

namespace __heddle {

struct Halves {
  unsigned long long low, high;
};

template <class Value>
using IfWide =
    If<sizeof(Value) == 16 && alignof(Value) >= 16 && __is_trivially_copyable(Value), Value>;

} // namespace __heddle

// The forms that have no builtin in any scope. Vectors and 128 bits need compute capability 9.0.
#define HEDDLE_OTHER_ATOMICS(suffix, scope)                                                        \
  HEDDLE_CAS(atomicCAS##suffix, scope, unsigned short, "b16", "h")                                 \
  HEDDLE_INTRINSIC unsigned atomicSub##suffix(unsigned* address, unsigned value) {                 \
    return atomicAdd##suffix(address, 0U - value);                                                 \
  }                                                                                                \
  HEDDLE_INTRINSIC int atomicSub##suffix(int* address, int value) {                                \
    return atomicAdd##suffix(address, int(0U - value));                                            \
  }                                                                                                \
  HEDDLE_INTRINSIC float2 atomicAdd##suffix(float2* address, float2 value) {                       \
    float2 old;                                                                                    \
    asm volatile("atom." scope ".global.add.v2.f32 {%0, %1}, [%2], {%3, %4};"                      \
                 : "=f"(old.x), "=f"(old.y)                                                        \
                 : "l"(address), "f"(value.x), "f"(value.y)                                        \
                 : "memory");                                                                      \
    return old;                                                                                    \
  }                                                                                                \
  HEDDLE_INTRINSIC float4 atomicAdd##suffix(float4* address, float4 value) {                       \
    float4 old;                                                                                    \
    asm volatile("atom." scope ".global.add.v4.f32 {%0, %1, %2, %3}, [%4], {%5, %6, %7, %8};"      \
                 : "=f"(old.x), "=f"(old.y), "=f"(old.z), "=f"(old.w)                              \
                 : "l"(address), "f"(value.x), "f"(value.y), "f"(value.z), "f"(value.w)            \
                 : "memory");                                                                      \
    return old;                                                                                    \
  }                                                                                                \
  template <class Value>                                                                           \
  HEDDLE_INTRINSIC __heddle::IfWide<Value> atomicExch##suffix(Value* address, Value value) {       \
    auto bits = __builtin_bit_cast(__heddle::Halves, value);                                       \
    asm volatile("{ .reg .b128 bits; mov.b128 bits, {%0, %1};"                                     \
                 "atom." scope ".exch.b128 bits, [%2], bits; mov.b128 {%0, %1}, bits; }"           \
                 : "+l"(bits.low), "+l"(bits.high)                                                 \
                 : "l"(address)                                                                    \
                 : "memory");                                                                      \
    return __builtin_bit_cast(Value, bits);                                                        \
  }                                                                                                \
  template <class Value>                                                                           \
  HEDDLE_INTRINSIC __heddle::IfWide<Value> atomicCAS##suffix(Value* address, Value expected,       \
                                                             Value value) {                        \
    auto old = __builtin_bit_cast(__heddle::Halves, expected);                                     \
    const auto bits = __builtin_bit_cast(__heddle::Halves, value);                                 \
    asm volatile("{ .reg .b128 old, bits; mov.b128 old, {%0, %1}; mov.b128 bits, {%3, %4};"        \
                 "atom." scope ".cas.b128 old, [%2], old, bits; mov.b128 {%0, %1}, old; }"         \
                 : "+l"(old.low), "+l"(old.high)                                                   \
                 : "l"(address), "l"(bits.low), "l"(bits.high)                                     \
                 : "memory");                                                                      \
    return __builtin_bit_cast(Value, old);                                                         \
  }
HEDDLE_OTHER_ATOMICS(, "gpu")
HEDDLE_OTHER_ATOMICS(_block, "cta")
HEDDLE_OTHER_ATOMICS(__cluster, HEDDLE_CLUSTER)
HEDDLE_OTHER_ATOMICS(_system, "sys")

#undef HEDDLE_OTHER_ATOMICS
#undef HEDDLE_CAS_IN_ALL_SCOPES
#undef HEDDLE_CAS
#undef HEDDLE_BITWISE
#undef HEDDLE_EXTREME
#undef HEDDLE_ATOMIC
#undef HEDDLE_SCOPED
