// What one file's device code gives to other files, and what it needs from them.
#pragma once

#include <set>
#include <string>

namespace heddle::toolchain {

struct DeviceSymbols {
  /// Adds those of one PTX text. Throws Error{InvalidPtx}.
  void add(const std::string& ptx);

  std::set<std::string> strong, weak;
  std::set<std::string> needed; ///< But for those that Heddle supplies, such as vprintf.
};

} // namespace heddle::toolchain
