// What the interpreter does before it runs a warp: listing a function's steps, and giving the
// leaves their values.
#include "base/bits.h"
#include "ir/graph.h"
#include "machine/grid_run.h"
#include "machine/interpreter.h"

#include <algorithm>

namespace heddle::machine {
namespace {

using ir::SpecialRegister;

uint64_t blockValue(const BlockFrame& block, const ir::Inst& leaf) {
  switch (leaf.op) {
  case ir::Op::Symbol: return block.symbols[leaf.imm];
  case ir::Op::Special: return block.specials[leaf.imm];
  case ir::Op::Param: {
    uint64_t value = 0;
    std::memcpy(&value, block.parameters + leaf.imm, ir::bytesOf(leaf.type));
    return value;
  }
  default: return leaf.imm;
  }
}

uint32_t threadValue(SpecialRegister which, Dim3 block, uint32_t thread) {
  if (which == SpecialRegister::Lane) return thread % warpSize;
  if (which == SpecialRegister::Warp) return thread / warpSize;
  return block.position(thread)[static_cast<unsigned>(which)];
}

} // namespace

Interpreter::Interpreter(const ir::Function& function)
    : function_(function), registers_(function), scratch_(registers_.addFrameSlot()),
      listings_(function.blocks.size()) {
  for (ir::BlockId id = 0; id < function.blocks.size(); ++id) {
    const ir::Block& block = function.blocks[id];
    listings_[id].steps = listSteps(block);
    for (size_t i = 0; i < block.successors.size(); ++i)
      listings_[id].edges[i] = listCopies(id, block.successors[i]);
  }
}

std::vector<Interpreter::Step> Interpreter::listSteps(const ir::Block& block) const {
  std::vector<Step> steps;
  for (const ir::Value value : block.body) {
    const ir::Inst& inst = function_[value];
    if (inst.op == ir::Op::Part) {
      Step& whole = steps.back();
      whole.buffers[whole.inst->operands.size() + inst.imm] = registers_.slots[value];
      continue;
    }
    Step step{&inst, ir::laneFunction(function_, inst), registers_.outlivesBlock[value], {}};
    const size_t count = inst.operands.size();
    for (size_t i = 0; i < 3 && count > 0; ++i)
      step.slots[i] = registers_.slots[inst.operands[i < count ? i : 0]];
    step.slots[3] = registers_.slots[value];
    if (!step.compute && !is(inst.op, ir::Terminator)) {
      for (const ir::Value operand : inst.operands)
        step.buffers.push_back(registers_.slots[operand]);
      step.buffers.push_back(registers_.slots[value]);
      step.buffers.resize(count + inst.count, scratch_);
    }
    steps.push_back(std::move(step));
  }
  return steps;
}

/// The phis of a block take their values together, so one that reads another goes by way of a
/// spare slot.
std::vector<Interpreter::Copy> Interpreter::listCopies(ir::BlockId from, ir::BlockId to) {
  const std::vector<ir::Value>& phis = function_.blocks[to].phis;
  const size_t index = ir::incomingIndex(function_, from, to);
  std::vector<ir::Value> sorted = phis;
  std::ranges::sort(sorted);
  std::vector<Copy> first, copies;
  for (const ir::Value phi : phis) {
    const ir::Value input = function_[phi].operands[index];
    if (input == phi) continue;
    Copy copy{registers_.slots[input], registers_.slots[phi], function_[phi].type};
    if (function_[input].op == ir::Op::Phi && std::ranges::binary_search(sorted, input)) {
      if (staging_.size() == first.size()) staging_.push_back(registers_.addFrameSlot());
      first.push_back({copy.from, staging_[first.size()], copy.type});
      copy.from = first.back().to;
    }
    copies.push_back(copy);
  }
  copies.insert(copies.begin(), first.begin(), first.end());
  return copies;
}

Code::Needs Interpreter::needs() const {
  return {registers_.poolSlots * sizeof(ir::Lanes), registers_.frameSlots * sizeof(ir::Lanes)};
}

void Interpreter::beginBlock(BlockFrame& block, WarpFrame* warps, bool fresh) const {
  const Dim3 size = block.grid->launch().block;
  for (const ir::Value value : registers_.leaves) {
    const ir::Inst& leaf = function_[value];
    const Slot slot = registers_.slots[value];
    if (slot & 1) {
      if (fresh || leaf.op == ir::Op::Special)
        reinterpret_cast<ir::Lanes*>(block.registers)[slot >> 1].fill(leaf.type,
                                                                      blockValue(block, leaf));
    } else if (fresh) {
      for (uint32_t thread = 0; thread < alignUp(size.volume(), warpSize); ++thread)
        reinterpret_cast<ir::Lanes*>(warps[thread / warpSize].registers)[slot >> 1].set(
            thread % warpSize, threadValue(leaf.kind<SpecialRegister>(), size, thread));
    }
  }
}

} // namespace heddle::machine
