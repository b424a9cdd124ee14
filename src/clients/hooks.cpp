#include "clients/hooks.h"

#include "base/process.h"

#include <algorithm>
#include <cstdlib>

namespace heddle::clients {
namespace {

/// Puts `item` first in a variable's list, unless it is there.
void addTo(const char* variable, char separator, const std::string& item) {
  const std::string list = environmentValue(variable);
  if (std::ranges::count(split(list, separator), item) == 0)
    setenv(variable, (list.empty() ? item : item + separator + list).c_str(), 1);
}

} // namespace

void installHooks(const std::filesystem::path& folder, bool realGpu) {
  addTo("PYTHONPATH", ':', folder);
  // For a Python that ignores that path. The flag is part of the key in PyCUDA's cache.
  if (!realGpu) addTo("PYCUDA_DEFAULT_NVCC_FLAGS", ' ', "-lineinfo");
}

} // namespace heddle::clients
