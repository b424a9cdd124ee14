// A function's control flow as masks. The blocks are laid out in their order, each with the mask of
// the lanes that wait there and skipped if it is empty; a uniform branch stays a branch.
#pragma once

#include "ir/graph.h"
#include "jit/emit/values.h"

namespace heddle::jit {

class Control {
public:
  /// What a gang leaves for the loop that runs it.
  struct Outside {
    llvm::BasicBlock* finished; ///< Where the code goes once no lane is left to run.
    Value* nextPoint;           ///< A variable that a gang sets as it stops at a barrier.
    Value* restAreIdle;         ///< One that it sets at the region's guard.
    /// A variable for each Carried value: what it was before the loop, and what it will be after.
    const llvm::DenseMap<ir::Value, Value*>& before;
    const llvm::DenseMap<ir::Value, Value*>& after;
    Value* someWait = nullptr; ///< One that it sets as it ends a turn at a relay.
  };

  Control(Gang& gang, const Plan::Region& region, const Outside& outside);

  /// Goes from the current LLVM block to one of the region's entries, and writes all its blocks.
  void emit(Value* point, Value* lanes);

private:
  struct Block {
    llvm::BasicBlock *check, *body;
    Value* waiting;
  };

  void emitDispatch(Value* point, Value* lanes);
  void emitBlock(ir::BlockId id);
  void emitCheck(ir::BlockId id);
  void emitTerminator(ir::BlockId id);
  void leaveIfStopped(ir::BlockId latch);
  void emitRelay(const Plan::Relay& relay);
  void emitBranch(ir::BlockId id, ir::Value condition);
  Value* heeds(const ir::Inst& yield);
  void emitSuspension(ir::BlockId id, const ir::Inst& inst);
  void recordStop(ir::BlockId id, const ir::Inst& inst);

  void send(ir::BlockId from, ir::BlockId to, Value* lanes, Value* predicates = nullptr);
  void goOn(ir::BlockId from, ir::BlockId to);
  void goToWaitingLanes(ir::BlockId from, ir::BlockId firstTarget = ir::noBlock);
  void clearInputs(ir::BlockId id);
  void clear(Value* variable);
  Value* warpField(size_t offset) { return g_.at(g_.warpFrame, offset); }

  Gang& g_;
  const Plan& plan_;
  const ir::Function& function_;
  Values values_;
  const Plan::Region& region_;
  Outside outside_;
  std::vector<ir::Loop> loops_;
  std::vector<Block> blocks_;
  llvm::SwitchInst* dispatch_ = nullptr;
  Value* passes_; ///< Of a relay, in this turn.
  /// What each phi will hold when its block runs, and each Received.
  llvm::DenseMap<ir::Value, Value*> inputs_;
};

} // namespace heddle::jit
