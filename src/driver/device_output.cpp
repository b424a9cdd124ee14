#include "driver/device_output.h"

#include "base/log.h"
#include "base/log_once.h"

#include <cstdio>

namespace heddle::driver {
namespace {

void drain(std::string& text, std::FILE* file) {
  if (text.empty()) return;
  std::fwrite(text.data(), 1, text.size(), file);
  std::fflush(file); // Programs in other languages write to the descriptor directly.
  text.clear();
}

} // namespace

void DeviceOutput::print(std::string_view text, size_t room) {
  if (text.empty()) return;
  const std::lock_guard lock(mutex_);
  output_ += text;
  waiting_ = output_.size() <= room || !errorOutput_.empty();
  if (output_.size() <= room) return;
  logOnce(logWarning, "kernels have printed more than the printf buffer holds, and a GPU would "
                      "lose some of it; synchronise more often, or raise cudaLimitPrintfFifoSize");
  drain(output_, stdout);
}

void DeviceOutput::printError(std::string_view text) {
  const std::lock_guard lock(mutex_);
  errorOutput_ += text;
  waiting_ = true;
}

void DeviceOutput::flush() {
  if (!waiting_) return;
  const std::lock_guard lock(mutex_);
  drain(output_, stdout);
  drain(errorOutput_, stderr);
  waiting_ = false;
}

} // namespace heddle::driver
