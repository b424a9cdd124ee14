#include "isa/opcodes.h"

#include "ptx/opcodes.h"

#include <unordered_map>

namespace heddle::isa {
namespace {

using Table = std::unordered_multimap<std::string_view, const Opcode*>;

const Table& table() {
  // Never destroyed: programs launch kernels from their global destructors.
  static const Table* const all = [] {
    auto* result = new Table;
    for (const auto family :
         {integerOpcodes(), bitOpcodes(), floatOpcodes(), comparisonOpcodes(), conversionOpcodes(),
          memoryOpcodes(), atomicOpcodes(), spaceOpcodes(), hintOpcodes(), videoOpcodes(),
          controlOpcodes(), synchronisationOpcodes(), textureOpcodes(), matrixOpcodes(),
          asyncOpcodes()})
      for (const Opcode& opcode : family) result->emplace(opcode.name, &opcode);
    return result;
  }();
  return *all;
}

} // namespace

Rule findRule(Instruction& instruction) {
  const auto [first, last] = table().equal_range(instruction.opcode());
  if (first == last && ptx::isInvented(instruction.opcode(), instruction.activation().module()))
    invalid("`{}` is not an instruction of PTX", instruction.opcode());
  if (first == last) unsupported("the instruction `{}`", instruction.opcode());
  if (first->second->types == Opcode::Any) return first->second->rule;
  if (const auto type = instruction.firstType()) {
    const Opcode::Types types = type->isFloat() ? Opcode::Float : Opcode::Integer;
    for (auto entry = first; entry != last && (type->isFloat() || type->isInteger()); ++entry)
      if (entry->second->types == types) return entry->second->rule;
  }
  unsupported("`{}` on this type", instruction.opcode());
}

} // namespace heddle::isa
