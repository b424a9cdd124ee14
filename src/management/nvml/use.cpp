// NVML's entry points that say what a GPU is doing, which is only what the caller has asked of it.
#include "base/entry_points.h"
#include "management/nvml/library.h"

#include <unistd.h>
#include <utility>

namespace heddle::management {

// nvmlMemory_t, nvmlProcessInfo_t and their versions.
struct Memory {
  uint64_t total, free, used;
};
struct Memory2 {
  unsigned version;
  uint64_t total, reserved, free, used;
};
struct Process {
  unsigned id;
  uint64_t bytes;
};
struct Process2 {
  unsigned id;
  uint64_t bytes;
  unsigned gpuInstance = ~0U, computeInstance = ~0U; ///< Neither applies without MIG.
};
struct Utilisation {
  unsigned gpu, memory;
};

namespace {

template <class Entry> Status listCaller(Handle handle, unsigned* count, Entry* list) {
  return guarded([&] {
    const DeviceUse use = gpuOf(handle).use();
    const unsigned room = std::exchange(given(count), use.hasContext ? 1 : 0);
    require(room >= *count, Status::InsufficientSize);
    if (use.hasContext) given(list) = {static_cast<unsigned>(getpid()), use.usedBytes};
  });
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

Status nvmlDeviceGetMemoryInfo(Handle handle, Memory* memory) {
  return guarded([&] {
    const DeviceUse use = gpuOf(handle).use();
    given(memory) = {handle->model.memoryBytes, use.freeBytes, use.usedBytes};
  });
}

// What the host has no room for counts as reserved.
Status nvmlDeviceGetMemoryInfo_v2(Handle handle, Memory2* memory) {
  constexpr unsigned version = sizeof(Memory2) | 2U << 24;
  return guarded([&] {
    const DeviceUse use = gpuOf(handle).use();
    require(given(memory).version == version, Status::VersionMismatch);
    const uint64_t total = handle->model.memoryBytes;
    *memory = {version, total, total - std::min(total, use.freeBytes + use.usedBytes),
               use.freeBytes, use.usedBytes};
  });
}

Status nvmlDeviceGetUtilizationRates(Handle handle, Utilisation* utilisation) {
  return guarded([&] {
    const unsigned percent = gpuOf(handle).use().isBusy ? 100 : 0;
    given(utilisation) = {percent, percent};
  });
}

Status nvmlDeviceGetComputeRunningProcesses(Handle handle, unsigned* count, Process* list) {
  return listCaller(handle, count, list);
}

Status nvmlDeviceGetComputeRunningProcesses_v3(Handle handle, unsigned* count, Process2* list) {
  return listCaller(handle, count, list);
}

Status nvmlDeviceGetGraphicsRunningProcesses(Handle handle, unsigned* count, void* /*list*/) {
  return guarded([&] {
    gpuOf(handle);
    given(count) = 0;
  });
}

} // extern "C"
#pragma GCC visibility pop

HEDDLE_ALIAS(nvmlDeviceGetComputeRunningProcesses_v2, nvmlDeviceGetComputeRunningProcesses_v3, 3)
HEDDLE_ALIAS(nvmlDeviceGetGraphicsRunningProcesses_v2, nvmlDeviceGetGraphicsRunningProcesses, 3)
HEDDLE_ALIAS(nvmlDeviceGetGraphicsRunningProcesses_v3, nvmlDeviceGetGraphicsRunningProcesses, 3)
HEDDLE_ALIAS(nvmlDeviceGetMPSComputeRunningProcesses, nvmlDeviceGetGraphicsRunningProcesses, 3)
HEDDLE_ALIAS(nvmlDeviceGetMPSComputeRunningProcesses_v2, nvmlDeviceGetGraphicsRunningProcesses, 3)
HEDDLE_ALIAS(nvmlDeviceGetMPSComputeRunningProcesses_v3, nvmlDeviceGetGraphicsRunningProcesses, 3)

} // namespace heddle::management
