#include "clients/pools.h"

#include "base/process.h"

#include <atomic>
#include <link.h>

namespace heddle::clients {
namespace {

constexpr std::string_view cupysPool = "/cupy/cuda/memory.";
constexpr const char* hides =
    " hides the overruns, freed arrays and unwritten ones that lie within its blocks; ";

std::atomic<bool> hasCupyHook = false;

bool hasLoaded(std::string_view part) {
  const auto matches = [](dl_phdr_info* object, size_t, void* wanted) -> int {
    const std::string_view path = object->dlpi_name;
    return path.find(*static_cast<std::string_view*>(wanted)) != std::string_view::npos;
  };
  return dl_iterate_phdr(matches, &part) != 0;
}

} // namespace

std::vector<std::string> poolNotices() {
  std::vector<std::string> notices;
  if (hasLoaded(cupysPool))
    notices.push_back(std::string("CuPy's memory pool, if it is on,") + hides +
                      "`cupy.cuda.set_allocator(None)` turns it off");
  if (hasLoaded("/libc10_cuda.so") && environmentValue("PYTORCH_NO_CUDA_MEMORY_CACHING") != "1")
    notices.push_back(std::string("PyTorch's caching allocator") + hides +
                      "PYTORCH_NO_CUDA_MEMORY_CACHING=1 turns it off");
  return notices;
}

void noteCupyHook() { hasCupyHook = true; }

std::optional<std::string> missingHookNotice() {
  if (hasCupyHook || !hasLoaded(cupysPool)) return std::nullopt;
  return std::string("this Python lacks Heddle's hooks, so CuPy's memory pool") + hides +
         "extend PYTHONPATH instead of replacing it, and leave out -I, -E and -S";
}

} // namespace heddle::clients
