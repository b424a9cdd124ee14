#include "base/log.h"

#include "base/atomic_write.h"

#include <fmt/core.h>

#include <unistd.h>

namespace heddle {
namespace {

void say(std::string_view level, std::string_view message) {
  writeToStderr(fmt::format("heddle: {}: {}\n", level, printable(message)));
}

} // namespace

void writeToStderr(std::string_view text) { writeAll(STDERR_FILENO, text); }

void logError(std::string_view message) { say("error", message); }
void logWarning(std::string_view message) { say("warning", message); }
void logNote(std::string_view message) { say("note", message); }

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool control = (byte < 0x20 && c != '\n' && c != '\t') || byte == 0x7f;
    result += control ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return result;
}

} // namespace heddle
