#include "driver/progress.h"

#include "base/host_limits.h"
#include "driver/interrupts.h"
#include "driver/threads.h"

#include <algorithm>
#include <thread>

namespace heddle::driver {

void Progress::advance() {
  if (++value_ < wanted_) return;
  {
    const std::lock_guard lock(mutex_);
    wanted_ = nobody;
  }
  reached_.notify_all();
}

void Progress::abandon() {
  value_ += nobody / 2;
  advance();
}

bool Progress::await(uint64_t value, Clock::time_point deadline) {
  if (value_ >= value) return true;
  // On one core, spinning only delays the thread that it waits for.
  static const auto spin = std::chrono::microseconds(usableCores() > 1 ? 50 : 0);
  for (const auto end = Clock::now() + spin; Clock::now() < end;)
    if (value_ >= value) return true;
  if (onDriverThread()) return sleep(value, deadline);

  // Only a wait that a person would notice is worth the system calls of a watch.
  if (sleep(value, std::min(deadline, Clock::now() + std::chrono::milliseconds(100)))) return true;
  const InterruptWatch watch;
  return sleep(value, deadline);
}

bool Progress::sleep(uint64_t value, Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  for (;;) {
    // Either `advance` sees this store, or the load after it sees the new value.
    wanted_ = std::min<uint64_t>(wanted_, value);
    if (value_ >= value) return true;
    if (deadline == Clock::time_point::max())
      reached_.wait(lock);
    else if (reached_.wait_until(lock, deadline) == std::cv_status::timeout)
      return value_ >= value;
  }
}

void pollUntil(const std::function<bool()>& done) {
  constexpr std::chrono::microseconds longest{500};
  for (std::chrono::microseconds pause{1}; !done(); pause = std::min(2 * pause, longest))
    std::this_thread::sleep_for(pause);
}

} // namespace heddle::driver
