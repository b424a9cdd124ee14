// NVML's life, and the entry points that take no device.
#include "management/nvml/library.h"

#include "base/entry_points.h"
#include "base/files.h"
#include "base/log.h"
#include "base/log_once.h"

#include <algorithm>
#include <atomic>
#include <fmt/core.h>

namespace heddle::management {
namespace {

struct Refusal : std::exception {
  explicit Refusal(Status reason) : status(reason) {}
  Status status;
};

std::atomic<unsigned> users = 0;

// Never destroyed, as programs shut NVML down from global destructors.
const std::vector<Gpu>& machine() {
  static const auto* const gpus = new std::vector<Gpu>(findGpus());
  return *gpus;
}

Status findHandle(Handle* handle, const char* name,
                  const std::function<bool(const Gpu&)>& matches) {
  return guarded([&] {
    const std::span<const Gpu> gpus = allGpus();
    require(handle != nullptr && name != nullptr);
    const auto found = std::ranges::find_if(gpus, matches);
    require(found != gpus.end(), Status::NotFound);
    *handle = &*found;
  });
}

Status countNone(unsigned* count) {
  return guarded([&] {
    allGpus();
    given(count) = 0;
  });
}

} // namespace

void require(bool condition, Status status) {
  if (!condition) throw Refusal(status);
}

Status guarded(const std::function<void()>& body) {
  try {
    body();
    return Status::Success;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const std::exception& error) {
    logOnce(logError, error.what());
    return Status::Unknown;
  }
}

std::span<const Gpu> allGpus() {
  require(users > 0, Status::Uninitialized);
  return machine();
}

const Gpu& gpuOf(Handle handle) {
  require(std::ranges::any_of(allGpus(), [&](const Gpu& gpu) { return &gpu == handle; }));
  return *handle;
}

void copyText(char* buffer, unsigned size, std::string_view text) {
  require(buffer != nullptr);
  require(text.size() < size, Status::InsufficientSize);
  buffer[text.copy(buffer, size)] = '\0';
}

#pragma GCC visibility push(default)
extern "C" {

Status nvmlInitWithFlags(unsigned /*flags*/) { // They only excuse GPUs that do not answer.
  return guarded([] {
    machine();
    ++users;
  });
}

Status nvmlInit_v2() { return nvmlInitWithFlags(0); }

Status nvmlShutdown() {
  return guarded([] {
    unsigned before = users;
    do require(before > 0, Status::Uninitialized);
    while (!users.compare_exchange_weak(before, before - 1));
  });
}

const char* nvmlErrorString(Status status) {
  switch (status) {
  case Status::Success: return "Success";
  case Status::Uninitialized: return "Uninitialized";
  case Status::InvalidArgument: return "Invalid Argument";
  case Status::NotSupported: return "Not Supported";
  case Status::NotFound: return "Not Found";
  case Status::InsufficientSize: return "Insufficient Size";
  case Status::VersionMismatch: return "Argument Version Mismatch";
  default: return "Unknown Error";
  }
}

Status nvmlSystemGetDriverVersion(char* text, unsigned size) {
  return guarded([&] {
    allGpus();
    copyText(text, size, driverVersion);
  });
}

Status nvmlSystemGetNVMLVersion(char* text, unsigned size) {
  return guarded([&] { copyText(text, size, nvmlVersion()); });
}

Status nvmlSystemGetCudaDriverVersion_v2(int* version) {
  return guarded([&] { given(version) = cudaVersion(); });
}

Status nvmlSystemGetProcessName(unsigned process, char* text, unsigned size) {
  return guarded([&] {
    allGpus();
    require(size > 0);
    const auto words = readFile(fmt::format("/proc/{}/cmdline", process));
    require(words.has_value(), Status::NotFound);
    copyText(text, size, words->substr(0, std::min<size_t>(words->find('\0'), size - 1)));
  });
}

Status nvmlUnitGetCount(unsigned* count) { return countNone(count); }
Status nvmlGetExcludedDeviceCount(unsigned* count) { return countNone(count); }

Status nvmlDeviceGetCount_v2(unsigned* count) {
  return guarded([&] { given(count) = allGpus().size(); });
}

Status nvmlDeviceGetHandleByIndex_v2(unsigned index, Handle* handle) {
  return guarded([&] {
    require(index < allGpus().size());
    given(handle) = &allGpus()[index];
  });
}

Status nvmlDeviceGetHandleByUUID(const char* uuid, Handle* handle) {
  return findHandle(handle, uuid, [&](const Gpu& gpu) { return gpu.hasUuid(uuid); });
}

Status nvmlDeviceGetHandleByPciBusId_v2(const char* busId, Handle* handle) {
  return findHandle(handle, busId, [&](const Gpu& gpu) { return gpu.hasBusId(busId); });
}

} // extern "C"
#pragma GCC visibility pop

HEDDLE_ALIAS(nvmlInit, nvmlInit_v2, 0)
HEDDLE_ALIAS(nvmlSystemGetCudaDriverVersion, nvmlSystemGetCudaDriverVersion_v2, 1)
HEDDLE_ALIAS(nvmlDeviceGetCount, nvmlDeviceGetCount_v2, 1)
HEDDLE_ALIAS(nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2, 2)
HEDDLE_ALIAS(nvmlDeviceGetHandleByPciBusId, nvmlDeviceGetHandleByPciBusId_v2, 2)

} // namespace heddle::management
