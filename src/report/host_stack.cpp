#include "report/host_stack.h"

#include "report/python_lines.h"

#include <array>
#include <execinfo.h>
#include <span>
#include <string_view>

namespace heddle::report {

HostStack captureStack() {
  std::array<void*, 48> frames{};
  const int count = backtrace(frames.data(), frames.size());
  HostStack stack;
  stack.reserve(count);
  for (void* frame : std::span(frames.data(), count))
    stack.push_back(reinterpret_cast<uint64_t>(frame));
  appendPythonLines(stack);
  return stack;
}

uint64_t hashOf(const HostStack& stack) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(stack.data()), stack.size() * sizeof(uint64_t)});
}

} // namespace heddle::report
