#include "machine/warp_scheduler.h"

#include "base/bits.h"
#include "ir/print.h"
#include "machine/collectives.h"
#include "machine/grid_run.h"
#include "machine/operations.h"
#include "machine/shuffle.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace heddle::machine {
namespace {

constexpr LaneMask allLanes = ~LaneMask{0};

unsigned firstLane(Group group) { return static_cast<unsigned>(std::countr_zero(group.lanes)); }

/// Lanes that wait only for each other, at one instruction, but with masks that differ. PTX leaves
/// that undefined, and they meet all the same.
LaneMask lanesAtOdds(const Groups& blocked, const CollectiveOperands& operands, LaneMask present,
                     LaneMask live) {
  LaneMask kept = present;
  for (const Group group : blocked.all())
    forEachLane(group.lanes & present, [&](unsigned lane) {
      const auto members = static_cast<LaneMask>(operands.members[lane]);
      forEachLane(members & present & ~group.lanes, [&](unsigned other) {
        if (operands.members[other] != members) kept &= ~(LaneMask{1} << lane);
      });
    });
  return satisfiedLanes(operands, kept, live);
}

} // namespace

void WarpScheduler::start(const Code& code, BlockFrame& block, std::span<WarpFrame> frames) {
  code_ = &code;
  block_ = &block;
  barriers_ = {};
  seed_ = block.grid->options().shuffle;
  if (seed_) seed_ = nextSeed(*seed_, block.index);
  liveWarps_ = static_cast<uint32_t>(lowBits(static_cast<unsigned>(frames.size())));
  warps_.resize(frames.size());
  const auto threads = static_cast<unsigned>(block.grid->launch().block.volume());
  for (unsigned index = 0; index < frames.size(); ++index) {
    Warp& warp = warps_[index];
    warp.frame = &frames[index];
    warp.frame->live =
        static_cast<LaneMask>(lowBits(std::min(warpSize, threads - index * warpSize)));
    warp.frame->patience = yieldPatience;
    warp.frame->stopCount = warp.frame->enduring = 0;
    for (Groups* groups : {&warp.ready, &warp.yielded, &warp.blocked, &warp.awaitingCluster})
      groups->clear();
    warp.ready.add({0, warp.frame->live});
    warp.mingled = warp.arrived = 0;
  }
}

Progress WarpScheduler::run() {
  while (liveWarps_) {
    bool ran = false, yielded = false;
    if (seed_) seed_ = nextSeed(*seed_);
    for (size_t turn = 0; turn < warps_.size(); ++turn) {
      Warp& warp = warps_[seed_ ? shuffled(turn, warps_.size(), *seed_) : turn];
      warp.yielded.move(allLanes, warp.ready);
      if (warp.ready.empty()) continue;
      if (!runWarp(warp)) return Progress::Faulted;
      ran = true;
      yielded |= !warp.yielded.empty();
    }
    if (yielded) return Progress::Yielded;
    if (!ran) return Progress::Blocked;
  }
  return Progress::Finished;
}

bool WarpScheduler::runWarp(Warp& warp) {
  WarpFrame& frame = *warp.frame;
  do {
    while (!warp.ready.empty()) {
      Group group = warp.ready.takeEarliest();
      if (group.lanes & warp.mingled) {
        const LaneMask together = code_->compatibleLanes(frame, group);
        if (together != group.lanes) warp.ready.add({group.point, group.lanes & ~together});
        group.lanes = together;
        warp.mingled &= ~together;
      }
      if (!code_->resume(*block_, frame, group)) return false;
      collectStops(warp);
    }
  } while (meetAtCollectives(warp));

  if (frame.live)
    return !warp.yielded.empty() || !warp.awaitingCluster.empty() || arriveAtBarrier(warp);
  liveWarps_ &= ~(1U << frame.index);
  for (Barrier& barrier : barriers_) releaseIfFull(barrier);
  return true;
}

Groups& WarpScheduler::queueFor(Warp& warp, Group stop) {
  const ir::Inst& inst = suspension(stop);
  if (inst.op == ir::Op::Yield) return warp.yielded;
  const auto kind = inst.kind<ir::BarrierKind>();
  if (inst.op != ir::Op::Barrier || kind < ir::BarrierKind::ClusterArrive) return warp.blocked;
  if (kind == ir::BarrierKind::ClusterArrive) {
    warp.arrived |= stop.lanes;
    return warp.ready;
  }
  return stop.lanes & warp.arrived ? warp.awaitingCluster : warp.ready;
}

bool WarpScheduler::hasArrivedForCluster() const {
  return std::ranges::none_of(
      warps_, [](const Warp& warp) { return (warp.frame->live & ~warp.arrived) != 0; });
}

void WarpScheduler::openClusterBarrier() {
  for (Warp& warp : warps_) {
    warp.arrived = 0;
    warp.awaitingCluster.move(allLanes, warp.ready);
  }
}

void WarpScheduler::collectStops(Warp& warp) {
  WarpFrame& frame = *warp.frame;
  for (const Group stop : std::span(frame.stops, frame.stopCount)) {
    Groups& groups = queueFor(warp, stop);
    for (const Group other : groups.all())
      if (other.point == stop.point) warp.mingled |= other.lanes | stop.lanes;
    groups.add(stop);
  }
  frame.stopCount = 0;
}

const ir::Inst& WarpScheduler::suspension(Group group) const {
  return block_->function->terminator(group.point - 1);
}

uint64_t WarpScheduler::operandOf(const Warp& warp, Group group, size_t index,
                                  unsigned lane) const {
  const ir::Inst& inst = suspension(group);
  if (index >= inst.operands.size()) return 0;
  return block_->function->constantOf(inst.operands[index])
      .value_or(warp.frame->operands[index][lane]);
}

/// Lanes at different instructions of one kind and mask can meet, as they can on the GPU.
bool WarpScheduler::meetAtCollectives(Warp& warp) {
  for (const Group candidate : warp.blocked.all()) {
    const ir::Inst& inst = suspension(candidate);
    if (inst.op != ir::Op::Collective) continue;
    CollectiveOperands operands{};
    LaneMask present = 0;
    for (const Group group : warp.blocked.all()) {
      if (suspension(group).op != inst.op || suspension(group).imm != inst.imm) continue;
      present |= group.lanes;
      forEachLane(group.lanes, [&](unsigned lane) {
        operands.members[lane] = operandOf(warp, group, 0, lane);
        operands.values[lane] = operandOf(warp, group, 1, lane);
        operands.sources[lane] = operandOf(warp, group, 2, lane);
      });
    }
    LaneMask satisfied = agreeingLanes(operands, present, warp.frame->live);
    if (!satisfied) satisfied = lanesAtOdds(warp.blocked, operands, present, warp.frame->live);
    if (!satisfied) continue;
    exchange(inst.kind<ir::CollectiveKind>(), operands, satisfied, warp.frame->received);
    warp.blocked.move(satisfied, warp.ready);
    return true;
  }
  return false;
}

/// A barrier counts whole warps: this one, once all of its live lanes are there. False on a fault.
bool WarpScheduler::arriveAtBarrier(Warp& warp) {
  const Group lead = warp.blocked.all().back();
  const uint64_t id = operandOf(warp, lead, 0, firstLane(lead));
  uint32_t trueCount = 0;
  for (const Group group : warp.blocked.all()) {
    const ir::Inst& inst = suspension(group);
    if (inst.op != ir::Op::Barrier || operandOf(warp, group, 0, firstLane(group)) != id)
      return true;
    if (inst.kind<ir::BarrierKind>() == ir::BarrierKind::Count)
      forEachLane(group.lanes,
                  [&](unsigned lane) { trueCount += operandOf(warp, group, 2, lane); });
  }

  const ir::Inst& inst = suspension(lead);
  const uint64_t threads = operandOf(warp, lead, 1, firstLane(lead));
  if (id >= barriers_.size() || threads % warpSize != 0)
    return Operation{*block_, inst, warp.frame->index * warpSize}.fail(
        firstLane(lead), FaultKind::IllegalInstruction,
        fmt::format("barrier {} for {} threads: barriers go up to 15, and count multiples of 32",
                    id, threads));

  Barrier& barrier = barriers_[id];
  const uint32_t bit = 1U << warp.frame->index;
  barrier.warps |= bit;
  barrier.arrivals += 1;
  barrier.expected = static_cast<uint32_t>(threads / warpSize);
  barrier.trueCount += trueCount;
  if (inst.kind<ir::BarrierKind>() == ir::BarrierKind::Arrive)
    warp.blocked.move(allLanes, warp.ready);
  else
    barrier.waitingWarps |= bit;
  releaseIfFull(barrier);
  return true;
}

/// A barrier for the whole block does not wait for warps that have exited.
void WarpScheduler::releaseIfFull(Barrier& barrier) {
  if (barrier.arrivals == 0) return;
  const bool forAll = barrier.expected == 0 || barrier.expected == warps_.size();
  if (!(forAll && (liveWarps_ & ~barrier.warps) == 0) && barrier.arrivals != barrier.expected)
    return;
  forEachLane(barrier.waitingWarps, [&](unsigned index) {
    Warp& warp = warps_[index];
    std::ranges::fill(warp.frame->received, barrier.trueCount);
    warp.blocked.move(allLanes, warp.ready);
  });
  barrier = {};
}

std::vector<Waiters> WarpScheduler::waiters() const {
  std::map<ir::BlockId, Waiters> byPoint;
  for (const Warp& warp : warps_)
    for (const Groups* groups : {&warp.blocked, &warp.awaitingCluster, &warp.yielded})
      for (const Group group : groups->all()) {
        const Waiters first{&suspension(group), warp.frame->index * warpSize + firstLane(group), 0};
        byPoint.try_emplace(group.point, first).first->second.count += std::popcount(group.lanes);
      }
  std::vector<Waiters> all;
  all.reserve(byPoint.size());
  for (const auto& [point, threads] : byPoint) all.push_back(threads);
  return all;
}

std::string WarpScheduler::describeWaiting() const {
  std::string picture;
  for (const Waiters& threads : waiters()) {
    const ir::Inst& inst = *threads.inst;
    const ir::Origin& origin = block_->function->origins[inst.origin];
    const Dim3 first = block_->grid->launch().block.position(threads.first);
    picture +=
        fmt::format("\n  {} thread{} from ({},{},{}) {} at {}", threads.count,
                    threads.count == 1 ? "" : "s", first.x, first.y, first.z,
                    inst.op == ir::Op::Yield ? "spinning" : fmt::format("in `{}`", origin.text),
                    ir::describe(origin));
  }
  return picture;
}

} // namespace heddle::machine
