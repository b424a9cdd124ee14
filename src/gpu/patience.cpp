#include "gpu/patience.h"

#include <thread>

namespace heddle::gpu {

bool awaitPatiently(const std::function<bool()>& isDone, std::chrono::nanoseconds patience) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!isDone()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited >= patience) return false;
    // The shortest sleep is far longer than the usual wait.
    if (waited > 200us) std::this_thread::sleep_for(waited / 8);
  }
  return true;
}

} // namespace heddle::gpu
