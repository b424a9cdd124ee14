#include "gpu/work.h"

#include "gpu/modules/device.h"
#include "gpu/real_driver.h"

namespace heddle::gpu {

using report::ActivityKind;

Item itemOf(const Transfer& transfer) {
  if (!transfer.from) return {ActivityKind::Memset, transfer.bytes()};
  return {report::copyKind(!transfer.from->isOnHost(), !transfer.to.isOnHost()), transfer.bytes()};
}

Item itemOf(CUfunction function) {
  const char* name = nameOf(function);
  if (!name) HEDDLE_REAL(cuKernelGetName)(&name, reinterpret_cast<CUkernel>(function));
  return {.kind = ActivityKind::Kernel, .name = name ? name : "[unnamed kernel]"};
}

void preload(CUfunction function) {
  if (!nameOf(function) && HEDDLE_REAL(cuKernelGetFunction)(
                               &function, reinterpret_cast<CUkernel>(function)) != CUDA_SUCCESS) {
    return;
  }
  HEDDLE_REAL(cuFuncLoad)(function);
}

} // namespace heddle::gpu
