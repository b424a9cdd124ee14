#include "driver/device.h"

#include "driver/context.h"
#include "models/identity.h"

namespace heddle::driver {

Device::Device(CUdevice ordinal, unsigned index, const models::Model& model)
    : ordinal_(ordinal), index_(index), model_(model), primary_(std::make_shared<Context>(*this)) {}

CUuuid uuidOf(const models::Model& model, unsigned index) {
  CUuuid uuid{};
  models::uuidBytes(model, index).copy(uuid.bytes, sizeof uuid.bytes);
  return uuid;
}

void Device::retainPrimary() {
  const std::lock_guard lock(mutex_);
  if (!primary_->active()) primary_->activate();
  ++retains_;
}

void Device::releasePrimary() {
  const std::lock_guard lock(mutex_);
  require(retains_ > 0, CUDA_ERROR_INVALID_CONTEXT);
  if (retains_ == 1) primary_->deactivate();
  --retains_;
}

void Device::resetPrimary() {
  const std::lock_guard lock(mutex_);
  primary_->deactivate();
}

} // namespace heddle::driver
