// A launch of a kernel, whichever call or graph node made it.
#pragma once

#include "base/dim3.h"
#include "gpu/queue.h"

#include <vector>

namespace heddle::gpu {

struct Launch {
  Queue queue;
  CUfunction function = nullptr; ///< As the program gave it, and so perhaps a CUkernel.
  Dim3 grid, block;
  uint32_t dynamicSharedBytes = 0;
  std::vector<CUlaunchAttribute> attributes; ///< A cooperative launch has that one.
  void** parameters = nullptr;               ///< These two last only as long as the call.
  void** extra = nullptr;
  bool isNode = false; ///< Of a graph.

  bool isCooperative() const;
  /// For the driver. It points into this.
  CUlaunchConfig config() const;
};

} // namespace heddle::gpu
