// Conversions between CSR, BSR and BSR with blocks of any shape. They are all one change of the
// blocks' size, as CSR's are single elements.
#include "libraries/cusparse/legacy/legacy.h"

#include <cstring>

namespace heddle::libraries::cusparse {
namespace {

/// A result that covers `a` with these blocks.
Sparse covering(const Sparse& a, cusparseMatDescr_t descriptor, int* offsets, int* columns,
                Values values, Blocks blocks) {
  requireSound(blocks);
  const int64_t down = (a.rows + blocks.height - 1) / blocks.height,
                across = (a.columns + blocks.width - 1) / blocks.width;
  require(down <= INT32_MAX && across <= INT32_MAX);
  return compressed(descriptorOf(descriptor), down, across, {}, offsets, columns, values, blocks);
}

/// The blocks of `c` that meet any of the source's. It never lists their elements, as a count has
/// no values by which to find that a block's size is wild.
Pattern blocksOver(Work& work, const Structure& source, const Sparse& c) {
  const Sparse& a = source.matrix();
  const auto offsetOf = [&](int64_t line, int64_t least) {
    return source.outer().within(work, matrixA.offsets, line, least, a.stored + 1);
  };
  const int64_t across = a.columns / a.blockColumns;
  std::vector<int64_t> found;
  const auto addLine = [&](int64_t line) {
    for (int64_t k = offsetOf(line, 0), end = offsetOf(line + 1, k); k < end; ++k) {
      const int64_t left =
          source.inner().within(work, matrixA.columnIndices, k, 0, across) * a.blockColumns;
      for (int64_t j = left / c.blockColumns; j * c.blockColumns < left + a.blockColumns; ++j)
        found.push_back(j);
    }
  };
  Pattern blocks;
  for (int64_t top = 0; top < c.rows; top += c.blockRows) {
    const int64_t bottom = a.stored > 0 ? std::min(top + c.blockRows, a.rows) : 0;
    for (int64_t line = top / a.blockRows; line * a.blockRows < bottom; ++line) addLine(line);
    blocks.addRow(found);
  }
  return blocks;
}

void countBlocks(cusparseHandle_t handle, const Sparse& a, cusparseMatDescr_t descriptor,
                 int* offsets, Blocks blocks, int* total, void* buffer = nullptr) {
  const Sparse c = covering(a, descriptor, offsets, nullptr, {}, blocks);
  submitCount(handleOf(handle), c, total, buffer,
              [=](Work& work) { return blocksOver(work, Structure(work, matrixA, a), c); });
}

void fillBlocks(Work& work, const Sparse& a, const Sparse& c) {
  const Structure source(work, matrixA, a);
  const View from = source.values(Use::Sample);
  requireRoomForOffsets(work, matrixC, c.outer, c.outerCount() - 1);
  const Pattern blocks = blocksOver(work, source, c);
  writeOuter(work, matrixC, c, blocks);
  writeInner(work, matrixC, c, blocks);
  const View to = reachValues(work, matrixC, c, blocks);
  clear(to);
  const int64_t height = c.blockRows, width = c.blockColumns, bytes = sizeOf(a.type);
  source.forEach([&](std::span<const Entry> entries) {
    for (const auto& [row, column, origin] : entries) {
      const int64_t i = row % height, j = column % width;
      const int64_t place = blocks.find(row / height, column / width) * height * width +
                            (c.blocksByRows ? i * width + j : j * height + i);
      std::memmove(to.data + place * bytes, from.data + origin * bytes, bytes);
    }
  });
}

void convert(cusparseHandle_t handle, const Sparse& a, cusparseMatDescr_t descriptor, void* values,
             int* offsets, int* columns, Blocks blocks = {}, void* buffer = nullptr) {
  const Sparse c = covering(a, descriptor, offsets, columns, {values, a.type}, blocks);
  submit(handleOf(handle).stream, [=](Work& work) {
    useBuffer(work, buffer);
    fillBlocks(work, a, c);
  });
}

} // namespace
} // namespace heddle::libraries::cusparse

using namespace heddle::libraries;
using namespace heddle::libraries::cusparse;

cusparseStatus_t cusparseXcsr2bsrNnz(cusparseHandle_t handle, cusparseDirection_t direction, int m,
                                     int n, cusparseMatDescr_t a, const int* offsets,
                                     const int* columns, int side, cusparseMatDescr_t c,
                                     int* offsetsC, int* total) {
  return logged([&] {
    countBlocks(handle, compressed(descriptorOf(a), m, n, {}, offsets, columns), c, offsetsC,
                {direction, side, side}, total);
  });
}

cusparseStatus_t cusparseXcsr2gebsrNnz(cusparseHandle_t handle, cusparseDirection_t direction,
                                       int m, int n, cusparseMatDescr_t a, const int* offsets,
                                       const int* columns, cusparseMatDescr_t c, int* offsetsC,
                                       int height, int width, int* total, void* buffer) {
  return logged([&] {
    countBlocks(handle, compressed(descriptorOf(a), m, n, {}, offsets, columns), c, offsetsC,
                {direction, height, width}, total, buffer);
  });
}

cusparseStatus_t cusparseXgebsr2gebsrNnz(cusparseHandle_t handle, cusparseDirection_t direction,
                                         int m, int n, int count, cusparseMatDescr_t a,
                                         const int* offsets, const int* columns, int height,
                                         int width, cusparseMatDescr_t c, int* offsetsC,
                                         int heightC, int widthC, int* total, void* buffer) {
  return logged([&] {
    const Sparse source =
        compressed(descriptorOf(a), m, n, count, offsets, columns, {}, {direction, height, width});
    countBlocks(handle, source, c, offsetsC, {direction, heightC, widthC}, total, buffer);
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type.
#define DEFINE(X, T, type)                                                                         \
  cusparseStatus_t cusparse##X##csr2bsr(                                                           \
      cusparseHandle_t handle, cusparseDirection_t direction, int m, int n, cusparseMatDescr_t a,  \
      const T* values, const int* offsets, const int* columns, int side, cusparseMatDescr_t c,     \
      T* valuesC, int* offsetsC, int* columnsC) {                                                  \
    return logged([&] {                                                                            \
      const Sparse source =                                                                        \
          compressed(descriptorOf(a), m, n, {}, offsets, columns, {values, type});                 \
      convert(handle, source, c, valuesC, offsetsC, columnsC, {direction, side, side});            \
    });                                                                                            \
  }                                                                                                \
  cusparseStatus_t cusparse##X##bsr2csr(                                                           \
      cusparseHandle_t handle, cusparseDirection_t direction, int m, int n, cusparseMatDescr_t a,  \
      const T* values, const int* offsets, const int* columns, int side, cusparseMatDescr_t c,     \
      T* valuesC, int* offsetsC, int* columnsC) {                                                  \
    return logged([&] {                                                                            \
      const Sparse source = compressed(descriptorOf(a), m, n, {}, offsets, columns,                \
                                       {values, type}, {direction, side, side});                   \
      convert(handle, source, c, valuesC, offsetsC, columnsC);                                     \
    });                                                                                            \
  }                                                                                                \
  cusparseStatus_t cusparse##X##gebsr2csr(                                                         \
      cusparseHandle_t handle, cusparseDirection_t direction, int m, int n, cusparseMatDescr_t a,  \
      const T* values, const int* offsets, const int* columns, int height, int width,              \
      cusparseMatDescr_t c, T* valuesC, int* offsetsC, int* columnsC) {                            \
    return logged([&] {                                                                            \
      const Sparse source = compressed(descriptorOf(a), m, n, {}, offsets, columns,                \
                                       {values, type}, {direction, height, width});                \
      convert(handle, source, c, valuesC, offsetsC, columnsC);                                     \
    });                                                                                            \
  }                                                                                                \
  cusparseStatus_t cusparse##X##csr2gebsr_bufferSize(                                              \
      cusparseHandle_t handle, cusparseDirection_t, int m, int n, cusparseMatDescr_t, const T*,    \
      const int*, const int*, int height, int width, int* bytes) {                                 \
    return logged([&] { tellBytes(handle, {m, n, height - 1, width - 1}, bytes); });               \
  }                                                                                                \
  cusparseStatus_t cusparse##X##csr2gebsr(                                                         \
      cusparseHandle_t handle, cusparseDirection_t direction, int m, int n, cusparseMatDescr_t a,  \
      const T* values, const int* offsets, const int* columns, cusparseMatDescr_t c, T* valuesC,   \
      int* offsetsC, int* columnsC, int height, int width, void* buffer) {                         \
    return logged([&] {                                                                            \
      const Sparse source =                                                                        \
          compressed(descriptorOf(a), m, n, {}, offsets, columns, {values, type});                 \
      convert(handle, source, c, valuesC, offsetsC, columnsC, {direction, height, width}, buffer); \
    });                                                                                            \
  }                                                                                                \
  cusparseStatus_t cusparse##X##gebsr2gebsr_bufferSize(                                            \
      cusparseHandle_t handle, cusparseDirection_t, int m, int n, int count, cusparseMatDescr_t,   \
      const T*, const int*, const int*, int height, int width, int heightC, int widthC,            \
      int* bytes) {                                                                                \
    return logged([&] {                                                                            \
      tellBytes(handle, {m, n, count, height - 1, width - 1, heightC - 1, widthC - 1}, bytes);     \
    });                                                                                            \
  }                                                                                                \
  cusparseStatus_t cusparse##X##gebsr2gebsr(                                                       \
      cusparseHandle_t handle, cusparseDirection_t direction, int m, int n, int count,             \
      cusparseMatDescr_t a, const T* values, const int* offsets, const int* columns, int height,   \
      int width, cusparseMatDescr_t c, T* valuesC, int* offsetsC, int* columnsC, int heightC,      \
      int widthC, void* buffer) {                                                                  \
    return logged([&] {                                                                            \
      const Sparse source = compressed(descriptorOf(a), m, n, count, offsets, columns,             \
                                       {values, type}, {direction, height, width});                \
      convert(handle, source, c, valuesC, offsetsC, columnsC, {direction, heightC, widthC},        \
              buffer);                                                                             \
    });                                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_TYPE(DEFINE)
