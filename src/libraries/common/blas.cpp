#include "libraries/common/blas.h"

#include "base/error.h"
#include "base/signals.h"
#include "libraries/common/blas_loading.h"

#include <atomic>
#include <dlfcn.h>
#include <filesystem>
#include <mutex>

namespace heddle::libraries {
namespace {

using Directory = void* (*)(const char* name);
std::atomic<Directory> directory = nullptr;

void* find(const char* name) {
  void* function = directory.load()(name);
  if (function == nullptr) fail(ErrorKind::System, "Heddle's OpenBLAS has no {}", name);
  return function;
}

} // namespace

// Threads may load it at once. A lock of our own could deadlock with the dynamic loader's.
void loadOpenBlas() {
  if (directory != nullptr) return;
  Dl_info own{};
  dladdr(&directory, &own);
  const auto path = std::filesystem::path(own.dli_fname).replace_filename("libheddle-blas.so");
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  void* found = library != nullptr ? dlsym(library, "heddleFindRoutine") : nullptr;
  if (found == nullptr)
    fail(ErrorKind::System, "cannot load Heddle's OpenBLAS; install Heddle again: {}", dlerror());
  directory = reinterpret_cast<Directory>(found);
}

void* findInOpenBlas(const char* name, unsigned threads) {
  loadOpenBlas();
#ifdef __SANITIZE_THREAD__
  threads = 1; // It cannot see how OpenBLAS's threads hand work over, and would report races.
#endif
  static std::once_flag started;
  std::call_once(started, [&] {
    const SignalsBlocked blocked; // It starts threads.
    reinterpret_cast<decltype(&openblas_set_num_threads)>(find("openblas_set_num_threads"))(
        static_cast<int>(threads));
  });
  return find(name);
}

} // namespace heddle::libraries
