// Finds a kernel's source in the Python script that has it as a string, so that findings and
// counters can have the script's lines.
#pragma once

#include "clients/lines.h"

namespace heddle::clients {

/// In the first script that has it just once, of those that the thread is in and those on the
/// command line.
std::optional<SourceStart> findInScripts(std::string_view source);

} // namespace heddle::clients

/// For the hooks in Python: the line where `source` starts, or 0 unless the file has it just once.
extern "C" [[gnu::visibility("default")]] unsigned heddleFindInScriptV1(const char* file,
                                                                        const char* source);
