#include "mpi/open_mpi.h"

#include "base/error.h"

#include <atomic>
#include <dlfcn.h>

namespace heddle::mpi {
namespace {

std::atomic<void*> library = nullptr;

} // namespace

void useLibrary(const char* path) {
  if (library == nullptr) library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
}

void* findFunction(const char* name) {
  void* function = dlsym(library, name);
  if (function == nullptr) fail(ErrorKind::Unsupported, "this Open MPI lacks {}", name);
  return function;
}

} // namespace heddle::mpi
