// The part of Activation that follows a function pointer back to the `mov` that made it.
#include "isa/activation.h"

#include <algorithm>

namespace heddle::isa {
namespace {

using ptx::Operand;

/// The register or parameter that an operand is, or holds the start of.
std::string_view nameIn(const Operand& operand) {
  if (operand.kind == Operand::Address && operand.bits == 0) return operand.elements[0].name;
  return operand.kind == Operand::Name && operand.bits == 0 && operand.component.empty()
             ? operand.name
             : std::string_view();
}

bool movesParameter(const ptx::Instruction& instruction, std::string_view opcode) {
  return instruction.opcode == opcode && std::ranges::count(instruction.modifiers, "param") != 0;
}

bool writes(const ptx::Statement& statement, std::string_view name) {
  const auto* instruction = std::get_if<ptx::Instruction>(&statement);
  if (!instruction || instruction->operands.empty()) return false;
  const Operand& first = instruction->operands[0];
  if (first.kind == Operand::Address)
    return movesParameter(*instruction, "st") && nameIn(first) == name;
  if (first.kind == Operand::Name) return first.name == name && instruction->opcode != "call";
  return std::ranges::count(first.elements, name, &Operand::name) != 0 &&
         !movesParameter(*instruction, "st");
}

/// The one statement that can have given `name` the value that it has at `position`.
std::optional<size_t> writerOf(const ptx::Body& body, std::string_view name, size_t position) {
  for (size_t i = position; i > 0 && !std::holds_alternative<ptx::Label>(body[i - 1]); --i)
    if (writes(body[i - 1], name)) return i - 1;
  const auto isWriter = [&](const ptx::Statement& statement) { return writes(statement, name); };
  if (std::ranges::count_if(body, isWriter) != 1) return std::nullopt;
  return std::ranges::find_if(body, isWriter) - body.begin();
}

} // namespace

ptx::FunctionSymbol Activation::functionIn(std::string_view name) const {
  constexpr unsigned mostMoves = 16;
  size_t position = position_;
  for (unsigned moves = 0; moves < mostMoves && !name.empty(); ++moves) {
    if (const auto function = state_.program.function(name, module())) return function;
    const auto formal = std::ranges::find(function_->parameters, name, &ptx::Variable::name);
    if (formal != function_->parameters.end())
      return caller_ ? caller_->functionPassedAs(formal - function_->parameters.begin())
                     : ptx::FunctionSymbol{};
    const std::optional<size_t> writer = writerOf(body_, name, position);
    if (!writer) break;
    const auto& move = std::get<ptx::Instruction>(body_[position = *writer]);
    const bool copies =
        move.opcode == "mov" || movesParameter(move, "ld") || movesParameter(move, "st");
    if (!copies || move.guard || move.operands.size() != 2) break;
    name = nameIn(move.operands[1]);
  }
  return {};
}

ptx::FunctionSymbol Activation::functionPassedAs(size_t index) const {
  const std::vector<Operand>& operands = std::get<ptx::Instruction>(body_[position_]).operands;
  // The arguments follow the callee, which follows any results.
  const size_t list = operands[0].kind == Operand::List ? 2 : 1;
  if (list >= operands.size() || index >= operands[list].elements.size()) return {};
  return functionIn(nameIn(operands[list].elements[index]));
}

} // namespace heddle::isa
