// CuPy and PyTorch cut their arrays from large allocations, and tell nobody where.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace heddle::clients {

/// For each such pool in this process, what `check` misses in it and how to turn it off.
std::vector<std::string> poolNotices();

/// On the virtual GPU, a hook in Python gives each of CuPy's arrays an allocation, and says so
/// here.
void noteCupyHook();
/// What `check` misses there, if this process has CuPy without that hook.
std::optional<std::string> missingHookNotice();

} // namespace heddle::clients
