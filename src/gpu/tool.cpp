#include "gpu/tool.h"

#include "base/log.h"
#include "base/process.h"
#include "base/settings.h"
#include "gpu/check/check_tool.h"
#include "gpu/profile/profile_tool.h"
#include "gpu/real_driver.h"

#include <fmt/core.h>

#include <pthread.h>

namespace heddle::gpu {
namespace {

std::atomic<bool> started = false, retired = false;

bool isWanted() {
  static const bool wanted = !environmentValue(variable::checkFolder).empty() ||
                             !environmentValue(variable::profileFolder).empty();
  return wanted;
}

// A process may fork until then, and each child must get a tool and a log of its own.
bool hasCudaStarted() {
  CUcontext current = nullptr;
  if (!started && HEDDLE_REAL(cuCtxGetCurrent)(&current) == CUDA_SUCCESS) started = true;
  return started;
}

Tool* makeTool() {
  pthread_atfork(nullptr, nullptr, Tool::retire);
  try {
    const Settings settings = Settings::fromEnvironment();
    return (settings.check ? makeCheckTool(*settings.check) : makeProfileTool()).release();
  } catch (const std::exception& error) {
    logError(fmt::format("this process runs unobserved: {}", error.what()));
    return nullptr;
  }
}

} // namespace

// Never destroyed: programs call CUDA from global destructors.
Tool* Tool::active() {
  if (retired || !isWanted() || !hasCudaStarted()) return nullptr;
  static Tool* const tool = makeTool();
  return tool;
}

void Tool::retire() { retired = true; }

} // namespace heddle::gpu
