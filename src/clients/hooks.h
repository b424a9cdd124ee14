// What Python's CUDA packages need and no variable gives them is done by Python code of
// ours, in clients/python, which each Python of the command finds as its `sitecustomize`.
#pragma once

#include <filesystem>

namespace heddle::clients {

/// Sets the variables that take that code, and the `heddle` package, into every Python that starts
/// from now on. `libraries` is lib/heddle.
void installHooks(const std::filesystem::path& libraries, bool realGpu);

} // namespace heddle::clients
