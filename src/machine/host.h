// What the device runtime needs from the driver, so that a kernel gets the answers and meets the
// rules that the host does.
#pragma once

#include "machine/engine.h"

namespace heddle::machine {

class Heap;

/// The members of `cudaFuncAttributes` that a kernel can ask for, in its layout.
struct FunctionAttributes {
  uint64_t sharedBytes, constantBytes, localBytes;
  int32_t maxThreads, registers, ptxVersion, binaryVersion;
};

/// Safe to use from several threads. Attributes and limits have the API's numbers, and an empty
/// answer means that there is no such thing.
class Host {
public:
  virtual ~Host() = default;

  virtual Heap& heap() = 0;
  virtual uint64_t heapBytes() = 0;

  virtual uint64_t mostPendingLaunches() = 0;
  virtual uint32_t device() = 0;
  virtual uint32_t deviceCount() = 0;
  virtual uint32_t cachePreference() = 0;
  virtual std::optional<uint32_t> deviceAttribute(uint32_t which, uint32_t device) = 0;
  virtual std::optional<uint64_t> limit(uint32_t which) = 0;

  virtual FunctionAttributes attributes(const std::shared_ptr<Kernel>& kernel) = 0;
  virtual uint32_t activeBlocks(const std::shared_ptr<Kernel>& kernel, uint32_t threads,
                                uint64_t dynamicSharedBytes) = 0;
  /// A launch with no parameters yet, unless its shape is refused.
  virtual std::optional<Launch> prepare(const std::shared_ptr<Kernel>& kernel, Dim3 grid,
                                        Dim3 block, uint32_t dynamicSharedBytes) = 0;
};

} // namespace heddle::machine
