// NVML's entry points that describe a GPU, from its model.
#include "base/entry_points.h"
#include "management/nvml/library.h"
#include "models/peaks.h"

#include <array>
#include <sched.h>

namespace heddle::management {
namespace {

template <class Value, class Read> Status answer(Handle handle, Value* result, Read read) {
  return guarded([&] {
    const Gpu& gpu = gpuOf(handle);
    given(result) = static_cast<Value>(std::invoke(read, gpu));
  });
}

Status always(Handle handle, unsigned* result, unsigned value) {
  return answer(handle, result, [&](const Gpu&) { return value; });
}

/// What a GPU with no such part says, which callers expect. So it needs no message.
Status absent(Handle handle) {
  return guarded([&] {
    gpuOf(handle);
    require(false, Status::NotSupported);
  });
}

} // namespace

/// nvmlPciInfo_t. Before version 3 it lacks the last member.
struct PciInfo {
  std::array<char, 16> shortBusId;
  unsigned domain, bus, device, deviceId, subsystemId;
  std::array<char, 32> busId;
};

#pragma GCC visibility push(default)
extern "C" {

Status nvmlDeviceGetName(Handle handle, char* text, unsigned size) {
  return guarded([&] { copyText(text, size, gpuOf(handle).name()); });
}

Status nvmlDeviceGetUUID(Handle handle, char* text, unsigned size) {
  return guarded([&] { copyText(text, size, gpuOf(handle).uuid()); });
}

Status nvmlDeviceGetIndex(Handle handle, unsigned* index) {
  return answer(handle, index, &Gpu::index);
}

Status nvmlDeviceGetBrand(Handle handle, unsigned* brand) {
  return answer(handle, brand, [](const Gpu& gpu) { return gpu.brand().number; });
}

Status nvmlDeviceGetArchitecture(Handle handle, unsigned* architecture) {
  return answer(handle, architecture, [](const Gpu& gpu) { return gpu.architecture().number; });
}

Status nvmlDeviceGetCudaComputeCapability(Handle handle, int* major, int* minor) {
  return guarded([&] {
    const models::Model& model = gpuOf(handle).model;
    given(major) = static_cast<int>(model.major);
    given(minor) = static_cast<int>(model.minor);
  });
}

Status nvmlDeviceGetNumGpuCores(Handle handle, unsigned* cores) {
  return answer(handle, cores, [](const Gpu& gpu) { return models::peaks(gpu.model).cores; });
}

Status nvmlDeviceGetMemoryBusWidth(Handle handle, unsigned* bits) {
  return answer(handle, bits, [](const Gpu& gpu) { return gpu.model.memoryBusBits; });
}

Status nvmlDeviceGetPciInfo_v2(Handle handle, PciInfo* info) {
  return guarded([&] {
    const Gpu& gpu = gpuOf(handle);
    PciInfo& result = given(info);
    copyText(result.shortBusId.data(), result.shortBusId.size(), gpu.busId().substr(4));
    result.domain = result.device = 0;
    result.bus = gpu.bus();
    result.deviceId = gpu.model.attribute("gpu_pci_device_id").value_or(0);
    result.subsystemId = gpu.model.attribute("gpu_pci_subsystem_id").value_or(0);
  });
}

Status nvmlDeviceGetPciInfo_v3(Handle handle, PciInfo* info) {
  const Status status = nvmlDeviceGetPciInfo_v2(handle, info);
  if (status != Status::Success) return status;
  return guarded([&] { copyText(info->busId.data(), info->busId.size(), handle->busId()); });
}

Status nvmlDeviceGetMaxClockInfo(Handle handle, unsigned clock, unsigned* megahertz) {
  constexpr unsigned memory = 2, video = 3;
  return answer(handle, megahertz, [&](const Gpu& gpu) {
    require(clock <= video);
    require(clock != video, Status::NotSupported);
    return (clock == memory ? gpu.model.memoryKilohertz : gpu.model.clockKilohertz) / 1000;
  });
}

Status nvmlDeviceGetClock(Handle handle, unsigned clock, unsigned which, unsigned* megahertz) {
  return which < 4 ? nvmlDeviceGetMaxClockInfo(handle, clock, megahertz) : Status::InvalidArgument;
}

Status nvmlDeviceGetComputeMode(Handle handle, unsigned* mode) {
  return answer(handle, mode, [](const Gpu& gpu) { return gpu.computeMode().number; });
}

Status nvmlDeviceGetEccMode(Handle handle, unsigned* current, unsigned* pending) {
  return guarded([&] { given(current) = given(pending) = gpuOf(handle).hasEcc() ? 1 : 0; });
}

Status nvmlDeviceGetBoardId(Handle handle, unsigned* board) {
  return answer(handle, board, &Gpu::board);
}

Status nvmlDeviceGetMultiGpuBoard(Handle handle, unsigned* shares) {
  return answer(handle, shares, &Gpu::sharesBoard);
}

Status nvmlDeviceOnSameBoard(Handle one, Handle other, int* same) {
  return answer(one, same, [&](const Gpu& gpu) { return gpu.board() == gpuOf(other).board(); });
}

Status nvmlDeviceGetP2PStatus(Handle one, Handle other, unsigned capability, unsigned* status) {
  constexpr unsigned write = 1, last = 4, works = 0, notSupported = 5;
  return answer(one, status, [&](const Gpu& gpu) {
    gpuOf(other);
    require(capability <= last);
    require(capability <= write, Status::NotSupported); // A model does not say what its link is.
    return gpu.model.peerAccess ? works : notSupported;
  });
}

// Every core is as near to it as any other.
Status nvmlDeviceGetCpuAffinity(Handle handle, unsigned count, unsigned long* words) {
  return guarded([&] {
    gpuOf(handle);
    require(count > 0 && words != nullptr);
    std::array<unsigned long, 128> mask{};
    require(sched_getaffinity(0, sizeof mask, reinterpret_cast<cpu_set_t*>(mask.data())) == 0,
            Status::Unknown);
    for (unsigned i = 0; i < count; ++i) words[i] = i < mask.size() ? mask[i] : 0;
  });
}

Status nvmlDeviceGetPerformanceState(Handle handle, unsigned* state) {
  return always(handle, state, 0); // P0, as the clocks never fall.
}

Status nvmlDeviceGetPersistenceMode(Handle handle, unsigned* on) { return always(handle, on, 0); }
Status nvmlDeviceGetDisplayMode(Handle handle, unsigned* on) { return always(handle, on, 0); }
Status nvmlDeviceGetDisplayActive(Handle handle, unsigned* on) { return always(handle, on, 0); }
Status nvmlDeviceIsMigDeviceHandle(Handle handle, unsigned* is) { return always(handle, is, 0); }

Status nvmlDeviceGetMaxMigDeviceCount(Handle handle, unsigned* count) {
  return always(handle, count, 0);
}

Status nvmlDeviceGetMigMode(Handle handle, unsigned*, unsigned*) { return absent(handle); }
Status nvmlDeviceGetFanSpeed(Handle handle, unsigned*) { return absent(handle); }
Status nvmlDeviceGetSerial(Handle handle, char*, unsigned) { return absent(handle); }

} // extern "C"
#pragma GCC visibility pop

HEDDLE_ALIAS(nvmlDeviceGetMinorNumber, nvmlDeviceGetIndex, 2)
HEDDLE_ALIAS(nvmlDeviceGetPciInfo, nvmlDeviceGetPciInfo_v2, 2)
HEDDLE_ALIAS(nvmlDeviceGetClockInfo, nvmlDeviceGetMaxClockInfo, 3)
HEDDLE_ALIAS(nvmlDeviceGetApplicationsClock, nvmlDeviceGetMaxClockInfo, 3)
HEDDLE_ALIAS(nvmlDeviceGetDefaultApplicationsClock, nvmlDeviceGetMaxClockInfo, 3)
HEDDLE_ALIAS(nvmlDeviceGetPowerState, nvmlDeviceGetPerformanceState, 2)

} // namespace heddle::management
