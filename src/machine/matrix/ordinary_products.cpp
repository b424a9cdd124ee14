// The arithmetic of float_products.cpp, done faster for numbers of ordinary size: sums below 2^26,
// and factors that are zero, any finite f16, or between 2^-46 and 2^16.
//
// In that range the exponent of a product fits a byte, and a term is aligned by adding to its
// exponent field, even if it is zero. Only at the end is it sure that all were in range.
//
// Loops are unrolled only as far as measured to pay: the code of one product must fit the CPU's
// cache of decoded instructions.
#include "machine/matrix/float_formats.h"

#ifdef __x86_64__
#include "machine/matrix/x86_steps.h"
#endif

namespace heddle::machine {

#ifdef __x86_64__
namespace {

using ir::Lanes;
using ir::MatrixType;
using ir::tileRows;

using Halfwords = VectorOf<uint16_t, 16>;

constexpr int fractionBits = 25;
constexpr uint32_t exponentField = 0x7f80'0000;

/// The rank of a factor is how far its exponent is below this. The rank of a product is the sum of
/// its factors', so the least rank is that of the largest exponent.
constexpr int topExponent = 16;

/// A sum's shift is the power of two that aligns its terms: this much less than their least rank.
constexpr uint8_t rankOverShift = 2 * topExponent - fractionBits;

void swapInnerHalves(Words (&rows)[2]) {
  const Words lower = __builtin_shufflevector(rows[0], rows[1], 0, 1, 2, 3, 8, 9, 10, 11);
  rows[1] = __builtin_shufflevector(rows[0], rows[1], 4, 5, 6, 7, 12, 13, 14, 15);
  rows[0] = lower;
}

/// In each 16 bytes, the even elements and then the odd.
template <class Halves> Halves evenThenOdd(Halves halves) {
  return permute<[](size_t i) { return (i & 8) + i % 4 * 2 + i / 4 % 2; }>(halves);
}

/// Two rows of a tile of sums, as floats.
template <bool halves> void loadRows(const Lanes* const* c, unsigned first, Words (&rows)[2]) {
#pragma GCC unroll 2
  for (unsigned i = 0; i < 2; ++i)
    if constexpr (halves) {
      const auto row = evenThenOdd(loadVector<EightHalves>(rowsOf(*c[0])(first + i)));
      widenHalves(&row, &rows[i]);
    } else {
      rows[i] = loadVector<Words>(rowsOf(*c[i])(first));
    }
  if constexpr (!halves) swapInnerHalves(rows);
}

template <bool halves> void storeRows(Lanes* const* d, unsigned first, Words (&rows)[2]) {
  if constexpr (halves) {
    const Halfwords both = permute<[](size_t i) { return (i & 8) + i % 2 * 4 + i / 2 % 4; }>(
        join(narrowToHalves(rows[0]), narrowToHalves(rows[1])));
    // No result is -0.
    storeVector(rowsOf(*d[0])(first), both & Halfwords(both != 0x8000));
  } else {
    swapInnerHalves(rows);
    storeVector(rowsOf(*d[0])(first), rows[0]);
    storeVector(rowsOf(*d[1])(first), rows[1]);
  }
}

/// Sums are made a slab at a time: two tiles high and `width` tiles wide. A vector is a row of it.
template <MatrixType type, bool toHalves, size_t depthTiles, size_t width> class OrdinaryProduct {
public:
  explicit OrdinaryProduct(const Product& product) : product_(product) {}

  bool run() { return !startsLarge() && sumSlabs() && wasOrdinary(); }

private:
  static constexpr size_t columns = width * tileRows, perTile = toHalves ? 1 : 2;
  static constexpr size_t perWord = 32 / bitsOf(type), tileDepth = ir::tileDepth(type);
  static constexpr size_t depth = depthTiles * tileDepth, depthWords = depthTiles * wordsPerRow;
  /// More than the rank of any product of factors that are not zero.
  static constexpr uint8_t rankOfZero = type == MatrixType::F16 ? 63 : 127;
  static constexpr uint8_t shiftOfZeros = rankOfZero - rankOverShift;

  using Row = VectorOf<uint32_t, columns>;
  using RowBytes = VectorOf<uint8_t, 4 * columns>;
  /// Two rows of a slab's upper tiles, and the same two of its lower ones.
  using Band = Row[4];

  /// Two rows of tiles of A. Each half of a word of ranks has a byte from either.
  struct Left {
    alignas(64) float values[2 * tileRows][depth];
    uint32_t ranks[depthTiles][warpSize];
  };

  /// B by k, its columns in the order of a row of sums. Each rank is there twice.
  struct Right {
    alignas(64) float values[depth][columns];
    uint32_t ranks[depthWords][columns];
  };

  static Words firstTile(Row row) { return pick<tileRows, inOrder>(row, row); }
  static Words lastTile(Row row) {
    return pick<tileRows, [](size_t i) { return columns - tileRows + i; }>(row, row);
  }

  /// Sums that are too large come in crowds, so a look at one saves most of the wasted work.
  bool startsLarge() const {
    const uint32_t exponent = product_.c[0]->get<uint32_t>(0) & exponentField;
    return !toHalves && exponent > (bias + fractionBits) << 23;
  }

  Words outlyingFactors() const {
    constexpr int16_t top = type == MatrixType::F16 ? 0x7c00 : (bias + topExponent) << 7;
    return Words((leastSmallness_ <= int16_t{INT16_MAX - top}) |
                 (mostRank_ >= int16_t{rankOfZero / 2}));
  }

  /// False if it gives up early. Only an f16 that is not finite is out of range, and that is rare.
  bool sumSlabs() {
    const RoundingTowardsZero rounding;
    const size_t rowTiles = product_.form.rowTiles, columnTiles = product_.form.columnTiles;
    Left left;
    Right right;
    for (size_t row = 0; row < rowTiles; row += 2) {
      decodeLeft(product_.a + row * depthTiles, left);
      for (size_t column = 0; column < columnTiles; column += width) {
#pragma GCC unroll 2
        for (size_t part = 0; part < width; ++part)
          decodeRight(product_.b + (column + part) * depthTiles, part * tileRows, right);
        if (type != MatrixType::F16 && anyNegative(Ints(outlyingFactors()) != 0)) return false;
        sumSlab(left, right, (row * columnTiles + column) * perTile, columnTiles * perTile);
      }
    }
    return true;
  }

  /// For tf32, the lower half of each word ranks as a zero.
  Halfwords ranksOf(Words words) {
    if constexpr (type == MatrixType::TF32) words = (words | (words & 0xe000) << 3) & 0xffff'0000;
    Shorts smallness = ~Shorts(words) & INT16_MAX;
    pin(smallness);
    pin(leastSmallness_ = smaller(leastSmallness_, smallness));
    const Shorts isZero = smallness == INT16_MAX;
    if constexpr (type == MatrixType::F16) {
      // A subnormal has the exponent of the smallest normal number.
      return Halfwords(smaller(smallness, Shorts{} + 0x7bff) | isZero) >> 10;
    } else {
      const Shorts ranks = (smallness >> 7) - int16_t{bias + 1 - topExponent};
      pin(mostRank_ = larger(mostRank_, ranks & ~isZero));
      return Halfwords((ranks | isZero) & int16_t{rankOfZero});
    }
  }

  void decodeLeft(const Lanes* const* tiles, Left& left) {
#pragma GCC unroll 1
    for (size_t tile = 0; tile < depthTiles; ++tile) {
      const Lanes* const halves[] = {tiles[tile], tiles[depthTiles + tile]};
#pragma GCC unroll 1
      for (unsigned row = 0; row < tileRows; row += 2) {
        const auto ranks = [&](size_t half) {
          return ranksOf(loadVector<Words>(rowsOf(*halves[half])(row)));
        };
        storeVector(&left.ranks[tile][row * wordsPerRow], ranks(0) | ranks(1) << 8);
      }
#pragma GCC unroll 16
      for (unsigned row = 0; row < 2 * tileRows; ++row) {
        const std::byte* from = rowsOf(*halves[row / tileRows])(row % tileRows);
        float* to = &left.values[row][tile * tileDepth];
        if constexpr (type == MatrixType::F16)
          widenHalves(from, to);
        else if constexpr (type == MatrixType::BF16)
          storeVector(to, __builtin_convertvector(loadVector<EightHalves>(from), Words) << 16);
        else
          storeVector(to, loadVector<FourWords>(from) & 0xffff'e000);
      }
    }
  }

  void decodeRight(const Lanes* const* tiles, size_t column, Right& right) {
    EightHalves halves[depth];
    forEachVector(tiles, depthTiles, true, [&](size_t tile, size_t index, Words words) {
      const size_t word = tile * wordsPerRow + index, k = word * perWord;
      storeVector(&right.ranks[word][column],
                  permute<[](size_t i) { return i / 2 * 2; }>(as<uint8_t>(ranksOf(words))));
      if constexpr (type == MatrixType::F16) {
        storeVector(&halves[k], swapMiddleQuarters(Words(evenThenOdd(Halfwords(words)))));
      } else {
        if constexpr (perWord == 2) storeVector(&right.values[k][column], words << 16);
        storeVector(&right.values[k + perWord - 1][column], widen<type>(words));
      }
    });
    if constexpr (type == MatrixType::F16) {
      asm("" : "+m"(halves)); // To take them from the registers would cost shuffles.
#pragma GCC unroll 8
      for (size_t k = 0; k < depth; ++k) widenHalves(&halves[k], &right.values[k][column]);
    }
  }

  /// The shifts that the products ask for. Each half of a word has them for a row of either tile.
  void findShifts(const Left& left, const Right& right, RowBytes (&shifts)[tileRows]) {
    RowBytes ranks[depthWords];
#pragma GCC unroll 8
    for (size_t word = 0; word < depthWords; ++word)
      ranks[word] = loadVector<RowBytes>(right.ranks[word]);
#pragma GCC unroll 2
    for (size_t row = 0; row < tileRows; ++row) {
      RowBytes found = RowBytes{} + rankOfZero;
#pragma GCC unroll 8
      for (size_t word = 0; word < depthWords; ++word) {
        const uint32_t own = left.ranks[word / wordsPerRow][row * wordsPerRow + word % wordsPerRow];
        found = smaller(found, RowBytes(Row{} + own) + ranks[word]);
      }
      shifts[row] = smaller(found, permute<[](size_t i) { return i ^ 2; }>(found)) - rankOverShift;
      pin(mostShift_ = larger(mostShift_, shifts[row]));
    }
  }

  /// Negative for an addend that is too large.
  static auto shiftsOfAddends(Row addends) {
    auto exponents = as<int32_t>(addends & exponentField);
    if constexpr (toHalves) {
      constexpr int least = (bias + formatOf(MatrixType::F16).leastExponent) << 23;
      exponents = larger(exponents, (exponents != 0) & least);
    }
    return ((bias + fractionBits) << 23) - exponents;
  }

  static Row cutToIntegers(Row floats) { return Row(convertTo<int32_t>(as<float>(floats))); }

  /// A pipeline, in which each step does one stage of each of five terms. AMD's cores fill all four
  /// of their vector units only if a step is the six instructions that they issue together.
  static void addProducts(const Left& left, const Right& right, size_t row, const Band& shifts,
                          Band& totals) {
    constexpr size_t steps = 4 * depth;
    const auto* const factors = left.values + row;
    VectorOf<float, columns> factor{}, values{};
    Row product{}, aligned{}, term{};
#pragma GCC unroll 68
    for (size_t step = 0; step < steps + 4; ++step) {
      const size_t k = step / 4, i = step % 4;
      if (step - 4 < steps) pin(totals[i] += term);
      if (step - 3 < steps) pin(term = cutToIntegers(aligned));
      if (step - 2 < steps) pin(aligned = product + shifts[(i + 2) % 4]);
      if (step - 1 < steps) pin(product = Row(factor * values));
      if (step >= steps) continue;
      broadcast(factor, factors[i / 2 * tileRows + i % 2][k]);
      pin(factor);
      if (i == 0)
        pin(values = as<float>(loadVector<Row>(right.values[k])));
      else if (width == 1)
        idle();
    }
  }

  Row sumsOf(Row totals, Row shifts) {
    Row magnitudes = totals;
    dropSigns(magnitudes);
    pin(mostTotal_ = larger(mostTotal_, magnitudes));
    auto sums = Row(convertTo<float>(as<int32_t>(totals)));
    // An odd last bit keeps a total that was cut from being rounded as a tie.
    if constexpr (toHalves) sums |= Row(cutToIntegers(sums) != totals) >> 31;
    subtractHalves(sums, shifts);
    return sums;
  }

  /// Aligns two rows of addends. They are of the upper tiles, or of the `lower`.
  void begin(const Lanes* const* c, unsigned row, bool lower, const RowBytes* ofProducts,
             Row* shifts, Row* totals) {
    Words rows[width][2];
#pragma GCC unroll 2
    for (size_t part = 0; part < width; ++part)
      loadRows<toHalves>(c + part * perTile, row, rows[part]);
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; ++i) {
      const Row addends = pick<columns, inOrder>(rows[0][i], rows[width - 1][i]);
      const auto both = Row(ofProducts[row + i]);
      shifts[i] = Row(smaller(as<int32_t>((lower ? both >> 1 : both << 7) & exponentField),
                              shiftsOfAddends(addends)));
      pin(mostTotal_ = larger(mostTotal_, shifts[i]));
      totals[i] = cutToIntegers(addends + shifts[i]);
    }
  }

  void finish(Lanes* const* d, unsigned row, const Row* shifts, const Row* totals) {
    const Row sums[] = {sumsOf(totals[0], shifts[0]), sumsOf(totals[1], shifts[1])};
    Words rows[] = {firstTile(sums[0]), firstTile(sums[1])},
          others[] = {lastTile(sums[0]), lastTile(sums[1])};
    storeRows<toHalves>(d, row, rows);
    if constexpr (width == 2) storeRows<toHalves>(d + perTile, row, others);
  }

  /// The registers of the upper tiles start at `at`, and those of the lower ones `below` after.
  void sumSlab(const Left& left, const Right& right, size_t at, size_t below) {
    RowBytes ofProducts[tileRows];
    findShifts(left, right, ofProducts);
    const Lanes* c[2][width * perTile];
    Lanes* d[2][width * perTile];
#pragma GCC unroll 8
    for (size_t i = 0; i < 2 * width * perTile; ++i) {
      c[i % 2][i / 2] = product_.c[at + i % 2 * below + i / 2];
      d[i % 2][i / 2] = product_.d[at + i % 2 * below + i / 2];
    }
    for (unsigned row = 0; row < tileRows; row += 2) {
      Band totals, shifts;
      begin(c[0], row, false, ofProducts, shifts, totals);
      begin(c[1], row, true, ofProducts, shifts + 2, totals + 2);
      addProducts(left, right, row, shifts, totals);
      finish(d[0], row, shifts, totals);
      finish(d[1], row, shifts + 2, totals + 2);
    }
  }

  /// Where all the products are zero, a tiny addend needs a larger shift than it got.
  bool hasTinyAddend() const {
    constexpr uint32_t smallest = (bias + fractionBits - shiftOfZeros) << 23;
    Words least = ~Words{};
    for (unsigned i = 0; i < product_.form.sumRegisters(); ++i)
      for (unsigned row = 0; row < tileRows; row += 2)
        least = smaller(least, (loadVector<Words>(rowsOf(*product_.c[i])(row)) & INT32_MAX) - 1);
    return anyNegative(least < smallest - 1);
  }

  static Words folded(Row mask) { return firstTile(mask) | lastTile(mask); }

  bool wasOrdinary() const {
    const Words outliers = outlyingFactors() | folded(Row(mostTotal_ > largestSafeTotal));
    if (!anyNegative((outliers | folded(Row(mostShift_ >= shiftOfZeros))) != 0)) return true;
    return !anyNegative((outliers | folded(Row(mostShift_ > shiftOfZeros))) != 0) &&
           (toHalves || !hasTinyAddend());
  }

  const Product& product_;
  // The extremes so far. A negative shift counts as a huge one, and as a huge total.
  Shorts leastSmallness_ = Shorts{} + INT16_MAX, mostRank_{};
  RowBytes mostShift_{};
  Row mostTotal_{};
};

template <MatrixType type, bool toHalves, size_t depthTiles>
bool multiplyAtDepth(const Product& product) {
  if (hasAvx512() && product.form.columnTiles % 2 == 0)
    return withAvx512(
        [&] { return OrdinaryProduct<type, toHalves, depthTiles, 2>(product).run(); });
  return withAvx2([&] { return OrdinaryProduct<type, toHalves, depthTiles, 1>(product).run(); });
}

template <MatrixType type, bool toHalves> bool multiplyAs(const Product& product) {
  if (product.form.depthTiles == 2) return multiplyAtDepth<type, toHalves, 2>(product);
  return product.form.depthTiles == 1 && multiplyAtDepth<type, toHalves, 1>(product);
}

} // namespace

bool multiplyOrdinaryFloats(const Product& product) {
  using enum MatrixType;
  if (!hasAvx2()) return false;
  if (product.form.sum == F16) return product.form.a == F16 && multiplyAs<F16, true>(product);
  switch (product.form.a) {
  case F16: return multiplyAs<F16, false>(product);
  case BF16: return multiplyAs<BF16, false>(product);
  case TF32: return multiplyAs<TF32, false>(product);
  default: return false;
  }
}

#else
bool multiplyOrdinaryFloats(const Product&) { return false; }
#endif

} // namespace heddle::machine
