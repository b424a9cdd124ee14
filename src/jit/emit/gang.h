// The gang that the code being written will run: its mask, its frames, and small idioms on its
// vectors. Every part of the emitter builds through this.
#pragma once

#include "jit/plan.h"
#include "jit/target.h"
#include "machine/frames.h"

#include <llvm/IR/IRBuilder.h>

namespace heddle::jit {

using llvm::Value;

class Gang : public llvm::IRBuilder<> {
public:
  Gang(llvm::Function& function, const Plan& kernelPlan, const Target& cpu);

  const Plan& plan;
  const Target& target;
  const unsigned width;
  llvm::Function& code;
  Value* const blockFrame;
  Value* const warpFrame;
  Value* const allLanes;

  // Set as the code is written.
  Value* firstThread = nullptr; ///< The index in its block of the thread in lane 0.
  Value* registers = nullptr;   ///< The frame of values that live through suspensions.
  Value* active = nullptr;      ///< A bit for each active lane. Never zero.

  bool inLoop = false, inRelay = false;

  bool isFull() const { return active == allLanes; }
  /// The active lanes as a vector.
  Value* mask() { return maskOf(active); }

  llvm::IntegerType* typeOf(ir::Type type) { return getIntNTy(ir::bitsOf(type)); }
  llvm::VectorType* vectorOf(llvm::Type* element) const;
  llvm::VectorType* maskType() { return vectorOf(getInt1Ty()); }

  /// A scalar, or a vector of equal lanes, of the same type as `model`.
  static llvm::Constant* like(Value* model, uint64_t bits);
  Value* splat(Value* scalar) { return CreateVectorSplat(width, scalar); }
  /// 0, step, 2 * step, ...
  llvm::Constant* ramp(llvm::Type* element, uint64_t step = 1) const;
  /// `count` lanes of `vector`, from `first`, `step` apart.
  Value* slice(Value* vector, unsigned first, unsigned count, unsigned step = 1);
  /// Works a lane out in scalars if the vector was widened from one that is quicker to take apart.
  Value* laneOf(Value* vector, unsigned lane);
  Value* concatenate(llvm::ArrayRef<Value*> vectors);

  /// Between a vector of predicates and its bits. Only the bits go from one block to another:
  /// without mask registers, LLVM packs such a vector into bytes to do so.
  Value* bitsOf(Value* lanes);
  Value* maskOf(Value* bits);
  Value* anyActive(Value* lanes) { return CreateIsNotNull(CreateAnd(bitsOf(lanes), active)); }
  /// Takes vectors, or the bits of predicates.
  Value* blend(Value* lanes, Value* ifSet, Value* otherwise);
  Value* firstLane();
  Value* lastLane();

  Value* at(Value* pointer, size_t offset) {
    return CreateConstGEP1_64(getInt8Ty(), pointer, offset);
  }
  Value* at(Value* pointer, Value* offset) { return CreateGEP(getInt8Ty(), pointer, offset); }
  /// Element `lane` of an array.
  Value* laneAt(Value* pointer, llvm::Type* element, Value* lane) {
    return CreateGEP(element, pointer, lane);
  }

  /// These assume no alignment, and hold a predicate in a byte.
  Value* load(llvm::Type* type, Value* pointer);
  void store(Value* value, Value* pointer);
  /// Rewrites the other lanes with what they held.
  void storeActive(Value* value, Value* pointer);

  /// Reads something that does not change while the code runs, once, as the code starts.
  Value* constantField(llvm::Type* type, Value* base, size_t offset);
  Value* blockField(llvm::Type* type, size_t offset) {
    return constantField(type, blockFrame, offset);
  }
  Value* special(ir::SpecialRegister which);
  /// It starts as zero.
  Value* newVariable(llvm::Type* type);

  llvm::BasicBlock* newBlock(const llvm::Twine& name = "");
  void branchLikely(Value* condition, llvm::BasicBlock* usual, llvm::BasicBlock* otherwise);
  using Arrival = std::pair<Value*, llvm::BasicBlock*>;
  Value* merge(Arrival first, Arrival second);
  /// Carries on in a new block if `condition` holds, as it nearly always does.
  void expect(Value* condition, llvm::BasicBlock* otherwise);

  /// Writes a loop that calls `body(lane)` for each active lane, in order.
  void forEachLane(llvm::function_ref<void(Value*)> body);

  /// Scratch memory for one `ir::Lanes`.
  Value* buffer(size_t index) { return at(buffers_, index * sizeof(ir::Lanes)); }

  /// Has the machine do an instruction, and returns from the code if it faults. The operands are
  /// vectors, and the results are in the buffers after theirs.
  void callOut(ir::Value instruction, llvm::ArrayRef<Value*> operands);
  /// Calls `slowPath`. Returns whether all went well.
  Value* takeSlowPath(Value* request, Value* address);
  /// Has the slow path report an access that is known to fault.
  void reportFault(uint32_t site, Value* address);
  void returnUnless(Value* fine) { expect(fine, faulted_); }
  void returnFault() { CreateBr(faulted_); }

  /// Ends the block of constants and variables.
  void finishPrologue(llvm::BasicBlock* next);

private:
  llvm::BasicBlock *prologue_, *faulted_;
  Value *request_, *buffers_;
  llvm::Function* slowPath_;
  std::map<std::tuple<llvm::Type*, Value*, size_t>, Value*> fields_;
};

} // namespace heddle::jit
