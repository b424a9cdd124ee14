#include "machine/scout.h"

#include "ir/graph.h"

#include <algorithm>

namespace heddle::machine {

using ir::BlockId;
using ir::Op;

class Scout::Walk {
public:
  Walk(const Scout& scout, const Launch& launch)
      : scout_(scout), function_(scout.function_), known_(scout.placeCount_) {
    for (const ir::Value leaf : scout.leaves_) at(leaf) = valueOf(function_[leaf], launch);
  }

  uint64_t run(uint64_t most) {
    uint64_t count = 0;
    for (BlockId id = 0; count <= most;) {
      count += function_.blocks[id].body.size();
      for (const Step& step : scout_.steps_[id]) at(step.value) = evaluate(step);
      const BlockId next = successorOf(id);
      if (next == ir::noBlock) break;
      follow(id, next);
      id = next;
    }
    return count;
  }

private:
  using Known = std::optional<uint64_t>;

  Known& at(ir::Value value) { return known_[scout_.places_[value]]; }

  static Known valueOf(const ir::Inst& leaf, const Launch& launch) {
    using enum ir::SpecialRegister;
    if (leaf.op == Op::Const) return leaf.imm;
    if (leaf.op == Op::Symbol) return std::nullopt;
    if (leaf.op == Op::Param) {
      uint64_t value = 0;
      std::memcpy(&value, launch.parameters.data() + leaf.imm, ir::bytesOf(leaf.type));
      return value;
    }
    const auto which = leaf.kind<ir::SpecialRegister>();
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (which <= Warp || which == along(BlockX, axis)) return 0;
      if (which == along(BlockSizeX, axis)) return launch.block[axis];
      if (which == along(GridSizeX, axis)) return launch.grid[axis];
    }
    return std::nullopt;
  }

  Known evaluate(const Step& step) {
    if (!step.compute) return std::nullopt;
    const ir::Inst& inst = function_[step.value];
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      const Known operand = at(inst.operands[i]);
      if (!operand) return std::nullopt;
      operands_[i].set(function_[inst.operands[i]].type, 0, *operand);
    }
    step.compute(result_, operands_[0], operands_[1], operands_[2]);
    return result_.get(inst.type, 0);
  }

  BlockId successorOf(BlockId id) {
    const std::vector<BlockId>& successors = function_.blocks[id].successors;
    // How long a loop waits says nothing about its work.
    if (function_.terminator(id).op == Op::Yield) return ir::noBlock;
    if (successors.size() < 2) return successors.empty() ? ir::noBlock : successors[0];
    if (const Known taken = at(function_.terminator(id).operands[0]))
      return successors[*taken == 0];
    // Out of a loop if it can; else into the side that comes first, which the other one skips.
    const auto [first, second] = std::minmax(successors[0], successors[1]);
    const BlockId end = scout_.loopEnds_[id];
    const bool firstExits = function_.blocks[first].successors.empty();
    return (end == ir::noBlock ? firstExits : second > end) ? second : first;
  }

  void follow(BlockId from, BlockId to) {
    const std::vector<ir::Value>& phis = function_.blocks[to].phis;
    if (phis.empty()) return;
    const size_t index = ir::incomingIndex(function_, from, to);
    incoming_.clear();
    for (const ir::Value phi : phis)
      if (scout_.places_[phi] != ir::noValue)
        incoming_.emplace_back(phi, at(function_[phi].operands[index]));
    for (const auto& [phi, value] : incoming_) at(phi) = value;
  }

  const Scout& scout_;
  const ir::Function& function_;
  std::vector<Known> known_;
  std::vector<std::pair<ir::Value, Known>> incoming_;
  ir::Lanes result_{}, operands_[3]{};
};

Scout::Scout(const ir::Function& function) : function_(function) {
  const std::vector<ir::Loop> loops = ir::findLoops(function);
  if (loops.empty()) return;
  loopEnds_.resize(function.blocks.size(), ir::noBlock);
  for (const ir::Loop loop : loops)
    for (BlockId id = loop.header; id <= loop.latch; ++id)
      loopEnds_[id] = std::min(loopEnds_[id], loop.latch);

  places_.resize(function.insts.size(), ir::noValue);
  std::vector<ir::Value> work;
  for (BlockId id = 0; id < function.blocks.size(); ++id)
    if (function.terminator(id).op == Op::Branch)
      work.push_back(function.terminator(id).operands[0]);
  while (!work.empty()) {
    const ir::Value value = work.back();
    work.pop_back();
    if (places_[value] != ir::noValue) continue;
    places_[value] = placeCount_++;
    const ir::Inst& inst = function[value];
    if (is(inst.op, ir::Leaf)) leaves_.push_back(value);
    if (is(inst.op, ir::Pure) || inst.op == Op::Phi)
      work.insert(work.end(), inst.operands.begin(), inst.operands.end());
  }
  steps_.resize(function.blocks.size());
  function.forEach([&](BlockId id, ir::Value value) {
    if (places_[value] != ir::noValue && function[value].op != Op::Phi)
      steps_[id].push_back({value, ir::laneFunction(function, function[value])});
  });
}

uint64_t Scout::countOperations(const Launch& launch, uint64_t most) const {
  return steps_.empty() ? 0 : Walk(*this, launch).run(most);
}

} // namespace heddle::machine
