// What Heddle's NVML asks of Heddle's driver, if the process has loaded that. A change of meaning
// takes a new version in the name.
#pragma once

#include <cstdint>

namespace heddle {

struct DeviceUse {
  uint64_t usedBytes = 0, freeBytes = 0;
  bool hasContext = false, isBusy = false;
};

} // namespace heddle

/// False unless CUDA has started and sees the GPU at that place among all of the machine's.
extern "C" [[gnu::visibility("default")]] bool heddleReadDeviceUseV1(unsigned index,
                                                                     heddle::DeviceUse* use);
