// A compiler lists the headers that it read, but not the places where it looked in vain. A file
// that appears in one of those takes a listed header's place.
#pragma once

#include <filesystem>
#include <vector>

namespace heddle::toolchain {

/// The files that a name of one of `inputs` may mean, in `folders` or beside any of the inputs. A
/// name is any end of an input's path. They are sorted.
std::vector<std::filesystem::path> namesakesOf(const std::vector<std::filesystem::path>& inputs,
                                               const std::vector<std::filesystem::path>& folders);

} // namespace heddle::toolchain
