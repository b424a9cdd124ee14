// The sums of products of f16, bf16, tf32 and 8-bit floats, as Hopper forms them.
//
// The products are exact and are not normalised: the exponent of one is the sum of its factors'.
// All of them and C are aligned to the largest exponent, cut towards zero to a fixed number of
// fraction bits, and added as integers. The total is cut towards zero to f32, or rounded to f16.
//
// `sumExactly` is that rule for one element. `sumTile` does it with vectors of floats, and leaves
// to it the elements that have an infinity, a NaN, or an exponent too far out for that. Most
// products have only numbers of ordinary size, and ordinary_products.cpp does those faster.
#include "ir/lane_rules.h"
#include "machine/matrix/float_formats.h"

namespace heddle::machine {
namespace {

using ir::Lanes;
using ir::MatrixType;
using ir::tileRows;

struct Rules {
  Format a, b, c;
  int fractionBits; ///< Kept in each aligned term.
  int resultBits;   ///< Kept in the fraction of an f32 result.

  explicit Rules(ir::ProductForm form)
      : a(formatOf(form.a)), b(formatOf(form.b)), c(formatOf(form.sum)) {
    const bool isCoarse = a.bits == 8 && !form.asHalves;
    fractionBits = isCoarse ? 13 : 25;
    resultBits = isCoarse ? 13 : 23;
    if (form.asHalves) a.leastExponent = b.leastExponent = formatOf(MatrixType::F16).leastExponent;
  }
};

// A product with a zero gets a negative biased exponent, and one with an infinity a huge one.
constexpr int16_t zeroExponent = -1000, specialExponent = 4000;

/// The biased exponents of floats, given their upper 16 bits.
Shorts exponentsOf(Shorts upperBits, const Format& format) {
  const Shorts magnitude = upperBits & INT16_MAX, none{};
  const auto finite = static_cast<int16_t>((std::bit_cast<uint32_t>(format.beyond) >> 16) - 1);
  return larger(magnitude >> 7, none + static_cast<int16_t>(format.leastExponent + bias)) +
         ((magnitude == 0) & zeroExponent) + ((magnitude > finite) & specialExponent);
}

struct FloatPanel : Panel {
  unsigned pairs;
  /// Laid out as the values are, with two planes in the halves of a word.
  alignas(32) uint32_t exponents[mostDepthTiles * 2][warpSize];
};

template <MatrixType type>
void decode(FloatPanel& panel, const Format& format, const Lanes* const* tiles, unsigned count,
            bool isB) {
  constexpr unsigned bits = formatOf(type).bits, perWord = 32 / bits, pairs = (perWord + 1) / 2;
  panel.planes = count * perWord;
  panel.pairs = count * pairs;
  forEachVector(tiles, count, isB, [&](unsigned tile, unsigned index, Words words) {
    const auto element = [&](unsigned i) {
      const Floats values = widen<type>(words << (32 - bits * (i + 1)));
      storeVector(&panel.values[tile * perWord + i][8 * index], values);
      return values;
    };
#pragma GCC unroll 2
    for (unsigned pair = 0; pair < pairs; ++pair) {
      uint32_t* exponents = &panel.exponents[tile * pairs + pair][8 * index];
      if constexpr (perWord == 1) {
        // The last three bits of a subnormal count too. The lower halves are as for zeros.
        const auto value = Words(element(0));
        storeVector(exponents,
                    exponentsOf(Shorts((value | (value & 0xe000) << 3) & 0xffff'0000), format));
      } else {
        const auto low = Words(element(2 * pair)), high = Words(element(2 * pair + 1));
        storeVector(exponents, exponentsOf(Shorts(low >> 16 | (high & 0xffff'0000)), format));
      }
    }
  });
}

/// One row of a tile of sums.
struct Row {
  const FloatPanel &a, &b;
  unsigned index;
  uint64_t stored;
};

double trueValue(float widened, const Format& format) {
  if (std::fabs(widened) < format.beyond) return widened;
  const bool isInfinite = std::fabs(widened) == format.beyond && format.exponentBits != 4;
  return isInfinite ? std::copysign(INFINITY, widened) : NAN;
}

/// `column` is an index into a vector of sums.
uint32_t sumExactly(const Rules& rules, const Row& row, unsigned column, float addend) {
  double terms[mostDepthTiles * ir::tileRowBytes + 1], plain = 0;
  unsigned count = 0;
  int largest = -133; // The hardware aligns to nothing smaller.
  const auto exponentOf = [](double value, const Format& format) {
    return std::max(std::ilogb(value), format.leastExponent);
  };
  const auto add = [&](double term, auto exponent) {
    plain += terms[count++] = term;
    if (term != 0 && std::isfinite(term)) largest = std::max(largest, exponent());
  };
  const unsigned perWord = 32 / rules.a.bits;
  for (unsigned plane = 0; plane < row.a.planes; ++plane)
    for (unsigned word = 0; word < wordsPerRow; ++word) {
      const unsigned byte =
          (plane / perWord * wordsPerRow + word) * 4 + plane % perWord * 4 / perWord;
      if ((row.stored >> byte & 1) == 0) continue;
      const double x = trueValue(row.a.values[plane][row.index * wordsPerRow + word], rules.a),
                   y = trueValue(row.b.values[plane][8 * word + column], rules.b);
      add(x * y, [&] { return exponentOf(x, rules.a) + exponentOf(y, rules.b); });
    }
  const double c = trueValue(addend, rules.c);
  add(c, [&] { return exponentOf(c, rules.c); });

  double total = plain;
  if (std::isfinite(plain)) {
    const double unit = std::ldexp(1, largest - rules.fractionBits);
    total = 0;
    for (unsigned i = 0; i < count; ++i) total += std::trunc(terms[i] / unit) * unit;
  }
  // No result is -0.
  if (rules.c.bits == 16) {
    const uint16_t half = ir::narrowFloat<5, 10>(total);
    return half == 0x8000 ? 0 : half;
  }
  if (std::isfinite(total)) {
    const double unit = std::ldexp(1, exponentOf(total, rules.c) - rules.resultBits);
    total = std::trunc(total / unit) * unit + 0.0;
  }
  return std::bit_cast<uint32_t>(ir::canonicalNan(static_cast<float>(total)));
}

Words roundToHalves(Words magnitudes, Words signs) {
  const auto normal = Ints((magnitudes - (112U << 23) + 0xfff + (magnitudes >> 13 & 1)) >> 13);
  // Adding a half leaves the units of the smallest f16 in the low bits.
  const Ints subnormal = Ints(Floats(magnitudes) + 0.5F) - std::bit_cast<int32_t>(0.5F);
  const Ints halves = Ints(magnitudes) < 113 << 23 ? subnormal : smaller(normal, Ints{} + 0x7c00);
  return Words(halves) | (signs >> 16 & Words(halves != 0));
}

/// The bits of `magnitudes * units` in the type of the sums, with the signs of `totals`.
template <bool toHalves> Words narrow(Ints totals, Ints magnitudes, Floats units, uint32_t kept) {
  const Words signs = Words(totals) & 0x8000'0000;
  // Clearing the first bit that does not fit makes the conversion round down.
  const Floats cut = __builtin_convertvector(magnitudes & ~(magnitudes >> 24), Floats);
  const auto bits = Words(cut * units);
  if constexpr (!toHalves) return (bits & kept) | signs;
  const auto inexact = Words(__builtin_convertvector(cut, Ints) != magnitudes);
  return roundToHalves(bits | inexact >> 31, signs);
}

template <bool toHalves> Floats loadAddends(const Lanes* const* c, unsigned row) {
  if constexpr (!toHalves) return Floats(loadSumRow(*c[0], *c[1], row));
  const Words pairs = loadSumRow(*c[0], *c[0], row);
  return widen<MatrixType::F16>(
      __builtin_shufflevector(pairs << 16, pairs, 0, 1, 2, 3, 12, 13, 14, 15));
}

template <bool toHalves> void storeSums(Lanes* const* d, unsigned row, Words sums) {
  if constexpr (toHalves)
    storeVector(rowsOf(*d[0])(row), lowerHalf(sums) | upperHalf(sums) << 16);
  else
    storeSumRow(*d[0], *d[1], row, sums);
}

/// A tile of sums, and what it is made from.
struct Tile {
  const Rules& rules;
  const FloatPanel &a, &b;
  const Lanes* const* c;
  Lanes* const* d;
  const uint64_t* stored;
};

/// The rows of a tile on their way. Exponents have the bias of a product, which is twice a float's.
struct Work {
  Floats addends[tileRows], scales[tileRows];
  Shorts ofProducts[tileRows]; ///< The largest exponent is in one of the halves of each word.
  Ints exponents[tileRows];
  Words totals[tileRows];
};

// Between these exponents, floats hold every product that counts, and the result.
constexpr int leastSafe = 2 * bias - 100, mostSafe = 2 * bias + 100;

/// Does the sums again that vectors cannot be trusted with.
[[gnu::noinline]] void review(const Tile& tile, const Work& work) {
  for (unsigned index = 0; index < tileRows; ++index) {
    const Row row{tile.a, tile.b, index, tile.stored ? tile.stored[index] : ~uint64_t{0}};
    for (unsigned column = 0; column < tileRows; ++column) {
      const float addend = work.addends[index][column];
      const int exponent = work.exponents[index][column];
      const bool allZero = addend == 0 && work.ofProducts[index][2 * column] < 0 &&
                           work.ofProducts[index][2 * column + 1] < 0;
      if (allZero || (exponent >= leastSafe && exponent <= mostSafe &&
                      work.totals[index][column] + largestSafeTotal <= 2 * largestSafeTotal))
        continue;
      const uint32_t sum = sumExactly(tile.rules, row, column, addend);
      const unsigned lane = index * 4 + column % 4, parity = column / 4;
      if (tile.rules.c.bits == 16)
        tile.d[0]->set(2 * lane + parity, static_cast<uint16_t>(sum));
      else
        tile.d[parity]->set(lane, sum);
    }
  }
}

void findLargestProducts(const FloatPanel& a, const FloatPanel& b, Work& work) {
  Shorts largest[tileRows];
#pragma GCC unroll 8
  for (Shorts& row : largest) row = Shorts{} + zeroExponent;
  for (unsigned pair = 0; pair < a.pairs; ++pair) {
#pragma GCC unroll 4
    for (unsigned word = 0; word < wordsPerRow; ++word) {
      const auto right = loadVector<Shorts>(&b.exponents[pair][8 * word]);
#pragma GCC unroll 8
      for (unsigned row = 0; row < tileRows; ++row)
        largest[row] = larger(
            largest[row], Shorts(Words{} + a.exponents[pair][row * wordsPerRow + word]) + right);
    }
  }
#pragma GCC unroll 8
  for (unsigned row = 0; row < tileRows; ++row) work.ofProducts[row] = largest[row];
}

/// Half a tile at a time, so that its totals and scales stay in registers.
void addProducts(const FloatPanel& a, const FloatPanel& b, Work& work) {
  constexpr unsigned rows = tileRows / 2;
  for (unsigned first = 0; first < tileRows; first += rows) {
    Words totals[rows];
#pragma GCC unroll 4
    for (unsigned row = 0; row < rows; ++row) totals[row] = work.totals[first + row];
    for (unsigned plane = 0; plane < a.planes; ++plane) {
      const float* left = &a.values[plane][first * wordsPerRow];
#pragma GCC unroll 4
      for (unsigned word = 0; word < wordsPerRow; ++word)
#pragma GCC unroll 4
        for (unsigned row = 0; row < rows; ++row)
          totals[row] += Words(__builtin_convertvector(
              left[row * wordsPerRow + word] * b.vector(plane, word) * work.scales[first + row],
              Ints));
    }
#pragma GCC unroll 4
    for (unsigned row = 0; row < rows; ++row) work.totals[first + row] = totals[row];
  }
}

template <bool toHalves> Ints exponentsOfAddends(Floats addends) {
  const auto bits = Words(addends);
  // A zero or a subnormal f32 is below `leastSafe`, whatever exponent it is given.
  if constexpr (!toHalves) return Ints(bits << 1 >> 24) + bias;
  return (Ints(exponentsOf(Shorts(bits), formatOf(MatrixType::F16))) >> 16) + bias;
}

template <bool toHalves> void sumTile(const Tile& tile) {
  const Lanes* const c[] = {tile.c[0], tile.c[toHalves ? 0 : 1]};
  Lanes* const d[] = {tile.d[0], tile.d[toHalves ? 0 : 1]};
  const int scaleBias = tile.rules.fractionBits + 3 * bias;
  const uint32_t kept = ~0U << (23 - tile.rules.resultBits);
  Work work;
  findLargestProducts(tile.a, tile.b, work);

  Words outliers{}, largestTotals{};
  for (unsigned row = 0; row < tileRows; ++row) {
    const Floats addends = work.addends[row] = loadAddends<toHalves>(c, row);
    const Shorts halves = work.ofProducts[row];
    const Ints ofProducts = Ints(larger(halves, Shorts(Words(halves) << 16))) >> 16;
    const Ints exponents = work.exponents[row] =
        larger(ofProducts, exponentsOfAddends<toHalves>(addends));
    outliers = larger(outliers, Words(exponents - leastSafe));
    work.scales[row] = Floats(Words(scaleBias - larger(exponents, Ints{} + leastSafe)) << 23);
    work.totals[row] = Words(__builtin_convertvector(addends * work.scales[row], Ints));
  }
  addProducts(tile.a, tile.b, work);
  for (unsigned row = 0; row < tileRows; ++row) {
    const auto totals = Ints(work.totals[row]);
    const Words magnitudes = smaller(Words(totals), -Words(totals));
    largestTotals = larger(largestTotals, magnitudes);
    const auto units = Floats((2U * bias << 23) - Words(work.scales[row]));
    storeSums<toHalves>(d, row, narrow<toHalves>(totals, Ints(magnitudes), units, kept));
  }
  if (anyNegative((outliers > mostSafe - leastSafe) | (largestTotals > largestSafeTotal)))
    review(tile, work);
}

template <bool toHalves> void sumFloats(const Product& product) {
  const ir::ProductForm form = product.form;
  const Rules rules(form);
  const auto decodeAny = [&](FloatPanel& panel, const Lanes* const* tiles, bool isB) {
    const Format format = isB ? rules.b : rules.a;
    using enum MatrixType;
    switch (isB ? form.b : form.a) {
    case F16: return decode<F16>(panel, format, tiles, form.depthTiles, isB);
    case BF16: return decode<BF16>(panel, format, tiles, form.depthTiles, isB);
    case E4M3: return decode<E4M3>(panel, format, tiles, form.depthTiles, isB);
    case E5M2: return decode<E5M2>(panel, format, tiles, form.depthTiles, isB);
    default: return decode<TF32>(panel, format, tiles, form.depthTiles, isB);
    }
  };
  forEachSumTile<FloatPanel>(
      product, decodeAny, [&](const FloatPanel& a, const FloatPanel& b, unsigned row, unsigned at) {
        const uint64_t* stored = product.stored ? product.stored + row * ir::tileRows : nullptr;
        sumTile<toHalves>({rules, a, b, product.c + at, product.d + at, stored});
      });
}

} // namespace

void multiplyFloats(const Product& product) {
  if (product.form.sum == MatrixType::F16) return runVectorised<sumFloats<true>>(product);
  runVectorised<sumFloats<false>>(product);
}

} // namespace heddle::machine
