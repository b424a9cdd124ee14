// Arithmetic on the two halves or the four bytes of a word, and the fused minima and maxima of
// dynamic programming.
#pragma once

#include "common.h"

#define HEDDLE_VIDEO(name, instruction)                                                            \
  HEDDLE_INTRINSIC unsigned name(unsigned a, unsigned b) {                                         \
    unsigned result;                                                                               \
    asm(instruction " %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(0));                   \
    return result;                                                                                 \
  }

// `set` gives each part 1 or 0, and `cmp` all ones or 0.
#define HEDDLE_COMPARISON(name, parts, modifiers)                                                  \
  HEDDLE_VIDEO(__vset##name##parts, "vset" #parts modifiers)                                       \
  HEDDLE_INTRINSIC unsigned __vcmp##name##parts(unsigned a, unsigned b) {                          \
    return __vset##name##parts(a, b) * (parts == 2 ? 0xffff : 0xff);                               \
  }

#define HEDDLE_OF_SIGNEDNESS(parts, sign, type)                                                    \
  HEDDLE_VIDEO(__vadd##sign##s##parts, "vadd" #parts type type type ".sat")                        \
  HEDDLE_VIDEO(__vsub##sign##s##parts, "vsub" #parts type type type ".sat")                        \
  HEDDLE_VIDEO(__vavg##sign##parts, "vavrg" #parts type type type)                                 \
  HEDDLE_VIDEO(__vmin##sign##parts, "vmin" #parts type type type)                                  \
  HEDDLE_VIDEO(__vmax##sign##parts, "vmax" #parts type type type)                                  \
  HEDDLE_VIDEO(__vabsdiff##sign##parts, "vabsdiff" #parts type type type)                          \
  HEDDLE_VIDEO(__vsad##sign##parts, "vabsdiff" #parts type type type ".add")                       \
  HEDDLE_COMPARISON(lt##sign, parts, type type ".lt")                                              \
  HEDDLE_COMPARISON(le##sign, parts, type type ".le")                                              \
  HEDDLE_COMPARISON(gt##sign, parts, type type ".gt")                                              \
  HEDDLE_COMPARISON(ge##sign, parts, type type ".ge")

#define HEDDLE_IN_PARTS(parts, lowestBits)                                                         \
  HEDDLE_OF_SIGNEDNESS(parts, s, ".s32")                                                           \
  HEDDLE_OF_SIGNEDNESS(parts, u, ".u32")                                                           \
  HEDDLE_VIDEO(__vadd##parts, "vadd" #parts ".u32.u32.u32")                                        \
  HEDDLE_VIDEO(__vsub##parts, "vsub" #parts ".u32.u32.u32")                                        \
  HEDDLE_COMPARISON(eq, parts, ".u32.u32.eq")                                                      \
  HEDDLE_COMPARISON(ne, parts, ".u32.u32.ne")                                                      \
  HEDDLE_INTRINSIC unsigned __vneg##parts(unsigned a) { return __vsub##parts(0, a); }              \
  HEDDLE_INTRINSIC unsigned __vnegss##parts(unsigned a) { return __vsubss##parts(0, a); }          \
  HEDDLE_INTRINSIC unsigned __vabs##parts(unsigned a) { return __vabsdiffs##parts(a, 0); }         \
  HEDDLE_INTRINSIC unsigned __vabsss##parts(unsigned a) {                                          \
    return __vmaxs##parts(a, __vnegss##parts(a));                                                  \
  }                                                                                                \
  HEDDLE_INTRINSIC unsigned __vhaddu##parts(unsigned a, unsigned b) {                              \
    return (a & b) + (((a ^ b) & ~lowestBits) >> 1);                                               \
  }
HEDDLE_IN_PARTS(2, 0x00010001U)
HEDDLE_IN_PARTS(4, 0x01010101U)

#undef HEDDLE_IN_PARTS
#undef HEDDLE_OF_SIGNEDNESS
#undef HEDDLE_COMPARISON
#undef HEDDLE_VIDEO

// The host has the rest too, so they are plain C++.
#define HEDDLE_FUSED __host__ HEDDLE_INTRINSIC

namespace __heddle {

/// The operations on a word that is one number.
template <class Number> struct Whole {
  using Word = Number;
  static HEDDLE_FUSED Word add(Word a, Word b) { return unsigned(a) + unsigned(b); }
  static HEDDLE_FUSED Word min(Word a, Word b) { return lesser(a, b); }
  static HEDDLE_FUSED Word max(Word a, Word b) { return greater(a, b); }
};

/// The same on a word that is two.
template <class Half> struct Paired {
  using Word = unsigned;
  static HEDDLE_FUSED Half high(Word a) { return Half(a >> 16); }
  static HEDDLE_FUSED Word join(Word upper, Word lower) { return upper << 16 | (lower & 0xffff); }
  static HEDDLE_FUSED Word add(Word a, Word b) { return join(high(a) + high(b), a + b); }
  static HEDDLE_FUSED Word min(Word a, Word b) {
    return join(lesser(high(a), high(b)), lesser<Half>(a, b));
  }
  static HEDDLE_FUSED Word max(Word a, Word b) {
    return join(greater(high(a), high(b)), greater<Half>(a, b));
  }
};

} // namespace __heddle

#define HEDDLE_OF_THREE(extreme, type, Ops)                                                        \
  HEDDLE_FUSED Ops::Word __vi##extreme##3_##type(Ops::Word a, Ops::Word b, Ops::Word c) {          \
    return Ops::extreme(Ops::extreme(a, b), c);                                                    \
  }                                                                                                \
  HEDDLE_FUSED Ops::Word __viadd##extreme##_##type(Ops::Word a, Ops::Word b, Ops::Word c) {        \
    return Ops::extreme(Ops::add(a, b), c);                                                        \
  }

#define HEDDLE_RECTIFIED(extreme, type, Ops)                                                       \
  HEDDLE_FUSED Ops::Word __vi##extreme##_##type##_relu(Ops::Word a, Ops::Word b) {                 \
    return Ops::max(Ops::extreme(a, b), 0);                                                        \
  }                                                                                                \
  HEDDLE_FUSED Ops::Word __vi##extreme##3_##type##_relu(Ops::Word a, Ops::Word b, Ops::Word c) {   \
    return Ops::max(__vi##extreme##3_##type(a, b, c), 0);                                          \
  }                                                                                                \
  HEDDLE_FUSED Ops::Word __viadd##extreme##_##type##_relu(Ops::Word a, Ops::Word b, Ops::Word c) { \
    return Ops::max(__viadd##extreme##_##type(a, b, c), 0);                                        \
  }

// These also tell where the first operand was chosen, as it is in a tie.
#define HEDDLE_OF_SIGNEDNESS(extreme, sign, Number, Half)                                          \
  HEDDLE_OF_THREE(extreme, sign##32, __heddle::Whole<Number>)                                      \
  HEDDLE_OF_THREE(extreme, sign##16x2, __heddle::Paired<Half>)                                     \
  HEDDLE_FUSED Number __vib##extreme##_##sign##32(Number a, Number b, bool* isFirst) {             \
    const Number result = __heddle::Whole<Number>::extreme(a, b);                                  \
    *isFirst = result == a;                                                                        \
    return result;                                                                                 \
  }                                                                                                \
  HEDDLE_FUSED unsigned __vib##extreme##_##sign##16x2(unsigned a, unsigned b, bool* highIsFirst,   \
                                                      bool* lowIsFirst) {                          \
    const unsigned result = __heddle::Paired<Half>::extreme(a, b);                                 \
    *highIsFirst = (result ^ a) >> 16 == 0;                                                        \
    *lowIsFirst = (result ^ a) << 16 == 0;                                                         \
    return result;                                                                                 \
  }

#define HEDDLE_EXTREME(extreme)                                                                    \
  HEDDLE_OF_SIGNEDNESS(extreme, s, int, short)                                                     \
  HEDDLE_OF_SIGNEDNESS(extreme, u, unsigned, unsigned short)                                       \
  HEDDLE_RECTIFIED(extreme, s32, __heddle::Whole<int>)                                             \
  HEDDLE_RECTIFIED(extreme, s16x2, __heddle::Paired<short>)
HEDDLE_EXTREME(min)
HEDDLE_EXTREME(max)

#undef HEDDLE_EXTREME
#undef HEDDLE_OF_SIGNEDNESS
#undef HEDDLE_RECTIFIED
#undef HEDDLE_OF_THREE
#undef HEDDLE_FUSED
