#include "ir/member_masks.h"

#include "ir/lanes.h"

#include <algorithm>
#include <map>

namespace heddle::ir {
namespace {

/// Computes, for one warp, what follows from its threads' indices alone, as a tile's mask does.
class WarpConstants {
public:
  WarpConstants(const Function& function, Dim3 block, uint32_t firstThread)
      : function_(function), block_(block), firstThread_(firstThread) {}

  /// Null if the value depends on anything else.
  const Lanes* of(Value value, unsigned depth = 0) {
    constexpr unsigned deepest = 16;
    if (const auto found = known_.find(value); found != known_.end()) return &found->second;
    const Inst& inst = function_[value];
    if (depth == deepest) return nullptr;
    if (inst.op == Op::Phi) // One that closes a loop changes nothing.
      return std::ranges::count(inst.operands, inst.operands[0]) == std::ssize(inst.operands)
                 ? of(inst.operands[0], depth + 1)
                 : nullptr;

    Lanes result{};
    if (inst.op == Op::Const) {
      result.fill(inst.type, inst.imm);
    } else if (inst.op == Op::Special && inst.kind<SpecialRegister>() <= SpecialRegister::Lane) {
      const bool isLane = inst.kind<SpecialRegister>() == SpecialRegister::Lane;
      for (unsigned lane = 0; lane < warpSize; ++lane)
        result.set(lane, isLane ? lane : block_.position(firstThread_ + lane)[inst.imm]);
    } else if (infoOf(inst.op).signature < Signature::Float1) {
      const Lanes* operands[3];
      for (size_t i = 0; i < 3; ++i) {
        operands[i] = of(inst.operands[i % inst.operands.size()], depth + 1);
        if (!operands[i]) return nullptr;
      }
      laneFunction(function_, inst)(result, *operands[0], *operands[1], *operands[2]);
    } else {
      return nullptr;
    }
    return &known_.emplace(value, result).first->second;
  }

private:
  const Function& function_;
  Dim3 block_;
  uint32_t firstThread_;
  std::map<Value, Lanes> known_;
};

bool agree(const Lanes& masks, uint64_t lanes) {
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const auto mask = masks.get<uint32_t>(lane);
    for (unsigned other = 0; other < lanes; ++other)
      if ((mask >> other & 1) != 0 && masks.get<uint32_t>(other) != mask) return false;
  }
  return true;
}

/// Each lane that a vote or a match names has been given the same result.
bool isMaskFoundBefore(const Function& function, Value members, BlockId user) {
  if (function[members].op != Op::Received) return false;
  for (BlockId id = user; id > 0; --id) {
    if (function.blocks[id].body.front() != members) continue;
    const Inst& source = function.terminator(id - 1);
    const auto kind = source.kind<CollectiveKind>();
    return source.op == Op::Collective &&
           (kind == CollectiveKind::Ballot || kind == CollectiveKind::Match);
  }
  return false;
}

} // namespace

bool masksAgree(const Function& function, const Shapes& shapes, Dim3 block,
                const Inst& collective) {
  const Value members = collective.operands[0];
  if (shapes[members].isUniform()) return true;
  for (uint32_t first = 0; first < block.volume(); first += warpSize) {
    WarpConstants constants(function, block, first);
    const Lanes* masks = constants.of(members);
    if (!masks || !agree(*masks, std::min<uint64_t>(warpSize, block.volume() - first)))
      return false;
  }
  return true;
}

bool mayPartAt(const Function& function, const Shapes& shapes, Dim3 block, BlockId id) {
  const Inst& inst = function.terminator(id);
  return inst.op == Op::Collective && !masksAgree(function, shapes, block, inst) &&
         !isMaskFoundBefore(function, inst.operands[0], id);
}

} // namespace heddle::ir
