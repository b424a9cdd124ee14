#include "jit/loops.h"

#include "ir/induction.h"
#include "jit/lock_step.h"

#include <algorithm>

namespace heddle::jit {
namespace {

using ir::BlockId;

bool isGlobalAccess(const ir::Inst& inst) {
  return ir::isAccess(inst.op) && inst.space == ir::Space::Global;
}

bool isWithin(int64_t step, uint64_t bytes) {
  return static_cast<uint64_t>(step) + bytes <= 2 * bytes;
}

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
      if (!isGlobalAccess(plan.function[value])) continue;
      const Site& site = plan.sites[plan.sites.numberOf(value)];
      if (!site.isLinear() || site.stride == 0 || site.stride > site.bytes) continue;
      const auto step = induction.stepOf(plan.function[value].operands[0]);
      // A processor's prefetcher follows shorter steps.
      count += step && (step->isOpen || !isWithin(step->constant, 2 * site.span));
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
size_t bytesLiveAt(const Plan& plan, BlockId header) {
  size_t bytes = 0;
  for (const auto* values : {&plan.shapes.liveAt(header), &plan.function.blocks[header].phis})
    for (const ir::Value value : *values)
      bytes += size_t{ir::bytesOf(plan.function[value].type)} *
               (plan.shapes[value].linear ? 1 : plan.width);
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

std::vector<bool> findWalks(const ir::Function& function) {
  std::vector<bool> walks(function.blocks.size());
  const std::vector<BlockId> homes = function.homes();
  for (const ir::Loop loop : ir::findLoops(function)) {
    if (anyBlockOf(loop, [&](BlockId id) { return id != loop.latch && function.isLatch(id); }))
      continue;
    const ir::Induction induction(function, homes, loop);
    walks[loop.latch] =
        std::ranges::any_of(function.blocks[loop.header].body, [&](ir::Value value) {
          if (!isGlobalAccess(function[value])) return false;
          const auto step = induction.stepOf(function[value].operands[0]);
          return step && !step->isOpen && !step->wraps && step->constant != 0;
        });
  }
  return walks;
}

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
    const size_t inTurn =
        std::max(usualRows, bytesLiveAt(plan, loop.header) / (sizeof(float) * plan.width));
    if (rows != 0 && inTurn <= mostRows && !seemsShort(plan, induction, loop) &&
        !showsOrderFrom(plan, loop.header))
      relays.push_back({loop, std::max(static_cast<unsigned>(inTurn) / rows, 1U)});
  }
  return relays;
}

} // namespace heddle::jit
