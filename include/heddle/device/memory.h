// State spaces, and loads and stores with a hint for the caches.
#pragma once

#include "common.h"

#define HEDDLE_SPACE(name, Name, number, builtin)                                                  \
  HEDDLE_INTRINSIC unsigned __is##Name(const void* pointer) {                                      \
    return __nvvm_isspacep_##builtin(pointer);                                                     \
  }                                                                                                \
  HEDDLE_INTRINSIC size_t __cvta_generic_to_##name(const void* pointer) {                          \
    return (size_t)(const __attribute__((address_space(number))) void*)pointer;                    \
  }                                                                                                \
  HEDDLE_INTRINSIC void* __cvta_##name##_to_generic(size_t address) {                              \
    return (void*)(__attribute__((address_space(number))) void*)address;                           \
  }
HEDDLE_SPACE(global, Global, 1, global)
HEDDLE_SPACE(shared, Shared, 3, shared)
HEDDLE_SPACE(constant, Constant, 4, const)
HEDDLE_SPACE(local, Local, 5, local)
#undef HEDDLE_SPACE

HEDDLE_INTRINSIC unsigned __isCtaShared(const void* pointer) { return __isShared(pointer); }

HEDDLE_INTRINSIC unsigned __isGridConstant(const void* pointer) {
  unsigned result;
  asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(result)
      : "l"(pointer));
  return result;
}

// A hint on what the L2 cache should keep, which changes no result.
HEDDLE_INTRINSIC void* __nv_associate_access_property(const void* pointer, unsigned long long) {
  return const_cast<void*>(pointer);
}

// CUTLASS and libcu++ declare this for themselves.
extern "C" HEDDLE_INTRINSIC unsigned __nvvm_get_smem_pointer(void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

namespace __heddle {

typedef unsigned TwoWords __attribute__((ext_vector_type(2)));
typedef unsigned FourWords __attribute__((ext_vector_type(4)));

template <size_t size, bool isVector> struct CarrierOfSize {};
template <bool isVector> struct CarrierOfSize<1, isVector> : EnableIf<true, unsigned char> {};
template <bool isVector> struct CarrierOfSize<2, isVector> : EnableIf<true, unsigned short> {};
template <bool isVector> struct CarrierOfSize<4, isVector> : EnableIf<true, unsigned> {};
template <> struct CarrierOfSize<8, false> : EnableIf<true, unsigned long long> {};
template <> struct CarrierOfSize<8, true> : EnableIf<true, TwoWords> {};
template <bool isVector> struct CarrierOfSize<16, isVector> : EnableIf<true, FourWords> {};

/// What one instruction moves in place of a value. A type that is aligned to less than its size,
/// such as float3, has none.
template <class Value>
using Carrier = typename CarrierOfSize<alignof(Value) == sizeof(Value) ? sizeof(Value) : 0,
                                       __is_class(Value)>::type;

#define HEDDLE_READ_ONLY(Type, builtin)                                                            \
  HEDDLE_INTRINSIC Type loadReadOnly(const Type* address) { return __nvvm_ldg_##builtin(address); }
HEDDLE_READ_ONLY(unsigned char, uc)
HEDDLE_READ_ONLY(unsigned short, us)
HEDDLE_READ_ONLY(unsigned, ui)
HEDDLE_READ_ONLY(unsigned long long, ull)
HEDDLE_READ_ONLY(TwoWords, ui2)
HEDDLE_READ_ONLY(FourWords, ui4)
#undef HEDDLE_READ_ONLY

/// As bitsAs, but also for types whose copy is not trivial, such as __half2.
template <class To, class From> HEDDLE_INTRINSIC To carried(const From& from) {
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

} // namespace __heddle

template <class Value, class Bits = __heddle::Carrier<Value>>
HEDDLE_INTRINSIC Value __ldg(const Value* address) {
  return __heddle::carried<Value>(__heddle::loadReadOnly(reinterpret_cast<const Bits*>(address)));
}

#define HEDDLE_LOAD(hint, Type, type, Register, targets, ...)                                      \
  HEDDLE_INTRINSIC Type load_##hint(const Type* address) {                                         \
    Register bits;                                                                                 \
    asm volatile("ld.global." #hint "." type " " targets : __VA_ARGS__ : "l"(address) : "memory"); \
    return bits;                                                                                   \
  }

#define HEDDLE_LOADS(hint)                                                                         \
  namespace __heddle {                                                                             \
  HEDDLE_LOAD(hint, unsigned char, "u8", unsigned, "%0, [%1];", "=r"(bits))                        \
  HEDDLE_LOAD(hint, unsigned short, "u16", unsigned short, "%0, [%1];", "=h"(bits))                \
  HEDDLE_LOAD(hint, unsigned, "u32", unsigned, "%0, [%1];", "=r"(bits))                            \
  HEDDLE_LOAD(hint, unsigned long long, "u64", unsigned long long, "%0, [%1];", "=l"(bits))        \
  HEDDLE_LOAD(hint, TwoWords, "v2.u32", TwoWords, "{%0, %1}, [%2];", "=r"(bits.x), "=r"(bits.y))   \
  HEDDLE_LOAD(hint, FourWords, "v4.u32", FourWords, "{%0, %1, %2, %3}, [%4];", "=r"(bits.x),       \
              "=r"(bits.y), "=r"(bits.z), "=r"(bits.w))                                            \
  }                                                                                                \
  template <class Value, class Bits = __heddle::Carrier<Value>>                                    \
  HEDDLE_INTRINSIC Value __ld##hint(const Value* address) {                                        \
    return __heddle::carried<Value>(                                                               \
        __heddle::load_##hint(reinterpret_cast<const Bits*>(address)));                            \
  }
HEDDLE_LOADS(ca)
HEDDLE_LOADS(cg)
HEDDLE_LOADS(cs)
HEDDLE_LOADS(lu)
HEDDLE_LOADS(cv)
#undef HEDDLE_LOADS
#undef HEDDLE_LOAD

#define HEDDLE_STORE(hint, Type, type, sources, ...)                                               \
  HEDDLE_INTRINSIC void store_##hint(void* address, Type bits) {                                   \
    asm volatile("st.global." #hint "." type " [%0], " sources ";" ::"l"(address), __VA_ARGS__     \
                 : "memory");                                                                      \
  }

#define HEDDLE_STORES(hint)                                                                        \
  namespace __heddle {                                                                             \
  HEDDLE_STORE(hint, unsigned char, "u8", "%1", "r"(unsigned(bits)))                               \
  HEDDLE_STORE(hint, unsigned short, "u16", "%1", "h"(bits))                                       \
  HEDDLE_STORE(hint, unsigned, "u32", "%1", "r"(bits))                                             \
  HEDDLE_STORE(hint, unsigned long long, "u64", "%1", "l"(bits))                                   \
  HEDDLE_STORE(hint, TwoWords, "v2.u32", "{%1, %2}", "r"(bits.x), "r"(bits.y))                     \
  HEDDLE_STORE(hint, FourWords, "v4.u32", "{%1, %2, %3, %4}", "r"(bits.x), "r"(bits.y),            \
               "r"(bits.z), "r"(bits.w))                                                           \
  }                                                                                                \
  template <class Value, class Bits = __heddle::Carrier<Value>>                                    \
  HEDDLE_INTRINSIC void __st##hint(Value* address, __heddle::Given<Value> value) {                 \
    __heddle::store_##hint(address, __heddle::carried<Bits>(value));                               \
  }
HEDDLE_STORES(wb)
HEDDLE_STORES(cg)
HEDDLE_STORES(cs)
HEDDLE_STORES(wt)
#undef HEDDLE_STORES
#undef HEDDLE_STORE
