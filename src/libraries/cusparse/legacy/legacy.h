// What the legacy routines share. Each is written once, for a type given at run time, and a macro
// stamps out its S, D, C and Z entry points.
#pragma once

#include "libraries/cusparse/sparse.h"

#define FOR_EACH_TYPE(DEFINE)                                                                      \
  DEFINE(S, float, CUDA_R_32F)                                                                     \
  DEFINE(D, double, CUDA_R_64F)                                                                    \
  DEFINE(C, cuComplex, CUDA_C_32F)                                                                 \
  DEFINE(Z, cuDoubleComplex, CUDA_C_64F)

namespace heddle::libraries::cusparse {

/// Calls that use only a matrix's indices give it no values.
struct Values {
  const void* pointer = nullptr;
  cudaDataType type = CUDA_R_32F;
};

struct Blocks {
  cusparseDirection_t direction = CUSPARSE_DIRECTION_ROW;
  int height = 1, width = 1;
};

/// The legacy API counts in 32 bits.
inline void requireSound(const Blocks& blocks) {
  require(blocks.height > 0 && blocks.width > 0 &&
          int64_t{blocks.height} * blocks.width <= INT32_MAX);
}

inline bool isByRows(cusparseDirection_t direction) {
  return among(direction, CUSPARSE_DIRECTION_ROW, CUSPARSE_DIRECTION_COLUMN) ==
         CUSPARSE_DIRECTION_ROW;
}

inline Indexing fromBase(cusparseIndexBase_t base) { return {CUSPARSE_INDEX_32I, checked(base)}; }

/// CSR, or BSR if its blocks are larger than one element. The sizes count blocks, and `count` is
/// empty where the call leaves it to the offsets.
Sparse compressed(const LegacyDescriptor& descriptor, int rows, int columns,
                  std::optional<int> count, const int* offsets, const int* indices,
                  Values values = {}, Blocks blocks = {});

/// For the routines that take no symmetric, Hermitian or triangular type.
const LegacyDescriptor& general(cusparseMatDescr_t descriptor);

/// Faults unless a result's offsets fit, and uses none of them. It comes before the pattern is
/// found, which a wild size would fill the host's memory with.
void requireRoomForOffsets(Work& work, const Names& names, const void* offsets, int64_t lines);

/// The first step of a routine whose result's size is not known: writes the offsets of the pattern
/// that `find` gives, and the number of its entries where the pointer mode says, if anywhere.
template <class Find>
void submitCount(const Handle& handle, const Sparse& result, int* total, void* buffer,
                 const Find& find) {
  const auto count = [=](Work& work) {
    useBuffer(work, buffer);
    requireRoomForOffsets(work, matrixC, result.outer, result.outerCount() - 1);
    const Pattern pattern = find(work);
    writeOuter(work, matrixC, result, pattern);
    return static_cast<int>(pattern.size());
  };
  if (total == nullptr) return submit(handle.stream, count);
  submitForResult(handle.stream, total, handle.scalarsOnDevice(), count);
}

template <class Size>
void tellBytes(cusparseHandle_t handle, std::initializer_list<int> sizes, Size* bytes) {
  handleOf(handle);
  require(std::min(sizes) >= 0);
  given(bytes) = bufferBytes;
}

} // namespace heddle::libraries::cusparse
