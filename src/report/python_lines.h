// A host stack ends with the lines of Python that led to it, as numbers that no code lies at.
#pragma once

#include "report/place.h"

namespace heddle::report {

constexpr uint64_t firstPythonLine = uint64_t{1} << 63;

constexpr bool isPythonLine(uint64_t address) { return address >= firstPythonLine; }

/// Those of the calling thread, if it runs Python.
void appendPythonLines(HostStack& stack);

/// For one of this process's. It needs no symbols: see `pythonFrameAt`.
CodeAddress describePythonLine(uint64_t address);

/// What `describePythonLine` described, in any process.
Frame pythonFrameAt(const CodeAddress& description);

} // namespace heddle::report
