#include "jit/avx512_faults.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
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

/// LLVM 19 gives `vpternlog` the wrong truth table when it folds both a mask and a load into one.
void keepMaskOffTernaryLogic(llvm::SelectInst& select) {
  const auto* mask = llvm::dyn_cast<llvm::FixedVectorType>(select.getCondition()->getType());
  // The instruction masks only words and double words.
  const unsigned bits = select.getType()->getScalarSizeInBits();
  if (!mask || mask->getNumElements() == 1 || (bits != 32 && bits != 64)) return;
  llvm::IRBuilder<> builder(&select);
  for (llvm::Use& arm : llvm::drop_begin(select.operands()))
    if (mayBecomeLogic(arm)) arm.set(hidden(builder, arm));
}

/// Given masks made from two words and from their union, LLVM 19 moves the union from the words to
/// the masks and back for ever. Empty assembly on both sides keeps it from seeing the connection.
void isolateMask(llvm::BitCastInst& cast) {
  if (!cast.getSrcTy()->isIntegerTy() || cast.getSrcTy()->getIntegerBitWidth() < 8 ||
      !cast.getDestTy()->isIntOrIntVectorTy(1))
    return;
  llvm::IRBuilder<> builder(&cast);
  const auto through = [&](llvm::Value* value, const char* constraints) {
    auto* type = llvm::FunctionType::get(value->getType(), {value->getType()}, false);
    llvm::CallInst* call =
        builder.CreateCall(llvm::InlineAsm::get(type, "", constraints, false), value);
    call->setDoesNotAccessMemory();
    return call;
  };
  cast.replaceAllUsesWith(through(
      builder.CreateBitCast(through(cast.getOperand(0), "=r,0"), cast.getDestTy()), "=k,0"));
  cast.eraseFromParent();
}

} // namespace

void avoidAvx512Faults(llvm::Function& function) {
  for (llvm::Instruction& inst : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&inst))
      keepMaskOffTernaryLogic(*select);
    else if (auto* cast = llvm::dyn_cast<llvm::BitCastInst>(&inst))
      isolateMask(*cast);
  }
}

} // namespace heddle::jit
