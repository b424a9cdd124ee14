#include "clients/hooks.h"

#include "base/process.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace heddle::clients {
namespace {

enum class End : uint8_t { First, Last };

/// Puts `item` at one end of a variable's list, unless it is there.
void addTo(const char* variable, char separator, const std::string& item, End end) {
  const std::string list = environmentValue(variable);
  if (std::ranges::count(split(list, separator), item) > 0) return;
  const std::string both = end == End::First ? item + separator + list : list + separator + item;
  setenv(variable, (list.empty() ? item : both).c_str(), 1);
}

} // namespace

void installHooks(const std::filesystem::path& libraries, bool realGpu) {
  addTo("PYTHONPATH", ':', libraries / "startup", End::First);
  // So that a copy that the user has put there wins.
  addTo("PYTHONPATH", ':', libraries / "python", End::Last);
  if (realGpu) return;
  // For a Python that ignores that path. The flag is part of the key in PyCUDA's cache.
  addTo("PYCUDA_DEFAULT_NVCC_FLAGS", ' ', "-lineinfo", End::First);
  // Triton links a module of its own against libcuda.so.1, which it expects `ldconfig` to know.
  setenv("TRITON_LIBCUDA_PATH", libraries.c_str(), 0);
}

} // namespace heddle::clients
