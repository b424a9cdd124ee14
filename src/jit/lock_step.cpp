#include "jit/lock_step.h"

#include "ir/joined_access.h"

#include <algorithm>
#include <set>

namespace heddle::jit {
namespace {

using ir::Op;
using ir::Space;
using ir::Value;

class Hazards {
public:
  Hazards(const ir::Function& function, const ir::Shapes& shapes)
      : function_(function), shapes_(shapes) {}

  /// Follows, from block to block, the accesses made since the last barrier.
  bool exist() {
    std::vector<std::set<Value>> before(function_.blocks.size());
    std::set<ir::BlockId> work;
    for (ir::BlockId id = 0; id < before.size(); ++id) work.insert(id);
    while (!work.empty()) {
      const ir::BlockId id = work.extract(work.begin()).value();
      std::set<Value> open = before[id];
      for (const Value value : function_.blocks[id].body) {
        const ir::Inst& inst = function_[value];
        if (inst.op == Op::Barrier) open.clear();
        if (!ir::isAccess(inst.op) || inst.space > Space::Shared) continue;
        if (std::ranges::any_of(open, [&](Value earlier) { return conflict(earlier, value); }))
          return true;
        open.insert(value);
      }
      for (const ir::BlockId next : function_.blocks[id].successors) {
        const size_t known = before[next].size();
        before[next].insert(open.begin(), open.end());
        if (before[next].size() != known) work.insert(next);
      }
    }
    return false;
  }

private:
  bool conflict(Value first, Value second) {
    const ir::Inst &a = function_[first], &b = function_[second];
    if ((a.op == Op::Load) == (b.op == Op::Load)) return false;
    // A thread's own element, as in `y[i] += x`.
    const auto isOwn = [&](const ir::Inst& access) {
      return !shapes_[access.operands[0]].isUniform() && access.op != Op::Atomic &&
             !ir::isJoined(access);
    };
    if (areEqual(a.operands[0], b.operands[0]) && isOwn(a) && isOwn(b)) return false;
    const std::set<Value>&these = arraysOf(first), &those = arraysOf(second);
    return std::ranges::any_of(these, [&](Value array) { return those.contains(array); });
  }

  bool areEqual(Value first, Value second, unsigned depth = 0) const {
    if (first == second) return true;
    const ir::Inst &a = function_[first], &b = function_[second];
    if (a.op != b.op || a.type != b.type || !is(a.op, ir::Pure) || is(a.op, ir::Leaf) ||
        depth == 10)
      return false;
    return std::ranges::equal(a.operands, b.operands,
                              [&](Value x, Value y) { return areEqual(x, y, depth + 1); });
  }

  /// The pointers that an access may be an offset from. All of shared memory is one array.
  const std::set<Value>& arraysOf(Value access) {
    const auto [entry, isNew] = arrays_.try_emplace(access);
    std::set<Value>& arrays = entry->second;
    if (!isNew) return arrays;
    const Space space = function_[access].space;
    if (space != Space::Global) arrays.insert(ir::noValue);
    if (space == Space::Shared) return arrays;
    std::set<Value> seen;
    for (std::vector work{function_[access].operands[0]}; !work.empty();) {
      const Value value = work.back();
      work.pop_back();
      const ir::Inst& inst = function_[value];
      if (inst.type != ir::Type::I64 || !seen.insert(value).second) continue;
      if (inst.op == Op::Add || inst.op == Op::Sub || inst.op == Op::Phi || inst.op == Op::Select)
        work.insert(work.end(), inst.operands.begin(), inst.operands.end());
      else if (inst.op == Op::Param || inst.op == Op::Symbol)
        arrays.insert(value);
      // Pointers from memory could be the same.
      else if (!is(inst.op, ir::Pure) || inst.op == Op::Pack)
        arrays.insert(ir::noValue - 1);
    }
    return arrays;
  }

  const ir::Function& function_;
  const ir::Shapes& shapes_;
  std::map<Value, std::set<Value>> arrays_;
};

} // namespace

bool showsOrder(const ir::Inst& inst, bool isUsed) {
  return inst.op == Op::Call || inst.op == Op::Fence || inst.ordered ||
         (inst.op == Op::Atomic && (isUsed || inst.kind<ir::AtomicOp>() > ir::AtomicOp::Xor));
}

bool mayRelyOnLockStep(const ir::Function& function, const ir::Shapes& shapes) {
  return Hazards(function, shapes).exist();
}

} // namespace heddle::jit
