// The GPUs that -arch, -code and -gencode ask for.
#pragma once

#include "toolchain/cc/flags.h"

#include <compare>
#include <string>
#include <vector>

namespace heddle::toolchain {

struct Target {
  unsigned number = 0; ///< 90 for compute capability 9.0.
  std::string suffix;  ///< "a" or "f", for the features of one GPU or one family.

  /// "90a"
  std::string name() const { return std::to_string(number) + suffix; }
  auto operator<=>(const Target&) const = default;
};

/// The virtual GPU's, which is what `native` means.
Target nativeTarget();

/// The virtual architectures, in order and each once. Throws Error{InvalidInput}.
std::vector<Target> requestedTargets(const Flags& flags);

/// Those of them for which nvcc would keep no PTX.
std::vector<Target> targetsWithoutPtx(const Flags& flags);

} // namespace heddle::toolchain
