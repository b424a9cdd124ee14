// The factors of a product as floats, laid out so that one vector is a row of a tile of sums.
//
// A panel is a row of tiles. Each tile gives a plane of 32 floats for each element that a word
// holds. In a plane of A, the value from word `w` of row `r` is at `4r + w`. A plane of B is
// transposed: word `w` of all its rows makes vector `w`, the even rows first, as sums are held.
#pragma once

#include "machine/matrix/product.h"
#include "machine/matrix/vectors.h"

namespace heddle::machine {

constexpr unsigned wordsPerRow = 4;

struct Panel {
  unsigned planes;
  alignas(32) float values[mostDepthTiles * 8][warpSize];

  Floats vector(unsigned plane, unsigned word) const {
    return loadVector<Floats>(&values[plane][8 * word]);
  }
};

/// Calls `decode(tile, index, words)` for the four vectors of each tile.
template <class Decode>
void forEachVector(const ir::Lanes* const* tiles, unsigned count, bool isB, Decode decode) {
  for (unsigned tile = 0; tile < count; ++tile) {
    Words words[4];
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) words[i] = loadVector<Words>(tiles[tile]->bytes + 32 * i);
    // Two perfect shuffles transpose each half of the vectors.
#pragma GCC unroll 2
    for (unsigned round = 0; round < 2; ++round) {
      if (!isB) break;
      const Words a = words[0], b = words[1], c = words[2], d = words[3];
      words[0] = __builtin_shufflevector(a, c, 0, 8, 1, 9, 4, 12, 5, 13);
      words[1] = __builtin_shufflevector(a, c, 2, 10, 3, 11, 6, 14, 7, 15);
      words[2] = __builtin_shufflevector(b, d, 0, 8, 1, 9, 4, 12, 5, 13);
      words[3] = __builtin_shufflevector(b, d, 2, 10, 3, 11, 6, 14, 7, 15);
    }
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) decode(tile, i, words[i]);
  }
}

inline Words loadSumRow(const ir::Lanes& even, const ir::Lanes& odd, unsigned row) {
  return join(loadVector<FourWords>(rowsOf(even)(row)), loadVector<FourWords>(rowsOf(odd)(row)));
}

inline void storeSumRow(ir::Lanes& even, ir::Lanes& odd, unsigned row, Words sums) {
  storeVector(rowsOf(even)(row), lowerHalf(sums));
  storeVector(rowsOf(odd)(row), upperHalf(sums));
}

/// Decodes each row of tiles once, with `decode(panel, tiles, isB)`, and calls
/// `sum(a, b, rowTile, firstRegister)` for each tile of sums.
template <class Decoded, class Decode, class Sum>
void forEachSumTile(const Product& product, Decode decode, Sum sum) {
  const ir::ProductForm form = product.form;
  Decoded rows[mostRowTiles], columns;
  for (unsigned row = 0; row < form.rowTiles; ++row)
    decode(rows[row], product.a + row * form.depthTiles, false);
  for (unsigned column = 0; column < form.columnTiles; ++column) {
    decode(columns, product.b + column * form.depthTiles, true);
    for (unsigned row = 0; row < form.rowTiles; ++row)
      sum(rows[row], columns, row,
          (row * form.columnTiles + column) * registersPerSumTile(form.sum));
  }
}

} // namespace heddle::machine
