#include "clients/triton.h"

#include "base/files.h"
#include "base/process.h"

#include <map>
#include <mutex>
#include <set>

namespace heddle::clients {
namespace {

namespace fs = std::filesystem;

/// Nothing if it is not a folder.
fs::directory_iterator entriesOf(const fs::path& folder) {
  std::error_code ignored;
  return {folder, ignored};
}

// PyTorch sets both of the first two variables as it runs.
std::vector<fs::path> caches() {
  std::vector<fs::path> found = {environmentValue("TRITON_CACHE_DIR")};
  if (found[0].empty()) {
    const fs::path home = environmentValue("TRITON_HOME");
    found[0] = (home.empty() ? fs::path(environmentValue("HOME")) : home) / ".triton/cache";
  }
  if (const fs::path inductor = environmentValue("TORCHINDUCTOR_CACHE_DIR"); !inductor.empty())
    for (const fs::path& ofDevice : entriesOf(inductor / "triton")) found.push_back(ofDevice);
  return found;
}

/// A cache has a folder for each kernel, and often thousands. Each is read once.
class Index {
public:
  std::optional<std::string> find(std::string_view cubin) {
    const std::scoped_lock lock(mutex_);
    if (auto text = findKnown(cubin)) return text;
    for (const fs::path& cache : caches())
      for (const fs::path& folder : entriesOf(cache))
        if (!known_.contains(folder)) add(folder);
    return findKnown(cubin);
  }

private:
  std::optional<std::string> findKnown(std::string_view cubin) const {
    for (auto [each, end] = bySize_.equal_range(cubin.size()); each != end; ++each) {
      if (readFile(each->second) != cubin) continue;
      if (auto text = readFile(fs::path(each->second).replace_extension(".ptx"))) return text;
    }
    return std::nullopt;
  }

  // One that has no cubin yet may still be being compiled.
  void add(const fs::path& folder) {
    for (const fs::path& file : entriesOf(folder)) {
      if (file.extension() != ".cubin") continue;
      std::error_code ignored;
      bySize_.emplace(fs::file_size(file, ignored), file);
      known_.insert(folder);
    }
  }

  std::mutex mutex_;
  std::set<fs::path> known_;
  std::multimap<uintmax_t, fs::path> bySize_;
};

} // namespace

std::optional<std::string> findTritonPtx(std::string_view cubin) {
  static auto& index = *new Index; // Kernels are launched while the process exits.
  return index.find(cubin);
}

} // namespace heddle::clients
