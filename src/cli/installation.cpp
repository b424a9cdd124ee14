#include "cli/installation.h"

#include "base/error.h"
#include "loader/names.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fmt/format.h>
#include <unistd.h>

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* auditVariable = "LD_AUDIT";
constexpr std::string_view programFolder = "/lib/heddle/bin";
constexpr size_t longestAuditPath = 254; // The dynamic linker skips a longer one without a word.

fs::path ownProgram() { return fs::read_symlink("/proc/self/exe"); }

fs::path root() { return ownProgram().parent_path().parent_path(); }

} // namespace

fs::path installedLibrary(std::string_view file) {
  fs::path path = root() / "lib/heddle" / file;
  if (access(path.c_str(), R_OK) != 0) {
    fail(ErrorKind::System,
         "cannot read {}: {}; keep Heddle's bin and lib folders side by side, or build it again",
         path.native(), std::strerror(errno));
  }
  return path;
}

fs::path ownToolkit() { return root() / "cuda"; }

fs::path usableLoader(bool realGpu) {
  fs::path path = installedLibrary(realGpu ? loader::gpuLoaderFile : loader::virtualLoaderFile);
  if (realGpu) {
    installedLibrary(loader::passThroughFile);
  } else {
    installedLibrary(loader::driverFile);
    installedLibrary(loader::runtimeFile);
  }
  if (path.native().find_first_of(":$") != std::string::npos ||
      path.native().size() > longestAuditPath) {
    fail(ErrorKind::InvalidInput,
         "the dynamic linker cannot load {}; move Heddle to where that path has no ':' or '$' and "
         "at most {} bytes",
         path.native(), longestAuditPath);
  }
  return path;
}

void installLoader(const fs::path& loader) {
  const std::string others = environmentValue(auditVariable);
  setenv(auditVariable, (loader.native() + (others.empty() ? "" : ":") + others).c_str(), 1);
}

void installPrograms(bool realGpu) {
  const char* inherited = std::getenv("PATH");
  std::vector<std::string> folders = split(inherited ? inherited : "/bin:/usr/bin", ':');
  std::erase_if(folders, [](const std::string& each) { return each.ends_with(programFolder); });
  if (!realGpu) folders.insert(folders.begin(), root() += programFolder);
  setenv("PATH", fmt::to_string(fmt::join(folders, ":")).c_str(), 1);
}

void leaveEnclosingRun(const Command& words) {
  std::string others;
  bool enclosed = false;
  for (const std::string& path : split(environmentValue(auditVariable), ':')) {
    const std::string_view name = loader::fileName(path);
    if (name == loader::virtualLoaderFile || name == loader::gpuLoaderFile) {
      enclosed = true;
    } else if (!path.empty()) {
      others += (others.empty() ? "" : ":") + path;
    }
  }
  if (!enclosed) return;
  if (others.empty()) {
    unsetenv(auditVariable);
  } else {
    setenv(auditVariable, others.c_str(), 1);
  }
  execv(ownProgram().c_str(), argumentVector(words).data());
  fail(ErrorKind::System, "cannot start {}: {}", ownProgram().native(), std::strerror(errno));
}

} // namespace heddle::cli
