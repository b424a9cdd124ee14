#include "ir/shapes.h"

#include "base/bits.h"
#include "ir/liveness.h"
#include "ir/member_masks.h"

#include <bit>

namespace heddle::ir {
namespace {

Shape varying(const Shape& shape) { return {.zeros = shape.laneZeros(), .max = shape.max}; }

/// What holds of a value that may have either shape.
Shape meet(const Shape& a, const Shape& b) {
  const uint64_t max = std::max(a.max, b.max);
  if (a.linear && b.linear && a.stride == b.stride)
    return {true, a.stride, std::min(a.zeros, b.zeros), max};
  return {.zeros = std::min(a.laneZeros(), b.laneZeros()), .max = max};
}

} // namespace

unsigned Shape::laneZeros() const {
  return std::min<unsigned>(zeros, std::countr_zero(static_cast<uint64_t>(stride)));
}

std::optional<unsigned> Shape::laneBits(unsigned width, unsigned typeBits) const {
  if (!linear || stride < 0 || stride > INT32_MAX) return std::nullopt;
  const auto bits = static_cast<unsigned>(std::bit_width(uint64_t(stride) * (width - 1)));
  return bits <= zeros && bits < typeBits ? std::optional(bits) : std::nullopt;
}

Shapes::Shapes(const Function& function, Dim3 block, unsigned width)
    : function_(function), block_(block), width_(width), homes_(function.homes()),
      live_(liveValues(function)), shapes_(function.insts.size()), reached_(function.insts.size()),
      blended_(function.insts.size()), divergentBranch_(function.blocks.size()),
      divergence_(function, divergentBranch_) {
  for (Value value = 0; value < shapes_.size(); ++value) {
    if (!is(function[value].op, Leaf)) continue;
    shapes_[value] = ofOther(noBlock, function[value]);
    reached_[value] = true;
  }
  do {
    while (updateValues()) {
    }
  } while (updateControl());
}

bool Shapes::updateValues() {
  bool changed = false;
  const auto isReached = [&](Value operand) -> bool { return reached_[operand]; };
  function_.forEach([&](BlockId block, Value value) {
    const Inst& inst = function_[value];
    const bool isPhi = inst.op == Op::Phi;
    if (inst.type == Type::Void || !(isPhi ? std::ranges::any_of(inst.operands, isReached)
                                           : std::ranges::all_of(inst.operands, isReached)))
      return;
    Shape shape = isPhi ? ofPhi(block, inst) : ofOther(block, inst);
    if (blended_[value]) shape = varying(shape);
    if (reached_[value]) {
      // A bound that grows may grow for ever, round a loop.
      if (isPhi && shape.max > shapes_[value].max) shape.max = lowBits(bitsOf(inst.type));
      shape = meet(shape, shapes_[value]);
      if (shape == shapes_[value]) return;
    }
    shapes_[value] = shape;
    reached_[value] = changed = true;
  });
  return changed;
}

bool Shapes::updateControl() {
  bool changed = false;
  for (BlockId id = 0; id < function_.blocks.size(); ++id) {
    const Inst& terminator = function_.terminator(id);
    if (terminator.op != Op::Branch || divergentBranch_[id]) continue;
    if (!shapes_[terminator.operands[0]].isUniform()) divergentBranch_[id] = changed = true;
  }
  if (changed) {
    divergence_ = Divergence(function_, divergentBranch_);
    for (BlockId id = 0; id < function_.blocks.size(); ++id)
      for (const Value value : live_[id])
        if (divergence_.joins(homes_[value], id)) blended_[value] = true;
  }
  if (width_ != warpSize) return changed;
  const std::vector<bool> before = blended_;
  blendWhatPartsMake();
  return changed || blended_ != before;
}

/// Once some lanes have suspended and others gone on, each part makes its own "uniform" values.
/// They must be kept for each lane, or the parts could not run as one when they meet.
void Shapes::blendWhatPartsMake() {
  std::vector<bool> apart(function_.blocks.size());
  std::vector<BlockId> work;
  const auto spreadFrom = [&](BlockId id, bool goesOn) {
    if (goesOn) std::ranges::copy(function_.blocks[id].successors, std::back_inserter(work));
    std::ranges::copy(divergence_.waiting(id), std::back_inserter(work));
  };
  const auto reunites = [&](const Inst& inst) {
    return inst.op == Op::Barrier ? inst.kind<BarrierKind>() < BarrierKind::ClusterArrive
                                  : inst.op == Op::Collective &&
                                        function_.constantOf(inst.operands[0]) == lowBits(warpSize);
  };
  for (BlockId id = 0; id < apart.size(); ++id) {
    const Inst& inst = function_.terminator(id);
    if (is(inst.op, Suspends) &&
        (!divergence_.onlyExitsWait(function_, id) || mayPartAt(function_, *this, block_, id)))
      spreadFrom(id, !reunites(inst));
  }
  while (!work.empty()) {
    const BlockId id = work.back();
    work.pop_back();
    if (!apart[id]) spreadFrom(id, !reunites(function_.terminator(id)));
    apart[id] = true;
  }
  for (BlockId id = 0; id < apart.size(); ++id) {
    if (!apart[id] || !is(function_.terminator(id).op, Suspends)) continue;
    for (const Value value : live_[id + 1])
      if (apart[homes_[value]] && !isFixed(value)) blended_[value] = true;
  }
}

/// Whether a value is made from the leaves alone, and so is the same whenever it is made.
bool Shapes::isFixed(Value value, unsigned depth) const {
  const Inst& inst = function_[value];
  return is(inst.op, Pure) && depth < 8 &&
         std::ranges::all_of(
             inst.operands, [&](Value operand) { return isFixed(operand, depth + 1); });
}

Shape Shapes::ofPhi(BlockId block, const Inst& phi) const {
  std::optional<Shape> shape;
  bool mixesLanes = false;
  for (size_t i = 0; i < phi.operands.size(); ++i) {
    mixesLanes |= divergence_.joins(function_.blocks[block].predecessors[i], block);
    const Value input = phi.operands[i];
    if (reached_[input]) shape = meet(shape.value_or(shapes_[input]), shapes_[input]);
  }
  return mixesLanes ? varying(shape.value_or(Shape{})) : shape.value_or(Shape{});
}

Shape Shapes::ofOther(BlockId block, const Inst& inst) const {
  const auto unknown = [&](bool uniform) {
    if (width_ <= 1 && inst.op != Op::Param) uniform = width_ != wholeBlock;
    return Shape{.linear = uniform, .max = lowBits(bitsOf(inst.type))};
  };
  switch (inst.op) {
  case Op::Const: return {true, 0, static_cast<unsigned>(std::countr_zero(inst.imm)), inst.imm};
  case Op::Special: return ofSpecial(inst.kind<SpecialRegister>());
  case Op::Symbol: return {.linear = true, .zeros = std::countr_zero(symbolAlignment)};
  case Op::Param:
  case Op::ActiveMask:
  case Op::Clock: return unknown(true);
  case Op::Probe: return unknown(inst.operands.empty());
  case Op::Load:
  case Op::Part: {
    const Inst& load = inst.op == Op::Part ? function_[inst.operands[0]] : inst;
    if (load.op != Op::Load) return unknown(false);
    // One address in local memory, which a generic one may be, is a different word in each lane.
    const bool perLane = load.space == Space::Local || load.space == Space::Generic;
    return unknown(!perLane && shapes_[load.operands[0]].isUniform());
  }
  case Op::Received: {
    const Inst& source = function_.terminator(function_.blocks[block].predecessors[0]);
    if (source.op == Op::Barrier) return unknown(true);
    const auto kind = source.kind<CollectiveKind>();
    const Value decider = source.operands[kind == CollectiveKind::Shuffle ? 2 : 0];
    return unknown(kind != CollectiveKind::Match && shapes_[decider].isUniform());
  }
  default:
    return is(inst.op, Pure) ? shapeOfPure(function_, inst, shapes_, width_) : unknown(false);
  }
}

Shape Shapes::ofSpecial(SpecialRegister which) const {
  if (width_ <= 1 && which <= SpecialRegister::Warp) {
    const uint64_t count =
        which < SpecialRegister::Lane ? block_[static_cast<unsigned>(which)] : warpSize;
    return {.linear = width_ != wholeBlock, .max = count - 1};
  }
  const auto widthBits = static_cast<unsigned>(std::countr_zero(width_));
  const bool oneRow = block_.y == 1 && block_.z == 1;
  switch (which) {
  case SpecialRegister::ThreadX:
    if (!oneRow && block_.x % width_ != 0) return {.max = block_.x - 1};
    return {true, 1, widthBits, block_.x - 1};
  case SpecialRegister::ThreadY: return {.linear = block_.x % width_ == 0, .max = block_.y - 1};
  case SpecialRegister::ThreadZ:
    return {.linear = block_.x * block_.y % width_ == 0, .max = block_.z - 1};
  case SpecialRegister::Lane: return {true, 1, widthBits, warpSize - 1};
  default: return {.linear = true, .max = lowBits(32)};
  }
}

} // namespace heddle::ir
