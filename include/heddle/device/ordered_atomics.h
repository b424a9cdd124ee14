// The atomic functions that take a memory order and a scope. Each is a relaxed access between the
// fences that its order needs.
#pragma once

#include "atomics.h"

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#define HEDDLE_ORDER int order, int scope = __NV_THREAD_SCOPE_SYSTEM

#define HEDDLE_CALL(function, ...)                                                                 \
  (scope <= __NV_THREAD_SCOPE_BLOCK     ? function##_block(__VA_ARGS__)                            \
   : scope == __NV_THREAD_SCOPE_CLUSTER ? function##__cluster(__VA_ARGS__)                         \
   : scope == __NV_THREAD_SCOPE_DEVICE  ? function(__VA_ARGS__)                                    \
                                        : function##_system(__VA_ARGS__))

#define HEDDLE_ASM(before, after, ...)                                                             \
  if (scope <= __NV_THREAD_SCOPE_BLOCK)                                                            \
    asm volatile(before ".cta" after __VA_ARGS__ : "memory");                                      \
  else if (scope == __NV_THREAD_SCOPE_CLUSTER)                                                     \
    asm volatile(before "." HEDDLE_CLUSTER after __VA_ARGS__ : "memory");                          \
  else if (scope == __NV_THREAD_SCOPE_DEVICE)                                                      \
    asm volatile(before ".gpu" after __VA_ARGS__ : "memory");                                      \
  else                                                                                             \
    asm volatile(before ".sys" after __VA_ARGS__ : "memory")

HEDDLE_INTRINSIC void __nv_atomic_thread_fence(HEDDLE_ORDER) {
  if (order == __NV_ATOMIC_SEQ_CST) {
    HEDDLE_ASM("fence.sc", ";", : :);
  } else if (order != __NV_ATOMIC_RELAXED) {
    HEDDLE_ASM("fence.acq_rel", ";", : :);
  }
}

namespace __heddle {

struct Fences {
  int order, scope;

  HEDDLE_INTRINSIC Fences(int order, int scope) : order(order), scope(scope) {
    if (order >= __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
  }
  HEDDLE_INTRINSIC ~Fences() {
    if (order != __NV_ATOMIC_RELAXED && order != __NV_ATOMIC_RELEASE)
      __nv_atomic_thread_fence(__NV_ATOMIC_ACQUIRE, scope);
  }
};

/// The type that the relaxed functions take in place of any other of its size.
template <size_t size> struct Unsigned;
template <> struct Unsigned<1> : EnableIf<true, unsigned char> {};
template <> struct Unsigned<2> : EnableIf<true, unsigned short> {};
template <> struct Unsigned<4> : EnableIf<true, unsigned> {};
template <> struct Unsigned<8> : EnableIf<true, unsigned long long> {};
template <> struct Unsigned<16> : EnableIf<true, ulonglong2> {};
template <class Value> using BitsOf = typename Unsigned<sizeof(Value)>::type;

template <class Value> struct Summand : Unsigned<sizeof(Value)> {};
template <> struct Summand<float> : EnableIf<true, float> {};
template <> struct Summand<double> : EnableIf<true, double> {};

template <class Value> struct Comparand : EnableIf<true, Value> {};
template <> struct Comparand<long> : EnableIf<true, long long> {};
template <> struct Comparand<unsigned long> : EnableIf<true, unsigned long long> {};

#define HEDDLE_RELAXED(Bits, type, Register, kind)                                                 \
  HEDDLE_INTRINSIC Bits loadRelaxed(const Bits* address, int scope) {                              \
    Register bits;                                                                                 \
    HEDDLE_ASM("ld.relaxed", type " %0, [%1];", : "=" kind(bits) : "l"(address));                  \
    return bits;                                                                                   \
  }                                                                                                \
  HEDDLE_INTRINSIC void storeRelaxed(Bits* address, Register bits, int scope) {                    \
    HEDDLE_ASM("st.relaxed", type " [%0], %1;", : : "l"(address), kind(bits));                     \
  }
HEDDLE_RELAXED(unsigned char, ".u8", unsigned, "r")
HEDDLE_RELAXED(unsigned short, ".u16", unsigned short, "h")
HEDDLE_RELAXED(unsigned, ".u32", unsigned, "r")
HEDDLE_RELAXED(unsigned long long, ".u64", unsigned long long, "l")
#undef HEDDLE_RELAXED

HEDDLE_INTRINSIC ulonglong2 loadRelaxed(const ulonglong2* address, int scope) {
  ulonglong2 bits;
  HEDDLE_ASM("{ .reg .b128 bits; ld.relaxed",
             ".b128 bits, [%2]; mov.b128 {%0, %1}, bits; }", : "=l"(bits.x),
             "=l"(bits.y) : "l"(address));
  return bits;
}

HEDDLE_INTRINSIC void storeRelaxed(ulonglong2* address, ulonglong2 bits, int scope) {
  HEDDLE_ASM("{ .reg .b128 bits; mov.b128 bits, {%1, %2}; st.relaxed",
             ".b128 [%0], bits; }", : : "l"(address), "l"(bits.x), "l"(bits.y));
}

template <class Bits> HEDDLE_INTRINSIC bool areEqual(Bits a, Bits b) { return a == b; }
HEDDLE_INTRINSIC bool areEqual(ulonglong2 a, ulonglong2 b) { return a.x == b.x && a.y == b.y; }

} // namespace __heddle

#define HEDDLE_FUNCTION                                                                            \
  template <class Value, class Bits = __heddle::BitsOf<Value>> HEDDLE_INTRINSIC
#define HEDDLE_VALUE __heddle::Given<Value> value

HEDDLE_FUNCTION Value __nv_atomic_load_n(const Value* address, HEDDLE_ORDER) {
  const __heddle::Fences fences(order, scope);
  return __heddle::bitsAs<Value>(__heddle::loadRelaxed((const Bits*)address, scope));
}

HEDDLE_FUNCTION void __nv_atomic_store_n(Value* address, HEDDLE_VALUE, HEDDLE_ORDER) {
  __nv_atomic_thread_fence(order, scope);
  __heddle::storeRelaxed((Bits*)address, __heddle::bitsAs<Bits>(value), scope);
}

HEDDLE_FUNCTION bool __nv_atomic_compare_exchange_n(Value* address, Value* expected, HEDDLE_VALUE,
                                                    bool /*isWeak*/, int order, int failureOrder,
                                                    int scope = __NV_THREAD_SCOPE_SYSTEM) {
  const __heddle::Fences fences(order, scope);
  const Bits wanted = __heddle::bitsAs<Bits>(*expected);
  const Bits old = HEDDLE_CALL(atomicCAS, (Bits*)address, wanted, __heddle::bitsAs<Bits>(value));
  if (__heddle::areEqual(old, wanted)) return true;
  __nv_atomic_thread_fence(failureOrder, scope);
  *expected = __heddle::bitsAs<Value>(old);
  return false;
}

#define HEDDLE_UPDATE(name, function, Operand, operand)                                            \
  HEDDLE_FUNCTION Value __nv_atomic_##name(Value* address, HEDDLE_VALUE, HEDDLE_ORDER) {           \
    const __heddle::Fences fences(order, scope);                                                   \
    return __heddle::bitsAs<Value>(HEDDLE_CALL(function, (Operand*)address, operand));             \
  }

#define HEDDLE_ARITHMETIC(name, function, Operand, sign)                                           \
  HEDDLE_UPDATE(fetch_##name, function, Operand, sign __heddle::bitsAs<Operand>(value))            \
  HEDDLE_FUNCTION void __nv_atomic_##name(Value* address, HEDDLE_VALUE, HEDDLE_ORDER) {            \
    __nv_atomic_fetch_##name(address, value, order, scope);                                        \
  }
HEDDLE_UPDATE(exchange_n, atomicExch, Bits, __heddle::bitsAs<Bits>(value))
HEDDLE_ARITHMETIC(add, atomicAdd, typename __heddle::Summand<Value>::type, )
HEDDLE_ARITHMETIC(sub, atomicAdd, typename __heddle::Summand<Value>::type, -)
HEDDLE_ARITHMETIC(and, atomicAnd, Bits, )
HEDDLE_ARITHMETIC(or, atomicOr, Bits, )
HEDDLE_ARITHMETIC(xor, atomicXor, Bits, )
HEDDLE_ARITHMETIC(min, atomicMin, typename __heddle::Comparand<Value>::type, )
HEDDLE_ARITHMETIC(max, atomicMax, typename __heddle::Comparand<Value>::type, )

// The same, with their values behind pointers.
HEDDLE_FUNCTION void __nv_atomic_load(const Value* address, Value* result, HEDDLE_ORDER) {
  *result = __nv_atomic_load_n(address, order, scope);
}

HEDDLE_FUNCTION void __nv_atomic_store(Value* address, const Value* value, HEDDLE_ORDER) {
  __nv_atomic_store_n(address, *value, order, scope);
}

HEDDLE_FUNCTION void __nv_atomic_exchange(Value* address, const Value* value, Value* old,
                                          HEDDLE_ORDER) {
  *old = __nv_atomic_exchange_n(address, *value, order, scope);
}

HEDDLE_FUNCTION bool __nv_atomic_compare_exchange(Value* address, Value* expected,
                                                  const Value* value, bool isWeak, int order,
                                                  int failureOrder,
                                                  int scope = __NV_THREAD_SCOPE_SYSTEM) {
  return __nv_atomic_compare_exchange_n(address, expected, *value, isWeak, order, failureOrder,
                                        scope);
}

#undef HEDDLE_ARITHMETIC
#undef HEDDLE_UPDATE
#undef HEDDLE_VALUE
#undef HEDDLE_FUNCTION
#undef HEDDLE_ASM
#undef HEDDLE_CALL
#undef HEDDLE_ORDER
