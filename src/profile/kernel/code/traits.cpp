// Finds the ways in which a kernel's course can depend on more than its launch.
#include "profile/kernel/code/lister.h"

#include "ir/matrix.h"

#include <algorithm>
#include <span>

namespace heddle::profile {
namespace {

using ir::Op;
using ir::Value;

std::span<const Value> placeOfMatrix(const ir::Inst& call) {
  return std::span(call.operands).first(ir::placeOperands(call.optionsAs<ir::MatrixOp>()));
}

bool followsData(const ir::Function& function) {
  const std::vector<bool> loaded = findDependents(function, [](const ir::Inst& inst) {
    return inst.op == Op::Load || inst.op == Op::Atomic || inst.op == Op::Call ||
           inst.op == Op::Clock ||
           (inst.op == Op::Special &&
            inst.kind<ir::SpecialRegister>() == ir::SpecialRegister::GridNumber);
  });
  bool follows = false;
  function.forEach([&](ir::BlockId, Value value) {
    const ir::Inst& inst = function[value];
    follows |= (inst.op == Op::Branch || ir::isAccess(inst.op)) && loaded[inst.operands[0]];
    if (inst.op != Op::Call) return;
    // Where a copy or a texture leads may be in a descriptor.
    follows |= inst.kind<ir::Service>() != ir::Service::Matrix ||
               std::ranges::any_of(placeOfMatrix(inst), [&](Value part) { return loaded[part]; });
  });
  return follows;
}

/// A loop that also computes something is working, even if it looks at a flag.
void findWaits(Lister& lister) {
  constexpr float longestWait = 32;
  Listing& listing = lister.listing;
  std::vector<Cost> bodies(listing.blocks.size());
  for (const Instruction& instruction : listing.instructions)
    if (const ir::BlockId loop = listing.blocks[instruction.block].loop; loop != none)
      bodies[loop] += instruction.cost;
  for (ir::BlockId id = 0; id < listing.blocks.size(); ++id) {
    const ir::Inst& last = lister.function.terminator(id);
    const ir::BlockId loop = listing.blocks[id].loop;
    if (last.op != Op::Yield || last.kind<ir::YieldKind>() != ir::YieldKind::Spin || loop == none)
      continue;
    // A sleep yields once before its own loop.
    if (!listing.blocks[id + 1].isLatch &&
        Mnemonic(lister.function.origins[last.origin].text).is({"nanosleep"}))
      continue;
    listing.blocks[loop].spins =
        bodies[loop].issues <= longestWait && bodies[loop].fp32Flops + bodies[loop].fp64Flops == 0;
  }
}

} // namespace

std::vector<bool> findDependents(const ir::Function& function, bool (*isSource)(const ir::Inst&)) {
  std::vector<bool> depends(function.insts.size());
  for (Value value = 0; value < depends.size(); ++value) depends[value] = isSource(function[value]);
  for (bool changed = true; std::exchange(changed, false);)
    function.forEach([&](ir::BlockId id, Value value) {
      const ir::Inst& inst = function.makerOf(value, id);
      if (!depends[value] &&
          std::ranges::any_of(inst.operands, [&](Value operand) { return depends[operand]; }))
        depends[value] = changed = true;
    });
  return depends;
}

void findTraits(Lister& lister) {
  const ir::Function& function = lister.function;
  Listing& listing = lister.listing;
  findWaits(lister);
  listing.followsData = followsData(function);
  const std::vector<uint32_t> uses = function.useCounts();
  function.forEach([&](ir::BlockId id, Value value) {
    const ir::Inst& inst = function[value];
    listing.callsRuntime |=
        inst.op == Op::Call && (inst.kind<ir::Service>() == ir::Service::Printf ||
                                inst.kind<ir::Service>() == ir::Service::Runtime);
    if (inst.op == Op::Add && function[inst.operands[0]].op == Op::Clock &&
        Mnemonic(function.origins[inst.origin].text).is({"nanosleep"}))
      listing.instructions[lister.owners[value]].sleepNanoseconds =
          static_cast<uint32_t>(function.constantOf(inst.operands[1]).value_or(0));
    if (inst.space > ir::Space::Global) return;
    const bool isExchange = inst.op == Op::Atomic && uses[value] != 0;
    listing.seesOrder |= isExchange || (inst.op == Op::Load && inst.ordered);
    listing.hasQueue |= isExchange && listing.blocks[id].loop != none;
  });
}

} // namespace heddle::profile
