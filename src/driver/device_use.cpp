#include "base/device_use.h"

#include "driver/context.h"
#include "driver/driver.h"

#include <algorithm>

bool heddleReadDeviceUseV1(unsigned index, heddle::DeviceUse* use) {
  using namespace heddle::driver;
  Driver* driver = Driver::ifUsable();
  if (driver == nullptr) return false;
  const auto device = std::ranges::find(driver->devices, index, &Device::index);
  if (device == driver->devices.end()) return false;

  const auto contexts = driver->contexts.select(
      [&](const Context& each) { return each.active() && &each.device() == device->get(); });
  const auto isBusy = [](const auto& context) {
    return !std::ranges::all_of(context->unfinished(), &Milestone::reached);
  };
  *use = {.usedBytes = driver->allocations.usedBytes(**device),
          .freeBytes = driver->allocations.freeBytes(**device),
          .hasContext = !contexts.empty(),
          .isBusy = std::ranges::any_of(contexts, isBusy)};
  return true;
}
