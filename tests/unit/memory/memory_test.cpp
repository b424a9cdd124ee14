#include "base/error.h"
#include "ir/ops.h"
#include "machine/memory.h"

#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <random>
#include <sys/mman.h>
#include <vector>

namespace heddle::machine {
namespace {

constexpr uint64_t page = 4096, mebibyte = 1 << 20;

uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }
const void* pointerTo(uint64_t address) { return reinterpret_cast<const void*>(address); }

TEST(Memory, NothingIsValidAtFirst) {
  const Memory memory;
  for (const uint64_t address : {uint64_t{0}, addressOf(&memory), ~uint64_t{0}, uint64_t{1} << 47})
    EXPECT_FALSE(memory.valid(address, 1));
}

TEST(Memory, SmallAllocationsShareAChunkThatIsValidAsAWhole) {
  Memory memory;
  std::byte* first = memory.allocate(1);
  std::byte* second = memory.allocate(513);
  std::byte* aligned = memory.allocate(8, 4096);
  EXPECT_EQ(second, first + 512);
  EXPECT_EQ(aligned, first + 4096);
  EXPECT_TRUE(memory.valid(addressOf(first), 2 * mebibyte));
  EXPECT_FALSE(memory.valid(addressOf(first), 2 * mebibyte + 1));
  EXPECT_FALSE(memory.valid(addressOf(first) - 1, 1));

  memory.release(first);
  memory.release(aligned);
  EXPECT_TRUE(memory.valid(addressOf(first), 1));
  memory.release(second);
  EXPECT_FALSE(memory.valid(addressOf(first), 1));
  EXPECT_EQ(memory.allocate(4), first);
  EXPECT_TRUE(memory.valid(addressOf(first), 4));
}

TEST(Memory, ARegionIsZerosEvenWhereAnotherWas) {
  Memory memory;
  std::byte* first = memory.allocate(Memory::regionBytes);
  first[page] = std::byte{1};
  memory.release(first);
  ASSERT_EQ(memory.allocate(Memory::regionBytes), first);
  EXPECT_EQ(first[page], std::byte{0});
}

TEST(Memory, LargeAllocationsAreKeptApartAndGivenBack) {
  Memory memory;
  std::byte* first = memory.allocate(3 * mebibyte);
  const std::byte* second = memory.allocate(3 * mebibyte);
  EXPECT_TRUE(memory.valid(addressOf(first), 4 * mebibyte));
  EXPECT_FALSE(memory.valid(addressOf(first) + 4 * mebibyte, 1));
  EXPECT_FALSE(memory.valid(addressOf(second) - 1, 1));
  const PageEntry entry = memory.pages()[addressOf(first) / page + 5];
  EXPECT_EQ(entry.before, 5U);
  EXPECT_EQ(entry.after, 1019U);

  std::memset(first, 1, 3 * mebibyte);
  memory.release(first);
  EXPECT_FALSE(memory.valid(addressOf(first), 1));
  unsigned char resident = 1;
  ASSERT_EQ(mincore(first, page, &resident), 0);
  EXPECT_EQ(resident, 0);
}

TEST(Memory, RefusesWhatCannotFit) {
  Memory memory;
  EXPECT_THROW(memory.allocate(~size_t{0}), Error);
  EXPECT_THROW(memory.allocate(size_t{1} << 40), Error);
  EXPECT_THROW(memory.release(memory.allocate(1024) + 512), Error);
}

TEST(Memory, RandomAllocationsNeverOverlap) {
  Memory memory;
  std::mt19937 random(1);
  std::map<std::byte*, size_t> live;
  for (int step = 0; step < 4000; ++step) {
    if (!live.empty() && random() % 2 == 0) {
      const auto victim = std::next(live.begin(), static_cast<long>(random() % live.size()));
      memory.release(victim->first);
      live.erase(victim);
      continue;
    }
    const size_t bytes = 1 + random() % (size_t{2} << random() % 22);
    const auto [it, fresh] = live.emplace(memory.allocate(bytes), bytes);
    ASSERT_TRUE(fresh && memory.valid(addressOf(it->first), bytes));
    ASSERT_TRUE(it == live.begin() || std::prev(it)->first + std::prev(it)->second <= it->first);
    ASSERT_TRUE(std::next(it) == live.end() || it->first + bytes <= std::next(it)->first);
  }
  for (const auto& [start, bytes] : live) memory.release(start);
  for (const auto& [start, bytes] : live) EXPECT_FALSE(memory.valid(addressOf(start), 1));
}

TEST(Memory, ExposedRangesMatchACountOfEachPagesUsers) {
  constexpr uint64_t base = 0x1000'0000, pages = 40;
  Memory memory;
  std::mt19937 random(2);
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  for (int step = 0; step < 1000; ++step) {
    if (ranges.size() > random() % 16) {
      std::swap(ranges[random() % ranges.size()], ranges.back());
      memory.conceal(pointerTo(ranges.back().first), ranges.back().second);
      ranges.pop_back();
    } else {
      ranges.emplace_back(base + random() % (32 * page), 1 + random() % (6 * page));
      memory.expose(pointerTo(ranges.back().first), ranges.back().second);
    }

    std::vector<uint32_t> run(pages + 1);
    for (const auto& [start, bytes] : ranges)
      for (uint64_t p = (start - base) / page; p <= (start + bytes - 1 - base) / page; ++p)
        run[p] = 1;
    for (uint64_t p = pages; p-- > 0;) run[p] *= 1 + run[p + 1];
    for (uint32_t p = 0, before = 0; p < pages; before = run[p] > 0 ? before + 1 : 0, ++p) {
      ASSERT_EQ(memory.pages()[base / page + p].after, run[p]);
      ASSERT_EQ(memory.pages()[base / page + p].before, run[p] > 0 ? before : 0);
    }
  }
}

TEST(Memory, RefusesToExposeAddressesThatMeanSomethingElse) {
  Memory memory;
  for (const ir::Space space : {ir::Space::Shared, ir::Space::Local, ir::Space::Param}) {
    EXPECT_THROW(memory.expose(pointerTo(ir::windowOf(space) - 1), 2), Error);
    EXPECT_THROW(memory.expose(pointerTo(ir::windowOf(space) + ir::windowBytes - 1), 1), Error);
  }
  EXPECT_THROW(memory.expose(pointerTo(~uint64_t{0}), 2), Error);
  EXPECT_THROW(memory.expose(memory.allocate(8), 8), Error);
  memory.expose(pointerTo(0x2004'0000'0000), 1);
  EXPECT_TRUE(memory.valid(0x2004'0000'0000, page));
}

} // namespace
} // namespace heddle::machine
