// Turns the runtime's descriptions of 2-D and 3-D copies into the driver's, and passes them on.
#pragma once

#include "runtime/current.h"

#include <optional>

namespace heddle::runtime {

/// The stream of an asynchronous call; empty for a synchronous one.
using When = std::optional<cudaStream_t>;

template <class Now, class Later, class... Arguments>
CUresult dispatch(Now now, Later later, When when, Arguments... arguments) {
  return when ? later(arguments..., driverStream(*when)) : now(arguments...);
}

/// One side of a 2-D copy: linear memory with a pitch, or a place in an array.
struct Rows {
  const void* start = nullptr;
  size_t pitch = 0;
  std::optional<cudaArray_const_t> array;
  size_t x = 0, y = 0; ///< The first is in bytes.

  static Rows in(cudaArray_const_t array, size_t x, size_t y) { return {nullptr, 0, array, x, y}; }
};

/// Refuses a direction that does not exist, or that has an array on the host.
void requireDirection(const Rows& to, const Rows& from, cudaMemcpyKind kind);

CUresult copyRows(const Rows& to, const Rows& from, size_t width, size_t height,
                  cudaMemcpyKind kind, When when);

CUDA_MEMCPY3D driverCopy(const cudaMemcpy3DParms& copy);

/// Where a copy finds its bytes of a variable. `usual` is the direction between the host and that.
void* partOfSymbol(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind,
                   cudaMemcpyKind usual);

} // namespace heddle::runtime
