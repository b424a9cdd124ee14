// How large the cache may grow.
#pragma once

#include <cstdint>

namespace heddle::cache {

constexpr const char* limitVariable = "HEDDLE_CACHE_LIMIT";
constexpr uint64_t noLimit = UINT64_MAX;

/// In bytes. Throws Error{InvalidInput} if the variable is not a size.
uint64_t chosenLimit();

} // namespace heddle::cache
