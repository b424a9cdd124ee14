// The products that need no model of the hardware: integers, single bits, and doubles, which are a
// chain of fused multiply-adds.
#include "machine/matrix/panel.h"

#include <bit>
#include <cmath>

namespace heddle::machine {
namespace {

using ir::Lanes;
using ir::MatrixType;
using ir::tileRows;

void decodeIntegers(Panel& panel, MatrixType type, const Lanes* const* tiles, unsigned count,
                    bool isB) {
  const unsigned bits = bitsOf(type), perWord = 32 / bits;
  const int32_t mask = type == MatrixType::S8 || type == MatrixType::S4 ? -1 : (1 << bits) - 1;
  panel.planes = count * perWord;
  forEachVector(tiles, count, isB, [&](unsigned tile, unsigned index, Words words) {
    for (unsigned i = 0; i < perWord; ++i, words <<= bits)
      storeVector(&panel.values[tile * perWord + i][8 * index],
                  __builtin_convertvector(Ints(words) >> (32 - bits) & mask, Floats));
  });
}

Words accumulate(Words addend, Words products, bool saturates) {
  const Words sum = addend + products;
  if (!saturates) return sum;
  const Words limit = (addend >> 31) + INT32_MAX;
  return Ints((addend ^ sum) & (products ^ sum)) < 0 ? limit : sum;
}

/// The sum of one instruction's products is below 2^24, so floats hold it exactly.
void sumIntegers(const Product& product) {
  const ir::ProductForm form = product.form;
  const auto decode = [&](Panel& panel, const Lanes* const* tiles, bool isB) {
    decodeIntegers(panel, isB ? form.b : form.a, tiles, form.depthTiles, isB);
  };
  forEachSumTile<Panel>(
      product, decode, [&](const Panel& a, const Panel& b, unsigned, unsigned at) {
        Floats sums[tileRows] = {};
        for (unsigned plane = 0; plane < a.planes; ++plane) {
#pragma GCC unroll 4
          for (unsigned word = 0; word < wordsPerRow; ++word)
#pragma GCC unroll 8
            for (unsigned row = 0; row < tileRows; ++row)
              sums[row] += a.values[plane][row * wordsPerRow + word] * b.vector(plane, word);
        }
#pragma GCC unroll 8
        for (unsigned row = 0; row < tileRows; ++row)
          storeSumRow(*product.d[at], *product.d[at + 1], row,
                      accumulate(loadSumRow(*product.c[at], *product.c[at + 1], row),
                                 Words(__builtin_convertvector(sums[row], Ints)), form.saturates));
      });
}

/// Calls `sum(a, b, c, d, parity)` for each register of sums, with the tiles that make it.
template <class Sum> void forEachSumRegister(const Product& product, Sum sum) {
  const ir::ProductForm form = product.form;
  unsigned at = 0;
  for (unsigned row = 0; row < form.rowTiles; ++row)
    for (unsigned column = 0; column < form.columnTiles; ++column)
      for (unsigned parity = 0; parity < 2; ++parity, ++at)
        sum(product.a + row * form.depthTiles, product.b + column * form.depthTiles, *product.c[at],
            *product.d[at], parity);
}

void sumBits(const Product& product) {
  forEachSumRegister(product, [&](auto a, auto b, const Lanes& c, Lanes& d, unsigned parity) {
    for (unsigned lane = 0; lane < warpSize; ++lane) {
      const unsigned row = lane / 4, column = lane % 4 * 2 + parity;
      auto count = c.get<uint32_t>(lane);
      for (unsigned half = 0; half < 2U * product.form.depthTiles; ++half) {
        const auto x = a[half / 2]->template get<uint64_t>(2 * row + half % 2),
                   y = b[half / 2]->template get<uint64_t>(2 * column + half % 2);
        count += std::popcount(product.form.exclusiveOr ? x ^ y : x & y);
      }
      d.set(lane, count);
    }
  });
}

/// Of several NaNs the GPU keeps that of `y`, then that of `sum`.
double fuseKeepingNans(double x, double y, double sum) {
  constexpr uint64_t quiet = uint64_t{1} << 51, invalid = 0xfff8'0000'0000'0000;
  for (const double value : {y, sum, x})
    if (std::isnan(value)) return std::bit_cast<double>(std::bit_cast<uint64_t>(value) | quiet);
  const double result = std::fma(x, y, sum);
  return std::isnan(result) ? std::bit_cast<double>(invalid) : result;
}

[[gnu::noinline]] void sumDoublesKeepingNans(const Product& product) {
  forEachSumRegister(product, [&](auto a, auto b, const Lanes& c, Lanes& d, unsigned parity) {
    for (unsigned lane = 0; lane < warpSize; ++lane) {
      const unsigned row = lane / 4, column = lane % 4 * 2 + parity;
      auto sum = c.get<double>(lane);
      for (unsigned k = 0; k < 4U * product.form.depthTiles; ++k)
        sum = fuseKeepingNans(a[k / 4]->template get<double>(4 * row + k % 4),
                              b[k / 4]->template get<double>(4 * column + k % 4), sum);
      d.set(lane, sum);
    }
  });
}

using Doubles = VectorOf<double, 4>;

/// For each k, the columns of a tile of B that have one parity.
void transposeDoubles(const Lanes& tile, unsigned parity, Doubles (&byDepth)[4]) {
#pragma GCC unroll 2
  for (unsigned k = 0; k < 4; k += 2) {
    const auto pair = [&](unsigned column) {
      return loadVector<VectorOf<double, 2>>(tile.bytes + 8 * (4 * (2 * column + parity) + k));
    };
    const Doubles even = join(pair(0), pair(2)), odd = join(pair(1), pair(3));
    byDepth[k] = __builtin_shufflevector(even, odd, 0, 4, 2, 6);
    byDepth[k + 1] = __builtin_shufflevector(even, odd, 1, 5, 3, 7);
  }
}

/// Returns a vector that has a NaN if any of the sums does.
Doubles addTileOfDoubles(const Lanes& a, const Lanes& b, const Lanes* const* from,
                         Lanes* const* to) {
  const Lanes* const c[] = {from[0], from[1]};
  Lanes* const d[] = {to[0], to[1]};
  Doubles right[2][4], all{};
  transposeDoubles(b, 0, right[0]);
  transposeDoubles(b, 1, right[1]);
#pragma GCC unroll 8
  for (unsigned row = 0; row < tileRows; ++row) {
    Doubles sums[] = {loadVector<Doubles>(c[0]->bytes + 32 * row),
                      loadVector<Doubles>(c[1]->bytes + 32 * row)};
#pragma GCC unroll 8
    for (unsigned step = 0; step < 8; ++step) {
      const auto x = a.get<double>(4 * row + step / 2);
      const Doubles y = right[step % 2][step / 2], sum = sums[step % 2];
      const auto fused = [&](unsigned i) { return std::fma(x, y[i], sum[i]); };
      sums[step % 2] = Doubles{fused(0), fused(1), fused(2), fused(3)};
    }
    storeVector(d[0]->bytes + 32 * row, sums[0]);
    storeVector(d[1]->bytes + 32 * row, sums[1]);
    all += sums[0] + sums[1];
  }
  return all;
}

void sumDoubles(const Product& product) {
  const size_t tiles = product.form.rowTiles, depth = product.form.depthTiles;
  Doubles all{};
  // Every shape is one tile wide.
  for (size_t row = 0; row < tiles; ++row)
    for (size_t tile = 0; tile < depth; ++tile)
      all += addTileOfDoubles(*product.a[row * depth + tile], *product.b[tile],
                              (tile == 0 ? product.c : product.d) + 2 * row, product.d + 2 * row);
  if (anyNegative(Ints(all != all))) // NOLINT(misc-redundant-expression)
    sumDoublesKeepingNans(product);
}

} // namespace

void multiplyIntegers(const Product& product) {
  if (product.form.a == MatrixType::B1) return runVectorised<sumBits>(product);
  runVectorised<sumIntegers>(product);
}

void multiplyDoubles(const Product& product) { runVectorised<sumDoubles>(product); }

} // namespace heddle::machine
