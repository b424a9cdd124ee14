#include "toolchain/nvcc.h"

#include "base/error.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/toolkit.h"

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;

// From "Cuda compilation tools, release 13.0, V13.0.88".
std::string versionOf(const fs::path& nvcc) {
  const std::string text = runTool({nvcc, "--version"}).output;
  const std::string_view lead = ", V";
  const size_t found = text.find(lead);
  if (found == std::string::npos) return "unknown";
  const size_t begin = found + lead.size();
  return text.substr(begin, text.find_first_not_of("0123456789.", begin) - begin);
}

} // namespace

std::vector<fs::path> nvccCandidates(const fs::path& ownToolkit) {
  return toolkitPrograms("nvcc", ownToolkit);
}

Nvcc chooseNvcc(const std::vector<fs::path>& candidates) {
  if (candidates.empty() && toolkitsAreHidden())
    fail(ErrorKind::InvalidInput, "found no nvcc, since HEDDLE_TOOLKIT=none hides it");
  std::string others;
  for (const fs::path& path : candidates) {
    std::string version = versionOf(path);
    if (version.starts_with("13.")) return {path, std::move(version)};
    others += fmt::format(" ({} is version {})", path.native(), version);
  }
  fail(ErrorKind::InvalidInput,
       "found no nvcc of CUDA 13 in PATH, CUDA_HOME, CUDA_PATH or /usr/local/cuda{}; install the "
       "CUDA 13 toolkit, or run `scripts/setup nvcc` in Heddle's source folder",
       others);
}

} // namespace heddle::toolchain
