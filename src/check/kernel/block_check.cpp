#include "check/kernel/block_check.h"

#include "check/kernel/strays.h"
#include "check/transfers.h"

#include <fmt/format.h>

namespace heddle::check {

BlockCheck::BlockCheck(GridCheck& grid, machine::BlockFrame& frame)
    : grid_(grid), probes_(grid.kernel.probes), covers_(grid.kernel.covers), reporter_(grid, frame),
      shadow_(frame, covers_, grid.warps),
      causality_(grid.warps, grid.kernel.narrowest, grid.kernel.dialect == Dialect::OpenMp) {}

void BlockCheck::start() {
  shadow_.clear();
  if (covers_.barriers) barriers_.start();
  if (!covers_.races) return;
  causality_.start(reporter_.block());
  synchronisation_.start();
}

void BlockCheck::finish() {
  barriers_.finish();
  shadow_.hasExited = true;
  grid_.checker.findings.log().endBlocks(1);
}

void BlockCheck::observe(const machine::Event& event) {
  const Probe& probe = probes_[event.probe];
  switch (probe.kind) {
  case ProbeKind::Access:
  case ProbeKind::Acquire: return access(event);
  case ProbeKind::Fragment: return moveFragment(probe, event);
  case ProbeKind::Written:
    return event.results[0].fill(ir::Type::I32,
                                 shadow_.definedAtStart(grid_.kernel.objects[probe.object],
                                                        grid_.launch.dynamicSharedBytes));
  case ProbeKind::Use: return values_.use(probe, event);
  case ProbeKind::Members: return barriers_.checkMembers(probe, event);
  case ProbeKind::Rejoin:
    return barriers_.rejoin(Threads::of(event.firstThread, event.lanes), event.probe);
  case ProbeKind::Call:
    call_ = event.probe;
    machine::forEachLane(event.lanes, [&](unsigned lane) {
      for (const size_t end : {0, 1}) callRoots_[end][lane] = event.operand<uint64_t>(end, lane);
    });
    return;
  default: return synchronise(probe, event);
  }
}

void BlockCheck::synchronise(const Probe& probe, const machine::Event& event) {
  const Threads threads = Threads::of(event.firstThread, event.lanes);
  const ir::Completion line = probe.ordering.completion;
  const auto word = [&](size_t index) {
    return event.operand<uint32_t>(index, std::countr_zero(event.lanes));
  };
  // Calls `visit(threads, value)` for each value that lanes have for the first operand.
  const auto byOperand = [&]<class T>(T, auto visit) {
    for (LaneMask rest = event.lanes; rest != 0;) {
      const T value = event.operand<T>(0, std::countr_zero(rest));
      LaneMask alike = event.isScalar(0) && event.stride == 0 ? rest : 0;
      machine::forEachLane(rest & ~alike, [&](unsigned lane) {
        alike |= LaneMask{event.operand<T>(0, lane) == value} << lane;
      });
      visit(Threads::of(event.firstThread, alike), value);
      rest &= ~alike;
    }
  };
  if (probe.kind == ProbeKind::Depart && covers_.barriers && word(1) == 0)
    barriers_.depart(threads, event.probe);
  if (!covers_.races) return;
  switch (probe.kind) {
  case ProbeKind::Fence: return causality_.fence(threads, probe.ordering);
  case ProbeKind::Commit: return causality_.commit(threads, line);
  case ProbeKind::Wait: return causality_.awaitGroups(threads, line, word(0));
  case ProbeKind::ArriveAfter:
    return byOperand(uint64_t{}, [&](Threads some, uint64_t mbarrier) {
      synchronisation_.sendToMbarrier(mbarrier, causality_.copiesSoFar(some, line), false);
    });
  case ProbeKind::Arrive: return synchronisation_.arrive(threads, word(0), word(1), probe.waits);
  case ProbeKind::Depart: return synchronisation_.depart(threads, word(0));
  case ProbeKind::ClusterArrive: return synchronisation_.arriveAtCluster(threads, probe);
  case ProbeKind::ClusterWait: return synchronisation_.leaveClusterWait(threads);
  case ProbeKind::WarpSync:
    return byOperand(LaneMask{}, [&](Threads some, LaneMask members) {
      synchronisation_.leaveWarpSync(some, members);
    });
  default: return causality_.meet(threads);
  }
}

void BlockCheck::stray(const Probe& probe, uint32_t thread, Reach reach) {
  if (!covers_.bounds) return;
  reportStray(reporter_, locator_, probe, thread, reach);
  reported_ = probe.origin;
}

std::optional<Span> BlockCheck::spanOf(uint32_t number, uint32_t thread, Reach reach) {
  const Probe& probe = probes_[number];
  if (const Target* target = locator_.find(number, reach))
    return Span{probe, number, *target, reach.address, reach.bytes, thread};
  stray(probe, thread, reach);
  return std::nullopt;
}

void BlockCheck::copies(uint32_t thread, uint64_t to, uint64_t from, uint64_t bytes) {
  if (bytes == 0) return;
  const unsigned lane = thread % warpSize;
  const auto source =
      from != 0 ? spanOf(call_ + 1, thread, {callRoots_[1][lane], from, bytes}) : std::nullopt;
  const auto destination =
      to != 0 ? spanOf(call_ + 2, thread, {callRoots_[0][lane], to, bytes}) : std::nullopt;
  for (const std::optional<Span>& span : {source, destination})
    if (span && covers_.races) races_.access(*span);
  if (!destination || !covers_.noteWrites || destination->probe.reads) return;
  if (source && covers_.taints)
    values_.copy(*destination, *source);
  else
    values_.fill(*destination, 0);
}

void BlockCheck::arrived(uint32_t firstThread, LaneMask lanes, uint64_t mbarrier, bool endsPhase) {
  if (!covers_.races) return;
  const Threads threads = Threads::of(firstThread, lanes);
  const ir::Completion line = probes_[call_].ordering.completion;
  Clock clock = causality_.snapshot(threads);
  if (line == ir::Completion::Mbarrier) clock |= causality_.copiesSoFar(threads, line);
  synchronisation_.sendToMbarrier(mbarrier, clock, endsPhase);
}

void BlockCheck::fills(uint32_t thread, uint64_t address, uint64_t bytes) {
  if (const auto span = spanOf(call_ + 2, thread, {0, address, bytes})) values_.fill(*span, 0);
}

void BlockCheck::prints(uint32_t thread, uint64_t address, uint64_t bytes) {
  if (const Target* target = covers_.taints ? locator_.find(call_, {0, address, bytes}) : nullptr)
    values_.print({probes_[call_], call_, *target, address, bytes, thread});
}

void BlockCheck::allocated(uint32_t thread, uint64_t address, uint64_t bytes) {
  const auto region = std::make_shared<Region>();
  region->start = address;
  region->bytes = std::max<uint64_t>(bytes, 1);
  region->kind = RegionKind::Heap;
  region->allocatedAt = reporter_.locate(probes_[call_], thread, "allocates it");
  trackDefinedness(grid_.checker, *region);
  grid_.checker.regions.add(region);
  if (covers_.races) grid_.shadow.forget(address, bytes);
}

void BlockCheck::frees(uint32_t thread, uint64_t address) {
  const Regions::Pointer region = grid_.checker.regions.at(address);
  const std::lock_guard lock(grid_.state.mutex);
  if (region && region->kind == RegionKind::Heap && region->start == address && !region->freed) {
    region->freedAt = reporter_.locate(probes_[call_], thread, "frees it");
    region->freed = true;
  } else if (covers_.bounds) {
    reportInvalidFree(reporter_, probes_[call_], thread, address);
    reported_ = probes_[call_].origin;
  }
}

void BlockCheck::noteStop() {
  grid_.state.explainedFault = true;
  grid_.checker.findings.log().notice(fmt::format(
      "{} was stopped, as a GPU would stop it, so later work in its context did not run",
      grid_.kernel.kernel));
}

void BlockCheck::faults(const machine::Operation& operation, unsigned lane, machine::FaultKind kind,
                        std::string_view what) {
  noteStop();
  const ir::Inst& inst = operation.inst;
  if (kind != machine::FaultKind::IllegalAddress)
    return reportFault(reporter_, operation, lane, kind, what);
  if (reported_ == inst.origin) return;
  // The probe of a load may come after it.
  const auto probe = std::ranges::find_if(probes_, [&](const Probe& each) {
    return each.origin == inst.origin && each.kind == ProbeKind::Access;
  });
  if (probe != probes_.end() && ir::isAccess(inst.op) && inst.space <= ir::Space::Global) {
    const Reach reach{0, operation.operand(0, lane), probe->bytes()};
    if (!locator_.find(0, reach))
      return reportStray(reporter_, locator_, *probe, operation.firstThread + lane, reach);
  }
  reportFault(reporter_, operation, lane, kind, what);
}

void BlockCheck::deadlocks(
    std::span<const std::pair<const machine::BlockFrame*, machine::Waiters>> waiters) {
  noteStop();
  barriers_.reportDeadlock(waiters);
}

} // namespace heddle::check
