// What Numba, PyCUDA and cuda.bindings need and no variable gives them is done by Python code of
// ours, in clients/python, which each Python of the command finds as its `sitecustomize`.
#pragma once

#include <filesystem>

namespace heddle::clients {

/// The folder in lib/heddle that has that code.
constexpr const char* hooksFolder = "startup";

/// Sets the variables that take it into every Python that starts from now on.
void installHooks(const std::filesystem::path& folder, bool realGpu);

} // namespace heddle::clients
