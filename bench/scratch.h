// Timing for CUB's algorithms, which are called once to ask how much scratch memory they need.
#pragma once

#include "bench.h"
#include "device.h"

namespace cu {

/// The best time of `call(scratch, bytes)`, which returns CUB's status.
template <class Call> double measureWithScratch(bool small, Call call) {
  size_t bytes = 0;
  CHECK(call(nullptr, bytes));
  const Array<char> scratch(bytes);
  return bench::measure(small, [&] {
    CHECK(call(scratch, bytes));
    finish();
  });
}

} // namespace cu
