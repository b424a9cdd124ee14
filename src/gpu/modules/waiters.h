// NVIDIA's driver may wait for every running kernel before it loads a module. A program whose
// kernels wait for each other loads them all first, but a twin is loaded only at its first launch.
#pragma once

#include "base/error.h"
#include "gpu/queue.h"
#include "gpu/rewrite/excerpt.h"

namespace heddle::gpu {

/// Whether it has a loop that reads what another block, another kernel or the host may change.
bool mayWait(const Excerpt& excerpt);

/// After the launch of such a kernel, or of a host function, or after a wait for a word.
void launchedWaiter(const Queue& queue);

/// A refusal that may not hold for the next launch.
struct Busy : Error {
  using Error::Error;
};

/// Before a module is loaded for a launch in `queue`. Throws Busy if such work goes on running,
/// since it may be waiting for that launch.
void requireNoWaiter(const Queue& queue);

} // namespace heddle::gpu
