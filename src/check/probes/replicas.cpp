#include "check/probes/replicas.h"

#include <algorithm>

namespace heddle::check {
namespace {

using ir::BlockId;
using ir::noValue;
using ir::Op;
using ir::Value;

class Flow {
public:
  explicit Flow(const ir::Function& function)
      : function_(function), homes_(function.homes()), users_(function.insts.size()) {
    function.forEach([&](BlockId block, Value value) {
      const ir::Inst& inst =
          function[value].op == Op::Received ? function.terminator(block - 1) : function[value];
      for (const Value operand : inst.operands) users_[operand].push_back(value);
    });
  }

  const std::vector<Value>& usersOf(Value value) const { return users_[value]; }

  /// The condition of the one branch that leads to an instruction, or noValue.
  Value guardOf(Value value) const {
    const std::vector<BlockId>& before = function_.blocks[homes_[value]].predecessors;
    if (before.size() != 1) return noValue;
    const ir::Inst& branch = function_.terminator(before[0]);
    return branch.op == Op::Branch ? branch.operands[0] : noValue;
  }

  /// Whether all that is made from a load ends in stores under this guard.
  bool endsUnder(Value load, Value guard) const {
    std::vector<bool> seen(users_.size());
    for (std::vector work = users_[load]; !work.empty();) {
      const Value value = work.back();
      work.pop_back();
      if (seen[value]) continue;
      seen[value] = true;
      const ir::Inst& inst = function_[value];
      if (inst.op == Op::Store) {
        if (guardOf(value) != guard) return false;
      } else if (inst.op == Op::Branch) {
        if (inst.operands[0] != guard) return false;
      } else if (inst.op != Op::Collective) {
        if (inst.op == Op::Load || is(inst.op, ir::Effect)) return false;
        std::ranges::copy(users_[value], std::back_inserter(work));
      }
    }
    return true;
  }

private:
  const ir::Function& function_;
  std::vector<BlockId> homes_;
  std::vector<std::vector<Value>> users_;
};

} // namespace

std::vector<Value> findUpdates(const ir::Function& function) {
  const Flow flow(function);
  std::vector<Value> updates(function.insts.size(), noValue);
  function.forEach([&](BlockId, Value store) {
    if (function[store].op != Op::Store || function[store].space != ir::Space::Global) return;
    const Value address = function[store].operands[0], guard = flow.guardOf(store);
    if (guard == noValue) return;
    for (const Value user : flow.usersOf(address))
      if (function[user].op == Op::Load && flow.endsUnder(user, guard))
        updates[user] = updates[store] = address;
  });
  return updates;
}

} // namespace heddle::check
