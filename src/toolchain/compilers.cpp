#include "toolchain/compilers.h"

#include "base/error.h"
#include "base/process.h"
#include "toolchain/nvcc.h"

#include <charconv>

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr unsigned oldestClang = 19;

fs::path root() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

fs::path ownFolder(const char* folder, const char* file) {
  if (!fs::exists(root() / folder / file))
    fail(
        ErrorKind::System,
        "{} is missing; keep Heddle's bin, include and lib folders side by side, or build it again",
        (root() / folder / file).native());
  return root() / folder;
}

Compiler findNvcc() {
  auto [path, version] = chooseNvcc(nvccCandidates(root() / "cuda"));
  return {Compiler::Nvcc, std::move(path), std::move(version)};
}

// A wrapper or the dynamic linker may print lines of its own.
std::string versionOf(const fs::path& clang) {
  for (const std::string& line : split(runTool({clang, "-dumpversion"}).output, '\n'))
    if (!line.empty() && line[0] >= '1' && line[0] <= '9') return line;
  return "unknown";
}

Compiler findClang() {
  std::string others;
  for (const fs::path& path : clangCandidates()) {
    std::string version = versionOf(path);
    unsigned major = 0;
    std::from_chars(version.data(), version.data() + version.size(), major);
    if (major >= oldestClang) return {Compiler::Clang, path, std::move(version)};
    others += fmt::format(" ({} is version {})", path.native(), version);
  }
  fail(ErrorKind::InvalidInput,
       "found no clang++ {0} or newer in PATH or HEDDLE_CLANG{1}; install the package clang-{0}",
       oldestClang, others);
}

} // namespace

std::optional<Compiler::Kind> requestedCompiler(std::string_view name) {
  const std::string wanted = name.empty() ? environmentValue("HEDDLE_COMPILER") : std::string(name);
  if (wanted.empty()) return std::nullopt;
  if (wanted == "nvcc") return Compiler::Nvcc;
  if (wanted == "clang") return Compiler::Clang;
  fail(ErrorKind::InvalidInput, "{} must be nvcc or clang, not '{}'",
       name.empty() ? "HEDDLE_COMPILER" : "--compiler", wanted);
}

Compiler chooseCompiler(std::string_view name) {
  if (const auto kind = requestedCompiler(name))
    return kind == Compiler::Nvcc ? findNvcc() : findClang();
  try {
    return findNvcc();
  } catch (const Error& noNvcc) {
    try {
      return findClang();
    } catch (const Error& noClang) {
      fail(ErrorKind::InvalidInput, "CUDA C++ needs clang or nvcc: {}. Also {}", noClang.what(),
           noNvcc.what());
    }
  }
}

std::vector<fs::path> clangCandidates() {
  Command names = {"clang++-19", "clang++", "clang++-20", "clang++-21"};
  if (const std::string named = environmentValue("HEDDLE_CLANG"); !named.empty()) names = {named};
  std::vector<fs::path> found;
  for (const std::string& name : names) {
    const fs::path path =
        name.find('/') == std::string::npos ? findInPath(name).value_or("") : fs::path(name);
    if (isExecutableFile(path)) found.push_back(path);
  }
  return found;
}

fs::path headerFolder() { return ownFolder("include", "heddle"); }

fs::path libraryFolder() { return ownFolder("lib/heddle", "libcudart.so"); }

} // namespace heddle::toolchain
