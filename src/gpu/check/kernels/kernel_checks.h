// Launches kernels with probes in them, and turns what those see into findings.
#pragma once

#include "gpu/check/order/order.h"
#include "gpu/check/replay/replays.h"

namespace heddle::gpu {

/// The checker's lock guards it.
class KernelChecks {
public:
  KernelChecks(check::Checker& checker, Allocations& allocations, Order& order, Replays& replays);
  KernelChecks(const KernelChecks&) = delete;
  KernelChecks& operator=(const KernelChecks&) = delete;
  ~KernelChecks();

  struct Outcome {
    CUresult result = CUDA_SUCCESS;
    bool isProbed = false;
  };
  /// It calls `untouched` if the kernel is to run as it is, and notes that for the report. It lets
  /// go of the lock while it compiles and launches.
  Outcome launch(const Launch& launch, const Issue& untouched, Lock& lock);
  /// Work that is not probed may load memory that is not listed.
  void noteUnseenWork();

  /// Reports what the probes have seen so far. It never waits, and makes no call to the driver.
  void collect();
  /// The same, with the final counts.
  void ending(const Context& context);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace heddle::gpu
