// Conversions between COO, CSR and CSC.
#include "libraries/cusparse/legacy/legacy.h"

#include <numeric>

namespace heddle::libraries::cusparse {
namespace {

/// The arrays of a transpose. With blocks, each is moved as if it were one element.
struct Transpose {
  int *offsets, *indices;
  void* values;
  cusparseAction_t action;
};

void submitTranspose(const Handle& handle, const Sparse& a, Transpose to, void* buffer,
                     Blocks blocks = {}) {
  const bool withValues = among(to.action, CUSPARSE_ACTION_SYMBOLIC, CUSPARSE_ACTION_NUMERIC) ==
                          CUSPARSE_ACTION_NUMERIC;
  requireSound(blocks);
  const Sparse c{.format = CUSPARSE_FORMAT_CSC,
                 .stored = a.stored,
                 .outer = to.offsets,
                 .inner = to.indices,
                 .values = to.values,
                 .type = a.type,
                 .indexing = a.indexing,
                 .blockRows = blocks.height,
                 .blockColumns = blocks.width};
  a.requireIndices();
  c.requireIndices();
  const Dense values = Dense::vector(c.valueCount(), a.values, a.type);
  submit(handle.stream, [=](Work& work) {
    useBuffer(work, buffer);
    requireRoomForOffsets(work, matrixC, c.outer, a.columns);
    const Pattern pattern(a.columns, transposed(Structure(work, matrixA, a).entries()));
    writeOuter(work, matrixC, c, pattern);
    if (withValues)
      writeEntries(work, matrixC, c, pattern, values.reach(work, matrixA.values, Use::Sample));
    else
      writeInner(work, matrixC, c, pattern);
  });
}

void toOffsets(Work& work, const int* rows, int count, int size, int* offsets, Indexing indexing) {
  requireRoomForOffsets(work, matrixA, offsets, size);
  std::vector<int64_t> starts(size + int64_t{1});
  for (const int64_t row : readIndices(work, matrixA.rowIndices, rows, indexing, count, size))
    ++starts[row + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  writeIndices(work, matrixA.offsets, offsets, indexing, starts);
}

void toRows(Work& work, const int* offsets, int count, int size, int* rows, Indexing indexing) {
  const Indices starts =
      Indices::reach(work, matrixA.offsets, offsets, indexing, size + int64_t{1});
  int64_t begin = starts.within(work, matrixA.offsets, 0, 0, count + int64_t{1});
  int* out = work.writes(matrixA.rowIndices, rows, {count});
  for (int row = 0; row < size; ++row) {
    const int64_t end = starts.within(work, matrixA.offsets, row + 1, begin, count + int64_t{1});
    std::fill(out + begin, out + end, row + static_cast<int>(indexing.base));
    begin = end;
  }
}

} // namespace
} // namespace heddle::libraries::cusparse

using namespace heddle::libraries;
using namespace heddle::libraries::cusparse;

cusparseStatus_t cusparseXcoo2csr(cusparseHandle_t handle, const int* rows, int count, int size,
                                  int* offsets, cusparseIndexBase_t base) {
  return logged([&] {
    const Handle& own = handleOf(handle);
    const Indexing indexing = fromBase(base);
    require(count >= 0 && size >= 0);
    if (count == 0 && offsets == nullptr) return;
    submit(own.stream, [=](Work& work) { toOffsets(work, rows, count, size, offsets, indexing); });
  });
}

cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t handle, const int* offsets, int count, int size,
                                  int* rows, cusparseIndexBase_t base) {
  return logged([&] {
    const Handle& own = handleOf(handle);
    const Indexing indexing = fromBase(base);
    require(count >= 0 && size >= 0);
    if (count == 0 || size == 0) return;
    submit(own.stream, [=](Work& work) { toRows(work, offsets, count, size, rows, indexing); });
  });
}

cusparseStatus_t cusparseCsr2cscEx2_bufferSize(cusparseHandle_t handle, int m, int n, int count,
                                               const void*, const int*, const int*, void*, int*,
                                               int*, cudaDataType, cusparseAction_t,
                                               cusparseIndexBase_t, cusparseCsr2CscAlg_t,
                                               size_t* bytes) {
  return logged([&] { tellBytes(handle, {m, n, count}, bytes); });
}

cusparseStatus_t cusparseCsr2cscEx2(cusparseHandle_t handle, int m, int n, int count,
                                    const void* values, const int* offsets, const int* columns,
                                    void* cscValues, int* cscOffsets, int* cscRows,
                                    cudaDataType type, cusparseAction_t action,
                                    cusparseIndexBase_t base, cusparseCsr2CscAlg_t algorithm,
                                    void* buffer) {
  return logged([&] {
    require(algorithm == CUSPARSE_CSR2CSC_ALG1);
    submitTranspose(handleOf(handle),
                    compressed({.base = base}, m, n, count, offsets, columns, {values, type}),
                    {cscOffsets, cscRows, cscValues, action}, buffer);
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type.
#define DEFINE(X, T, type)                                                                         \
  cusparseStatus_t cusparse##X##gebsr2gebsc_bufferSize(                                            \
      cusparseHandle_t handle, int m, int n, int count, const T*, const int*, const int*,          \
      int height, int width, int* bytes) {                                                         \
    return logged([&] { tellBytes(handle, {m, n, count, height - 1, width - 1}, bytes); });        \
  }                                                                                                \
  cusparseStatus_t cusparse##X##gebsr2gebsc(                                                       \
      cusparseHandle_t handle, int m, int n, int count, const T* values, const int* offsets,       \
      const int* columns, int height, int width, T* bscValues, int* bscRows, int* bscOffsets,      \
      cusparseAction_t action, cusparseIndexBase_t base, void* buffer) {                           \
    return logged([&] {                                                                            \
      submitTranspose(handleOf(handle),                                                            \
                      compressed({.base = base}, m, n, count, offsets, columns, {values, type}),   \
                      {bscOffsets, bscRows, bscValues, action}, buffer,                            \
                      {.height = height, .width = width});                                         \
    });                                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_TYPE(DEFINE)
