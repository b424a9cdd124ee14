// Replaces Get and Set with values and phis, placed on iterated dominance frontiers where the
// variable is live. A variable that nothing has set reads as zero.
#include "ir/graph.h"
#include "ir/passes.h"

#include <numeric>
#include <utility>

namespace heddle::ir {
namespace {

std::vector<std::vector<BlockId>> dominanceFrontiers(const Function& function,
                                                     const std::vector<BlockId>& dominators) {
  std::vector<std::vector<BlockId>> frontiers(function.blocks.size());
  for (BlockId join = 0; join < function.blocks.size(); ++join)
    for (BlockId block : function.blocks[join].predecessors)
      for (; block != dominators[join]; block = dominators[block]) {
        if (!frontiers[block].empty() && frontiers[block].back() == join) break;
        frontiers[block].push_back(join);
      }
  return frontiers;
}

class SsaBuilder {
public:
  explicit SsaBuilder(Function& function)
      : function_(function), dominators_(immediateDominators(function)),
        phis_(function.blocks.size()), current_(function.variables.size(), noValue) {}

  void placePhis(const std::vector<std::pair<VariableId, BlockId>>& forcedPhis) {
    const size_t count = function_.variables.size();
    std::vector<std::vector<BlockId>> writers(count), readers(count), forced(count);
    function_.forEach([&](BlockId block, Value value) {
      const Inst& inst = function_[value];
      if (inst.op != Op::Get && inst.op != Op::Set) return;
      auto& blocks = writers[inst.imm];
      if (!blocks.empty() && blocks.back() == block) return;
      (inst.op == Op::Set ? blocks : readers[inst.imm]).push_back(block);
    });
    for (const auto& [variable, block] : forcedPhis) forced[variable].push_back(block);

    const auto frontiers = dominanceFrontiers(function_, dominators_);
    std::vector<VariableId> latest(function_.blocks.size(), noValue);
    written_ = live_ = latest;
    for (VariableId variable = 0; variable < count; ++variable) {
      if (readers[variable].empty()) continue;
      std::vector<BlockId>& work = writers[variable];
      markLive(variable, work, std::move(readers[variable]));
      const auto addPhi = [&](BlockId block) {
        if (latest[block] == variable || live_[block] != variable) return;
        latest[block] = variable;
        const std::vector<Value> operands(function_.blocks[block].predecessors.size());
        const Value phi = function_.add({Op::Phi, function_.variables[variable], operands});
        function_.blocks[block].phis.push_back(phi);
        phis_[block].emplace_back(variable, phi);
        work.push_back(block);
      };
      for (const BlockId block : forced[variable]) addPhi(block);
      while (!work.empty()) {
        const BlockId block = work.back();
        work.pop_back();
        for (const BlockId join : frontiers[block]) addPhi(join);
      }
    }
  }

  /// Walks the dominator tree, undoing each block's definitions on the way back up.
  void rename() {
    meaning_.resize(function_.insts.size());
    std::iota(meaning_.begin(), meaning_.end(), 0);
    std::vector<std::vector<BlockId>> children(function_.blocks.size());
    for (BlockId id = 1; id < function_.blocks.size(); ++id)
      children[dominators_[id]].push_back(id);

    std::vector<std::pair<BlockId, size_t>> work{{0, 0}};
    while (!work.empty()) {
      const auto [block, depth] = work.back();
      work.pop_back();
      for (; shadowed_.size() > depth; shadowed_.pop_back())
        current_[shadowed_.back().first] = shadowed_.back().second;
      renameBlock(block);
      for (const BlockId child : children[block]) work.emplace_back(child, shadowed_.size());
    }
    function_.forEach([&](BlockId, Value value) {
      for (Value& operand : function_[value].operands) operand = resolve(operand);
    });
  }

private:
  void markLive(VariableId variable, const std::vector<BlockId>& writers,
                std::vector<BlockId> readers) {
    for (const BlockId block : writers) written_[block] = variable;
    while (!readers.empty()) {
      const BlockId block = readers.back();
      readers.pop_back();
      if (std::exchange(live_[block], variable) == variable) continue;
      for (const BlockId from : function_.blocks[block].predecessors)
        if (written_[from] != variable) readers.push_back(from);
    }
  }

  Value resolve(Value value) const { return value < meaning_.size() ? meaning_[value] : value; }

  void write(VariableId variable, Value value) {
    shadowed_.emplace_back(variable, current_[variable]);
    current_[variable] = value;
  }

  Value read(VariableId variable) {
    if (current_[variable] != noValue) return current_[variable];
    return function_.constant(function_.variables[variable], 0);
  }

  void renameBlock(BlockId id) {
    for (const auto& [variable, phi] : phis_[id]) write(variable, phi);
    std::erase_if(function_.blocks[id].body, [&](Value value) {
      const Op op = function_[value].op;
      const auto variable = static_cast<VariableId>(function_[value].imm);
      if (op == Op::Get) meaning_[value] = read(variable);
      if (op == Op::Set) write(variable, resolve(function_[value].operands[0]));
      return op == Op::Get || op == Op::Set;
    });
    for (const BlockId next : function_.blocks[id].successors) {
      const size_t index = incomingIndex(function_, id, next);
      for (const auto& [variable, phi] : phis_[next]) {
        const Value value = read(variable);
        function_[phi].operands[index] = value;
      }
    }
  }

  Function& function_;
  std::vector<BlockId> dominators_;
  std::vector<std::vector<std::pair<VariableId, Value>>> phis_;
  /// For each block, the latest variable found to be set in it, and to be live at its start.
  std::vector<VariableId> written_, live_;
  std::vector<Value> current_, meaning_;
  std::vector<std::pair<VariableId, Value>> shadowed_;
};

} // namespace

void buildSsa(Function& function, const std::vector<std::pair<VariableId, BlockId>>& forcedPhis) {
  SsaBuilder builder(function);
  builder.placePhis(forcedPhis);
  builder.rename();
  function.variables.clear();
  removeDeadCode(function);
}

} // namespace heddle::ir
