// What NVML's entry points share. Few toolkits have NVIDIA's header, so the types are spelt here.
#pragma once

#include "management/gpu.h"

#include <functional>
#include <span>

namespace heddle::management {

/// nvmlReturn_t.
enum class Status : int { // NOLINT(performance-enum-size)
  Success = 0,
  Uninitialized = 1,
  InvalidArgument = 2,
  NotSupported = 3,
  NotFound = 6,
  InsufficientSize = 7,
  VersionMismatch = 25,
  Unknown = 999,
};

/// nvmlDevice_t.
using Handle = const Gpu*;

/// Ends the call with `status` unless the condition holds.
void require(bool condition, Status status = Status::InvalidArgument);

template <class T> T& given(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// Runs the body of an entry point.
Status guarded(const std::function<void()>& body);

/// These two refuse unless NVML has been initialised.
std::span<const Gpu> allGpus();
const Gpu& gpuOf(Handle handle);

void copyText(char* buffer, unsigned size, std::string_view text);

} // namespace heddle::management
