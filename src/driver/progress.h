// A count that only grows, and that threads can wait for.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>

namespace heddle::check {
class VectorClock;
}

namespace heddle::driver {

using Clock = std::chrono::steady_clock;

class Progress {
public:
  uint64_t value() const { return value_; }
  void advance();
  /// Ends every wait, now and later.
  void abandon();

  /// Spins for about as long as sleeping and waking would take, then sleeps. False if the deadline
  /// comes first.
  bool await(uint64_t value, Clock::time_point deadline = Clock::time_point::max());

private:
  bool sleep(uint64_t value, Clock::time_point deadline);

  static constexpr uint64_t nobody = std::numeric_limits<uint64_t>::max();

  std::atomic<uint64_t> value_ = 0;
  std::atomic<uint64_t> wanted_ = nobody; ///< The least value that a sleeper waits for.
  std::mutex mutex_;
  std::condition_variable reached_;
};

/// For a change that nothing announces, as it is made by a kernel or by another process.
void pollUntil(const std::function<bool()>& done);

/// The moment when a stream has finished one of its operations.
struct Milestone {
  std::shared_ptr<Progress> progress;
  uint64_t ticket = 0;
  /// What is ordered before it; valid once it is reached. Null unless order is being checked.
  std::shared_ptr<check::VectorClock> clock;
  uint64_t point = 0; ///< What the profiler calls it. Zero unless the program is being profiled.

  /// Whether a tool follows its order, so that it counts even once it is reached.
  bool followed() const { return clock || point != 0; }
  bool reached() const { return progress->value() >= ticket; }
  void await() const { progress->await(ticket); }
};

} // namespace heddle::driver
