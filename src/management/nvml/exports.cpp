// Gives each symbol a weak definition that says it is not supported. A real definition anywhere
// else in the library takes its place.
#include "base/log.h"
#include "base/log_once.h"

#include <string>

namespace {

int refuse(const char* name) {
  heddle::logOnce(heddle::logWarning,
                  std::string(name) + " returns \"not supported\" for a virtual GPU; do without "
                                      "it, or use a real GPU with `heddle run --gpu`");
  return 3; // NVML_ERROR_NOT_SUPPORTED
}

} // namespace

#define SYMBOL(name, since)                                                                        \
  extern "C" [[gnu::weak, gnu::visibility("default")]] int name() { return refuse(#name); }
#include "nvml/symbols.inc"
#undef SYMBOL
