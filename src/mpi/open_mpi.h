// The little of Open MPI's binary interface that the layer needs. Versions 3 to 5 share it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::mpi {

using Comm = struct OpaqueComm*;
using Type = struct OpaqueType*;
using Request = struct OpaqueRequest*;
using Handle = void*; ///< Of any other kind.
using Aint = ptrdiff_t;

struct Status {
  int source = 0, tag = 0, error = 0, cancelled = 0;
  size_t bytes = 0;
};

constexpr int success = 0, errorInStatus = 18, errorPending = 19, errorUnsupported = 52;
constexpr int noProcess = -2, rootOfOtherGroup = -4, undefined = -32766;
constexpr uintptr_t bottom = 0, inPlace = 1;

/// Call it before the rest. The library then stays loaded.
void useLibrary(const char* path);
/// Throws Error if the library lacks it.
void* findFunction(const char* name);

/// Calls a function of the library's. Each place that does so looks it up once.
#define HEDDLE_PMPI(Result, name, ...)                                                             \
  [](auto... arguments) {                                                                          \
    static void* const function = ::heddle::mpi::findFunction("PMPI_" #name);                      \
    return reinterpret_cast<Result (*)(decltype(arguments)...)>(function)(arguments...);           \
  }(__VA_ARGS__)

// The addresses of these objects depend on who has linked to them. Fortran's numbers do not.
inline Comm world() { return HEDDLE_PMPI(Comm, Comm_f2c, 0); }
inline Comm self() { return HEDDLE_PMPI(Comm, Comm_f2c, 1); }
inline Comm noComm() { return HEDDLE_PMPI(Comm, Comm_f2c, 2); }
inline Type noType() { return HEDDLE_PMPI(Type, Type_f2c, 0); }
inline Type byteType() { return HEDDLE_PMPI(Type, Type_f2c, 1); }
inline Handle noOperation() { return HEDDLE_PMPI(Handle, Op_f2c, 14); }

} // namespace heddle::mpi
