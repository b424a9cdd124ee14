// What the pytest plug-in asks of the driver between tests, through ctypes. Neither call starts the
// driver. A change of meaning takes a new version in the name.
#include "driver/context.h"
#include "driver/driver.h"
#include "driver/profiled.h"
#include "profile/log/recorder.h"

using namespace heddle;
using namespace heddle::driver;

/// Waits for the work of every context, which to the tools orders nothing, or gives "not ready".
/// Then gives a context's sticky error, if any has one, and clears them all for the next test.
extern "C" [[gnu::visibility("default")]] CUresult heddleSettleV1(unsigned milliseconds) {
  Driver* driver = Driver::ifUsable();
  if (driver == nullptr) return CUDA_SUCCESS;
  return guarded([&] {
    const auto deadline = Clock::now() + std::chrono::milliseconds(milliseconds);
    const auto contexts = driver->contexts.select(std::mem_fn(&Context::active));
    for (const auto& context : contexts)
      for (const Milestone& end : context->unfinished())
        if (!end.progress->await(end.ticket, deadline)) return CUDA_ERROR_NOT_READY;
    driver->output.flush();
    CUresult fault = CUDA_SUCCESS;
    for (const auto& context : contexts) {
      if (context->fault() == CUDA_SUCCESS) continue;
      fault = context->fault();
      context->clearFault();
    }
    return fault;
  });
}

/// Pushes a range for `heddle profile`, as NVTX would, or pops it if `name` is null.
extern "C" [[gnu::visibility("default")]] CUresult heddleRangeV1(const char* name) {
  using timeline::Kind;
  return guarded([&] {
    recordAnnotation({.kind = name != nullptr ? Kind::PushRange : Kind::PopRange,
                      .domain = "pytest",
                      .text = name != nullptr ? name : ""});
  });
}
