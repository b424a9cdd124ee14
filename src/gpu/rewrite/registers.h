// What the names in a routine mean, and which registers each instruction reads and writes.
#pragma once

#include "gpu/rewrite/instruction.h"
#include "ptx/program.h"

#include <map>
#include <span>

namespace heddle::gpu {

/// Numbers the registers that a routine uses, whatever scopes they are declared in.
using RegisterId = uint32_t;

class Registers {
public:
  Registers(const ptx::Program& program, ptx::FunctionSymbol routine);

  struct Register {
    const ptx::Variable* declaration = nullptr;
    std::vector<size_t> writers, readers; ///< Statements.

    unsigned bits() const { return declaration->type.width(); }
    bool isScalar() const { return declaration->vector == 1 && bits() <= 64; }
  };

  struct Effects {
    std::vector<RegisterId> reads, writes; ///< The guard is among the first.
  };

  size_t size() const { return registers_.size(); }
  const Register& operator[](RegisterId id) const { return registers_[id]; }
  const Effects& effectsOf(size_t statement) const { return effects_[statement]; }

  /// Null if the statement is not an instruction.
  const ptx::Instruction* instruction(size_t statement) const {
    return std::get_if<ptx::Instruction>(&body_[statement]);
  }
  size_t statements() const { return body_.size(); }

  /// Of an operand of that statement.
  std::optional<RegisterId> find(size_t statement, const ptx::Operand& operand) const;
  /// The parameter, or the variable in memory, that it names. Only the module's own have a module.
  ptx::VariableSymbol variable(size_t statement, const ptx::Operand& operand) const;

private:
  struct Scope {
    size_t parent = 0;
    std::map<std::string_view, const ptx::Variable*> declarations;
  };

  const ptx::Variable* declarationOf(size_t statement, std::string_view name) const;
  void note(size_t statement, const ptx::Operand& operand, bool writes);

  const ptx::Program& program_;
  const ptx::Module& module_;
  const ptx::Body& body_;
  std::vector<Scope> scopes_;
  std::vector<size_t> scopeOf_;
  std::map<std::pair<const ptx::Variable*, std::string_view>, RegisterId> ids_;
  std::vector<Register> registers_;
  std::vector<Effects> effects_;
};

} // namespace heddle::gpu
