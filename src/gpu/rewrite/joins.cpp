#include "gpu/rewrite/joins.h"

#include "gpu/rewrite/excerpt.h"

#include <algorithm>

namespace heddle::gpu {
namespace {

using BlockId = Flow::BlockId;

/// What some code does that could make it wait.
struct Waits {
  bool meets = false; ///< With other threads.
  bool polls = false, loops = false;

  bool mayWait() const { return meets || (polls && loops); }
  void add(const Waits& other) {
    meets |= other.meets;
    polls |= other.polls;
    loops |= other.loops;
  }
};

class Joiner {
public:
  Joiner(const ptx::Program& program, ptx::FunctionSymbol routine)
      : registers_(program, routine), flow_(routine) {
    for (const Flow::Block& block : flow_.blocks()) {
      Waits& waits = waits_.emplace_back();
      for (size_t statement = block.first; statement <= block.last; ++statement)
        if (registers_.instruction(statement)) waits.add(waitsAt(statement));
      // Every loop has a jump backwards.
      waits.loops = std::ranges::any_of(block.successors, [&](BlockId next) {
        return flow_.blocks()[next].first <= block.first;
      });
    }
  }

  Waits whole() const {
    Waits all;
    for (const Waits& each : waits_) all.add(each);
    return all;
  }

  /// `callees` is for all that any call may do.
  Joins run(const Waits& callees) {
    for (const BlockId id : calling_) waits_[id].add(callees);
    std::map<BlockId, BlockId> starts;
    for (const Flow::Block& block : flow_.blocks()) {
      if (block.successors.size() < 2 || block.postDominator == Flow::none ||
          starts.contains(block.postDominator))
        continue;
      starts[block.postDominator] = startFor(block.postDominator);
    }
    std::erase_if(starts, [](const auto& each) { return each.second == Flow::none; });
    return {flow_, starts, !callees.mayWait()};
  }

private:
  Waits waitsAt(size_t statement) {
    const ptx::Instruction& instruction = *registers_.instruction(statement);
    const auto isRead = [&](RegisterId id) { return !registers_[id].readers.empty(); };
    if (instruction.opcode == "call") calling_.push_back(waits_.size() - 1);
    return {.meets = meetsOthers(instruction),
            .polls = isAny(instruction, {"membar", "fence", "nanosleep"}) ||
                     loadsAfresh(instruction) ||
                     (instruction.opcode == "atom" &&
                      std::ranges::any_of(registers_.effectsOf(statement).writes, isRead)) ||
                     readsClock(instruction)};
  }

  /// The nearest block that each thread passes just once before each pass of `join`. None if there
  /// is none, or if threads may wait in between.
  BlockId startFor(BlockId join) const {
    for (BlockId start = flow_.blocks()[join].dominator;
         start != Flow::none && flow_.postDominates(join, start);
         start = flow_.blocks()[start].dominator) {
      const std::vector<BlockId> region = flow_.between(start, join);
      if (std::ranges::count(region, start) != 0) continue;
      Waits waits;
      for (const BlockId id : region) waits.add(waits_[id]);
      const bool repeats = std::ranges::count(flow_.between(join, start), join) != 0;
      return repeats || waits.mayWait() ? Flow::none : start;
    }
    return Flow::none;
  }

  const Registers registers_;
  const Flow flow_;
  std::vector<Waits> waits_; ///< Of each block.
  std::vector<BlockId> calling_;
};

} // namespace

bool meetsOthers(const ptx::Instruction& instruction) {
  return isAny(instruction, {"bar", "barrier", "mbarrier"}) ||
         hasAny(instruction, {"sync", "aligned"});
}

std::vector<Joins> findJoins(Draft& draft, const ptx::Program& program) {
  std::vector<Joiner> joiners;
  joiners.reserve(draft.routines().size());
  Waits callees;
  for (const Routine& routine : draft.routines()) {
    const Joiner& joiner = joiners.emplace_back(program, routine.symbol);
    if (!routine.symbol->isKernel) callees.add(joiner.whole());
  }
  std::vector<Joins> joins;
  joins.reserve(joiners.size());
  for (Joiner& joiner : joiners) joins.push_back(joiner.run(callees));
  return joins;
}

} // namespace heddle::gpu
