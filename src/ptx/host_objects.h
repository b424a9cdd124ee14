// Finds the device code in the host's object files and archives, which a program may link as it
// runs.
#pragma once

#include "ptx/bytes.h"

#include <vector>

namespace heddle::ptx {

/// An ELF file that is not a cubin.
bool isHostObject(const Bytes& image);
bool isArchive(const Bytes& image);

/// Empty if there is no device code. Both throw Error{InvalidImage}.
std::vector<Bytes> fatbinsOfObject(const Bytes& object);
std::vector<Bytes> fatbinsOfArchive(const Bytes& archive);

} // namespace heddle::ptx
