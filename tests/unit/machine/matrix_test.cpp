// The quick way to multiply floats against the general one, which tensor_sweep.cu holds to an H100.
#include "ir/lane_rules.h"
#include "machine/matrix/product.h"
#include "machine/matrix/vectors.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace heddle::machine {
namespace {

using ir::MatrixType;
using enum MatrixType;
using Draw = std::function<float()>;

class OrdinaryProducts : public testing::Test {
protected:
  void SetUp() override {
#ifdef __x86_64__
    if (hasAvx2()) return;
#endif
    GTEST_SKIP() << "this CPU has only the general way";
  }

  static Draw constant(float value) {
    return [value] { return value; };
  }

  /// Numbers with exponents from `top` down to `top - spread`, of which a share is zero.
  Draw around(int top, int spread, double zeros = 0) {
    return [=, this] {
      const float sign = between(0, 1) ? 1 : -1;
      if (std::bernoulli_distribution(zeros)(random_)) return sign * 0;
      return std::ldexp(sign * static_cast<float>(between(1 << 23, (1 << 24) - 1)),
                        top - between(0, spread) - 23);
    };
  }

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }

  /// Whether the quick way took the product. If so, its bits must be the general way's.
  static bool agree(ir::ProductForm form, const Draw& a, const Draw& b, const Draw& c) {
    form.b = form.a;
    for (uint8_t* tiles : {&form.rowTiles, &form.columnTiles, &form.depthTiles})
      if (*tiles == 0) *tiles = 2;
    const unsigned count = form.sumRegisters();
    Tiles left(form.rowTiles * form.depthTiles, form.a, a),
        right(form.columnTiles * form.depthTiles, form.b, b), addends(count, form.sum, c),
        quick(count, F32, constant(0)), general(count, F32, constant(0));
    Product product{form, left.places.data(), right.places.data(), addends.places.data(),
                    quick.places.data()};
    if (!multiplyOrdinaryFloats(product)) return false;
    product.d = general.places.data();
    multiplyFloats(product);
    EXPECT_EQ(quick.words(), general.words());
    return true;
  }

  static constexpr ir::ProductForm forms[] = {{.a = F16, .sum = F32},
                                              {.a = BF16, .sum = F32},
                                              {.a = TF32, .sum = F32},
                                              {.a = F16, .sum = F16}};

private:
  struct Tiles {
    std::vector<ir::Lanes> registers;
    std::vector<ir::Lanes*> places;

    Tiles(unsigned count, MatrixType type, const Draw& draw) : registers(count) {
      for (ir::Lanes& tile : registers) {
        places.push_back(&tile);
        for (unsigned i = 0; i < warpSize * 32 / bitsOf(type); ++i)
          if (type == F16)
            tile.set<uint16_t>(i, ir::narrowFloat<5, 10>(draw()));
          else if (type == BF16)
            tile.set<uint16_t>(i, std::bit_cast<uint32_t>(draw()) >> 16);
          else
            tile.set(i, draw());
      }
    }

    std::vector<uint32_t> words() const {
      std::vector<uint32_t> all;
      for (const ir::Lanes& tile : registers)
        for (unsigned lane = 0; lane < warpSize; ++lane) all.push_back(tile.get<uint32_t>(lane));
      return all;
    }
  };

  std::mt19937 random_{1}; // NOLINT(cert-msc51-cpp)
};

TEST_F(OrdinaryProducts, TakeEverydayNumbersInEveryShape) {
  for (ir::ProductForm form : forms)
    for (const uint8_t rows : {2, 4})
      for (const uint8_t columns : {1, 2, 3, 8})
        for (const uint8_t depth : {1, 2})
          for (const double zeros : {0.0, 0.9, 1.0}) {
            form.rowTiles = rows;
            form.columnTiles = columns;
            form.depthTiles = depth;
            EXPECT_TRUE(agree(form, around(4, 30, zeros), around(0, 4), around(8, 20, zeros)));
          }
}

TEST_F(OrdinaryProducts, AgreeOrDeclineAroundTheirLimits) {
  for (const ir::ProductForm& form : forms) {
    const int least = form.a == F16 ? -26 : -50, trials = 3000;
    int taken = 0;
    for (int trial = 0; trial < trials && !HasFailure(); ++trial) {
      const int a = between(least, 17), b = between(least, 17);
      const int c = trial % 4 ? a + b + between(-30, 30) : between(-150, 128);
      const auto numbers = [&](int top) {
        return around(top, between(0, 1) * between(0, 12), between(0, 1) * between(5, 10) / 10.0);
      };
      taken += agree(form, numbers(a), numbers(b), numbers(c));
    }
    EXPECT_GT(taken, trials / 3);
    EXPECT_LT(taken, trials);
  }
}

TEST_F(OrdinaryProducts, DeclineWhatTheyWouldGetWrong) {
  const Draw one = constant(1), zero = constant(0), nearlyTwo = constant(1.995F);
  for (const ir::ProductForm& form : forms)
    for (const Draw& special : {constant(INFINITY), constant(-INFINITY), constant(NAN)}) {
      EXPECT_FALSE(agree(form, special, zero, one));
      EXPECT_FALSE(agree(form, zero, special, one));
      EXPECT_FALSE(agree(form, one, one, special));
    }
  EXPECT_FALSE(agree(forms[0], nearlyTwo, nearlyTwo, nearlyTwo)) << "a total beyond 31 bits";
  EXPECT_FALSE(agree(forms[0], zero, one, constant(1e-40F))) << "a tiny addend alone";
  EXPECT_FALSE(agree(forms[2], constant(0x1p-135F), one, zero)) << "a tf32 that is 0 as bf16";
}

} // namespace
} // namespace heddle::machine
