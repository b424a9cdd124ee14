// What the names inside a PTX function mean.
#pragma once

#include "isa/cells.h"
#include "ptx/syntax.h"

#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

namespace heddle::isa {

struct Register {
  Cells cells; ///< More than one in a vector register, and two in a `.b128`.
};
struct Argument {
  Cells words;
};
struct KernelParameter {
  uint32_t offset, bytes;
};
struct LocalVariable {
  uint32_t offset; ///< In the stack frame.
  const ptx::Variable* declaration;
};
struct CodeLabel {
  ir::BlockId block;
};

/// A `ptx::Variable` is one in shared, global or constant memory.
using Binding = std::variant<Register, Argument, KernelParameter, LocalVariable, CodeLabel,
                             const ptx::Variable*, const ptx::Targets*, const ptx::Prototype*>;

class Scopes {
public:
  explicit Scopes(ir::Function& function) : function_(function) {}

  void enter() { scopes_.emplace_back(); }
  void leave() { scopes_.pop_back(); }

  void bind(std::string_view name, const Binding& binding);
  /// A register gets its variables when it is first used: `%r<9000>` is mostly unused.
  void declareRegisters(const ptx::Variable& declaration);

  /// Those of every register that has been used.
  const Cells& registerCells() const { return registerCells_; }

  /// Null if no enclosing scope has the name.
  const Binding* find(std::string_view name);

  template <class Kind> const Kind* findAs(std::string_view name) {
    return std::get_if<Kind>(find(name));
  }

private:
  struct Scope {
    std::unordered_map<std::string_view, Binding> bindings;
    std::unordered_map<std::string_view, const ptx::Variable*> singles, ranges;
  };

  static const ptx::Variable* declarationOf(const Scope& scope, std::string_view name);

  ir::Function& function_;
  std::vector<Scope> scopes_;
  Cells registerCells_;
};

} // namespace heddle::isa
