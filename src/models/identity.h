// What tells the GPUs of one machine apart. CUDA and NVML must agree on it.
#pragma once

#include "base/settings.h"
#include "models/model.h"

#include <string>

namespace heddle::models {

/// As many as `--count` asks for, or else as the model's system has.
unsigned gpuCount(const Model& model, const Settings& settings);

// `index` is a GPU's place among all of them, whatever CUDA_VISIBLE_DEVICES says.

/// Sixteen bytes.
std::string uuidBytes(const Model& model, unsigned index);
/// As nvidia-smi writes it.
std::string uuidText(const Model& model, unsigned index);

constexpr unsigned pciBus(unsigned index) { return index + 1; }

} // namespace heddle::models
