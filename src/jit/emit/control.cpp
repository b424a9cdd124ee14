#include "jit/emit/control.h"

#include "base/bits.h"
#include "ir/graph.h"
#include "ir/member_masks.h"
#include "jit/emit/operations.h"

namespace heddle::jit {

using ir::BlockId;
using ir::Op;
using machine::WarpFrame;

namespace {

/// The Received that opens a block, if one does.
std::optional<ir::Value> receiverOf(const ir::Function& function, BlockId id) {
  const ir::Value first = function.blocks[id].body.front();
  return function[first].op == Op::Received ? std::optional(first) : std::nullopt;
}

llvm::Type* heldBy(Value* variable) {
  return llvm::cast<llvm::AllocaInst>(variable)->getAllocatedType();
}

/// Whether an active lane names a live one that is not here with the same mask.
Value* missesMember(Gang& g, Values& values, const ir::Inst& collective, Value* live) {
  const ir::Value members = collective.operands[0];
  if (ir::masksAgree(g.plan.function, g.plan.shapes, g.plan.block, collective)) {
    Value* absent = g.CreateAnd(live, g.CreateNot(g.active));
    if (values.shape(members).isUniform())
      return g.CreateIsNotNull(g.CreateAnd(values.held(members), absent));
    return g.anyActive(g.CreateIsNotNull(g.CreateAnd(values.vector(members), g.splat(absent))));
  }

  // A pass for each mask.
  Value* masks = values.vector(members);
  llvm::BasicBlock *before = g.GetInsertBlock(), *loop = g.newBlock("masks"), *done = g.newBlock();
  g.CreateBr(loop);
  g.SetInsertPoint(loop);
  llvm::PHINode* left = g.CreatePHI(g.getInt32Ty(), 2);
  Value* mask = g.CreateExtractElement(
      masks, g.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, g.getTrue()));
  Value* team = g.CreateAnd(g.bitsOf(g.CreateICmpEQ(masks, g.splat(mask))), left);
  Value* misses = g.CreateIsNotNull(g.CreateAnd(g.CreateAnd(mask, live), g.CreateNot(team)));
  Value* rest = g.CreateXor(left, team);
  left->addIncoming(g.active, before);
  left->addIncoming(rest, loop);
  g.CreateCondBr(g.CreateOr(misses, g.CreateIsNull(rest)), done, loop);
  g.SetInsertPoint(done);
  return misses;
}

} // namespace

Control::Control(Gang& gang, const Plan::Region& region, const Outside& outside)
    : g_(gang), plan_(gang.plan), function_(gang.plan.function), values_(gang, region),
      region_(region), outside_(outside), loops_(ir::findLoops(function_)),
      blocks_(function_.blocks.size()), passes_(gang.newVariable(gang.getInt32Ty())) {
  for (const BlockId id : region.blocks) {
    llvm::BasicBlock* check = plan_.isFull(id) ? nullptr : g_.newBlock("check" + llvm::Twine(id));
    llvm::BasicBlock* body = g_.newBlock("b" + llvm::Twine(id));
    blocks_[id] = {check ? check : body, body, g_.newVariable(g_.getInt32Ty())};
    for (const ir::Value phi : function_.blocks[id].phis)
      inputs_[phi] = g_.newVariable(values_.typeOf(phi));
    if (const auto receiver = receiverOf(function_, id))
      inputs_[*receiver] = g_.newVariable(values_.typeOf(*receiver));
  }
}

void Control::clear(Value* variable) {
  g_.CreateStore(llvm::Constant::getNullValue(heldBy(variable)), variable);
}

void Control::clearInputs(BlockId id) {
  clear(blocks_[id].waiting);
  for (const ir::Value phi : function_.blocks[id].phis) clear(inputs_[phi]);
  if (const auto receiver = receiverOf(function_, id)) clear(inputs_[*receiver]);
}

void Control::emit(Value* point, Value* lanes) {
  emitDispatch(point, lanes);
  for (const BlockId id : region_.blocks) emitBlock(id);
}

void Control::emitDispatch(Value* point, Value* lanes) {
  values_.discardAll();
  for (const BlockId id : region_.blocks) clearInputs(id);
  g_.active = lanes;
  clear(passes_);
  dispatch_ = g_.CreateSwitch(point, outside_.finished);
  for (const BlockId id : region_.entries) {
    g_.SetInsertPoint(g_.newBlock("enter" + llvm::Twine(id)));
    dispatch_->addCase(g_.getInt32(id), g_.GetInsertBlock());
    g_.CreateStore(lanes, blocks_[id].waiting);
    for (const ir::Value value : plan_.shapes.liveAt(id))
      if (Value* carried = outside_.before.lookup(value))
        g_.CreateStore(g_.CreateLoad(heldBy(carried), carried), values_.variableOf(value));
    if (const auto receiver = receiverOf(function_, id)) {
      Value* results = warpField(offsetof(WarpFrame, received));
      if (values_.shape(*receiver).linear)
        results = g_.laneAt(results, g_.getInt32Ty(), g_.firstLane());
      g_.CreateStore(g_.load(values_.typeOf(*receiver), results), inputs_[*receiver]);
    }
    g_.CreateBr(blocks_[id].body);
  }
}

void Control::emitBlock(BlockId id) {
  if (!plan_.isFull(id)) emitCheck(id);
  g_.SetInsertPoint(blocks_[id].body);
  values_.beginBlock();
  g_.inLoop = llvm::any_of(loops_, [&](ir::Loop loop) { return loop.contains(id); });
  g_.inRelay = llvm::any_of(region_.relays,
                            [&](const Plan::Relay& relay) { return relay.loop.contains(id); });
  g_.active = plan_.isFull(id) ? g_.allLanes : g_.CreateLoad(g_.getInt32Ty(), blocks_[id].waiting);
  const auto input = [&](ir::Value value) {
    return g_.CreateLoad(values_.typeOf(value), inputs_[value]);
  };
  for (const ir::Value phi : function_.blocks[id].phis) values_.defineHeld(phi, input(phi));
  const auto receiver = receiverOf(function_, id);
  Value* received = receiver ? input(*receiver) : nullptr;
  clearInputs(id);
  emitBody(g_, values_, id, received);
  emitTerminator(id);
}

void Control::emitCheck(BlockId id) {
  g_.SetInsertPoint(blocks_[id].check);
  llvm::BasicBlock* skip = g_.newBlock("skip" + llvm::Twine(id));
  g_.CreateCondBr(g_.CreateIsNotNull(g_.CreateLoad(g_.getInt32Ty(), blocks_[id].waiting)),
                  blocks_[id].body, skip);
  g_.SetInsertPoint(skip);
  values_.discardDefinitionsOf(id);
  clearInputs(id);
  goToWaitingLanes(id);
}

/// Leaves `lanes` waiting at `to`, with their values for its phis. `predicates` are the same lanes
/// as a vector, if that is at hand.
void Control::send(BlockId from, BlockId to, Value* lanes, Value* predicates) {
  const bool joins = plan_.shapes.divergence().joins(from, to);
  const size_t index = ir::incomingIndex(function_, from, to);
  for (const ir::Value phi : function_.blocks[to].phis) {
    Value* value = values_.formOf(phi, function_[phi].operands[index]);
    if (joins) {
      Value* others = g_.CreateLoad(value->getType(), inputs_[phi]);
      value = predicates && !plan_.isMask(phi) ? g_.CreateSelect(predicates, value, others)
                                               : g_.blend(lanes, value, others);
    }
    g_.CreateStore(value, inputs_[phi]);
  }
  Value* waiting = blocks_[to].waiting;
  g_.CreateStore(joins ? g_.CreateOr(lanes, g_.CreateLoad(g_.getInt32Ty(), waiting)) : lanes,
                 waiting);
}

/// All the active lanes take one edge.
void Control::goOn(BlockId from, BlockId to) {
  send(from, to, g_.active);
  const std::vector<BlockId>& waiting = plan_.shapes.divergence().waiting(from);
  if (waiting.empty() || to <= waiting.front())
    g_.CreateBr(blocks_[to].body);
  else
    goToWaitingLanes(from);
}

void Control::goToWaitingLanes(BlockId from, BlockId firstTarget) {
  const std::vector<BlockId>& waiting = plan_.shapes.divergence().waiting(from);
  const BlockId next = waiting.empty() ? firstTarget : std::min(firstTarget, waiting.front());
  g_.CreateBr(next == ir::noBlock ? outside_.finished : blocks_[next].check);
}

void Control::emitTerminator(BlockId id) {
  const ir::Inst& inst = function_.terminator(id);
  switch (inst.op) {
  case Op::Jump:
    if (function_.isLatch(id)) leaveIfStopped(id);
    for (const Plan::Relay& relay : region_.relays)
      if (relay.loop.latch == id) return emitRelay(relay);
    return goOn(id, function_.blocks[id].successors[0]);
  case Op::Branch: return emitBranch(id, inst.operands[0]);
  case Op::Exit:
    if (!plan_.schedulesItself()) {
      Value* live = warpField(offsetof(WarpFrame, live));
      g_.store(g_.CreateAnd(g_.load(g_.getInt32Ty(), live), g_.CreateNot(g_.active)), live);
    }
    return goToWaitingLanes(id);
  case Op::Trap: g_.callOut(function_.blocks[id].body.back(), {}); return g_.returnFault();
  default: return emitSuspension(id, inst);
  }
}

void Control::leaveIfStopped(BlockId latch) {
  Value* flag = g_.blockField(g_.getPtrTy(), offsetof(machine::BlockFrame, stopped));
  llvm::BasicBlock* leave = g_.newBlock("stopped");
  g_.expect(g_.CreateIsNull(g_.CreateLoad(g_.getInt8Ty(), flag, true)), leave);
  const Gang::InsertPointGuard guard(g_);
  g_.SetInsertPoint(leave);
  g_.callOut(function_.blocks[latch].body.back(), {});
  g_.returnFault();
}

/// The way back round the loop, and the ways out of it and in again between turns.
void Control::emitRelay(const Plan::Relay& relay) {
  const auto [header, latch] = relay.loop;
  const auto read = [&](Value* variable) { return g_.CreateLoad(heldBy(variable), variable); };
  send(latch, header, g_.active);
  // A gang that is divided keeps its turn.
  Value* elsewhere = g_.getInt32(0);
  for (const BlockId other : plan_.shapes.divergence().waiting(latch))
    elsewhere = g_.CreateOr(elsewhere, read(blocks_[other].waiting));
  Value* passes = g_.CreateAdd(read(passes_), g_.getInt32(1));
  g_.CreateStore(passes, passes_);
  llvm::BasicBlock *leave = g_.newBlock("handOver"), *enter = g_.newBlock("takeOver");
  g_.branchLikely(g_.CreateOr(g_.CreateICmpULT(passes, g_.getInt32(relay.passes)),
                              g_.CreateIsNotNull(elsewhere)),
                  blocks_[header].body, leave);

  llvm::SmallVector<Value*> variables{blocks_[header].waiting};
  for (const ir::Value phi : function_.blocks[header].phis) variables.push_back(inputs_[phi]);
  for (const ir::Value value : plan_.shapes.liveAt(header))
    if (Value* variable = values_.variableOf(value)) variables.push_back(variable);
  // The largest first, so that each is aligned.
  const auto bytesOf = [](Value* variable) -> uint64_t {
    return ceilDiv(heldBy(variable)->getPrimitiveSizeInBits().getFixedValue(), uint64_t{8});
  };
  std::ranges::sort(variables, std::greater(), bytesOf);
  size_t offset = plan_.relayOffset();
  for (Value* variable : variables) {
    g_.SetInsertPoint(leave);
    g_.store(read(variable), g_.at(g_.registers, offset));
    g_.SetInsertPoint(enter);
    g_.CreateStore(g_.load(heldBy(variable), g_.at(g_.registers, offset)), variable);
    offset += bytesOf(variable);
  }
  g_.CreateBr(blocks_[header].body);
  dispatch_->addCase(g_.getInt32(latch), enter);
  g_.SetInsertPoint(leave);
  g_.store(g_.getInt32(latch), g_.at(g_.registers, plan_.turnOffset()));
  g_.CreateStore(g_.getTrue(), outside_.someWait);
  g_.CreateBr(outside_.finished);
}

void Control::emitBranch(BlockId id, ir::Value condition) {
  const std::vector<BlockId>& targets = function_.blocks[id].successors;
  if (id == region_.guard) {
    Value* allWork = region_.worksIfTrue ? g_.active : g_.getInt32(0);
    g_.CreateStore(g_.CreateICmpNE(g_.CreateAnd(g_.active, values_.bits(condition)), allWork),
                   outside_.restAreIdle);
  }
  if (plan_.shapes.branchDiverges(id)) {
    Value* taken = g_.CreateAnd(g_.active, values_.bits(condition));
    Value* predicates = g_.isFull() ? values_.vector(condition) : nullptr;
    send(id, targets[0], taken, predicates);
    send(id, targets[1], g_.CreateXor(g_.active, taken),
         predicates ? g_.CreateNot(predicates) : nullptr);
    return goToWaitingLanes(id, std::min(targets[0], targets[1]));
  }
  // Fetched here, the phis' values serve both edges.
  for (const BlockId target : targets)
    for (const ir::Value phi : function_.blocks[target].phis)
      values_.held(function_[phi].operands[ir::incomingIndex(function_, id, target)]);
  llvm::BasicBlock* edges[] = {g_.newBlock(), g_.newBlock()};
  g_.CreateCondBr(values_.held(condition), edges[0], edges[1]);
  for (const size_t i : {0, 1}) {
    g_.SetInsertPoint(edges[i]);
    goOn(id, targets[i]);
  }
}

/// As the interpreter decides it.
Value* Control::heeds(const ir::Inst& yield) {
  const auto read = [&](Value* field) { return g_.load(g_.getInt32Ty(), field); };
  Value* counter = warpField(offsetof(WarpFrame, patience));
  Value* left = read(counter);
  if (yield.kind<ir::YieldKind>() == ir::YieldKind::Work) {
    Value *endurance = warpField(offsetof(WarpFrame, endurance)),
          *enduring = warpField(offsetof(WarpFrame, enduring));
    Value* endures = g_.CreateICmpNE(g_.active, read(warpField(offsetof(WarpFrame, live))));
    Value* before = read(enduring);
    g_.store(g_.CreateSelect(endures, g_.active, before), enduring);
    Value* strength = g_.CreateSelect(g_.CreateICmpEQ(before, g_.active), read(endurance),
                                      g_.getInt32(machine::yieldEndurance));
    left = g_.CreateSelect(endures, strength, left);
    counter = g_.CreateSelect(endures, endurance, counter);
  }
  Value* isLast = g_.CreateICmpEQ(left, g_.getInt32(1));
  g_.store(g_.CreateSelect(isLast, g_.getInt32(machine::yieldPatience),
                           g_.CreateSub(left, g_.getInt32(1))),
           counter);
  return isLast;
}

void Control::emitSuspension(BlockId id, const ir::Inst& inst) {
  if (inst.op == Op::Barrier) return recordStop(id, inst);
  for (const ir::Value operand : inst.operands) values_.held(operand);
  llvm::BasicBlock* stop = plan_.suspends(id) ? g_.newBlock("stop") : nullptr;
  if (inst.op == Op::Yield) {
    g_.expect(g_.CreateNot(heeds(inst)), stop);
  } else if (stop) {
    Value* live = g_.load(g_.getInt32Ty(), warpField(offsetof(WarpFrame, live)));
    g_.expect(g_.CreateNot(missesMember(g_, values_, inst, live)), stop);
  }

  if (const auto receiver = receiverOf(function_, id + 1)) {
    Value* result = emitCollective(g_, values_, inst);
    const bool spreads = !result->getType()->isVectorTy() && !values_.shape(*receiver).linear;
    g_.CreateStore(spreads ? g_.splat(result) : result, inputs_[*receiver]);
  }
  goOn(id, id + 1);

  if (!stop) return;
  g_.SetInsertPoint(stop);
  recordStop(id, inst);
}

void Control::recordStop(BlockId id, const ir::Inst& inst) {
  if (plan_.schedulesItself()) g_.CreateStore(g_.getInt32(id + 1), outside_.nextPoint);
  if (plan_.scheduling() == Plan::Scheduling::InStep) {
    for (const ir::Value value : plan_.shapes.liveAt(id + 1))
      if (Value* carried = outside_.after.lookup(value))
        g_.CreateStore(values_.held(value), carried);
    return goToWaitingLanes(id);
  }
  Value* record = g_.registers;
  if (!plan_.schedulesItself()) {
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      if (function_.constantOf(inst.operands[i])) continue;
      Value* wide = g_.CreateZExt(values_.vector(inst.operands[i]), g_.vectorOf(g_.getInt64Ty()));
      g_.storeActive(wide,
                     warpField(offsetof(WarpFrame, operands) + i * sizeof(WarpFrame::operands[0])));
    }
    Value* counter = warpField(offsetof(WarpFrame, stopCount));
    Value* count = g_.load(g_.getInt32Ty(), counter);
    g_.store(g_.CreateAdd(count, g_.getInt32(1)), counter);
    record = g_.laneAt(warpField(offsetof(WarpFrame, stops)),
                       g_.getIntNTy(8 * sizeof(machine::Group)), count);
  }
  g_.store(g_.getInt32(id + 1), g_.at(record, offsetof(machine::Group, point)));
  g_.store(g_.active, g_.at(record, offsetof(machine::Group, lanes)));
  goToWaitingLanes(id);
}

} // namespace heddle::jit
