#include "check/races/conflicts.h"

#include <fmt/format.h>

namespace heddle::check {
namespace {

using ir::Completion;

bool reaches(ir::Scope scope, Nearness nearness) {
  return nearness <= Nearness::Block || scope == ir::Scope::Device ||
         (scope == ir::Scope::Cluster && nearness == Nearness::Cluster);
}

/// Whether the earlier access could have come second, and would then have been unordered.
bool lacksFenceInLock(const Conflict& conflict) {
  const auto isFenced = [&](const Probe& probe) {
    return probe.locking != Locking::Unfenced &&
           reaches(static_cast<ir::Scope>(static_cast<unsigned>(probe.locking) -
                                          static_cast<unsigned>(Locking::ForBlock)),
                   conflict.nearness);
  };
  return conflict.earlier.locking != Locking::None && conflict.later.locking != Locking::None &&
         !(isFenced(conflict.earlier) && isFenced(conflict.later));
}

/// The memory model counts a volatile access as relaxed, and so allows all of these. That is how a
/// flag is meant to work. But data that threads pass this way, with nothing to say when it is
/// ready, arrives by luck. It is an error where the code shows that luck was not meant: within a
/// warp or shared memory, or beside flags and fences that fail to order it.
Verdict judgeVolatile(const Conflict& conflict, const KernelProbes& kernel) {
  const Probe &a = conflict.earlier, &b = conflict.later;
  if ((a.reads && a.isSignal) || (b.reads && b.isSignal)) return Verdict::Allowed;
  if (conflict.seen) return lacksFenceInLock(conflict) ? Verdict::Volatile : Verdict::Allowed;
  const bool areVolatile = a.isVolatile() && b.isVolatile();
  if (a.writes && b.writes) {
    if (conflict.sameValue) return Verdict::Allowed;
    return areVolatile && kernel.acquires ? Verdict::Race : Verdict::Volatile;
  }
  const Probe& reader = a.writes ? b : a;
  if (!reader.isVolatile() || reader.seedsSwap) return Verdict::Allowed;
  const bool isNear =
      conflict.nearness == Nearness::Warp || conflict.target.space == ir::Space::Shared;
  return areVolatile && (isNear || kernel.acquires || kernel.signals) ? Verdict::Race
                                                                      : Verdict::Volatile;
}

/// For the threads of a block that hold copies of one element (probes/replicas.h).
std::optional<Verdict> judgeReplicas(const Conflict& conflict) {
  const Probe &a = conflict.earlier, &b = conflict.later;
  if (conflict.nearness > Nearness::Block || !a.isPlain() || !b.isPlain()) return std::nullopt;
  // Threads that both store are no replicas, and lose an update even if their values agree.
  if (a.update != ir::noValue && a.update == b.update)
    return a.writes && b.writes ? Verdict::Race : Verdict::Allowed;
  // Every copy is stored as a tensor changes layout. What `stmatrix` stores is not known here.
  if (conflict.target.space == ir::Space::Shared && a.writes && b.writes &&
      (conflict.sameValue || (a.kind == ProbeKind::Fragment && a.site == b.site)))
    return Verdict::Allowed;
  return std::nullopt;
}

std::string_view verbOf(const Probe& probe) {
  if (probe.ordering.completion != Completion::Nothing)
    return probe.writes ? "starts a copy into" : "starts a copy from";
  if (probe.reads && probe.writes) return "atomically updates";
  return probe.writes ? "writes" : "reads";
}

std::string_view helpWithDirectives(const Conflict& conflict) {
  if (conflict.dialect == Dialect::OpenAcc)
    return "give the variable a reduction or private clause, or update it with `acc atomic`; if "
           "the "
           "loop's iterations depend on each other, mark it seq";
  if (conflict.nearness == Nearness::Grid)
    return "give the variable a reduction or private clause, or update it with `omp atomic`; no "
           "barrier orders different teams";
  return "give the variable a reduction or private clause, update it with `omp atomic` or in `omp "
         "critical`, or put a barrier between them";
}

std::string_view helpForRace(const Conflict& conflict) {
  if (conflict.dialect != Dialect::Cuda) return helpWithDirectives(conflict);
  const Probe &a = conflict.earlier, &b = conflict.later;
  switch (a.ordering.completion) {
  case Completion::Group:
    return "wait for the copy with __pipeline_wait_prior or cp.async.wait_group, and only then "
           "__syncthreads(); a barrier alone does not wait for it";
  case Completion::BulkGroup:
    return "wait for the copy with cp.async.bulk.wait_group before the barrier";
  case Completion::Mbarrier: return "wait on the copy's mbarrier first";
  case Completion::Nothing: break;
  }
  if (lacksFenceInLock(conflict))
    return "call __threadfence() after taking the lock, as well as before giving it up";
  if (conflict.seen)
    return "call __threadfence() after reading the flag, or read it with memory_order_acquire";
  if (a.isStrong() != b.isStrong())
    return "make both accesses atomic, or order them; only the end of a kernel, or a grid-wide "
           "sync, orders different blocks";
  switch (conflict.nearness) {
  case Nearness::Warp:
    return "put __syncwarp() between them, or __syncthreads() if other warps take part; if "
           "several threads update one element, use an atomic";
  case Nearness::Block:
    return "put __syncthreads() between them; if several threads update one element, use an atomic";
  case Nearness::Cluster: return "put cluster.sync() between them";
  case Nearness::Grid: break;
  }
  return "write to a second buffer, split the kernel in two, or use an atomic; to pass data behind "
         "a flag, call __threadfence() both before setting it and after reading it";
}

struct Wording {
  std::string_view rule, what, help;
};

Wording wordingOf(const Conflict& conflict, Verdict verdict) {
  switch (verdict) {
  case Verdict::NarrowScope:
    return {"narrow-scope", "an atomic's scope leaves out another block that uses",
            "use the device's scope: atomicAdd, say, and not atomicAdd_block"};
  case Verdict::SameValue:
    return {"same-value", "unordered threads write the same value to",
            "the memory model calls this a race, although any order gives one result; let one "
            "thread write, or use a relaxed atomic store"};
  case Verdict::SwapSeed:
    return {"cas-first-read", "the first read of a compare-and-swap loop is not atomic, on",
            "the memory model calls this a race, although the loop retries on a stale value; read "
            "it through a volatile pointer or a relaxed atomic"};
  case Verdict::Volatile:
    if (lacksFenceInLock(conflict))
      return {"unordered-volatile", "a lock with no fence after it guards volatile accesses to",
              helpForRace(conflict)};
    return {"unordered-volatile", "nothing orders two threads' volatile or atomic accesses to",
            "the memory model allows this, but which comes first is left to chance; if that "
            "matters, order them with a barrier, or with a fence on each side of a flag"};
  case Verdict::UnfencedOverwrite:
    return {
        "unfenced-overwrite", "only a flag with no fences orders a read before a write of",
        "the memory model calls this a race, although it is safe if the flag's value depends on "
        "the read, as in a compaction in place; release and acquire the flag"};
  default: return {"data-race", "data race on", helpForRace(conflict)};
  }
}

} // namespace

Verdict judgeInLock(const Conflict& conflict) {
  if (!lacksFenceInLock(conflict)) return Verdict::Allowed;
  const Probe &a = conflict.earlier, &b = conflict.later;
  if (!a.isStrong() || !b.isStrong()) return Verdict::Race;
  return a.isVolatile() && b.isVolatile() ? Verdict::Volatile : Verdict::Allowed;
}

Verdict judge(const Conflict& conflict, const KernelProbes& kernel) {
  const Probe &a = conflict.earlier, &b = conflict.later;
  if (a.isStrong() && b.isStrong()) {
    if (!conflict.seen && !reaches(std::min(a.ordering.scope, b.ordering.scope), conflict.nearness))
      return Verdict::NarrowScope;
    return a.isVolatile() || b.isVolatile() ? judgeVolatile(conflict, kernel) : Verdict::Allowed;
  }
  if (const auto verdict = kernel.covers.replicas ? judgeReplicas(conflict) : std::nullopt)
    return *verdict;
  // GCC's atomic read is a plain load.
  if (conflict.dialect != Dialect::Cuda &&
      ((!a.writes && b.isStrong()) || (!b.writes && a.isStrong())))
    return Verdict::Allowed;
  if ((a.isWidened && b.bytes() < 4) || (b.isWidened && a.bytes() < 4)) return Verdict::Allowed;
  const auto seeds = [](const Probe& load, const Probe& swap) {
    return load.seedsSwap && swap.reads && swap.writes;
  };
  if (seeds(a, b) || seeds(b, a)) return Verdict::SwapSeed;
  if (conflict.heard && !a.writes && conflict.nearness == Nearness::Grid)
    return Verdict::UnfencedOverwrite;
  return conflict.sameValue ? Verdict::SameValue : Verdict::Race;
}

Findings::Key keyOf(const Conflict& conflict, Verdict verdict) {
  const auto [first, second] = std::minmax(conflict.earlier.site, conflict.later.site);
  return {wordingOf(conflict, verdict).rule, {first, second}};
}

report::Finding describe(const Narrator& narrator, const Conflict& conflict, Verdict verdict) {
  const Probe &a = conflict.earlier, &b = conflict.later;
  const Wording wording = wordingOf(conflict, verdict);
  const Target& target = conflict.target;
  const std::string place = fmt::format("offset {}", conflict.address - target.start);
  report::Finding finding{
      .kind = target.space == ir::Space::Shared ? report::FindingKind::RaceShared
                                                : report::FindingKind::RaceGlobal,
      .severity =
          verdict >= Verdict::SameValue ? report::Severity::Warning : report::Severity::Error,
      .message = fmt::format("{} {}", wording.what, target.description()),
      .locations = {narrator.locate(b, conflict.thread, fmt::format("{} {}", verbOf(b), place)),
                    narrator.locate(a, conflict.stamp.thread,
                                    fmt::format("{} {}", verbOf(a), place), conflict.stamp.block)},
      .help = std::string(wording.help)};
  if (conflict.dialect == Dialect::OpenMp)
    finding.notes.emplace_back("thread (x,y,0) is thread y of its team, and each block is a team");
  if (conflict.dialect == Dialect::OpenAcc)
    finding.notes.emplace_back(
        "thread (x,y,0) is vector lane x of worker y, and each block is a gang");
  if (verdict == Verdict::Race && conflict.dialect == Dialect::Cuda &&
      conflict.nearness == Nearness::Warp && conflict.thread != conflict.stamp.thread)
    finding.notes.emplace_back(
        "both threads are in one warp, but since Volta its lanes need not keep in step");
  if (verdict == Verdict::Race && a.isVolatile() && b.isVolatile())
    finding.notes.emplace_back(
        "volatile makes each access happen, but does not order different threads");
  target.explain(finding);
  return finding;
}

} // namespace heddle::check
