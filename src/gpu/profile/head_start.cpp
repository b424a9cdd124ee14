#include "gpu/profile/head_start.h"

#include "base/error.h"
#include "gpu/modules/compiler.h"
#include "gpu/real_driver.h"

namespace heddle::gpu {
namespace {

/// 25 us at 2 GHz. The passes are counted too, in case the clock stands still.
constexpr std::string_view spinPtx = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry heddle_head_start() {
  .reg .b32 %start, %now, %passes;
  .reg .pred %more;
  mov.u32 %start, %clock;
  mov.u32 %passes, 0;
again:
  mov.u32 %now, %clock;
  sub.u32 %now, %now, %start;
  add.u32 %passes, %passes, 1;
  max.u32 %now, %now, %passes;
  setp.lt.u32 %more, %now, 50000;
  @%more bra again;
  ret;
}
)";

CUfunction load() {
  try {
    CUfunction kernel = nullptr;
    require(HEDDLE_REAL(cuModuleGetFunction)(&kernel, loadOwnModule(spinPtx), "heddle_head_start"),
            "find a kernel");
    return kernel;
  } catch (const Error&) {
    return nullptr;
  }
}

} // namespace

bool HeadStart::give(const Queue& queue) {
  // Loading can wait for running kernels, and there are none before a context's first launch.
  std::unique_lock lock(mutex_);
  const auto [known, isNew] = kernels_.try_emplace(queue.context);
  if (isNew) known->second = load();
  CUfunction kernel = known->second;
  lock.unlock();
  return kernel && HEDDLE_REAL(cuLaunchKernel)(kernel, 1, 1, 1, 1, 1, 1, 0, queue.stream, nullptr,
                                               nullptr) == CUDA_SUCCESS;
}

} // namespace heddle::gpu
