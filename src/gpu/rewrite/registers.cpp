#include "gpu/rewrite/registers.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace heddle::gpu {
namespace {

using ptx::Operand;

bool writesFirstOperand(const ptx::Instruction& instruction) {
  if (instruction.operands.empty() || instruction.operands[0].kind == Operand::Address)
    return false;
  const std::string_view opcode = instruction.opcode;
  if (opcode == "call") return instruction.operands[0].kind == Operand::List;
  if (opcode == "bar" || opcode == "barrier") return hasModifier(instruction, "red");
  return opcode != "bra" && opcode != "brx" && opcode != "nanosleep" && opcode != "stackrestore";
}

/// `%r<5>` declares %r0 to %r4.
bool isInRange(std::string_view digits, const ptx::Variable& declaration) {
  uint32_t index = 0;
  return std::from_chars(digits.begin(), digits.end(), index).ec == std::errc() &&
         index < declaration.range;
}

} // namespace

Registers::Registers(const ptx::Program& program, ptx::FunctionSymbol routine)
    : program_(program), module_(*routine.module), body_(module_.body(*routine.entity)), scopes_(1),
      effects_(body_.size()) {
  for (const auto* list : {&routine->parameters, &routine->results})
    for (const ptx::Variable& parameter : *list)
      scopes_[0].declarations[parameter.name] = &parameter;
  size_t scope = 0;
  for (const ptx::Statement& statement : body_) {
    if (std::holds_alternative<ptx::ScopeBegin>(statement)) {
      scopes_.push_back({scope});
      scope = scopes_.size() - 1;
    } else if (std::holds_alternative<ptx::ScopeEnd>(statement)) {
      scope = scopes_[scope].parent;
    } else if (const auto* declaration = std::get_if<ptx::Variable>(&statement)) {
      scopes_[scope].declarations[declaration->name] = declaration;
    }
    scopeOf_.push_back(scope);
  }

  for (size_t statement = 0; statement < body_.size(); ++statement) {
    const ptx::Instruction* const each = instruction(statement);
    if (!each) continue;
    if (each->guard) note(statement, *each->guard, false);
    for (const Operand& operand : each->operands)
      note(statement, operand, &operand == each->operands.data() && writesFirstOperand(*each));
  }
}

void Registers::note(size_t statement, const Operand& operand, bool writes) {
  for (const Operand& element : operand.elements) note(statement, element, writes);
  const ptx::Variable* const declaration =
      operand.kind == Operand::Name ? declarationOf(statement, operand.name) : nullptr;
  if (!declaration || declaration->space != ptx::Space::Reg) return;
  const auto [entry, isNew] = ids_.try_emplace({declaration, operand.name}, registers_.size());
  if (isNew) registers_.push_back({declaration});
  Register& used = registers_[entry->second];
  (writes ? used.writers : used.readers).push_back(statement);
  (writes ? effects_[statement].writes : effects_[statement].reads).push_back(entry->second);
}

const ptx::Variable* Registers::declarationOf(size_t statement, std::string_view name) const {
  for (size_t scope = scopeOf_[statement];; scope = scopes_[scope].parent) {
    const auto& declarations = scopes_[scope].declarations;
    for (size_t stem = name.size(); stem > 0; --stem) {
      const auto found = declarations.find(name.substr(0, stem));
      if (found != declarations.end() &&
          (stem == name.size() ? found->second->range == 0
                               : isInRange(name.substr(stem), *found->second)))
        return found->second;
      if (std::isdigit(static_cast<unsigned char>(name[stem - 1])) == 0) break;
    }
    if (scope == 0) return nullptr;
  }
}

std::optional<RegisterId> Registers::find(size_t statement, const Operand& operand) const {
  if (operand.kind != Operand::Name) return std::nullopt;
  const auto found = ids_.find({declarationOf(statement, operand.name), operand.name});
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

ptx::VariableSymbol Registers::variable(size_t statement, const Operand& operand) const {
  if (operand.kind != Operand::Name) return {};
  const ptx::Variable* const own = declarationOf(statement, operand.name);
  if (!own) return program_.variable(operand.name, module_);
  return {nullptr, own->space == ptx::Space::Reg ? nullptr : own};
}

} // namespace heddle::gpu
