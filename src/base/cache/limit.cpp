#include "base/cache/limit.h"

#include "base/error.h"
#include "base/process.h"
#include "base/spelling.h"

#include <charconv>
#include <cmath>

namespace heddle::cache {

uint64_t chosenLimit() {
  constexpr uint64_t usualLimit = uint64_t{2} << 30;
  const std::string given = environmentValue(limitVariable);
  if (given.empty()) return usualLimit;
  if (given == "0") return noLimit;

  double number = 0;
  const char* const end = std::from_chars(given.data(), given.data() + given.size(), number).ptr;
  std::string unit = lowerCase(end);
  std::erase(unit, ' ');
  // A bare number is refused: whoever writes 500 does not mean bytes.
  int shift = 0;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    shift += 10;
    const double bytes = std::ldexp(number, shift);
    if ((unit == prefix || unit == prefix + "b" || unit == prefix + "ib") && bytes >= 1 &&
        bytes < 0x1p63)
      return static_cast<uint64_t>(bytes);
  }
  fail(ErrorKind::InvalidInput,
       "{} is '{}'; it takes a size, such as 500M or 1.5G, or 0 for no limit", limitVariable,
       given);
}

} // namespace heddle::cache
