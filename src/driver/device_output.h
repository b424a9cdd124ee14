// What kernels print. As in CUDA, it reaches the program's stdout when the program synchronises,
// or when the buffer is full.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <string_view>

namespace heddle::driver {

/// Safe to use from several threads.
class DeviceOutput {
public:
  /// Flushes if more than `room` bytes are then waiting.
  void print(std::string_view text, size_t room);
  void printError(std::string_view text);
  /// Writes through stdio, so that it keeps its place among what the host prints.
  void flush();
  bool waiting() const { return waiting_; }

private:
  std::mutex mutex_;
  std::string output_, errorOutput_;
  std::atomic<bool> waiting_ = false;
};

} // namespace heddle::driver
