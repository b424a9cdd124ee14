// The formatting of the device's printf.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace heddle::machine {

class PrintfArguments {
public:
  virtual ~PrintfArguments() = default;
  /// The next argument, which has 4 or 8 bytes. A character is the first byte of 4.
  virtual uint64_t next(unsigned bytes) = 0;
  /// The string at a device address, up to `most` characters of it.
  virtual std::string stringAt(uint64_t address, size_t most) = 0;
};

/// A conversion that CUDA does not have, such as `%n`, is printed as it stands.
std::string formatPrintf(std::string_view format, PrintfArguments& arguments);

} // namespace heddle::machine
