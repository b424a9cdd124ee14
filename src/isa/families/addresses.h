// The modifiers and operands that all the instructions which touch memory share.
#pragma once

#include "isa/instruction.h"

namespace heddle::isa {

/// The state space that an instruction names. `.shared::cluster` is Generic, with `inCluster` set.
struct NamedSpace {
  ir::Space space = ir::Space::Generic;
  bool inCluster = false;
};

NamedSpace takeSpace(Instruction& in);

/// Every scope is the whole system here.
void takeScope(Instruction& in);

/// Takes the modifiers that only steer the GPU's caches, and the operand of a cache policy.
void takeCacheHints(Instruction& in);

size_t takeVectorLength(Instruction& in);

/// An operand of the form `[base + offset]` or `array[register]`.
const ptx::Operand& addressOperand(Instruction& in, size_t index);

/// What it refers to. A variable's name says which space a generic address is in.
Place placeOf(Instruction& in, const ptx::Operand& address, NamedSpace space);

ir::Expr genericAddress(const Place& place);

} // namespace heddle::isa
