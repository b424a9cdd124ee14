#include "gpu/profile/counting/card_model.h"

#include "gpu/modules/device.h"
#include "gpu/profile/process_log.h"
#include "gpu/real_driver.h"

#include <fmt/core.h>

#include <mutex>

namespace heddle::gpu::counting {
namespace {

using models::Model;

constexpr std::pair<CUdevice_attribute, uint32_t Model::*> limits[] = {
    {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &Model::multiprocessors},
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &Model::threadsPerMultiprocessor},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &Model::blocksPerMultiprocessor},
    {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, &Model::registersPerMultiprocessor},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
     &Model::sharedBytesPerMultiprocessor},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &Model::sharedBytesPerBlockOptIn},
    {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, &Model::reservedSharedBytesPerBlock},
};

CardModel describe(CUdevice device) {
  CardModel card{*processLog()->devices()[0], ""};
  const std::string name = nameOf(device);
  if (card.model.product == name) return card;
  for (const auto& [attribute, limit] : limits)
    if (int value = 0; HEDDLE_REAL(cuDeviceGetAttribute)(&value, attribute, device) == CUDA_SUCCESS)
      card.model.*limit = value;
  card.note = fmt::format("its modelled figures use the limits of the {} and the rates of the {}",
                          name, card.model.title);
  return card;
}

} // namespace

const CardModel& CardModel::of(CUdevice device) {
  static std::mutex mutex;
  // Never destroyed, as programs launch kernels from global destructors.
  static auto* const cards = new std::map<CUdevice, CardModel>;
  const std::lock_guard lock(mutex);
  const auto found = cards->find(device);
  return (found != cards->end() ? found : cards->emplace(device, describe(device)).first)->second;
}

} // namespace heddle::gpu::counting
