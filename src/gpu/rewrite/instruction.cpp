#include "gpu/rewrite/instruction.h"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::gpu {

using ptx::Instruction;
using ptx::Operand;
using ptx::Space;

bool isAny(const Instruction& instruction, Words opcodes) {
  return std::ranges::count(opcodes, instruction.opcode) != 0;
}

bool hasModifier(const Instruction& instruction, std::string_view modifier) {
  return std::ranges::count(instruction.modifiers, modifier) != 0;
}

bool hasAny(const Instruction& instruction, Words modifiers) {
  return std::ranges::any_of(modifiers, [&](auto each) { return hasModifier(instruction, each); });
}

std::optional<ptx::Type> lastTypeOf(const Instruction& instruction) {
  std::optional<ptx::Type> last;
  for (const std::string_view modifier : instruction.modifiers)
    if (const auto type = ptx::typeNamed(modifier)) last = type;
  return last;
}

std::vector<Space> spacesOf(const Instruction& instruction) {
  constexpr std::pair<std::string_view, Space> names[] = {{"global", Space::Global},
                                                          {"shared", Space::Shared},
                                                          {"local", Space::Local},
                                                          {"const", Space::Const},
                                                          {"param", Space::Param}};
  std::vector<Space> spaces;
  for (const std::string_view modifier : instruction.modifiers)
    for (const auto& [name, space] : names)
      if (modifier.substr(0, modifier.find(':')) == name) spaces.push_back(space);
  return spaces;
}

std::optional<Space> spaceOf(const Instruction& instruction) {
  const std::vector<Space> spaces = spacesOf(instruction);
  return spaces.empty() ? std::nullopt : std::optional(spaces.front());
}

bool readsClock(const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const Operand& operand) {
    return operand.name.starts_with("%clock") || operand.name.starts_with("%globaltimer");
  });
}

bool loadsAfresh(const Instruction& instruction) {
  return instruction.opcode == "ld" &&
         hasAny(instruction, {"volatile", "relaxed", "acquire", "cv", "cg"});
}

size_t targetOfCall(const Instruction& call) {
  return call.operands.size() > 1 && call.operands[0].kind == Operand::List ? 1 : 0;
}

std::string_view calleeOf(const Instruction& call) {
  return call.operands.at(targetOfCall(call)).name;
}

std::string guardOf(const Instruction& instruction) {
  const std::optional<Operand>& guard = instruction.guard;
  return guard ? fmt::format("@{}{} ", guard->negated ? "!" : "", guard->name) : "";
}

std::span<const Operand> elementsOf(const Operand& operand) {
  const bool isGroup = operand.kind == Operand::Vector || operand.kind == Operand::Pair ||
                       operand.kind == Operand::List;
  return isGroup ? std::span(operand.elements) : std::span(&operand, 1);
}

} // namespace heddle::gpu
