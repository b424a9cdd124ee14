// Compiled kernels on disk. A missing, damaged or unwritable entry costs a recompile, nothing more.
#pragma once

#include "base/cache/store.h"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace heddle::jit {

class CodeCache {
public:
  /// `root` is the cache's folder. With none, nothing is kept.
  explicit CodeCache(const std::optional<std::filesystem::path>& root);

  /// `description` is everything that the code depends on, apart from the compiler itself.
  std::string keyFor(std::string_view description) const;

  std::optional<std::string> find(const std::string& key) const { return store_.find(key); }
  void keep(const std::string& key, std::string_view object) const { store_.keep(key, object); }

private:
  std::string compilerId_;
  cache::Store store_;
};

} // namespace heddle::jit
