#include "jit/emit/gang.h"

#include "base/bits.h"
#include "jit/slow_path.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace heddle::jit {

using machine::BlockFrame;

namespace {

uint32_t buffersNeeded(const ir::Function& function) {
  size_t most = 0;
  function.forEach([&](ir::BlockId, ir::Value value) {
    const ir::Inst& inst = function[value];
    if (inst.op != ir::Op::Phi) most = std::max(most, inst.operands.size() + inst.count);
  });
  return static_cast<uint32_t>(most);
}

/// Calls the slow path and keeps every register, so that the quick paths need spill nothing.
llvm::Function* defineTrampoline(llvm::Function& kernel, const Target& target) {
  llvm::IRBuilder<> builder(kernel.getContext());
  auto* type = llvm::FunctionType::get(builder.getInt32Ty(), {builder.getPtrTy()}, false);
  llvm::Module& module = *kernel.getParent();
  auto* trampoline = llvm::Function::Create(type, llvm::Function::InternalLinkage, "slow", module);
  trampoline->setCallingConv(llvm::CallingConv::PreserveAll);
  trampoline->addFnAttr(llvm::Attribute::NoUnwind);
  builder.SetInsertPoint(llvm::BasicBlock::Create(kernel.getContext(), "", trampoline));
  if (target.hasGathers) {
    // LLVM might also clear the upper halves after restoring them.
    trampoline->addFnAttr("target-features", target.features + "-vzeroupper");
    builder.CreateIntrinsic(llvm::Intrinsic::x86_avx_vzeroupper, {}, {});
  }
  builder.CreateRet(
      builder.CreateCall(module.getOrInsertFunction(slowPathName, type), {trampoline->getArg(0)}));
  return trampoline;
}

} // namespace

Gang::Gang(llvm::Function& function, const Plan& kernelPlan, const Target& cpu)
    : IRBuilder(function.getContext()), plan(kernelPlan), target(cpu), width(kernelPlan.width),
      code(function), blockFrame(function.getArg(0)), warpFrame(function.getArg(1)),
      allLanes(getInt32(static_cast<uint32_t>(lowBits(width)))), prologue_(newBlock("prologue")),
      faulted_(newBlock("faulted")), slowPath_(defineTrampoline(function, cpu)) {
  SetInsertPoint(faulted_);
  CreateRet(getFalse());
  SetInsertPoint(prologue_);
  llvm::AllocaInst* request = CreateAlloca(
      getInt8Ty(), getInt32(sizeof(Request) + buffersNeeded(plan.function) * sizeof(ir::Lanes)));
  request->setAlignment(llvm::Align(alignof(Request)));
  request_ = request;
  buffers_ = at(request_, sizeof(Request));
  store(blockFrame, at(request_, offsetof(Request, block)));
}

llvm::VectorType* Gang::vectorOf(llvm::Type* element) const {
  return llvm::FixedVectorType::get(element, width);
}

llvm::Constant* Gang::like(Value* model, uint64_t bits) {
  llvm::Type* type = model->getType();
  return llvm::ConstantInt::get(type, llvm::APInt(64, bits).trunc(type->getScalarSizeInBits()));
}

llvm::Constant* Gang::ramp(llvm::Type* element, uint64_t step) const {
  llvm::SmallVector<llvm::Constant*, ir::warpSize> lanes;
  for (uint64_t lane = 0; lane < width; ++lane)
    lanes.push_back(like(llvm::Constant::getNullValue(element), lane * step));
  return llvm::ConstantVector::get(lanes);
}

Value* Gang::slice(Value* vector, unsigned first, unsigned count, unsigned step) {
  return CreateShuffleVector(vector, llvm::createStrideMask(first, step, count));
}

Value* Gang::laneOf(Value* vector, unsigned lane) {
  llvm::SmallVector<llvm::Instruction*> steps;
  size_t worthwhile = 0;
  for (auto* step = llvm::dyn_cast<llvm::Instruction>(vector); step && steps.size() < 6;
       step = llvm::dyn_cast<llvm::Instruction>(step->getOperand(0))) {
    const bool widens = llvm::isa<llvm::ZExtInst, llvm::SExtInst>(step) &&
                        !step->getOperand(0)->getType()->isIntOrIntVectorTy(1);
    if (!widens && !(step->isBinaryOp() && llvm::getSplatValue(step->getOperand(1)))) break;
    steps.push_back(step);
    if (widens) worthwhile = steps.size();
  }
  steps.truncate(worthwhile);
  Value* source = steps.empty() ? vector : steps.back()->getOperand(0);
  const unsigned bits = source->getType()->getScalarSizeInBits();
  Value* result = nullptr;
  // One move brings several narrow lanes, and shifts are cheaper than more moves. But LLVM 19 can
  // go wrong if it knows some of their bits, so they must come straight from memory.
  if (bits < 32 && bits * width >= 64 && llvm::isa<llvm::LoadInst, llvm::PHINode>(source)) {
    const unsigned each = 64 / bits;
    Value* words = CreateBitCast(source, llvm::FixedVectorType::get(getInt64Ty(), width / each));
    result = CreateTrunc(
        CreateLShr(CreateExtractElement(words, lane / each), uint64_t{lane % each} * bits),
        getIntNTy(bits));
  } else {
    result = CreateExtractElement(source, lane);
  }
  for (const llvm::Instruction* step : llvm::reverse(steps))
    result = step->isCast() ? CreateIntCast(result, step->getType()->getScalarType(),
                                            llvm::isa<llvm::SExtInst>(step))
                            : CreateBinOp(llvm::cast<llvm::BinaryOperator>(step)->getOpcode(),
                                          result, llvm::getSplatValue(step->getOperand(1)));
  return result;
}

Value* Gang::concatenate(llvm::ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors[0] : llvm::concatenateVectors(*this, vectors);
}

Value* Gang::bitsOf(Value* lanes) {
  return CreateZExt(CreateBitCast(lanes, getIntNTy(width)), getInt32Ty());
}

Value* Gang::maskOf(Value* bits) {
  if (bits == allLanes) return llvm::Constant::getAllOnesValue(maskType());
  if (target.hasMaskRegisters)
    return CreateBitCast(CreateTrunc(bits, getIntNTy(width)), maskType());
  Value* own = CreateShl(splat(getInt32(1)), ramp(getInt32Ty()));
  return CreateICmpEQ(CreateAnd(splat(bits), own), own);
}

Value* Gang::blend(Value* lanes, Value* ifSet, Value* otherwise) {
  if (lanes == allLanes) return ifSet;
  if (ifSet->getType()->isVectorTy()) return CreateSelect(maskOf(lanes), ifSet, otherwise);
  return CreateOr(CreateAnd(ifSet, lanes), CreateAnd(otherwise, CreateNot(lanes)));
}

Value* Gang::firstLane() {
  if (isFull()) return getInt32(0);
  return CreateBinaryIntrinsic(llvm::Intrinsic::cttz, active, getTrue());
}

Value* Gang::lastLane() {
  if (isFull()) return getInt32(width - 1);
  return CreateXor(CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, active, getTrue()), 31);
}

Value* Gang::load(llvm::Type* type, Value* pointer) {
  if (!type->isIntOrIntVectorTy(1)) return CreateAlignedLoad(type, pointer, llvm::Align(1));
  return CreateIsNotNull(load(type->getWithNewBitWidth(8), pointer));
}

void Gang::store(Value* value, Value* pointer) {
  llvm::Type* type = value->getType();
  if (type->isIntOrIntVectorTy(1)) value = CreateZExt(value, type->getWithNewBitWidth(8));
  CreateAlignedStore(value, pointer, llvm::Align(1));
}

void Gang::storeActive(Value* value, Value* pointer) {
  store(isFull() ? value : blend(active, value, load(value->getType(), pointer)), pointer);
}

Value* Gang::constantField(llvm::Type* type, Value* base, size_t offset) {
  Value*& field = fields_[{type, base, offset}];
  if (field) return field;
  const InsertPointGuard guard(*this);
  SetInsertPoint(prologue_);
  return field = load(type, at(base, offset));
}

Value* Gang::special(ir::SpecialRegister which) {
  return blockField(getInt32Ty(), offsetof(BlockFrame, specials) + 4 * static_cast<size_t>(which));
}

Value* Gang::newVariable(llvm::Type* type) {
  const InsertPointGuard guard(*this);
  SetInsertPoint(prologue_);
  Value* variable = CreateAlloca(type);
  CreateStore(llvm::Constant::getNullValue(type), variable);
  return variable;
}

void Gang::finishPrologue(llvm::BasicBlock* next) {
  SetInsertPoint(prologue_);
  CreateBr(next);
}

llvm::BasicBlock* Gang::newBlock(const llvm::Twine& name) {
  return llvm::BasicBlock::Create(getContext(), name, &code);
}

void Gang::branchLikely(Value* condition, llvm::BasicBlock* usual, llvm::BasicBlock* otherwise) {
  CreateCondBr(condition, usual, otherwise,
               llvm::MDBuilder(getContext()).createLikelyBranchWeights());
}

Value* Gang::merge(Arrival first, Arrival second) {
  llvm::PHINode* phi = CreatePHI(first.first->getType(), 2);
  for (const auto& [value, from] : {first, second}) phi->addIncoming(value, from);
  return phi;
}

void Gang::expect(Value* condition, llvm::BasicBlock* otherwise) {
  llvm::BasicBlock* next = newBlock();
  branchLikely(condition, next, otherwise);
  SetInsertPoint(next);
}

void Gang::forEachLane(llvm::function_ref<void(Value*)> body) {
  Value* all = active;
  llvm::BasicBlock *before = GetInsertBlock(), *loop = newBlock("lanes"), *after = newBlock();
  CreateBr(loop);
  SetInsertPoint(loop);
  llvm::PHINode* left = CreatePHI(getInt32Ty(), 2);
  body(CreateZExt(CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, getTrue()), getInt64Ty()));
  Value* rest = CreateAnd(left, CreateSub(left, getInt32(1)));
  left->addIncoming(all, before);
  left->addIncoming(rest, GetInsertBlock());
  CreateCondBr(CreateIsNotNull(rest), loop, after);
  SetInsertPoint(after);
}

void Gang::callOut(ir::Value instruction, llvm::ArrayRef<Value*> operands) {
  for (size_t i = 0; i < operands.size(); ++i) store(operands[i], buffer(i));
  returnUnless(takeSlowPath(getInt32(instruction), llvm::PoisonValue::get(getInt64Ty())));
}

Value* Gang::takeSlowPath(Value* request, Value* address) {
  store(request, at(request_, offsetof(Request, what)));
  store(firstThread, at(request_, offsetof(Request, firstThread)));
  store(active, at(request_, offsetof(Request, lanes)));
  store(address, at(request_, offsetof(Request, address)));
  llvm::CallInst* call = CreateCall(slowPath_, {request_});
  call->setCallingConv(slowPath_->getCallingConv());
  return CreateIsNotNull(call);
}

void Gang::reportFault(uint32_t site, Value* address) {
  takeSlowPath(getInt32(siteRequest | site), address);
  returnFault();
}

} // namespace heddle::jit
