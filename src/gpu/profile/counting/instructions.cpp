#include "gpu/profile/counting/instructions.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace heddle::gpu::counting {
namespace {

using ptx::Operand;
using ptx::Space;

bool declares(const ptx::Variable& variable, std::string_view name) {
  if (variable.range == 0 || !name.starts_with(variable.name)) return variable.name == name;
  uint32_t index = 0;
  const auto [end, error] = std::from_chars(name.begin() + variable.name.size(), name.end(), index);
  return error == std::errc{} && end == name.end() && index < variable.range;
}

bool movesParameter(const ptx::Instruction& instruction, std::string_view opcode) {
  return instruction.opcode == opcode && spaceOf(instruction) == Space::Param;
}

} // namespace

bool isSizedCopy(const ptx::Instruction& instruction) {
  return instruction.opcode == "cp" && !hasModifier(instruction, "bulk") &&
         instruction.operands.size() > (hasModifier(instruction, "L2::cache_hint") ? 4U : 3U);
}

const ptx::Variable* variableNamed(const Routine& routine, std::string_view name) {
  for (const ptx::Statement& statement : *routine.body)
    if (const auto* variable = std::get_if<ptx::Variable>(&statement);
        variable != nullptr && declares(*variable, name))
      return variable;
  for (const auto* formals : {&routine.symbol->parameters, &routine.symbol->results})
    for (const ptx::Variable& formal : *formals)
      if (formal.name == name) return &formal;
  return routine.symbol.module->variable(name);
}

Address addressOf(const Routine& routine, const ptx::Instruction& instruction, bool written) {
  const size_t skipped = instruction.opcode == "cp" && !written ? 1 : 0;
  Address address;
  while (instruction.operands.at(address.operand).kind != Operand::Address &&
         instruction.operands[address.operand].kind != Operand::Element)
    ++address.operand;
  address.operand += skipped;

  const std::vector<Space> spaces = spacesOf(instruction);
  const Operand& operand = instruction.operands.at(address.operand);
  if (skipped < spaces.size()) {
    address.space = spaces[skipped];
  } else if (const ptx::Variable* base = variableNamed(routine, operand.kind == Operand::Element
                                                                    ? operand.name
                                                                    : operand.elements[0].name);
             base != nullptr && base->space != Space::Reg) {
    address.space = base->space;
  }
  return address;
}

uint32_t openingOf(const Routine& routine, uint32_t statement) {
  const ptx::Body& body = *routine.body;
  uint32_t opening = statement;
  bool isInCall = false;
  for (uint32_t index = statement + 1; index-- > 0;) {
    if (std::holds_alternative<ptx::Variable>(body[index])) continue;
    const auto* instruction = std::get_if<ptx::Instruction>(&body[index]);
    if (instruction == nullptr) break;
    if (!isInCall && movesParameter(*instruction, "ld")) continue;
    if (!movesParameter(*instruction, "st") && (isInCall || instruction->opcode != "call")) break;
    isInCall = true;
    opening = index;
  }
  return opening;
}

uint32_t closingOf(const Routine& routine, uint32_t call) {
  const ptx::Body& body = *routine.body;
  for (; call + 1 < body.size(); ++call) {
    const auto* next = std::get_if<ptx::Instruction>(&body[call + 1]);
    if (next == nullptr || !movesParameter(*next, "ld")) break;
  }
  return call;
}

std::string regroup(std::string_view lanes) {
  return fmt::format("vote.sync.ballot.b32 %hd_group, %hd_true, {};\n", lanes);
}

void Snippet::onlyIf(std::string_view predicate, bool value) {
  add("@{}{} bra $hd_skip{}", value ? "!" : "", predicate, number_);
}

void Snippet::onlyIfGuardHolds(const ptx::Instruction& instruction) {
  if (instruction.guard) onlyIf(instruction.guard->name, !instruction.guard->negated);
}

void Snippet::narrow(std::string_view predicate, bool value) {
  add("vote.sync.ballot.b32 %hd_in, {}{}, %hd_in", value ? "" : "!", predicate);
  onlyIf(predicate, value);
}

void Snippet::narrow(const Operand& predicate, bool value) {
  narrow(predicate.name, value != predicate.negated);
}

void Snippet::takeAddress(const ptx::Instruction& instruction, Address address) {
  const Operand& operand = instruction.operands[address.operand];
  if (operand.kind == Operand::Element) return add("mov.u64 %hd_a, {}", routine_.print(operand));
  Operand base = operand.elements[0];
  const uint64_t offset = operand.bits + std::exchange(base.bits, 0);
  const ptx::Variable* variable = variableNamed(routine_, base.name);
  // The conversion takes a register of either width.
  if (address.space && address.space != Space::Global && variable != nullptr &&
      variable->space == Space::Reg)
    add("cvt.u64.u32 %hd_a, {}", routine_.print(base));
  else
    add("mov.u64 %hd_a, {}", routine_.print(base));
  if (offset != 0) add("add.s64 %hd_a, %hd_a, {}", static_cast<int64_t>(offset));
}

std::string Snippet::finish() const {
  return fmt::format("{{\n.reg .pred %hd_p, %hd_q;\n.reg .b32 %hd_n, %hd_in;\n"
                     ".reg .b64 %hd_a, %hd_b;\nmov.b32 %hd_in, %hd_group;\n{}$hd_skip{}:\n}}\n",
                     text_, number_);
}

} // namespace heddle::gpu::counting
