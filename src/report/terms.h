// What a running `heddle check` was told, kept where `heddle claim` finds it and can judge alike.
#pragma once

#include "report/suppressions.h"

#include <filesystem>

namespace heddle::report {

struct Terms {
  std::string workingFolder;
  bool failOnWarnings = false;
  std::vector<Suppression> suppressions;
};

/// Most runs never need them, so it is for `findTerms` to complain if they could not be written.
void leaveTerms(const std::filesystem::path& checkFolder, Terms terms);

/// Those of the innermost check whose folder is this one or holds it. Throws Error.
Terms findTerms(const std::filesystem::path& folder);

} // namespace heddle::report
