// The scout counts the work that a launch's arguments decide, and no other.
#include "machine/scout.h"

#include "isa/lower.h"
#include "ptx/support.h"

namespace heddle::machine {
namespace {

constexpr uint64_t most = 100'000;

/// Of a loop that steps `i` by the size of the grid, and goes on while `test` sets `p`.
uint64_t operations(const std::string& test, uint32_t n, uint32_t blocks = 1) {
  std::vector<std::unique_ptr<ptx::Module>> modules;
  modules.push_back(ptx::moduleOf(R"(.entry k(.param .u64 data, .param .u32 count) {
.reg .b32 i, n, step, x; .reg .b64 at; .reg .pred p;
ld.param.u64 at, [data]; ld.param.u32 n, [count]; mov.u32 i, %tid.x; mov.u32 step, %nctaid.x;
top: st.global.u32 [at], i; add.u32 i, i, step;
)" + test + "@p bra top; }"));
  const ptx::Program program(std::move(modules));
  const ir::Function function = isa::lowerKernel(program, program.function("k")).function;
  Launch launch{.grid = {blocks, 1, 1}, .parameters = std::vector<std::byte>(12)};
  std::memcpy(&launch.parameters[8], &n, sizeof n);
  return Scout(function).countOperations(launch, most);
}

const char* const counted = "setp.lt.u32 p, i, n;";

TEST(Scout, WorkGrowsWithTheArguments) {
  const uint64_t pass = operations(counted, 2) - operations(counted, 1);
  EXPECT_GE(pass, 4);
  EXPECT_EQ(operations(counted, 1001), operations(counted, 1) + 1000 * pass);
  EXPECT_EQ(operations(counted, 1000, 10), operations(counted, 100));
}

TEST(Scout, StopsOnceItHasSeenEnough) {
  EXPECT_THAT(operations(counted, ~0U), testing::AllOf(testing::Gt(most), testing::Lt(most + 10)));
}

TEST(Scout, LeavesALoopThatMemoryDecides) {
  EXPECT_LT(operations("ld.global.u32 x, [at+4]; setp.ne.u32 p, x, n;", ~0U), 20);
}

} // namespace
} // namespace heddle::machine
