#include "clients/caches.h"

#include "base/process.h"
#include "clients/folder.h"

#include <cstdlib>
#include <unistd.h>

namespace heddle::clients {
namespace {

namespace fs = std::filesystem;

/// Whether the folder can be written, or could once it is made. Most runs never need it.
bool isUsable(const fs::path& folder) {
  std::error_code ignored;
  fs::path nearest = fs::absolute(folder, ignored);
  while (!fs::exists(nearest, ignored) && nearest.has_relative_path())
    nearest = nearest.parent_path();
  return fs::is_directory(nearest, ignored) && access(nearest.c_str(), W_OK | X_OK) == 0;
}

} // namespace

void separateCaches(bool realGpu) {
  const std::string suffix = realGpu ? "" : "-cpu";
  const auto ours = clientsFolder();
  holdClientsFolder(); // A report may quote a source from there.
  for (const auto& [variable, client] :
       {std::pair("CUPY_CACHE_DIR", "cupy"), std::pair("NUMBA_CACHE_DIR", "numba"),
        std::pair("TRITON_CACHE_DIR", "triton")}) {
    if (realGpu && client == std::string_view("triton")) continue;
    const fs::path chosen = environmentValue(variable);
    const fs::path usual = ours ? *ours / (client + suffix) : "";
    const std::string within = "heddle" + suffix;
    // An enclosing run has seen to it, or there is nowhere to go.
    if (chosen == usual || chosen.filename() == within) continue;
    const fs::path folder = chosen.empty() ? usual : chosen / within;
    // CuPy does not start if it cannot make its folder.
    if (isUsable(folder)) setenv(variable, folder.c_str(), 1);
  }
}

} // namespace heddle::clients
