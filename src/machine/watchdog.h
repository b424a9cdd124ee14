// Stops a launch that runs past its deadline.
#pragma once

#include "base/signals.h"
#include "machine/grid_run.h"

#include <condition_variable>
#include <thread>

namespace heddle::machine {

class Watchdog {
public:
  Watchdog(GridRun& grid, std::chrono::steady_clock::time_point deadline) {
    const SignalsBlocked blocked;
    thread_ = std::jthread([&grid, deadline](const std::stop_token& dismissed) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_until(lock, dismissed, deadline, [] { return false; });
      if (!dismissed.stop_requested()) grid.expire();
    });
  }

private:
  std::jthread thread_;
};

} // namespace heddle::machine
