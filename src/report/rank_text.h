// The ranks of an MPI job as people read them.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace heddle::report {

/// "rank 2", "ranks 0-3, 5 and 7". There is one at least.
std::string ranksText(const std::set<uint32_t>& ranks);

} // namespace heddle::report
