// Waiting for work that may be stuck behind a kernel which is itself waiting for the host.
#pragma once

#include <chrono>
#include <functional>

namespace heddle::gpu {

/// Asks again and again. False if time runs out first.
bool awaitPatiently(const std::function<bool()>& isDone,
                    std::chrono::nanoseconds patience = std::chrono::seconds(5));

} // namespace heddle::gpu
