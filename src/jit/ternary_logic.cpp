#include "jit/ternary_logic.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace heddle::jit {
namespace {

/// Many integer operations, and those on a float's sign, can end as logic; so this lists what
/// cannot.
bool mayBecomeLogic(const llvm::Value* value) {
  using llvm::Instruction;
  const auto* inst = llvm::dyn_cast<Instruction>(value);
  if (!inst) return false;
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(inst))
    return !llvm::is_contained(
        {llvm::Intrinsic::fma, llvm::Intrinsic::sqrt, llvm::Intrinsic::masked_gather},
        intrinsic->getIntrinsicID());
  switch (inst->getOpcode()) {
  case Instruction::BitCast: return mayBecomeLogic(inst->getOperand(0));
  case Instruction::PHI:
  case Instruction::Load:
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FMul:
  case Instruction::FDiv: return false;
  default: return true;
  }
}

/// The same value, behind a fence that costs no instruction.
llvm::Value* hidden(llvm::IRBuilder<>& builder, llvm::Value* value) {
  llvm::Type* type = value->getType();
  llvm::Type* floats = type->getWithNewType(
      type->getScalarSizeInBits() == 32 ? builder.getFloatTy() : builder.getDoubleTy());
  return builder.CreateBitCast(
      builder.CreateArithmeticFence(builder.CreateBitCast(value, floats), floats), type);
}

} // namespace

void keepMasksOffTernaryLogic(llvm::Function& function) {
  for (llvm::Instruction& inst : llvm::instructions(function)) {
    auto* select = llvm::dyn_cast<llvm::SelectInst>(&inst);
    if (!select) continue;
    const auto* mask = llvm::dyn_cast<llvm::FixedVectorType>(select->getCondition()->getType());
    // The instruction masks only words and double words.
    const unsigned bits = select->getType()->getScalarSizeInBits();
    if (!mask || mask->getNumElements() == 1 || (bits != 32 && bits != 64)) continue;
    llvm::IRBuilder<> builder(select);
    for (llvm::Use& arm : llvm::drop_begin(select->operands()))
      if (mayBecomeLogic(arm)) arm.set(hidden(builder, arm));
  }
}

} // namespace heddle::jit
