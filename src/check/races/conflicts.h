// What it means when two accesses to one place are not ordered, and what is said of it.
#pragma once

#include "check/kernel/reporter.h"
#include "check/kernel/target.h"
#include "check/races/clock.h"

namespace heddle::check {

enum class Verdict : uint8_t {
  Allowed,
  Race,
  NarrowScope, ///< Both are strong, but one's scope leaves the other out.
  // The rest are warnings.
  SameValue,
  SwapSeed,
  Volatile,
  UnfencedOverwrite,
};

/// How near two threads are.
enum class Nearness : uint8_t { Warp, Block, Cluster, Grid };

struct Conflict {
  const Probe &earlier, &later;
  Moment stamp;    ///< Of the earlier.
  uint32_t thread; ///< Of the later, in the running block.
  Nearness nearness;
  uint64_t address;
  const Target& target;
  bool sameValue; ///< The later changes nothing, or reads what its warp wrote again.
  bool seen;      ///< Only a fence after a relaxed read is lacking.
  bool heard;     ///< Flags lead from one to the other, with no fences.
  Dialect dialect = Dialect::Cuda;
};

Verdict judge(const Conflict& conflict, const KernelProbes& kernel);
/// For two that are ordered in this run, but perhaps only by the turns that they took at a lock.
Verdict judgeInLock(const Conflict& conflict);

Findings::Key keyOf(const Conflict& conflict, Verdict verdict);
report::Finding describe(const Narrator& narrator, const Conflict& conflict, Verdict verdict);

inline Narrator::Count& reportConflict(Narrator& narrator, const Conflict& conflict,
                                       Verdict verdict) {
  return narrator.report(keyOf(conflict, verdict),
                         [&] { return describe(narrator, conflict, verdict); });
}

} // namespace heddle::check
