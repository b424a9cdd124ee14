// What it takes to compile a source that uses MPI.
#pragma once

#include "base/process.h"

namespace heddle::toolchain {

/// Flags for nvcc or GCC, as Open MPI's own compiler gives them. There are none unless the source
/// includes mpi.h or uses a Fortran module of MPI's. Throws Error if it surely needs an MPI that is
/// not installed.
Command mpiFlags(const std::filesystem::path& source, const Command& usersFlags);

} // namespace heddle::toolchain
