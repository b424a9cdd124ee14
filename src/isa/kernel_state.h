// What all the functions of one kernel share while they are lowered.
#pragma once

#include "ir/builder.h"
#include "isa/openmp_runtime.h"
#include "isa/subroutines.h"
#include "ptx/program.h"

#include <map>
#include <optional>
#include <vector>

namespace heddle::isa {

class KernelState {
public:
  KernelState(const ptx::Program& linked, bool forTool);

  const ptx::Program& program;
  const bool annotates;
  std::optional<OpenMpRuntime> openMp;
  ir::Function function;
  ir::Builder builder{function};
  std::vector<ptx::VariableSymbol> symbols;
  Subroutines subroutines{*this};
  /// How much `alloca` has taken. It works down from the end of local memory, towards the frames.
  const ir::VariableId allocaBytes = function.addVariable(ir::Type::I32);
  size_t statements = 0; ///< Lowered so far, with every inlined copy.

  /// Tags the operations that follow with this instruction.
  /// `call` is the origin of the call that its function is inlined at, if any.
  void beginInstruction(const ptx::Module& module, const ptx::Instruction& instruction,
                        uint32_t call);
  uint32_t origin() const { return origin_; }
  void setOrigin(uint32_t origin);

  // These two do nothing unless the kernel is being annotated.
  void note(ir::NoteKind kind, std::initializer_list<ir::Expr> operands = {});
  /// Marks an address as that of a variable. `key` is the same for each mention of it.
  ir::Expr within(ir::Expr address, const void* key, const ir::Object& object);

  /// The address of a global or constant variable.
  ir::Expr globalAddress(ptx::VariableSymbol variable);
  /// The offset of a shared variable, which is given one on first use.
  ir::Expr sharedOffset(const ptx::Variable& variable);
  /// Points every `extern __shared__` array at the end of the static ones.
  void placeDynamicShared();

  const std::vector<ptx::FunctionSymbol>& indirectTargets();

private:
  uint32_t origin_ = 0;
  std::map<const ptx::Variable*, uint32_t> symbolIndices_, sharedOffsets_;
  std::map<std::tuple<const void*, uint32_t>, uint32_t> objectNumbers_;
  std::vector<ir::Value> dynamicSharedUses_;
  uint32_t dynamicSharedAlignment_ = 16;
  std::optional<std::vector<ptx::FunctionSymbol>> indirectTargets_;
};

} // namespace heddle::isa
