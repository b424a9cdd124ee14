// Sound inputs in the binary formats, for the fuzzers to start from. They are made afresh, so that
// they follow a change of format. Those that are text are in inputs/.
#pragma once

#include <string>
#include <vector>

namespace heddle::fuzz {

std::vector<std::string> fatbinSeeds();
std::vector<std::string> elfSeeds();
std::vector<std::string> modelSeeds();
std::vector<std::string> reportSeeds();

} // namespace heddle::fuzz
