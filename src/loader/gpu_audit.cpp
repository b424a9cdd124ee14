// The audit library of `heddle run --gpu`. Whoever asks for the driver gets the pass-through layer,
// and only that layer gets the real driver. Under a tool, the layer also gets the calls of NVRTC
// and nvJitLink. Nothing else is touched.
#include "gpu/real_driver_name.h"
#include "loader/audit.h"
#include "loader/compilers.h"
#include "loader/loaded_object.h"
#include "loader/names.h"
#include "loader/process.h"

namespace heddle::loader {
namespace {

constinit bool hasTool = false;

[[gnu::constructor]] void start(int, char**, char** environment) {
  process.driver = installedPath(environment, gpuLoaderFile, passThroughFile);
  hasTool = !environmentValue(environment, "HEDDLE_CHECK_DIR=").empty() ||
            !environmentValue(environment, "HEDDLE_PROFILE_DIR=").empty();
}

} // namespace

const char* redirect(const char* name) {
  if (isDriver(name)) return process.driver.data();
  return std::string_view(name) == gpu::realDriverName ? driverFile : name;
}

unsigned admit(const link_map& map, uintptr_t*) {
  if (hasTool) interceptCompiler(map);
  return 0;
}

} // namespace heddle::loader
