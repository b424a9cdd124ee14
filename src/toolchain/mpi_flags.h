// What it takes to compile a source that uses MPI.
#pragma once

#include "base/process.h"

namespace heddle::toolchain {

/// Flags for nvcc or GCC, as Open MPI's own compiler gives them. There are none unless the source
/// includes mpi.h or uses a Fortran module of MPI's. Throws Error if MPI is not installed.
Command mpiFlags(const std::filesystem::path& source);

} // namespace heddle::toolchain
