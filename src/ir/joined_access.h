// A Load or Store that `joinAccesses` made from several, each of one element.
#pragma once

#include "ir/function.h"

namespace heddle::ir {

inline bool isJoined(const Inst& access) { return access.options != 0; }

/// The instructions that a joined access stands for are kept, in no block, so that each can still
/// fault in its own name. They are in the program's order among themselves, and `imm` says which
/// element each moves.
inline Value firstMemberOf(const Inst& joined) { return static_cast<Value>(joined.options); }

inline unsigned alignmentOf(const Function& function, const Inst& access) {
  return isJoined(access) ? bytesOf(function.elementType(access)) : function.accessBytes(access);
}

} // namespace heddle::ir
