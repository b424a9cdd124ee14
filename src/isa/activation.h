// One copy of a PTX function's body as it is lowered: the kernel, an inlined call or a subroutine.
#pragma once

#include "isa/errors.h"
#include "isa/kernel_state.h"
#include "isa/scopes.h"

namespace heddle::isa {

class Activation {
public:
  static void lowerKernel(KernelState& state, ptx::FunctionSymbol kernel);
  /// Starts in the builder's block, and leaves it in the block where the function returns.
  static CallValues lowerSubroutine(KernelState& state, ptx::FunctionSymbol function,
                                    StackFrame& frame, const CallValues& arguments);

  /// Inlines the callee if it can.
  CallValues call(ptx::FunctionSymbol callee, const CallValues& arguments);

  /// The function that a register points to at the current instruction, if that is plain to see.
  ptx::FunctionSymbol functionIn(std::string_view name) const;

  /// The offset of new local memory, which lasts until the function returns.
  ir::Expr allocateOnStack(ir::Expr bytes, uint64_t alignment);

  /// Ends the current block as `ret` does.
  void leave();
  /// Carries on in a new block, after an instruction that ended the last.
  void beginBlock();

  KernelState& state() { return state_; }
  Scopes& scopes() { return scopes_; }
  const ptx::Module& module() const { return *function_.module; }
  bool isKernel() const { return function_->isKernel; }
  ir::Expr localOffset(LocalVariable variable);
  ir::VariableId carryFlag() const { return carryFlag_; }

private:
  Activation(KernelState& state, ptx::FunctionSymbol function, StackFrame& frame,
             const Activation* caller);

  CallValues lowerCallee(const CallValues& arguments);
  void bindFormal(const ptx::Variable& formal, const std::vector<ir::Expr>* values);
  std::vector<ir::Expr> readFormal(const ptx::Variable& formal);
  bool takesAddressOf(std::string_view name) const;
  LocalVariable allocateLocal(const ptx::Variable& variable);
  bool shouldInline(ptx::FunctionSymbol callee) const;
  ptx::FunctionSymbol functionPassedAs(size_t index) const;

  void closeFrame();
  void lowerBody();
  void lowerBodyWithFreshRegisters();
  void bindLabels(size_t firstStatement);
  void declare(const ptx::Variable& variable);
  void lowerInstruction(const ptx::Instruction& syntax);
  void markPartOfDepot(const ptx::Instruction& syntax);

  KernelState& state_;
  ptx::FunctionSymbol function_;
  const ptx::Body& body_;
  StackFrame& frame_;
  const Activation* caller_; ///< The function that this one is inlined into.
  uint32_t top_;             ///< The end of this function's part of the frame.
  uint32_t call_;            ///< The origin of the call that it is inlined at, or 0.
  size_t position_ = 0;      ///< Of the statement that is being lowered.
  Scopes scopes_;
  std::map<const ptx::Variable*, LocalVariable> locals_;
  ir::BlockId returnBlock_ = ir::noBlock;
  ir::VariableId carryFlag_;
};

} // namespace heddle::isa
