// The probes around the instructions that touch memory, and before those that use a value.
#pragma once

#include "check/probes/intent.h"
#include "check/probes/locks.h"
#include "check/probes/placer.h"
#include "check/probes/quiet_reads.h"
#include "check/probes/replicas.h"
#include "check/probes/taints.h"

namespace heddle::check {

class MemoryProbes {
public:
  MemoryProbes(ir::Builder& builder, KernelProbes& kernel, Placer& placer, const Intent& intent,
               Provenance& provenance, Taints& taints)
      : builder_(builder), function_(builder.function()), kernel_(kernel), covers_(kernel.covers),
        placer_(placer), intent_(intent), provenance_(provenance), taints_(taints),
        quiet_(function_, provenance), locking_(findLocking(function_, intent)) {
    if (covers_.replicas) updates_ = findUpdates(function_);
  }

  /// Appends a Load, Store, Atomic or Call and its Parts, which are `results`, among its probes.
  void append(std::span<const ir::Value> results);
  void requireDefined(ir::Value value, Decision decision);

private:
  using Results = std::span<const ir::Value>;

  void appendAccess(Results results);
  void appendCall(Results results);
  void appendFragment(Results results);
  void appendAsTheyAre(Results results);
  Probe describeAccess(ir::Value access) const;
  std::vector<ir::Expr> operandsFor(const ir::Inst& access, const Probe& probe);
  std::optional<Placer::Guard> guardFor(ir::Value address, const Probe& probe);
  /// For the few loads that are known to tell the other checks nothing.
  std::optional<Placer::Guard> guardWhileTracking(ir::Value address, const Probe& probe);
  Placer::Guard guardWithin(ir::Value address, const Probe& probe, const ir::Object& object,
                            ir::Expr bytes);
  void noteWriteTo(ir::Value address, ir::Space space);
  ir::Expr of(ir::Value value) { return {&builder_, value}; }

  ir::Builder& builder_;
  ir::Function& function_;
  KernelProbes& kernel_;
  const Coverage& covers_;
  Placer& placer_;
  const Intent& intent_;
  Provenance& provenance_;
  Taints& taints_;
  QuietReads quiet_;
  std::vector<Locking> locking_;
  std::vector<ir::Value> updates_;
  /// The results of the Written probes so far, by block and object.
  std::map<std::pair<ir::BlockId, uint32_t>, ir::Value> written_;
};

} // namespace heddle::check
