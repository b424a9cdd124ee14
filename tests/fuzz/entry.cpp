// libFuzzer's way in. It is compiled once for each reader.
#include "fuzz/readers.h"

#include <cstdint>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace heddle::fuzz;
  refusalOf([&] { READER({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
