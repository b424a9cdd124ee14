#include "machine/interpreter.h"

#include "machine/collectives.h"
#include "machine/operations.h"

#include <utility>

namespace heddle::machine {
namespace {

using ir::Lanes;
using ir::Op;

template <class T> void copyLanes(Lanes& to, const Lanes& from, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) { to.set(lane, from.get<T>(lane)); });
}

LaneMask trueLanes(const Lanes& predicate) {
  LaneMask lanes = 0;
  for (unsigned group = 0; group < warpSize / 8; ++group) {
    // The multiplication gathers the low bit of each byte in the top one.
    const uint64_t bytes = predicate.get<uint64_t>(group) & 0x0101010101010101;
    lanes |= static_cast<LaneMask>(bytes * 0x0102040810204080 >> 56) << 8 * group;
  }
  return lanes;
}

} // namespace

/// One call of `resume`.
class Interpreter::Turn {
public:
  Turn(const Interpreter& code, BlockFrame& block, WarpFrame& warp)
      : code_(code), block_(block), warp_(warp) {}

  /// The reconvergence rule: of the blocks where lanes wait, the first runs.
  bool run(Group start) {
    waiting_.add(start);
    while (!waiting_.empty()) {
      group_ = waiting_.takeEarliest();
      for (const Step& step : code_.listings_[group_.point].steps) {
        if (step.compute)
          compute(step);
        else if (!execute(step))
          return false;
      }
    }
    return true;
  }

private:
  Lanes& at(Slot slot) const { return bases_[slot & 1][slot >> 1]; }

  void copy(Lanes& to, const Lanes& from, ir::Type type, LaneMask lanes) const {
    const auto copyAs = [&]<class T>(T) {
      if (lanes == warp_.live)
        std::memcpy(&to, &from, warpSize * sizeof(T));
      else
        copyLanes<T>(to, from, lanes);
    };
    switch (ir::bytesOf(type)) {
    case 1: return copyAs(uint8_t{});
    case 2: return copyAs(uint16_t{});
    case 4: return copyAs(uint32_t{});
    default: return copyAs(uint64_t{});
    }
  }

  void compute(const Step& step) const {
    const bool blends = step.keepsOtherLanes && group_.lanes != warp_.live;
    Lanes& result = at(blends ? code_.scratch_ : step.slots[3]);
    const Lanes &a = at(step.slots[0]), &b = at(step.slots[1]), &c = at(step.slots[2]);
    if (step.inst->rounding == ir::Rounding::Nearest)
      step.compute(result, a, b, c);
    else
      ir::computeRounded(step.inst->rounding, step.compute, result, a, b, c);
    if (blends) copy(at(step.slots[3]), result, step.inst->type, group_.lanes);
  }

  bool execute(const Step& step) {
    const ir::Inst& inst = *step.inst;
    switch (inst.op) {
    case Op::Jump:
      if (block_.stopped->load(std::memory_order_relaxed) && code_.function_.isLatch(group_.point))
        return perform({block_, inst, warp_.index * warpSize, group_.lanes});
      follow(0, group_.lanes);
      break;
    case Op::Branch: {
      const LaneMask taken = trueLanes(at(step.slots[0]));
      follow(0, group_.lanes & taken);
      follow(1, group_.lanes & ~taken);
      break;
    }
    case Op::Exit: warp_.live &= ~group_.lanes; break;
    case Op::Yield:
      if (heeds(inst))
        suspend(step);
      else
        follow(0, group_.lanes);
      break;
    case Op::Barrier: suspend(step); break;
    case Op::Collective: meet(step); break;
    case Op::Received:
    case Op::ActiveMask:
      forEachLane(group_.lanes, [&](unsigned lane) {
        at(step.slots[3]).set(lane, inst.op == Op::Received ? warp_.received[lane] : group_.lanes);
      });
      break;
    default: {
      Lanes* buffers[mostBuffers];
      for (size_t i = 0; i < step.buffers.size(); ++i) buffers[i] = &at(step.buffers[i]);
      return perform({block_, inst, warp_.index * warpSize, group_.lanes, buffers,
                      buffers + inst.operands.size()});
    }
    }
    return true;
  }

  bool heeds(const ir::Inst& yield) {
    const bool endures =
        yield.kind<ir::YieldKind>() == ir::YieldKind::Work && group_.lanes != warp_.live;
    if (endures && std::exchange(warp_.enduring, group_.lanes) != group_.lanes)
      warp_.endurance = yieldEndurance;
    uint32_t& left = endures ? warp_.endurance : warp_.patience;
    if (--left != 0) return false;
    left = yieldPatience;
    return true;
  }

  void follow(size_t edge, LaneMask lanes) {
    if (!lanes) return;
    for (const Copy& phi : code_.listings_[group_.point].edges[edge])
      copy(at(phi.to), at(phi.from), phi.type, lanes);
    waiting_.add({code_.function_.blocks[group_.point].successors[edge], lanes});
  }

  void readOperand(const Step& step, size_t index, uint64_t* values) const {
    if (index >= step.inst->operands.size()) return;
    const ir::Type type = code_.function_[step.inst->operands[index]].type;
    const Lanes& operand = at(step.slots[index]);
    forEachLane(group_.lanes, [&](unsigned lane) { values[lane] = operand.get(type, lane); });
  }

  void suspend(const Step& step) {
    for (size_t i = 0; i < step.inst->operands.size(); ++i)
      if (!code_.function_.constantOf(step.inst->operands[i]))
        readOperand(step, i, warp_.operands[i]);
    warp_.stops[warp_.stopCount++] = {group_.point + 1, group_.lanes};
  }

  void meet(const Step& step) {
    CollectiveOperands operands;
    readOperand(step, 0, operands.members);
    if (agreeingLanes(operands, group_.lanes, warp_.live) != group_.lanes) return suspend(step);
    readOperand(step, 1, operands.values);
    readOperand(step, 2, operands.sources);
    exchange(step.inst->kind<ir::CollectiveKind>(), operands, group_.lanes, warp_.received);
    follow(0, group_.lanes);
  }

  const Interpreter& code_;
  BlockFrame& block_;
  WarpFrame& warp_;
  Lanes* bases_[2] = {reinterpret_cast<Lanes*>(warp_.registers),
                      reinterpret_cast<Lanes*>(block_.registers)};
  Groups waiting_;
  Group group_{};
};

bool Interpreter::resume(BlockFrame& block, WarpFrame& warp, Group group) const {
  return Turn(*this, block, warp).run(group);
}

} // namespace heddle::machine
