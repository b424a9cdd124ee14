// Triton gives an element to several threads when it has more threads than elements. All of them
// load it and compute, and a predicate lets one store. If it stores in place, the others' loads
// race with that store, but nothing comes of what they read.
#pragma once

#include "ir/function.h"

namespace heddle::check {

/// For each Load and Store of such an update, a value that they share; for the rest, noValue.
std::vector<ir::Value> findUpdates(const ir::Function& function);

} // namespace heddle::check
