// The parts of printf and malloc that need no kernel.
#include "machine/heap.h"
#include "machine/services/printf_format.h"

#include <gtest/gtest.h>

#include <bit>
#include <random>
#include <vector>

namespace heddle::machine {
namespace {

class Arguments : public PrintfArguments {
public:
  explicit Arguments(std::vector<uint64_t> values) : values_(std::move(values)) {}

  std::vector<unsigned> sizes;

  uint64_t next(unsigned bytes) override {
    sizes.push_back(bytes);
    return values_.at(sizes.size() - 1);
  }
  std::string stringAt(uint64_t, size_t most) override {
    return std::string("heddle").substr(0, most);
  }

private:
  std::vector<uint64_t> values_;
};

std::string printed(std::string_view format, std::vector<uint64_t> values = {}) {
  Arguments arguments(std::move(values));
  return formatPrintf(format, arguments);
}

TEST(Printf, Integers) {
  EXPECT_EQ(printed("%d %u %#x %o", {~0U, ~0U, 255, 8}), "-1 4294967295 0xff 10");
  EXPECT_EQ(printed("%lld %zu %hd %hhu", {~0ULL, 1ULL << 40, 0x18000, 257}),
            "-1 1099511627776 -32768 1");
  EXPECT_EQ(printed("[%-4d][%04d][%+.3d]", {7, 7, 7}), "[7   ][0007][+007]");
}

TEST(Printf, Reals) {
  const auto x = std::bit_cast<uint64_t>(1.5);
  EXPECT_EQ(printed("%f %.1e %g %a %6.2lf", {x, x, x, x, x}),
            "1.500000 1.5e+00 1.5 0x1.8p+0   1.50");
}

TEST(Printf, TextAndPointers) {
  EXPECT_EQ(printed("%s %.3s %8s %s %c %p", {1, 1, 1, 0, 'x', 0x10}),
            "heddle hed   heddle (null) x 0x10");
}

TEST(Printf, ReadsEachArgumentAtItsSize) {
  Arguments arguments({5, 2, 3, 4, 0, 1});
  EXPECT_EQ(formatPrintf("%*.*d %ld %g %s", arguments), "   03 4 0 heddle");
  EXPECT_EQ(arguments.sizes, (std::vector<unsigned>{4, 4, 4, 8, 8, 8}));
}

TEST(Printf, WhatIsNoConversionStands) { EXPECT_EQ(printed("100%% %n %5y %"), "100% %n %5y %"); }

TEST(Printf, AWildWidthIsBounded) { EXPECT_EQ(printed("%*d", {INT32_MAX, 1}).size(), 1U << 20); }

class HeapTest : public testing::Test {
protected:
  static constexpr uint64_t capacity = 1 << 16;
  Memory memory;
  uint64_t hostRoom = ~0ULL;
  Heap heap{memory, [this](uint64_t bytes) -> std::shared_ptr<const void> {
              if (bytes > hostRoom) return nullptr;
              hostRoom -= bytes;
              return std::make_shared<int>();
            }};
};

TEST_F(HeapTest, RefusesWhatDoesNotFit) {
  EXPECT_EQ(heap.allocate(capacity + 1, capacity), 0U);
  EXPECT_EQ(heap.allocate(~0ULL, capacity), 0U);
  EXPECT_NE(heap.allocate(capacity, capacity), 0U);
  EXPECT_EQ(heap.allocate(1, capacity), 0U);
}

TEST_F(HeapTest, ReleasesOnlyLiveAllocations) {
  const uint64_t address = heap.allocate(64, capacity);
  EXPECT_FALSE(heap.release(address + 16));
  EXPECT_TRUE(heap.release(address));
  EXPECT_FALSE(heap.release(address));
}

TEST_F(HeapTest, TakesFromTheHostOnlyAsFarAsItHasReached) {
  constexpr uint64_t large = 1 << 30;
  hostRoom = 8 << 20;
  const uint64_t first = heap.allocate(5 << 20, large);
  EXPECT_NE(first, 0U);
  EXPECT_EQ(heap.allocate(5 << 20, large), 0U);
  heap.release(first);
  EXPECT_EQ(heap.allocate(8 << 20, large), first);
}

TEST_F(HeapTest, AlignsAndKeepsWhatItSkips) {
  const uint64_t first = heap.allocate(16, capacity), aligned = heap.allocate(16, capacity, 4096);
  EXPECT_EQ(aligned, (first + 4096) / 4096 * 4096);
  EXPECT_EQ(heap.allocate(16, capacity), first + 16);
}

TEST_F(HeapTest, GrowsOnlyWhenEmpty) {
  const uint64_t address = heap.allocate(1, capacity);
  EXPECT_EQ(heap.allocate(2 * capacity, 4 * capacity), 0U);
  heap.release(address);
  EXPECT_NE(heap.allocate(2 * capacity, 4 * capacity), 0U);
}

TEST_F(HeapTest, BlocksAreDisjointAndJoinAgain) {
  std::mt19937 random(1);
  std::map<uint64_t, uint64_t> ends;
  for (int step = 0; step < 5000; ++step) {
    const uint64_t bytes = 1 + random() % 900, start = heap.allocate(bytes, capacity);
    if (start != 0) {
      ASSERT_EQ(start % 16, 0U);
      ASSERT_TRUE(memory.valid(start, bytes));
      const auto [added, isNew] = ends.emplace(start, start + bytes);
      ASSERT_TRUE(isNew);
      ASSERT_TRUE(added == ends.begin() || std::prev(added)->second <= start);
      ASSERT_TRUE(std::next(added) == ends.end() || std::next(added)->first >= start + bytes);
    }
    if (start == 0 || random() % 3 == 0) {
      const auto victim = std::next(ends.begin(), static_cast<long>(random() % ends.size()));
      ASSERT_TRUE(heap.release(ends.extract(victim).key()));
    }
  }
  for (const auto& [start, end] : ends) ASSERT_TRUE(heap.release(start));
  EXPECT_NE(heap.allocate(capacity, capacity), 0U);
}

} // namespace
} // namespace heddle::machine
