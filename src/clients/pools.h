// CuPy and PyTorch cut their arrays from large allocations, and tell nobody where.
#pragma once

#include <string>
#include <vector>

namespace heddle::clients {

/// For each such pool in this process, what `check` misses in it and how to turn it off.
std::vector<std::string> poolNotices();

} // namespace heddle::clients
