// The rule for each opcode. To add an instruction, write its rule in the file of its family, under
// families/, and list it in that file's table.
#pragma once

#include "isa/instruction.h"

#include <span>
#include <string_view>

namespace heddle::isa {

/// Appends the operations that the instruction means.
using Rule = void (*)(Instruction&);

struct Opcode {
  /// An opcode such as `add` has a rule for each kind of type.
  enum Types : uint8_t { Any, Integer, Float };

  std::string_view name;
  Rule rule;
  Types types = Any;
};

Rule findRule(Instruction& instruction);

std::span<const Opcode> integerOpcodes();
std::span<const Opcode> bitOpcodes();
std::span<const Opcode> floatOpcodes();
std::span<const Opcode> comparisonOpcodes();
std::span<const Opcode> conversionOpcodes();
std::span<const Opcode> memoryOpcodes();
std::span<const Opcode> atomicOpcodes();
std::span<const Opcode> spaceOpcodes();
std::span<const Opcode> hintOpcodes();
std::span<const Opcode> videoOpcodes();
std::span<const Opcode> controlOpcodes();
std::span<const Opcode> synchronisationOpcodes();
std::span<const Opcode> textureOpcodes();
std::span<const Opcode> matrixOpcodes();
std::span<const Opcode> asyncOpcodes();

} // namespace heddle::isa
