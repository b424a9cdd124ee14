// The Python code that the calling thread is in the middle of, if the process is a CPython.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace heddle {

struct PythonFrame {
  std::string file, function;
  uint32_t line = 0;
  auto operator<=>(const PythonFrame&) const = default;
};

/// The innermost first, and at most `most`. Empty in any other process or thread, and for a build
/// of Python whose frames are not known here. It needs no lock of Python's, and takes none.
std::vector<PythonFrame> pythonStack(size_t most);

} // namespace heddle
