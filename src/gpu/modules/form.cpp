#include "gpu/modules/form.h"

#include "gpu/modules/compiler.h"
#include "gpu/modules/device.h"
#include "gpu/modules/instance.h"
#include "gpu/modules/waiters.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace heddle::gpu {

Form::Form(const Kernel& original, const Queue& queue, std::string text, std::string name,
           std::vector<Constant> constants, const Limits& limits)
    : original_(original), image_(compile(std::move(text))), name_(std::move(name)),
      constants_(std::move(constants)), sharedBytes_(limits.sharedBytes) {
  addLoaded(queue);
}

Form::Loaded& Form::addLoaded(const Queue& queue) {
  requireNoWaiter(queue);
  CUmodule module = load(image_);
  original_.instance->adopt(module);

  Loaded loaded{.queue = queue.id};
  require(HEDDLE_REAL(cuModuleGetFunction)(&loaded.function, module, name_.c_str()),
          "load the kernel with its probes");
  for (const Constant& constant : constants_)
    require(HEDDLE_REAL(cuModuleGetGlobal)(&loaded.constants.emplace_back(), nullptr, module,
                                           constant.name.c_str()),
            "find a constant");
  if (!constants_.empty())
    require(HEDDLE_REAL(cuEventCreate)(&loaded.idle, CU_EVENT_DISABLE_TIMING), "create an event");

  // The original's own limit has been held against the launch by now.
  constexpr auto limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  const int fixed = attributeOf(loaded.function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  HEDDLE_REAL(cuFuncSetAttribute)(loaded.function, limit, static_cast<int>(sharedBytes_) - fixed);
  dynamicSharedLimit_ = attributeOf(loaded.function, limit);
  for (size_t index = 0; index < settings.size(); ++index)
    loaded.values[index] = attributeOf(loaded.function, settings[index]);
  return loaded_.emplace_back(std::move(loaded));
}

Form::Loaded& Form::loadedFor(const Queue& queue) {
  if (constants_.empty()) return loaded_.front();
  auto found = std::ranges::find(loaded_, queue.id, &Loaded::queue);
  if (found == loaded_.end())
    found = std::ranges::find_if(loaded_, [](const Loaded& each) {
      return each.launching == 0 && HEDDLE_REAL(cuEventQuery)(each.idle) == CUDA_SUCCESS;
    });
  if (found == loaded_.end()) return addLoaded(queue);
  found->queue = queue.id;
  return *found;
}

void Form::copySettings(Loaded& loaded) const {
  for (size_t index = 0; index < settings.size(); ++index) {
    const int value = attributeOf(original_.function, settings[index]);
    if (std::exchange(loaded.values[index], value) != value)
      HEDDLE_REAL(cuFuncSetAttribute)(loaded.function, settings[index], value);
  }
}

void Form::reserveFor(const Queue& queue) {
  const std::lock_guard lock(mutex_);
  loadedFor(queue);
}

std::optional<uint32_t> Form::roomFor(const Demand& demand) {
  const std::lock_guard lock(mutex_);
  Loaded& loaded = loaded_.front();
  copySettings(loaded);
  const auto fits = [&](uint32_t room) {
    const uint32_t bytes = demand.dynamicSharedBytes + room;
    return bytes <= dynamicSharedLimit_ &&
           (demand.blocks == 1 ||
            residentBlocks(loaded.function, demand.threads, bytes) >= demand.blocks);
  };
  if (std::cmp_less(attributeOf(loaded.function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                    demand.threads) ||
      !fits(0))
    return std::nullopt;
  uint32_t room = 0;
  for (uint32_t step = std::bit_floor(dynamicSharedLimit_); step != 0; step /= 2)
    if (fits(room + step)) room += step;
  return room;
}

CUresult Form::launch(const Launch& launch, uint32_t dynamicSharedBytes, void** parameters) {
  std::unique_lock lock(mutex_);
  Loaded& loaded = loadedFor(launch.queue);
  copySettings(loaded);
  ++loaded.launching;
  const bool isFilled = loaded.isFilled;
  lock.unlock();

  CUstream stream = launch.queue.stream;
  CUresult result = CUDA_SUCCESS;
  for (size_t index = 0; index < constants_.size() && result == CUDA_SUCCESS; ++index)
    if (const Constant& constant = constants_[index]; constant.mayChange || !isFilled)
      result = HEDDLE_REAL(cuMemcpyDtoDAsync)(loaded.constants[index], constant.source,
                                              constant.bytes, stream);
  CUlaunchConfig config = launch.config();
  config.sharedMemBytes = dynamicSharedBytes;
  if (result == CUDA_SUCCESS)
    result = HEDDLE_REAL(cuLaunchKernelEx)(&config, loaded.function, parameters, nullptr);
  if (loaded.idle != nullptr) HEDDLE_REAL(cuEventRecord)(loaded.idle, stream);

  lock.lock();
  --loaded.launching;
  loaded.isFilled |= result == CUDA_SUCCESS;
  return result;
}

} // namespace heddle::gpu
