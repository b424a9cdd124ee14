#include "toolchain/cc/toolkit_headers.h"

#include "base/files.h"
#include "base/log.h"
#include "base/process.h"
#include "base/spelling.h"
#include "toolchain/cccl.h"

#include <algorithm>
#include <fmt/core.h>

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;

bool liesIn(const fs::path& file, const fs::path& folder) {
  return file.native().starts_with((folder / "").native());
}

// The folder may be the system's, so only its copyright tells a header from the others there.
bool isOfSdk(const fs::path& header) {
  constexpr size_t heading = 1024;
  const std::string start = lowerCase(readFile(header).value_or("").substr(0, heading));
  return start.find("nvidia corporation") != std::string::npos &&
         std::ranges::none_of(ccclFolders(),
                              [&](const fs::path& folder) { return liesIn(header, folder); });
}

} // namespace

bool isToolkit(const fs::path& folder) {
  std::error_code ignored;
  return !folder.empty() && fs::exists(folder / "crt/host_defines.h", ignored);
}

std::vector<fs::path> toolkitsSearchedUnasked() {
  std::vector<fs::path> folders = {"/usr/local/include", "/usr/include"};
  for (const char* variable : {"CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"})
    for (const std::string& folder : split(environmentValue(variable), ':'))
      folders.emplace_back(folder);
  std::erase_if(folders, [](const fs::path& folder) { return !isToolkit(folder); });
  return folders;
}

bool warnOfToolkitHeader(const fs::path& source, const std::vector<fs::path>& headers,
                         const std::vector<fs::path>& toolkits) {
  for (const fs::path& header : headers) {
    for (const fs::path& toolkit : toolkits) {
      // NVTX is open source, and CUB takes it only if it is there.
      if (!liesIn(header, toolkit) || liesIn(header, toolkit / "nvtx3") || !isOfSdk(header))
        continue;
      logWarning(fmt::format("{0}: Heddle has no <{1}>, so it comes from NVIDIA's toolkit in {2}; "
                             "if that is meant, add -I{2}",
                             source.native(), header.lexically_relative(toolkit).native(),
                             toolkit.native()));
      return true;
    }
  }
  return false;
}

} // namespace heddle::toolchain
