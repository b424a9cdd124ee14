#include "check/probes/intent.h"

#include "ir/graph.h"

#include <algorithm>
#include <utility>

namespace heddle::check {

using ir::BlockId;
using ir::Op;
using ir::Value;

namespace {

/// These values and all that they are made from, back to the accesses that read them.
std::vector<bool> ancestry(const ir::Function& function, std::vector<Value> work) {
  const std::vector<BlockId> homes = function.homes();
  std::vector<bool> found(function.insts.size());
  while (!work.empty()) {
    const Value value = work.back();
    work.pop_back();
    if (found[value] || is(function[value].op, ir::Leaf)) continue;
    found[value] = true;
    const ir::Inst& inst = function.makerOf(value, homes[value]);
    if (!ir::isAccess(inst.op)) work.insert(work.end(), inst.operands.begin(), inst.operands.end());
  }
  return found;
}

/// The values for which `isSource` holds, and those made from them with no access between.
template <class Test> std::vector<bool> descent(const ir::Function& function, Test isSource) {
  std::vector<bool> found(function.insts.size());
  for (Value value = 0; value < found.size(); ++value) found[value] = isSource(function[value]);
  for (bool changed = true; std::exchange(changed, false);)
    function.forEach([&](BlockId, Value value) {
      const ir::Inst& inst = function[value];
      if (found[value] || ir::isAccess(inst.op) ||
          std::ranges::none_of(inst.operands, [&](Value operand) { return found[operand]; }))
        return;
      found[value] = changed = true;
    });
  return found;
}

const ir::Inst& unresized(const ir::Function& function, Value value) {
  while (ir::infoOf(function[value].op).signature == ir::Signature::Resize)
    value = function[value].operands[0];
  return function[value];
}

bool changesBitsOf(const ir::Function& function, Value value, Value address, unsigned depth = 0) {
  const ir::Inst& inst = unresized(function, value);
  if ((inst.op != Op::And && inst.op != Op::Or) || depth == 4) return false;
  const ir::Inst& first = unresized(function, inst.operands[0]);
  if (first.op == Op::Load)
    return first.operands[0] == address && function.constantOf(inst.operands[1]);
  return std::ranges::any_of(inst.operands, [&](Value operand) {
    return changesBitsOf(function, operand, address, depth + 1);
  });
}

/// The blocks from which an instruction that passes `test` can be reached.
template <class Test> std::vector<bool> leadingTo(const ir::Function& function, Test test) {
  std::vector<bool> leads(function.blocks.size());
  std::vector<BlockId> work;
  function.forEach([&](BlockId block, Value value) {
    if (test(function[value])) work.push_back(block);
  });
  while (!work.empty()) {
    const BlockId block = work.back();
    work.pop_back();
    if (!leads[block])
      std::ranges::copy(function.blocks[block].predecessors, std::back_inserter(work));
    leads[block] = true;
  }
  return leads;
}

} // namespace

Intent::Intent(const ir::Function& function)
    : signals_(function.insts.size()), polls_(function.insts.size()),
      inRecord_(function.insts.size()), merges_(function.insts.size()),
      scatters_(function.insts.size()), rejoins_(function.blocks.size()) {
  const std::vector<bool> fromData = descent(function, [](const ir::Inst& inst) {
    return inst.op == Op::Atomic || inst.op == Op::Received ||
           (inst.op == Op::Load && inst.space != ir::Space::Local);
  });
  std::vector<Value> expected, comparisons;
  function.forEach([&](BlockId, Value value) {
    const ir::Inst& inst = function[value];
    if (inst.op == Op::Atomic && inst.kind<ir::AtomicOp>() == ir::AtomicOp::CompareExchange)
      expected.push_back(inst.operands[1]);
    if (ir::infoOf(inst.op).signature == ir::Signature::Compare) comparisons.push_back(value);
    clearsBits_ |= inst.op == Op::Atomic && inst.kind<ir::AtomicOp>() == ir::AtomicOp::And;
    scatters_[value] = inst.op == Op::Store && fromData[inst.operands[0]];
    merges_[value] =
        inst.op == Op::Store && changesBitsOf(function, inst.operands[1], inst.operands[0]);
  });
  seeds_ = ancestry(function, expected);
  compared_ = ancestry(function, comparisons);
  findSignals(function);
  findRecords(function);
  findRejoins(function);
}

bool Intent::assignsBits(const ir::Inst& atomic) const {
  const auto kind = atomic.kind<ir::AtomicOp>();
  return kind == ir::AtomicOp::And || (kind == ir::AtomicOp::Or && clearsBits_);
}

void Intent::findSignals(const ir::Function& function) {
  std::vector<Value> data, exits, conditions;
  std::vector<bool> inLoop(function.blocks.size());
  for (const ir::Loop loop : ir::findLoops(function))
    for (BlockId id = loop.header; id <= loop.latch; ++id) {
      inLoop[id] = true;
      if (!std::ranges::all_of(function.blocks[id].successors,
                               [&](BlockId next) { return loop.contains(next); }))
        std::ranges::copy(function.terminator(id).operands, std::back_inserter(exits));
    }
  function.forEach([&](BlockId, Value value) {
    const ir::Inst& inst = function[value];
    if (inst.op == Op::Branch) conditions.push_back(inst.operands[0]);
    if (ir::isAccess(inst.op) || inst.op == Op::Call)
      std::ranges::copy(inst.operands, std::back_inserter(data));
  });
  const std::vector<bool> isData = ancestry(function, data), endsLoop = ancestry(function, exits),
                          steers = ancestry(function, conditions);
  const std::vector<bool> perThread = descent(function, [](const ir::Inst& inst) {
    return inst.op == Op::Special && inst.kind<ir::SpecialRegister>() <= ir::SpecialRegister::Lane;
  });
  function.forEach([&](BlockId block, Value value) {
    const ir::Inst& inst = function[value];
    // A block's flag has one address. An element for each thread is data, as in a search for the
    // largest.
    const bool isElement =
        inst.op == Op::Load && inst.space == ir::Space::Shared && perThread[inst.operands[0]];
    polls_[value] = inLoop[block] && endsLoop[value];
    signals_[value] = polls_[value] || (steers[value] && !isData[value] && !isElement);
  });
}

void Intent::findRecords(const ir::Function& function) {
  for (const ir::Block& block : function.blocks) {
    // The latest store from each base and line, and its offset.
    std::map<std::pair<Value, uint32_t>, std::pair<Value, uint64_t>> latest;
    for (const Value value : block.body) {
      const ir::Inst& inst = function[value];
      if (inst.op != Op::Store) continue;
      const ir::Inst& address = function[inst.operands[0]];
      const auto offset =
          address.op == Op::Add ? function.constantOf(address.operands[1]) : std::nullopt;
      const auto [entry, isNew] =
          latest.try_emplace({offset ? address.operands[0] : inst.operands[0],
                              function.origins[inst.origin].caller.number});
      const auto [before, offsetBefore] = std::exchange(entry->second, {value, offset.value_or(0)});
      constexpr uint64_t near = 64;
      const bool hasNeighbour = !isNew && offset.value_or(0) - offsetBefore + near <= 2 * near;
      if (hasNeighbour) inRecord_[before] = true;
      // `memcpy` is a loop of bytes.
      inRecord_[value] =
          hasNeighbour || inst.operands.size() > 2 || function.accessBytes(inst) == 1;
    }
  }
}

void Intent::findRejoins(const ir::Function& function) {
  const auto isBarrier = [&](const ir::Inst& inst) {
    return inst.op == Op::Barrier &&
           inst.kind<ir::BarrierKind>() < ir::BarrierKind::ClusterArrive &&
           function.origins[inst.origin].ordering.aligned &&
           function.constantOf(inst.operands[1]) == 0U;
  };
  const std::vector<bool> cooperates = leadingTo(function, [&](const ir::Inst& inst) {
    return isBarrier(inst) || (ir::isAccess(inst.op) && inst.space == ir::Space::Shared);
  });
  const std::vector<bool> works =
      leadingTo(function, [](const ir::Inst& inst) { return ir::isAccess(inst.op); });
  const std::vector<BlockId> dominators = ir::immediateDominators(function);
  for (BlockId join = 0; join < function.blocks.size(); ++join) {
    if (!works[join] && !cooperates[join]) continue;
    std::vector<Rejoin>& rejoins = rejoins_[join];
    for (BlockId id : function.blocks[join].predecessors)
      for (; id < join && id != dominators[join]; id = dominators[id]) {
        const Value last = function.blocks[id].body.back();
        if (isBarrier(function[last]) && std::ranges::count(rejoins, last, &Rejoin::barrier) == 0)
          rejoins.push_back({last, cooperates[join]});
      }
  }
}

} // namespace heddle::check
