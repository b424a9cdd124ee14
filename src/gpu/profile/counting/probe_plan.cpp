#include "gpu/profile/counting/probe_plan.h"

#include "base/stable_sort.h"
#include "gpu/profile/counting/instructions.h"
#include "ir/matrix.h"
#include "profile/kernel/counting/counts.h"

#include <algorithm>

namespace heddle::gpu::counting {
namespace {

using ir::Op;
using profile::Memory;
using profile::none;
using When = Anchor::When;

/// A basic block runs just when an instruction does that left one of its operations there.
class AnchorFinder {
public:
  AnchorFinder(const ir::Function& function, const Origins& origins)
      : function_(function), origins_(origins), guards_(function.origins.size(), ir::noBlock) {
    for (ir::BlockId id = 0; id < function.blocks.size(); ++id)
      if (const ir::Inst& last = function.terminator(id);
          last.op == Op::Branch && last.origin != 0 && origins.instructions[last.origin]->guard)
        guards_[last.origin] = std::min(guards_[last.origin], id);
  }

  std::optional<Anchor> find(ir::BlockId id) const {
    const ir::Block& block = function_.blocks[id];
    const ir::Inst& last = function_.terminator(id);
    if (endsInGuard(id)) return Anchor{last.origin, When::Always};
    for (const ir::Value value : std::views::reverse(block.body))
      if (const ir::Inst& inst = function_[value]; inst.origin != 0 && staysInPlace(inst.op))
        return Anchor{inst.origin, conditionOf(inst)};

    if (block.predecessors.size() == 1) {
      const ir::BlockId before = block.predecessors[0];
      if (!endsInGuard(before)) return std::nullopt;
      const ir::Inst& guard = function_.terminator(before);
      const bool holds = function_.blocks[before].successors[guard.imm] == id;
      return Anchor{guard.origin, holds ? When::GuardHolds : When::GuardFails};
    }
    // It had only moves, and its jump has the origin of the last. A latch is in no PTX at all.
    if (last.op != Op::Jump || last.origin == 0 || function_.isLatch(id)) return std::nullopt;
    return Anchor{last.origin, When::Always};
  }

private:
  bool endsInGuard(ir::BlockId id) const { return guards_[function_.terminator(id).origin] == id; }

  static bool staysInPlace(Op op) {
    return op != Op::Jump && op != Op::Exit && op != Op::Yield && op != Op::Canonical &&
           op != Op::Probe;
  }

  When conditionOf(const ir::Inst& inst) const {
    if (isSizedCopy(*origins_.instructions[inst.origin])) {
      if (inst.op == Op::Store) return When::CopyIsWhole;
      if (inst.op == Op::Call) return When::CopyIsShort;
    }
    return When::GuardHolds;
  }

  const ir::Function& function_;
  const Origins& origins_;
  std::vector<ir::BlockId> guards_; ///< The block that tests each origin's guard.
};

void findCounters(ProbePlan& plan, const ir::Function& function, const profile::Listing& listing,
                  const Origins& origins) {
  const AnchorFinder finder(function, origins);
  std::vector<std::optional<Anchor>> anchors(function.blocks.size());
  for (ir::BlockId id = 1; id < anchors.size(); ++id) anchors[id] = finder.find(id);

  // A block without an anchor has no instruction either, and is taken to run as its dominator does.
  plan.counterOf.assign(anchors.size(), none);
  const auto counterOf = [&](ir::BlockId id) {
    while (id != 0 && !anchors[id]) id = listing.blocks[id].dominator;
    if (const std::optional<Anchor> anchor = anchors[id]; anchor && plan.counterOf[id] == none) {
      plan.counterOf[id] = static_cast<uint32_t>(plan.counters.size());
      plan.counters.push_back(*anchor);
    }
    return plan.counterOf[id];
  };
  for (const auto& [header, issues] : profile::loopLengths(listing))
    if (const uint32_t counter = counterOf(header); counter != none)
      plan.loops.emplace_back(counter, issues);
  // Blocks in loops are the likeliest to be hot, and so have first call on shared memory.
  for (const bool inLoop : {true, false}) {
    for (ir::BlockId id = 0; id < anchors.size(); ++id)
      if ((listing.blocks[id].loop != none) == inLoop) plan.counterOf[id] = counterOf(id);
    if (inLoop) plan.repeatingCounters = plan.counters.size();
  }
}

/// The shortest loops are likely to be the innermost.
void findHeld(ProbePlan& plan, const profile::Listing& listing, const Origins& origins,
              Draft& draft) {
  constexpr size_t mostHeld = 8;
  bool exitsInCallee = false;
  for (const Routine& callee : draft.routines().subspan(1))
    forEachInstruction(callee, [&](uint32_t, const ptx::Instruction& instruction) {
      exitsInCallee |= instruction.opcode == "exit";
    });
  if (exitsInCallee) return;

  std::map<ir::BlockId, ir::BlockId> lengths;
  std::vector<ir::BlockId> inLoops;
  for (ir::BlockId id = 0; id < listing.blocks.size(); ++id)
    if (const ir::BlockId loop = listing.blocks[id].loop; loop != none)
      lengths[loop] = inLoops.emplace_back(id) - loop;
  stableSort(inLoops, std::less{},
             [&](ir::BlockId id) { return lengths[listing.blocks[id].loop]; });
  for (const ir::BlockId id : inLoops)
    if (const uint32_t counter = plan.counterOf[id];
        counter != none && plan.held.size() < mostHeld &&
        origins.positions[plan.counters[counter].origin].routine == 0)
      plan.held.insert(counter);
}

bool canReach(std::optional<ptx::Space> space, Memory memory) {
  return !space || memory == (space == ptx::Space::Shared ? Memory::Shared : Memory::Global);
}

void findGauges(ProbePlan& plan, const ir::Function& function, const profile::Listing& listing,
                const Origins& origins, Draft& draft) {
  std::map<uint32_t, const ir::Inst*> calls;
  function.forEach([&](ir::BlockId, ir::Value value) {
    if (const ir::Inst& inst = function[value]; inst.op == Op::Call) calls[inst.origin] = &inst;
  });
  std::map<uint32_t, uint32_t> rows;
  for (uint32_t number = 0; number < listing.probes.size(); ++number) {
    const profile::Probe& probe = listing.probes[number];
    if (probe.sites.empty()) continue;
    const profile::Site& first = listing.sites[probe.sites[0]];
    const uint32_t origin = listing.instructionOf(first).origin;
    const ptx::Instruction& instruction = *origins.instructions[origin];
    Gauge gauge{.probe = number,
                .anchor = {origin, When::GuardHolds},
                .period = 1U << (probe.tally.bucketShift + probe.tally.bucketBits)};
    if (isSizedCopy(instruction))
      gauge.anchor.when = first.isAsync ? When::CopyIsShort : When::CopyIsWhole;
    if (first.isFragment) {
      gauge.firstRow = ir::tileRows * rows[origin]++;
      gauge.rowStride = function.constantOf(calls.at(origin)->operands[1]);
    }
    plan.copiesTensors |= hasModifier(instruction, "tensor");

    // Some instructions name their space, though the IR gives them a generic address.
    const bool isBulk = probe.kind == profile::Probe::Kind::BeforeBulkCopy;
    const Address address = addressOf(draft.routines()[origins.positions[origin].routine],
                                      instruction, first.action == profile::Action::Store);
    for (const Memory memory : {Memory::Global, Memory::Local, Memory::Shared, Memory::Constant}) {
      gauge.memory = memory;
      gauge.sites = probe.sites;
      std::erase_if(gauge.sites,
                    [&](uint32_t site) { return listing.sites[site].memory != memory; });
      if (!gauge.sites.empty() &&
          (isBulk || probe.space != ir::Space::Generic || canReach(address.space, memory)))
        plan.gauges.push_back(gauge);
    }
  }
}

} // namespace

ProbePlan::ProbePlan(const ir::Function& function, const profile::Listing& listing,
                     const Origins& origins, Draft& draft) {
  findCounters(*this, function, listing, origins);
  findHeld(*this, listing, origins, draft);
  findGauges(*this, function, listing, origins, draft);
  stableSort(gauges, std::less{}, [](const Gauge& gauge) {
    return std::pair(gauge.memory != Memory::Global, gauge.memory != Memory::Local);
  });
  globalGauges = std::ranges::count(gauges, Memory::Global, &Gauge::memory);
  tracedGauges = globalGauges + std::ranges::count(gauges, Memory::Local, &Gauge::memory);
}

} // namespace heddle::gpu::counting
