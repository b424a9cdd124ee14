#include "report/python_lines.h"

#include "base/python_stack.h"

#include <mutex>

namespace heddle::report {
namespace {

constexpr size_t mostFrames = 24;

struct Lines {
  std::mutex mutex;
  std::map<PythonFrame, uint64_t> numbers;
  std::vector<const PythonFrame*> byNumber;
};

Lines& lines() {
  static auto& all = *new Lines; // Findings are written while the process exits.
  return all;
}

} // namespace

void appendPythonLines(HostStack& stack) {
  for (PythonFrame& frame : pythonStack(mostFrames)) {
    Lines& known = lines();
    const std::scoped_lock lock(known.mutex);
    const auto [entry, isNew] = known.numbers.try_emplace(std::move(frame), known.byNumber.size());
    if (isNew) known.byNumber.push_back(&entry->first);
    stack.push_back(firstPythonLine + entry->second);
  }
}

// No path has a NUL in it, so one can part the file from the function.
CodeAddress describePythonLine(uint64_t address) {
  Lines& known = lines();
  const std::scoped_lock lock(known.mutex);
  if (address - firstPythonLine >= known.byNumber.size()) return {};
  const PythonFrame& frame = *known.byNumber[address - firstPythonLine];
  return {.module = frame.file + '\0' + frame.function, .offset = frame.line};
}

Frame pythonFrameAt(const CodeAddress& description) {
  const size_t end = description.module.find('\0');
  return {.source = {description.module.substr(0, end), static_cast<uint32_t>(description.offset)},
          .function = description.module.substr(end + 1)};
}

} // namespace heddle::report
