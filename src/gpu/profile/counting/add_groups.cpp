// Keeps in %hd_group the lanes that would be together if there were no probes.
//
// The GPU's own mask will not do. Lanes go on alone once the others have met a call or an atomic,
// as every probe has, and `bar.warp.sync` makes them wait without always reuniting them. So a group
// is split by a vote at each branch and is restored at each join, and probes name it in their
// masks.
#include "gpu/profile/counting/twin_text.h"

#include "gpu/profile/counting/instructions.h"
#include "gpu/rewrite/excerpt.h"
#include "gpu/rewrite/joins.h"

#include <algorithm>

namespace heddle::gpu::counting {
namespace {

using BlockId = Flow::BlockId;

constexpr std::string_view takeActive = "activemask.b32 %hd_group;";

/// Whole groups become one if the GPU runs them together.
constexpr std::string_view mergeActive = R"({
.reg .pred %hd_p;
.reg .b32 %hd_active, %hd_both;
activemask.b32 %hd_active;
or.b32 %hd_both, %hd_active, %hd_group;
setp.eq.b32 %hd_p, %hd_both, %hd_active;
vote.sync.all.pred %hd_p, %hd_p, %hd_active;
selp.b32 %hd_group, %hd_active, %hd_group, %hd_p;
})";

class Grouper {
public:
  Grouper(const Excerpt& excerpt, Routine& routine, const Joins& joins)
      : excerpt_(excerpt), routine_(routine), joins_(joins), blocks_(joins.flow.blocks()) {}

  void run() {
    routine_.prologue(".reg .b32 %hd_group, %hd_taken, %hd_rest;\n.reg .pred %hd_true;\n"
                      "setp.eq.u32 %hd_true, 0, 0;");
    routine_.prologue(routine_.symbol->isKernel ? takeActive : "mov.b32 %hd_group, %hd_callers;");
    addMerges();
    forEachInstruction(routine_, [&](uint32_t index, const ptx::Instruction& instruction) {
      follow(index, instruction);
    });
    for (const auto& [join, start] : joins_.starts) {
      const size_t last = blocks_[start].last;
      const std::string text = fmt::format("mov.b32 %hd_parted{}, %hd_group;", join);
      routine_.prologue(fmt::format(".reg .b32 %hd_parted{};", join));
      if (endsBlock(std::get<ptx::Instruction>((*routine_.body)[last])))
        routine_.before(last, text);
      else
        routine_.after(last, text);
    }
  }

private:
  void addMerges() {
    // The lanes that go round a loop again are never with those that enter it.
    std::vector<uint32_t> entries(blocks_.size()), latches(blocks_.size());
    for (BlockId id = 0; id < blocks_.size(); ++id)
      for (const BlockId next : blocks_[id].successors)
        ++(next <= id && joins_.flow.dominates(next, id) ? latches : entries)[next];
    for (BlockId id = 0; id < blocks_.size(); ++id) {
      if (joins_.starts.contains(id))
        routine_.before(blocks_[id].first, regroup(fmt::format("%hd_parted{}", id)));
      else if (entries[id] > 1 || latches[id] > 1)
        routine_.before(blocks_[id].first, mergeActive);
    }
  }

  void follow(uint32_t index, const ptx::Instruction& instruction) {
    if (instruction.opcode == "brx") return splitByTarget(index, instruction);
    if (endsBlock(instruction)) return splitByGuard(index, instruction);
    if (instruction.opcode == "call") {
      if (excerpt_.callee(calleeOf(instruction), *routine_.symbol.module) == nullptr) return;
      return routine_.after(closingOf(routine_, index),
                            joins_.followCalls ? regroup() : std::string(takeActive));
    }
    if (!meetsOthers(instruction)) return;
    const bool isBarrier = instruction.opcode == "bar" || instruction.opcode == "barrier";
    const bool isAligned = instruction.opcode == "bar" ? !hasModifier(instruction, "warp")
                                                       : hasModifier(instruction, "aligned");
    // The assembler takes a mask from before an aligned barrier to be the same in all lanes after
    // it, and the warp hangs if it is not.
    if (instruction.guard || (isBarrier && isAligned))
      routine_.after(index, takeActive);
    else if (isBarrier)
      routine_.after(index, mergeActive);
  }

  /// Each side gets its lanes by a plain move, so the assembler sees that they agree on them.
  void splitByGuard(uint32_t index, const ptx::Instruction& jump) {
    if (!jump.guard) return;
    routine_.before(index, fmt::format("vote.sync.ballot.b32 %hd_taken, {}, %hd_group;\n"
                                       "xor.b32 %hd_rest, %hd_group, %hd_taken;",
                                       routine_.print(*jump.guard)));
    if (jump.opcode == "bra")
      routine_.replace(index, "mov.b32 %hd_group, %hd_taken;\n" + routine_.print(jump));
    routine_.after(index, "mov.b32 %hd_group, %hd_rest;");
  }

  void splitByTarget(uint32_t index, const ptx::Instruction& jump) {
    std::string text = fmt::format("mov.b32 %hd_taken, {};\n", routine_.print(jump.operands.at(0)));
    if (jump.guard)
      text += fmt::format("@{}{} mov.b32 %hd_taken, -1;\n", jump.guard->negated ? "" : "!",
                          jump.guard->name);
    routine_.replace(index, text + "match.any.sync.b32 %hd_group, %hd_taken, %hd_group;\n" +
                                routine_.print(jump));
  }

  const Excerpt& excerpt_;
  Routine& routine_;
  const Joins& joins_;
  const std::vector<Flow::Block>& blocks_;
};

} // namespace

void addGroups(Draft& draft, const ptx::Program& program) {
  const std::vector<Joins> joins = findJoins(draft, program);
  for (size_t index = 0; index < joins.size(); ++index)
    Grouper(draft.excerpt(), draft.routines()[index], joins[index]).run();
}

} // namespace heddle::gpu::counting
