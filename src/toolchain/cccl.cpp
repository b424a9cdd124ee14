#include "toolchain/cccl.h"

#include "base/error.h"
#include "base/process.h"
#include "base/toolkit.h"
#include "toolchain/compilers.h"

#include <algorithm>

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;

bool has(const fs::path& file) {
  std::error_code ignored;
  return fs::exists(file, ignored);
}

bool isCccl(const fs::path& folder) {
  return has(folder / "thrust/version.h") && has(folder / "cuda/std/version");
}

/// The prefixes of a checkout, of pip's `--target`, of a toolkit and of conda.
std::vector<fs::path> foldersUnder(const fs::path& root) {
  if (has(root / "libcudacxx/include/cuda/std/version"))
    return {root / "thrust", root / "cub", root / "libcudacxx/include"};
  for (const char* folder : {"", "cccl", "include/cccl", "nvidia/cu13/include/cccl",
                             "targets/x86_64-linux/include/cccl", "include"})
    if (isCccl(root / folder)) return {root / folder};
  return {};
}

// Only folders that hold nothing else, so that no other header of a toolkit comes with them.
std::vector<fs::path> usualPlaces() {
  std::vector<fs::path> places;
  const auto addPackagesOf = [&](const fs::path& prefix) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(prefix / "lib", ignored))
      if (entry.path().filename().native().starts_with("python3"))
        for (const char* packages : {"site-packages", "dist-packages"})
          places.push_back(entry.path() / packages / "nvidia/cu13/include/cccl");
  };
  const auto addPrefix = [&](const fs::path& prefix) {
    if (prefix.empty()) return;
    places.push_back(prefix / "include/cccl");
    places.push_back(prefix / "targets/x86_64-linux/include/cccl");
    addPackagesOf(prefix);
  };
  addPrefix(environmentValue("VIRTUAL_ENV"));
  addPrefix(environmentValue("CONDA_PREFIX"));
  if (const fs::path home = environmentValue("HOME"); !home.empty()) addPackagesOf(home / ".local");
  addPackagesOf("/usr/local");
  if (toolkitsAreHidden()) return places;
  addPrefix(environmentValue("CUDA_HOME"));
  addPrefix("/usr/local/cuda");
  addPrefix(headerFolder().parent_path() / "cuda");
  return places;
}

} // namespace

std::vector<fs::path> ccclFolders() {
  const std::string named = environmentValue("HEDDLE_CCCL");
  if (named == "none") return {};
  if (!named.empty()) {
    std::vector<fs::path> folders = foldersUnder(fs::absolute(named));
    if (folders.empty())
      fail(ErrorKind::InvalidInput,
           "HEDDLE_CCCL is {}, which has no Thrust and libcu++; name a checkout of CCCL, the "
           "folder that it was installed in, or none",
           named);
    return folders;
  }
  const std::vector<fs::path> places = usualPlaces();
  const auto found = std::ranges::find_if(places, isCccl);
  if (found == places.end()) return {};
  return {*found};
}

void explainMissingCccl(const std::vector<fs::path>& headers) {
  for (const fs::path& header : headers)
    for (const char* folder : {"thrust/", "cub/", "cuda/", "nv/"})
      if (header.native().starts_with(folder) && !has(header) && ccclFolders().empty())
        fail(ErrorKind::InvalidInput,
             "<{}> is part of CCCL (Thrust, CUB and libcu++), which is open source but does not "
             "come with Heddle; run `git clone --depth 1 --branch v3.0.3 "
             "https://github.com/NVIDIA/cccl`, and set HEDDLE_CCCL to that folder",
             header.native());
}

} // namespace heddle::toolchain
