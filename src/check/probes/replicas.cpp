#include "check/probes/replicas.h"

#include <algorithm>
#include <map>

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
      for (const Value operand : function.makerOf(value, block).operands)
        users_[operand].push_back(value);
    });
  }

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
        // If only the data decides who stores, the next run may have two that do.
        if (inst.operands[0] != guard || !choosesReplica(guard)) return false;
      } else if (inst.op != Op::Collective) {
        if (inst.op == Op::Load || is(inst.op, ir::Effect)) return false;
        std::ranges::copy(users_[value], std::back_inserter(work));
      }
    }
    return true;
  }

private:
  /// Whether a condition has a term like `(threadIdx.x & bits) == 0`, as Triton adds for replicas.
  /// The compiler makes `(a | b) == 0` of two such terms.
  bool choosesReplica(Value guard) const {
    return anyTerm(guard, Op::And, [&](const ir::Inst& test) {
      return test.op == Op::Eq && function_.constantOf(test.operands[1]) == 0 &&
             anyTerm(test.operands[0], Op::Or, [&](const ir::Inst& bits) {
               const bool isMasked = bits.op == Op::And && function_.constantOf(bits.operands[1]);
               const ir::Inst& index = isMasked ? function_[bits.operands[0]] : bits;
               return index.op == Op::Special &&
                      index.kind<ir::SpecialRegister>() == ir::SpecialRegister::ThreadX;
             });
    });
  }

  template <class Test> bool anyTerm(Value value, Op joiner, const Test& test) const {
    const ir::Inst& inst = function_[value];
    if (inst.op != joiner) return test(inst);
    return anyTerm(inst.operands[0], joiner, test) || anyTerm(inst.operands[1], joiner, test);
  }

  const ir::Function& function_;
  std::vector<BlockId> homes_;
  std::vector<std::vector<Value>> users_;
};

/// A base and an offset. Accesses to one place need not share the sum of those.
using Address = std::pair<Value, uint64_t>;

Address addressOf(const ir::Function& function, Value access) {
  Address address{function[access].operands[0], 0};
  while (function[address.first].op == Op::Add) {
    const std::vector<Value>& terms = function[address.first].operands;
    const auto offset = function.constantOf(terms[1]);
    if (!offset) break;
    address = {terms[0], address.second + *offset};
  }
  return address;
}

} // namespace

std::vector<Value> findUpdates(const ir::Function& function) {
  const Flow flow(function);
  std::map<Address, std::vector<Value>> loads;
  std::vector<Value> updates(function.insts.size(), noValue);
  function.forEach([&](BlockId, Value access) {
    const ir::Inst& inst = function[access];
    if (inst.space != ir::Space::Global) return;
    if (inst.op == Op::Load) loads[addressOf(function, access)].push_back(access);
    const Value guard = inst.op == Op::Store ? flow.guardOf(access) : noValue;
    if (guard == noValue) return;
    const std::vector<Value>& earlier = loads[addressOf(function, access)];
    for (const Value load : earlier)
      if (flow.endsUnder(load, guard)) updates[load] = updates[access] = earlier.front();
  });
  return updates;
}

} // namespace heddle::check
