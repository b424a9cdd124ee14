// What the driver says of a GPU or a function. Each answer is zero or empty if it will not say.
#pragma once

#include "gpu/real_driver.h"

#include <cstdint>

#include <array>
#include <string>

namespace heddle::gpu {

inline uint32_t attributeOf(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  return HEDDLE_REAL(cuDeviceGetAttribute)(&value, which, device) == CUDA_SUCCESS ? value : 0;
}

inline int attributeOf(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  return HEDDLE_REAL(cuFuncGetAttribute)(&value, which, function) == CUDA_SUCCESS ? value : 0;
}

inline const char* nameOf(CUfunction function) {
  const char* name = nullptr;
  return HEDDLE_REAL(cuFuncGetName)(&name, function) == CUDA_SUCCESS ? name : nullptr;
}

inline std::string nameOf(CUdevice device) {
  std::array<char, 256> name{};
  HEDDLE_REAL(cuDeviceGetName)(name.data(), name.size() - 1, device);
  return name.data();
}

/// 90 for sm_90.
inline unsigned targetOf(CUdevice device) {
  return 10 * attributeOf(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attributeOf(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

} // namespace heddle::gpu
