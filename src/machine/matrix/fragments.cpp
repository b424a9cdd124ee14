// Moves tiles between registers and memory.
#include "machine/matrix/operations.h"
#include "machine/matrix/vectors.h"
#include "machine/services/ranges.h"

#include <algorithm>

namespace heddle::machine {
namespace {

using ir::FragmentForm;
using ir::Lanes;
using ir::tileRows;

/// The runs of a matrix that are contiguous in memory. They are evenly spaced.
struct Lines {
  std::byte* first;
  int64_t stride;

  std::byte* operator()(unsigned line) const { return first + line * stride; }
};

Range firstBytes(const Operation& operation, uint64_t bytes, unsigned alignment) {
  return {"a fragment's row", Within::SharedOrGlobal, operation.operands[0]->get<uint64_t>(0),
          bytes, alignment};
}

/// One by one, to name the line that is at fault. The first is null after a fault.
[[gnu::cold, gnu::noinline]] Lines reachEachLine(const Operation& operation, unsigned count,
                                                 unsigned bytes, unsigned alignment) {
  const auto stride = operation.operands[1]->get<int64_t>(0);
  Range range = firstBytes(operation, bytes, alignment);
  std::byte* first = reach(operation, 0, range);
  for (unsigned line = 1; line < count && first; ++line) {
    range.address += stride;
    std::byte* start = reach(operation, 0, range);
    if (!start) return {};
    if (start == first + line * stride) continue;
    operation.fail(
        0, FaultKind::IllegalAddress,
        "illegal address: a fragment's stride leads out of the memory that it starts in");
    return {};
  }
  return {first, stride};
}

/// Usually one check covers all the lines. The first is null after a fault.
Lines reachLines(const Operation& operation, unsigned count, unsigned bytes, unsigned alignment) {
  const Lanes &addresses = *operation.operands[0], &strides = *operation.operands[1];
  if (!operation.hasOneAddress && !areUniform(addresses, strides)) {
    operation.fail(0, FaultKind::IllegalInstruction,
                   "the lanes of a warp gave different addresses or strides for one fragment; all "
                   "must pass those of the whole matrix");
    return {};
  }
  const auto stride = strides.get<int64_t>(0);
  const Range all = firstBytes(operation, (count - 1) * uint64_t(stride) + bytes, alignment);
  if (stride >= 0 && (stride & (alignment - 1)) == 0)
    if (std::byte* first = findRange(operation.block, all)) return {first, stride};
  return reachEachLine(operation, count, bytes, alignment);
}

/// A factor that comes straight from global memory is usually followed by the next one along k.
/// Fetching that early costs a little unless the matrix outgrows the caches, as long rows suggest.
[[gnu::always_inline]] inline void prefetchNext(Lines lines, unsigned count, unsigned bytes,
                                                bool transposed) {
  constexpr int64_t cacheLine = 64, longRow = 4096;
  if (lines.stride < longRow) return;
  if (!transposed && reinterpret_cast<uintptr_t>(lines.first) % cacheLine >= bytes) return;
  const std::byte* next = transposed ? lines(count) : lines.first + cacheLine;
#pragma GCC unroll 4
  for (unsigned line = 0; line < count; ++line, next += lines.stride) __builtin_prefetch(next);
}

/// A tile of 4- or 8-byte elements whose four columns are `lines`.
template <size_t size> void readColumns(Lines lines, Lanes& tile) {
#pragma GCC unroll 4
  for (size_t at = 0; at < tileRows * size; at += 16) {
    const auto part = [&](unsigned line) { return loadVector<FourWords>(lines(line) + at); };
    const Words even = join(part(0), part(2)), odd = join(part(1), part(3));
    const auto store = [&]<bool upper>(std::bool_constant<upper>) {
      Words rows = interleave<std::conditional_t<size == 4, uint32_t, uint64_t>, upper>(even, odd);
      storeVector(tile.bytes + 4 * at + upper * sizeof rows,
                  size == 4 ? swapMiddleQuarters(rows) : rows);
    };
    store(std::false_type{});
    store(std::true_type{});
  }
}

template <size_t bytes> void move(std::byte* memory, Lanes& tile, size_t offset) {
  std::memcpy(tile.bytes + offset, memory, bytes);
}

template <size_t bytes> void move(std::byte* memory, const Lanes& tile, size_t offset) {
  std::memcpy(memory, tile.bytes + offset, bytes);
}

/// Loads a tile, or stores it if its registers are const.
template <size_t size, unsigned parts, unsigned width, class Register>
void moveTile(Lines lines, Register* const* registers, bool transposed) {
  constexpr unsigned rowBytes = width / parts * size;
  if constexpr (!std::is_const_v<Register> && parts == 1) {
    if (size == 2 || (size < 8 && !transposed))
      return readTile(lines, *registers[0], size == 2 && transposed);
    if (size >= 4 && transposed) return readColumns<size>(lines, *registers[0]);
  }
  if (size == 2) {
    writeTile(*registers[0], lines, transposed);
  } else if (parts == 1 && !transposed) {
    Register& tile = *registers[0];
#pragma GCC unroll 8
    for (unsigned row = 0; row < tileRows; ++row) move<rowBytes>(lines(row), tile, row * rowBytes);
  } else {
    Register* const tiles[] = {registers[0], registers[parts - 1]};
    const int64_t down = transposed ? size : lines.stride,
                  across = transposed ? lines.stride : size;
    for (unsigned row = 0; row < tileRows; ++row)
#pragma GCC unroll 16
      for (unsigned column = 0; column < width; ++column)
        move<size>(lines.first + row * down + column * across, *tiles[column % parts],
                   row * rowBytes + column / parts * size);
  }
}

template <size_t size, unsigned parts, bool loads>
bool moveTiles(const Operation& operation, FragmentForm form) {
  constexpr unsigned width = parts * std::max<unsigned>(ir::tileRowBytes / size, 4);
  const unsigned rows = form.rowTiles * tileRows, columns = form.columnTiles * width;
  const unsigned count = form.transposed ? columns : rows,
                 bytes = (form.transposed ? rows : columns) * size;
  const Lines lines = reachLines(operation, count, bytes, form.alignment);
  if (!lines.first) return false;
  unsigned next = 0;
#pragma GCC unroll 1
  for (unsigned row = 0; row < rows; row += tileRows)
#pragma GCC unroll 2
    for (unsigned column = 0; column < columns; column += width, next += parts) {
      const Lines tile{form.transposed ? lines(column) + row * size : lines(row) + column * size,
                       lines.stride};
      if constexpr (loads)
        moveTile<size, parts, width>(tile, operation.results + next, form.transposed);
      else
        moveTile<size, parts, width>(tile, operation.operands + 2 + next, form.transposed);
    }
  if (loads && parts == 1 && operation.operands[0]->get<std::byte*>(0) == lines.first)
    prefetchNext(lines, count, bytes, form.transposed);
  return true;
}

template <size_t size, unsigned parts> bool moveAnyShape(const Operation& operation) {
  const auto form = operation.inst.optionsAs<FragmentForm>();
  if (form.op == ir::MatrixOp::LoadFragment) return moveTiles<size, parts, true>(operation, form);
  return moveTiles<size, parts, false>(operation, form);
}

/// Most factors are one tile of f64, or two by two of another type.
constexpr uint8_t usualSide(size_t size) { return size == 8 ? 1 : 2; }

template <size_t size, bool transposed> bool loadUsualShape(const Operation& operation) {
  return moveTiles<size, 1, true>(operation,
                                  {.rowTiles = usualSide(size),
                                   .columnTiles = usualSide(size),
                                   .alignment = operation.inst.optionsAs<FragmentForm>().alignment,
                                   .transposed = transposed});
}

template <size_t size> bool moveElements(const Operation& operation, FragmentForm form) {
  if constexpr (size >= 4)
    if (form.paired) return runVectorised<moveAnyShape<size, 2>>(operation);
  if (form.op != ir::MatrixOp::LoadFragment || form.rowTiles != usualSide(size) ||
      form.columnTiles != usualSide(size))
    return runVectorised<moveAnyShape<size, 1>>(operation);
  if (form.transposed) return runVectorised<loadUsualShape<size, true>>(operation);
  return runVectorised<loadUsualShape<size, false>>(operation);
}

void copyRows(const Operation& operation, FragmentForm form, auto row) {
  for (unsigned tile = 0; tile < form.rowTiles; ++tile) {
    const auto inMemory = [&](unsigned i) { return row(tile * tileRows + i); };
    if (form.op == ir::MatrixOp::LoadRows)
      readTile(inMemory, *operation.results[tile], form.transposed);
    else
      writeTile(*operation.operands[1 + tile], inMemory, form.transposed);
  }
}

[[gnu::flatten, gnu::noinline]] bool moveRowsOneByOne(const Operation& operation,
                                                      FragmentForm form) {
  std::byte* rows[warpSize];
  for (unsigned lane = 0; lane < form.rowTiles * tileRows; ++lane) {
    rows[lane] =
        reach(operation, lane,
              {"a matrix's row", Within::Shared, operation.operands[0]->get<uint64_t>(lane),
               ir::tileRowBytes, ir::tileRowBytes});
    if (!rows[lane]) return false;
  }
  copyRows(operation, form, [&](unsigned lane) { return rows[lane]; });
  return true;
}

/// Usually all the rows are in the block's own shared memory.
bool moveRowsTogether(const Operation& operation) {
  using Offsets = VectorOf<uint64_t, 4>;
  constexpr uint64_t window = ir::windowOf(ir::Space::Shared);
  const auto form = operation.inst.optionsAs<FragmentForm>();
  const Lanes& addresses = *operation.operands[0];
  std::byte* const shared = operation.block.shared;
  const uint64_t last = uint64_t{operation.block.sharedBytes} - ir::tileRowBytes;
  Offsets strays{};
  for (unsigned lane = 0; lane < form.rowTiles * tileRows; lane += 4) {
    const Offsets offsets = loadVector<Offsets>(addresses.bytes + 8 * lane) - window;
    strays |= offsets | (last - offsets) >> 32 << 32;
  }
  if (anyNegative(Words(strays & ~uint64_t{0xffff'fff0}) != 0))
    return moveRowsOneByOne(operation, form);
  copyRows(operation, form,
           [&](unsigned lane) { return shared + (addresses.get<uint64_t>(lane) - window); });
  return true;
}

} // namespace

bool moveFragment(const Operation& operation) {
  const auto form = operation.inst.optionsAs<FragmentForm>();
  switch (form.elementBytes) {
  case 1: return runVectorised<moveAnyShape<1, 1>>(operation);
  case 2: return moveElements<2>(operation, form);
  case 4: return moveElements<4>(operation, form);
  default: return moveElements<8>(operation, form);
  }
}

bool moveRows(const Operation& operation) { return runVectorised<moveRowsTogether>(operation); }

void transposeTile(const Operation& operation) {
  runVectorised<[](const Operation& it) {
    readTile(rowsOf(*it.operands[0]), *it.results[0], true);
  }>(operation);
}

} // namespace heddle::machine
