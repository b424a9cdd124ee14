// A virtual GPU as nvidia-smi and NVML describe it.
#pragma once

#include "base/device_use.h"
#include "models/model.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::management {

/// NVIDIA's first for CUDA 13. Scripts compare it with the least that their toolkit needs.
constexpr std::string_view driverVersion = "580.65.06";
/// 13000 for CUDA 13.0.
int cudaVersion();
std::string nvmlVersion();

/// NVML's number for one of these, and its name.
struct Named {
  unsigned number;
  std::string_view name;
};

struct Gpu {
  const models::Model& model;
  unsigned index;

  /// The product, and that it is virtual.
  std::string name() const;
  std::string uuid() const;
  unsigned bus() const;
  std::string busId() const;
  Named brand() const;
  Named architecture() const;
  Named computeMode() const;
  bool hasEcc() const { return model.attribute("ecc_enabled").value_or(0) != 0; }
  /// The same for the GPUs of one board.
  unsigned board() const { return sharesBoard() ? index / model.gpus : index; }
  bool sharesBoard() const { return model.attribute("multi_gpu_board").value_or(0) != 0; }

  /// By the calling process, since each process has GPUs of its own.
  DeviceUse use() const;

  /// Whether `text` is [DOMAIN:]BUS:DEVICE[.FUNCTION] of this one.
  bool hasBusId(const std::string& text) const;
  bool hasUuid(std::string_view text) const;
};

/// All of the run's, as CUDA_VISIBLE_DEVICES means nothing here. Throws Error{InvalidInput}.
std::vector<Gpu> findGpus();

} // namespace heddle::management
