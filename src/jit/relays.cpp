#include "jit/relays.h"

#include "ir/induction.h"
#include "jit/lock_step.h"

#include <algorithm>

namespace heddle::jit {
namespace {

using ir::BlockId;

template <class Test> bool anyBlockOf(ir::Loop loop, Test test) {
  for (BlockId id = loop.header; id <= loop.latch; ++id)
    if (test(id)) return true;
  return false;
}

/// How many of a loop's accesses read or write a row, and a distant one on the next pass.
unsigned countStrides(const Plan& plan, const ir::Induction& induction, ir::Loop loop) {
  unsigned count = 0;
  for (BlockId id = loop.header; id <= loop.latch; ++id)
    for (const ir::Value value : plan.function.blocks[id].body) {
      const ir::Inst& inst = plan.function[value];
      if (!ir::isAccess(inst.op) || inst.space != ir::Space::Global) continue;
      const Site& site = plan.sites[plan.sites.numberOf(value)];
      if (!site.isRow()) continue;
      const auto step = induction.stepOf(inst.operands[0]);
      // A processor's prefetcher follows shorter steps.
      const auto reach = static_cast<int64_t>(2 * site.span);
      count += step && (step->isOpen || step->constant > reach || step->constant < -reach);
    }
  return count;
}

/// Whether a loop counts up to a small constant or down from a small number, as one that fills a
/// tile or does the remainder of an unrolled one does.
bool seemsShort(const Plan& plan, const ir::Induction& induction, ir::Loop loop) {
  constexpr uint64_t fewPasses = 8;
  const ir::Function& function = plan.function;
  const auto bounds = [&](ir::Value counter, ir::Value limit) {
    const auto step = induction.stepOf(counter);
    const auto end = function.constantOf(limit);
    if (!step || step->isOpen || step->constant == 0 || !end) return false;
    if (step->constant > 0) return *end != 0 && *end / step->constant <= fewPasses;
    if (function[counter].op == ir::Op::Add) counter = function[counter].operands[0];
    if (function[counter].op != ir::Op::Phi) return false;
    const size_t back = ir::incomingIndex(function, loop.latch, loop.header);
    return *end == 0 && plan.shapes[function[counter].operands[1 - back]].max <= fewPasses;
  };
  return anyBlockOf(loop, [&](BlockId id) {
    const ir::Inst& branch = function.terminator(id);
    const auto stays = [&](BlockId next) { return loop.contains(next); };
    if (branch.op != ir::Op::Branch || std::ranges::all_of(function.blocks[id].successors, stays))
      return false;
    const ir::Inst& test = function[branch.operands[0]];
    return ir::infoOf(test.op).signature == ir::Signature::Compare &&
           (bounds(test.operands[0], test.operands[1]) ||
            bounds(test.operands[1], test.operands[0]));
  });
}

/// What a gang must put aside between turns.
uint32_t bytesLiveAt(const Plan& plan, BlockId header) {
  uint32_t bytes = sizeof(uint32_t); // For its mask.
  for (const auto* values : {&plan.shapes.liveAt(header), &plan.function.blocks[header].phis})
    for (const ir::Value value : *values) bytes += plan.bytesOf(value);
  return bytes;
}

bool showsOrderFrom(const Plan& plan, BlockId header) {
  const std::vector<bool> after = plan.blocksAfter({header}, false);
  bool shows = false;
  plan.function.forEach([&](BlockId id, ir::Value value) {
    shows |= after[id] && showsOrder(plan.function[value], plan.isUsed(value));
  });
  return shows;
}

} // namespace

std::vector<Plan::Relay> findRelays(const Plan& plan) {
  // More rows at once than this would start to push each other out of the cache.
  constexpr size_t usualRows = 8, mostRows = 24;
  std::vector<Plan::Relay> relays;
  if (plan.gangs() == 1) return relays;
  const std::vector<BlockId> homes = plan.function.homes();
  std::vector<ir::Loop> loops = ir::findLoops(plan.function);
  std::erase_if(loops, [&](ir::Loop loop) {
    return anyBlockOf(loop, [&](BlockId id) { return plan.suspends(id); });
  });
  for (const ir::Loop loop : loops) {
    // LLVM cannot optimise a loop that is entered in the middle.
    const auto surrounds = [&](ir::Loop other) {
      return other.latch != loop.latch && other.contains(loop.header);
    };
    if (std::ranges::any_of(loops, surrounds)) continue;
    const ir::Induction induction(plan.function, homes, loop);
    const unsigned rows = countStrides(plan, induction, loop);
    // A turn should move no less than it takes to put the gang aside.
    const uint32_t bytes = bytesLiveAt(plan, loop.header);
    const size_t inTurn = std::max(usualRows, bytes / (sizeof(float) * plan.width));
    if (rows != 0 && inTurn <= mostRows && !seemsShort(plan, induction, loop) &&
        !showsOrderFrom(plan, loop.header))
      relays.push_back({loop, std::max(static_cast<unsigned>(inTurn) / rows, 1U), bytes});
  }
  return relays;
}

} // namespace heddle::jit
