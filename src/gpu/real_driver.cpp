#include "gpu/real_driver.h"

#include "base/error.h"
#include "gpu/real_driver_name.h"

#include <dlfcn.h>

namespace heddle::gpu {

void* realSymbol(const char* name) {
  void* driver = dlopen(realDriverName, RTLD_LAZY | RTLD_NOLOAD);
  return driver ? dlsym(driver, name) : nullptr;
}

const char* nameOf(CUresult result) {
  const char* name = nullptr;
  HEDDLE_REAL(cuGetErrorName)(result, &name);
  return name ? name : "an unknown error";
}

void require(CUresult result, std::string_view attempt) {
  if (result == CUDA_SUCCESS) return;
  fail(result == CUDA_ERROR_OUT_OF_MEMORY ? ErrorKind::OutOfMemory : ErrorKind::System,
       "the driver could not {} ({})", attempt, nameOf(result));
}

} // namespace heddle::gpu
