#include "gpu/rewrite/joins.h"
#include "ptx/support.h"

#include <algorithm>
#include <regex>

namespace heddle::gpu {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Join = std::pair<int, int>;

/// Each `@N` in the body becomes a statement that can be found again. Gives the marks that open
/// each join's start, and the join itself.
std::vector<Join> joinsIn(const std::string& body, const std::string& functions = "") {
  std::vector<std::unique_ptr<ptx::Module>> modules;
  modules.push_back(ptx::moduleOf(
      functions + ".visible .entry k() { .reg .b32 %r, %mark; .reg .b64 %d; .reg .pred p, q;\n" +
      std::regex_replace(body, std::regex(R"(@(\d))"), "mov.b32 %mark, $1;") + "\nret; }"));
  const ptx::Program program(std::move(modules));
  Draft draft(program, program.function("k"));
  const Joins found = findJoins(draft, program).at(0);
  const auto markOf = [&](Flow::BlockId id) {
    const ptx::Statement& first = draft.routines()[0].body->at(found.flow.blocks()[id].first);
    return static_cast<int>(std::get<ptx::Instruction>(first).operands.at(1).bits);
  };
  std::vector<Join> joins;
  joins.reserve(found.starts.size());
  for (const auto& [join, start] : found.starts) joins.emplace_back(markOf(start), markOf(join));
  std::ranges::sort(joins);
  return joins;
}

TEST(Joins, NestAsBranchesDo) {
  EXPECT_THAT(joinsIn("@0 @p bra outer; @1 @q bra inner; @2 inner: @3 outer: @4"),
              ElementsAre(Join(0, 4), Join(1, 3)));
}

TEST(Joins, WaitAfterALoopForAllThatEnteredIt) {
  EXPECT_THAT(joinsIn("@0 again: @1 @p bra next; @2 next: @3 @q bra again; @4"),
              ElementsAre(Join(0, 4), Join(1, 3)));
}

TEST(Joins, IgnoreThreadsThatExit) {
  EXPECT_THAT(joinsIn("@0 again: @1 @p bra fine; trap; fine: @8 @p exit; @q bra again; @2"),
              testing::Contains(Join(0, 2)));
}

TEST(Joins, AreNotAtAHeaderThatLanesPassUnequallyOften) {
  EXPECT_THAT(joinsIn("@0 @p bra again; @1 again: @2 @q bra again; @3"), ElementsAre(Join(0, 3)));
}

TEST(Joins, FindTheLabelOfTheirOwnScope) {
  EXPECT_THAT(joinsIn("@0 { @p bra done; @1 done: } @2 { @p bra done; @3 done: } @4"),
              ElementsAre(Join(0, 2), Join(2, 4)));
}

TEST(Joins, LeaveOutWhateverMayWait) {
  for (const char* waiting :
       {"ld.volatile.global.u32 %r, [%d];", "bar.sync 0;", "vote.sync.any.pred p, q, 3;",
        "atom.global.cas.b32 %r, [%d], 0, 1; setp.ne.u32 p, %r, 0;", "mov.u32 %r, %clock;"})
    EXPECT_THAT(joinsIn(std::string("@0 again: @1 ") + waiting + " @p bra again; @2"), IsEmpty())
        << waiting;
  EXPECT_THAT(joinsIn("@0 @p bra done; call f; done: @1", ".func f() { bar.sync 0; ret; }"),
              IsEmpty());
}

TEST(Joins, TakeAnAtomicWhoseResultIsUnusedForAStore) {
  EXPECT_THAT(joinsIn("@0 again: @1 atom.global.add.u32 %r, [%d], 1; @p bra again; @2"),
              ElementsAre(Join(0, 2)));
}

} // namespace
} // namespace heddle::gpu
