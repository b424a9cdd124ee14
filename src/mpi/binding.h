// How the loader, which catches the first use of each of Open MPI's functions, finds its wrapper.
#pragma once

namespace heddle::mpi {

constexpr const char* layerFile = "libheddle_mpi.so";
constexpr const char* binderName = "heddleBindMpiV1";

/// Gives what is to be called in place of `original`, which may be that itself. `library` is the
/// path of Open MPI's.
using Binder = void*(const char* name, void* original, const char* library);

} // namespace heddle::mpi
