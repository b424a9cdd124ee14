// A loop that may be waiting for another thread must let that thread run. This puts a Yield on the
// way back of each loop that polls (reads an atomic, an ordered load or the clock) and whose course
// can depend on what it read. A histogram's loop of atomic additions is not one.
#include "ir/graph.h"
#include "ir/passes.h"

#include <algorithm>
#include <span>
#include <utility>

namespace heddle::ir {
namespace {

/// Looks among the values of a loop for one that others are made from. Calls that return to many
/// places nest loops by the hundred, so a search costs only what it visits.
class Search {
public:
  Search(const Function& function, const std::vector<BlockId>& homes)
      : function_(function), homes_(homes), visited_(function.insts.size()) {}

  template <class Test> bool finds(Loop loop, std::span<const Value> starts, Test isSource) {
    ++searches_;
    for (const Value start : starts)
      for (work_ = {start}; !work_.empty();) {
        const Value value = work_.back();
        work_.pop_back();
        if (!loop.contains(homes_[value]) || std::exchange(visited_[value], searches_) == searches_)
          continue;
        if (isSource(value)) return true;
        work_.insert(work_.end(), function_[value].operands.begin(),
                     function_[value].operands.end());
      }
    return false;
  }

private:
  const Function& function_;
  const std::vector<BlockId>& homes_;
  std::vector<uint32_t> visited_;
  uint32_t searches_ = 0;
  std::vector<Value> work_;
};

class LoopStudy {
public:
  explicit LoopStudy(const Function& function) : function_(function), homes_(function.homes()) {}

  std::optional<YieldKind> yieldKind(Loop loop) {
    survey(loop);
    if (steeredBy([&](Value value) { return polls(value) && !advances(function_[value]); }))
      return YieldKind::Spin;
    if (steeredBy([&](Value value) { return polls(value); })) return YieldKind::Work;
    return std::nullopt;
  }

private:
  void survey(Loop loop) {
    loop_ = loop;
    fenced_ = meets_ = writes_ = false;
    const auto forEachInst = [&](auto visit) {
      for (BlockId id = loop.header; id <= loop.latch; ++id)
        for (const Value value : function_.blocks[id].body) visit(function_[value]);
    };
    forEachInst([&](const Inst& inst) {
      fenced_ |= inst.op == Op::Fence;
      meets_ |= inst.op == Op::Barrier || inst.op == Op::Collective;
      writes_ |= inst.op == Op::Store || inst.op == Op::Atomic || inst.op == Op::Call;
    });
    steering_.clear();
    forEachInst([&](const Inst& inst) {
      // What goes into a collective or an ordinary store may come back to decide a branch.
      const bool comesBack =
          inst.op == Op::Store && !inst.ordered && (meets_ || inst.space != Space::Global);
      if (is(inst.op, Terminator) || comesBack)
        steering_.insert(steering_.end(), inst.operands.begin(), inst.operands.end());
    });
  }

  bool changes(Value value) {
    return inner_.finds(loop_, {&value, 1},
                        [&](Value source) { return !is(function_[source].op, Pure); });
  }

  bool polls(Value value) {
    const Inst& inst = function_[value];
    if (inst.op == Op::Atomic || inst.op == Op::Clock || (inst.ordered && inst.op != Op::Store))
      return true;
    if (inst.op != Op::Load || inst.space > Space::Shared) return false;
    // A fence lets even a plain load see another thread's write. And a compiler that leaves in a
    // loop a load that cannot change was told to.
    return fenced_ ||
           (!writes_ && !meets_ && homes_[value] == loop_.header && !changes(inst.operands[0]));
  }

  /// A scan moves on, a queue hands out the next item, and a compare-and-swap retries with new
  /// values.
  bool advances(const Inst& poll) {
    if (poll.op != Op::Load && poll.op != Op::Atomic) return false;
    if (changes(poll.operands[0])) return true;
    if (poll.op == Op::Load || poll.kind<AtomicOp>() == AtomicOp::Exchange) return false;
    if (poll.kind<AtomicOp>() == AtomicOp::CompareExchange) return changes(poll.operands[1]);
    return function_.constantOf(poll.operands[1]) != 0U;
  }

  template <class Test> bool steeredBy(Test isSource) {
    return outer_.finds(loop_, steering_, isSource);
  }

  const Function& function_;
  const std::vector<BlockId> homes_;
  Search outer_{function_, homes_}, inner_{function_, homes_};

  Loop loop_{};
  std::vector<Value> steering_;
  bool fenced_ = false, meets_ = false, writes_ = false;
};

} // namespace

void insertYields(Function& function) {
  std::vector<std::optional<YieldKind>> yields(function.blocks.size());
  LoopStudy study(function);
  for (const Loop loop : findLoops(function)) yields[loop.latch] = study.yieldKind(loop);

  // The latch ends in the Yield, and a new block after it takes over the jump.
  std::vector<BlockId> order;
  for (BlockId id = 0; id < yields.size(); ++id) {
    order.push_back(id);
    const std::optional<YieldKind> kind = yields[id];
    if (!kind) continue;
    const BlockId back = function.addBlock();
    Block& latch = function.blocks[id];
    function.blocks[back] = {
        .body = {latch.body.back()}, .successors = latch.successors, .predecessors = {id}};
    std::ranges::replace(function.blocks[latch.successors[0]].predecessors, id, back);
    latch.body.back() = function.add(
        {.op = Op::Yield, .imm = uint64_t(*kind), .origin = function.terminator(id).origin});
    latch.successors = {back};
    order.push_back(back);
  }
  keepBlocks(function, order);
}

} // namespace heddle::ir
