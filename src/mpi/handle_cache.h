// What has been worked out about MPI's objects, until the program frees them.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

namespace heddle::mpi {

/// Safe to use from several threads.
template <class Key, class Value> class HandleCache {
public:
  static std::shared_ptr<const Value> of(Key handle) {
    HandleCache& cache = instance();
    const std::lock_guard lock(cache.mutex_);
    std::shared_ptr<const Value>& known = cache.values_[handle];
    if (!known) known = std::make_shared<const Value>(handle);
    return known;
  }

  static void forget(Key handle) {
    HandleCache& cache = instance();
    const std::lock_guard lock(cache.mutex_);
    cache.values_.erase(handle);
  }

private:
  // Never destroyed, as programs call MPI from global destructors.
  static HandleCache& instance() {
    static auto* const cache = new HandleCache();
    return *cache;
  }

  std::mutex mutex_;
  std::unordered_map<Key, std::shared_ptr<const Value>> values_;
};

} // namespace heddle::mpi
