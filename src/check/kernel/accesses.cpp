// The part of BlockCheck that takes a warp's loads and stores apart into spans.
#include "check/kernel/block_check.h"

#include "check/kernel/strays.h"
#include "check/kernel/usual_access.h"

namespace heddle::check {
namespace {

/// Whether all the lanes store to one place, as those of an OpenMP thread do outside `simd`.
bool storesAsOne(const WarpAccess& access) {
  const uint64_t address = access.addressIn(std::countr_zero(access.event.lanes));
  bool alike = !access.probe.reads && address - ir::windowOf(ir::Space::Local) >= ir::windowBytes;
  machine::forEachLane(alike ? access.event.lanes : 0,
                       [&](unsigned lane) { alike &= access.addressIn(lane) == address; });
  return alike;
}

} // namespace

void BlockCheck::access(const machine::Event& event) {
  machine::withWideVectors([this, &event] {
    const Probe& probe = probes_[event.probe];
    if (covers_.taints && probe.reads && probe.kind == ProbeKind::Access)
      for (size_t i = 0; i < probe.elements; ++i)
        for (size_t at = 0; at < warpSize * sizeof(uint32_t); at += sizeof(machine::Words))
          machine::storeVector(event.results[i].bytes + at, machine::Words{});
    const WarpAccess access(probe, event);
    if (grid_.kernel.dialect == Dialect::OpenMp && !std::has_single_bit(event.lanes) &&
        storesAsOne(access)) {
      machine::Event first = event;
      first.lanes &= -first.lanes;
      return this->access(first);
    }
    if (const LaneMask rest = takeUsual(access)) accessLanes(access, rest);
  });
}

LaneMask BlockCheck::takeUsual(const WarpAccess& access) {
  const Probe& probe = access.probe;
  const machine::Event& event = access.event;
  const bool isLoneAtomic = probe.reads && probe.writes && probe.computed && !probe.isAsync() &&
                            !causality_.hasClocks() && !ir::releases(probe.ordering.semantics);
  const bool synchronises =
      covers_.races && (probe.ordering.onMbarrier || (probe.isStrong() && !isLoneAtomic));
  if (probe.kind != ProbeKind::Access || synchronises ||
      (probe.reads && probe.writes && !probe.computed) ||
      (probe.writes && covers_.taints && access.storesUndefined()) || !access.hasOneRoot())
    return event.lanes;

  const auto first = static_cast<unsigned>(std::countr_zero(event.lanes));
  const Target* target =
      locator_.find(event.probe, {access.rootIn(first), access.addressIn(first), probe.bytes()});
  if (!target || target->space == ir::Space::Param ||
      (target->shadow && target->shadow != &shadow_))
    return event.lanes;
  if (probe.scatters) target->noteScatter();
  const bool mayRace = covers_.races && !probe.isRuntime;
  const bool keepsCells = mayRace && target->hasCells;
  const std::optional<QuickAccess> records =
      keepsCells ? races_.quickAccessFor(event.probe) : std::nullopt;
  if (keepsCells && (!records || !target->memory)) return event.lanes;
  return takeUsualLanes({access, *target, covers_.taints,
                         mayRace && target->space == ir::Space::Global ? &grid_.shadow : nullptr,
                         records ? &*records : nullptr});
}

[[gnu::noinline]] void BlockCheck::accessLanes(const WarpAccess& access, LaneMask lanes) {
  while (lanes != 0) {
    const Run run = access.firstRunOf(lanes);
    // The machine refuses one that is misaligned.
    if (run.address % access.probe.bytes() == 0) accessRun(access, run);
    lanes &= ~run.lanes();
  }
}

void BlockCheck::accessRun(const WarpAccess& access, Run run) {
  const Probe& probe = access.probe;
  const machine::Event& event = access.event;
  const Reach reach{access.rootIn(run.lane), run.address, access.bytesOf(run)};
  const Target* target = locator_.find(event.probe, reach);
  if (!target) {
    // GCC's libatomic swaps the whole word around a narrow value.
    if (probe.isRuntime && reach.bytes <= 8 &&
        locator_.find(event.probe, {reach.root, run.address, 1}))
      return;
    if (run.count == 1 && probe.kind == ProbeKind::Access)
      stray(probe, event.firstThread + run.lane, reach);
    for (unsigned i = 0; run.count > 1 && i < run.count; ++i)
      accessLanes(access, 1U << (run.lane + i));
    return;
  }
  const Span span{probe,
                  event.probe,
                  *target,
                  run.address,
                  reach.bytes,
                  event.firstThread + run.lane,
                  static_cast<unsigned>(std::countr_zero(probe.bytes())),
                  run.shares ? run.count : 1,
                  probe.writes && event.isScalar(2)};
  if (probe.kind == ProbeKind::Access) {
    if (target->shadow && target->shadow->hasExited && covers_.bounds)
      reportExitedPeer(reporter_, span);
    if (probe.scatters) target->noteScatter();
    if (probe.reads && covers_.taints) values_.load(span, event, run.lane);
    if (probe.writes && covers_.noteWrites) values_.store(span, event, run.lane);
  }
  if (!covers_.races || target->space > ir::Space::Shared) return;
  if (probe.ordering.onMbarrier) return useMbarriers(span);

  const bool hasRead = probe.follows || probe.kind == ProbeKind::Acquire;
  if (hasRead && probe.isStrong() && (grid_.kernel.acquires || probe.observes)) acquire(span);
  if (probe.kind == ProbeKind::Access && !probe.isRuntime) {
    std::byte buffer[WarpAccess::mostBytes];
    races_.access(span, probe.reads ? nullptr : access.storedBy(run, buffer));
  }
  if (!probe.isStrong()) return;
  if (hasRead && probe.observes && !probe.isRuntime) races_.observe(span);
  if (!hasRead && probe.writes &&
      (causality_.hasClocks() || grid_.kernel.polls || ir::releases(probe.ordering.semantics)))
    synchronisation_.release(span);
}

void BlockCheck::acquire(const Span& span) {
  for (uint64_t offset = 0; offset < span.bytes; offset += span.probe.bytes()) {
    const Span part = span.part(offset, span.probe.bytes());
    synchronisation_.acquire(part.threads(), span.probe, part.address);
  }
}

void BlockCheck::useMbarriers(const Span& span) {
  for (uint64_t offset = 0; offset < span.bytes; offset += span.probe.bytes()) {
    const Span part = span.part(offset, span.probe.bytes());
    if (span.probe.writes)
      synchronisation_.resetMbarrier(part.address);
    else
      synchronisation_.testMbarrier(part.threads(), part.address);
  }
}

/// The warp does this as one, so its lanes are ordered around it.
void BlockCheck::moveFragment(const Probe& probe, const machine::Event& event) {
  const ir::FragmentForm form = probe.form;
  const bool byLane = form.op >= ir::MatrixOp::LoadRows;
  const unsigned count = byLane || !form.transposed ? form.rows() : form.columns();
  const uint64_t bytes =
      byLane ? ir::tileRowBytes
             : uint64_t{form.transposed ? form.rows() : form.columns()} * form.elementBytes;
  uint32_t taint = event.lanes == ~LaneMask{0} ? ~0U : 0;
  for (unsigned lane = 0; probe.writes && lane < warpSize; ++lane)
    taint = std::min(taint, event.operand<uint32_t>(3, lane));

  if (event.lanes == ~LaneMask{0}) {
    const Threads warp = Threads::of(event.firstThread, event.lanes);
    if (covers_.races) causality_.syncWarp(warp);
    for (unsigned line = 0; line < count; ++line) {
      const unsigned lane = byLane ? line : 0;
      const uint64_t address =
          event.operand<uint64_t>(0, lane) + (byLane ? 0 : line * event.operand<uint64_t>(2, 0));
      const auto span = spanOf(event.probe, event.firstThread,
                               {event.operand<uint64_t>(1, lane), address, bytes});
      if (probe.reads && taint != 0)
        taint = span && covers_.taints ? values_.taintOfWhole(*span) : 0;
      if (span && probe.writes && covers_.noteWrites) values_.fill(*span, taint);
      if (span && covers_.races && span->target.space <= ir::Space::Shared) races_.access(*span);
    }
    if (covers_.races) causality_.syncWarp(warp);
  }
  event.results[0].fill(ir::Type::I32, taint);
}

} // namespace heddle::check
