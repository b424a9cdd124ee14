#include "management/gpu.h"

#include "base/host_limits.h"
#include "base/spelling.h"
#include "models/identity.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>

namespace heddle::management {

int cudaVersion() { return CUDA_VERSION; }

std::string nvmlVersion() { return fmt::format("{}.{}", cudaVersion() / 1000, driverVersion); }

// Scripts split nvidia-smi's lines at commas and parentheses.
std::string Gpu::name() const { return model.product + " [Heddle virtual]"; }

std::string Gpu::uuid() const { return models::uuidText(model, index); }

unsigned Gpu::bus() const { return models::pciBus(index); }

std::string Gpu::busId() const { return fmt::format("00000000:{:02X}:00.0", bus()); }

Named Gpu::brand() const {
  for (const Named brand :
       {Named{6, "Titan"}, {5, "GeForce"}, {2, "Tesla"}, {1, "Quadro"}, {14, "NVIDIA"}})
    if (lowerCase(model.product).find(lowerCase(brand.name)) != std::string::npos) return brand;
  return {0, "Unknown"};
}

Named Gpu::architecture() const {
  constexpr std::array<std::pair<unsigned, Named>, 9> byFirstTarget = {{{100, {10, "Blackwell"}},
                                                                        {90, {9, "Hopper"}},
                                                                        {89, {8, "Ada Lovelace"}},
                                                                        {80, {7, "Ampere"}},
                                                                        {75, {6, "Turing"}},
                                                                        {70, {5, "Volta"}},
                                                                        {60, {4, "Pascal"}},
                                                                        {50, {3, "Maxwell"}},
                                                                        {30, {2, "Kepler"}}}};
  for (const auto& [target, architecture] : byFirstTarget)
    if (model.target() >= target) return architecture;
  return {~0U, "Unknown"};
}

Named Gpu::computeMode() const {
  switch (model.attribute("compute_mode").value_or(0)) {
  case CU_COMPUTEMODE_PROHIBITED: return {2, "Prohibited"};
  case CU_COMPUTEMODE_EXCLUSIVE_PROCESS: return {3, "Exclusive_Process"};
  default: return {0, "Default"};
  }
}

DeviceUse Gpu::use() const {
  DeviceUse use{.freeBytes = std::min(model.memoryBytes, lendableMemory())};
  if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
    if (void* read = dlsym(driver, "heddleReadDeviceUseV1"))
      reinterpret_cast<decltype(&heddleReadDeviceUseV1)>(read)(index, &use);
    dlclose(driver);
  }
  return use;
}

bool Gpu::hasBusId(const std::string& text) const {
  const std::string whole = (std::ranges::count(text, ':') == 1 ? "0:" : "") + text +
                            (std::ranges::count(text, '.') == 0 ? ".0" : "");
  unsigned domain = 0, itsBus = 0, device = 0, function = 0;
  char more = 0;
  const int parts =
      std::sscanf(whole.c_str(), "%8x:%2x:%2x.%1x%c", &domain, &itsBus, &device, &function, &more);
  return parts == 4 && itsBus == bus() && (domain | device | function) == 0;
}

bool Gpu::hasUuid(std::string_view text) const { return lowerCase(text) == lowerCase(uuid()); }

std::vector<Gpu> findGpus() {
  const Settings settings = Settings::fromEnvironment();
  const models::Model& model = models::findModel(settings.device);
  const unsigned count = models::gpuCount(model, settings);
  std::vector<Gpu> gpus;
  gpus.reserve(count);
  for (unsigned index = 0; index < count; ++index) gpus.push_back({model, index});
  return gpus;
}

} // namespace heddle::management
