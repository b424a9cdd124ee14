// Answers cuDeviceGetAttribute from the model's file, whose keys are the attributes' names.
#include "base/spelling.h"
#include "driver/device.h"
#include "driver/driver.h"
#include "models/identity.h"

#include <algorithm>

namespace heddle::driver {
namespace {

struct Key {
  CUdevice_attribute attribute;
  const char* name;
};

constexpr Key keys[] = {
#define KEY(name) {CU_DEVICE_ATTRIBUTE_##name, #name}
#include "models/attributes.inc"
#undef KEY
};

} // namespace

int Device::attribute(CUdevice_attribute which) const {
  if (which == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID) return static_cast<int>(models::pciBus(index_));
  if (which == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS && Driver::get().settings.pageable)
    return 1;
  if (which == CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID &&
      attribute(CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD) != 0)
    return index_ / model_.gpus;
  const Key* key = std::ranges::find(keys, which, &Key::attribute);
  require(key != std::end(keys));
  return static_cast<int>(model_.attribute(lowerCase(key->name)).value_or(0));
}

} // namespace heddle::driver
