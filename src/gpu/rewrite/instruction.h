// Questions about one PTX instruction that need nothing around it.
#pragma once

#include "ptx/syntax.h"

#include <initializer_list>
#include <optional>
#include <span>
#include <string>

namespace heddle::gpu {

using Words = std::initializer_list<std::string_view>;

bool isAny(const ptx::Instruction& instruction, Words opcodes);
bool hasModifier(const ptx::Instruction& instruction, std::string_view modifier);
bool hasAny(const ptx::Instruction& instruction, Words modifiers);

/// The last that it names, which is that of a load's or a store's data.
std::optional<ptx::Type> lastTypeOf(const ptx::Instruction& instruction);
/// Those that it names, in order. A copy's destination is first.
std::vector<ptx::Space> spacesOf(const ptx::Instruction& instruction);
/// The first of them. Empty if its address is generic.
std::optional<ptx::Space> spaceOf(const ptx::Instruction& instruction);

bool readsClock(const ptx::Instruction& instruction);
/// Whether it is a load that can see another block's write.
bool loadsAfresh(const ptx::Instruction& instruction);

/// The place among a call's operands of the function that it calls.
size_t targetOfCall(const ptx::Instruction& call);
std::string_view calleeOf(const ptx::Instruction& call);

/// What puts added code under the same guard, such as "@!%p1 ". Empty if it has none.
std::string guardOf(const ptx::Instruction& instruction);

/// The elements of a vector, a pair or a list; otherwise the operand alone.
std::span<const ptx::Operand> elementsOf(const ptx::Operand& operand);

/// Calls `visit` on each Name and Element in an operand.
template <class Visit> void forEachName(const ptx::Operand& operand, const Visit& visit) {
  if (operand.kind == ptx::Operand::Name || operand.kind == ptx::Operand::Element) visit(operand);
  for (const ptx::Operand& element : operand.elements) forEachName(element, visit);
}

} // namespace heddle::gpu
