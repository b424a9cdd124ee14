#include "gpu/rewrite/flow.h"

#include "gpu/rewrite/instruction.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace heddle::gpu {
namespace {

using BlockId = Flow::BlockId;
using Edges = std::vector<std::vector<BlockId>>;

/// Inline assembly repeats its labels, each time in a scope of its own.
class Labels {
public:
  explicit Labels(const ptx::Body& body) : scopeOf_(body.size()) {
    size_t scope = 0;
    for (size_t index = 0; index < body.size(); ++index) {
      if (std::holds_alternative<ptx::ScopeBegin>(body[index]))
        parents_.push_back(std::exchange(scope, parents_.size()));
      if (std::holds_alternative<ptx::ScopeEnd>(body[index])) scope = parents_[scope];
      if (const auto* label = std::get_if<ptx::Label>(&body[index]))
        places_[{scope, label->name}] = index;
      if (const auto* table = std::get_if<ptx::Targets>(&body[index]))
        inTables_.insert(inTables_.end(), table->targets.begin(), table->targets.end());
      scopeOf_[index] = scope;
    }
  }

  /// The statements that an instruction may jump to.
  std::vector<size_t> targetsOf(const ptx::Instruction& instruction, size_t statement) const {
    std::vector<size_t> targets;
    const auto add = [&](std::string_view name) {
      size_t scope = scopeOf_[statement];
      while (scope != 0 && !places_.contains({scope, name})) scope = parents_[scope];
      if (const auto found = places_.find({scope, name}); found != places_.end())
        targets.push_back(found->second);
    };
    if (instruction.opcode == "brx") std::ranges::for_each(inTables_, add);
    if (instruction.opcode == "bra" && !instruction.operands.empty())
      add(instruction.operands[0].name);
    return targets;
  }

private:
  std::vector<size_t> scopeOf_, parents_{0};
  std::map<std::pair<size_t, std::string_view>, size_t> places_;
  std::vector<std::string_view> inTables_;
};

Edges reversed(const Edges& edges) {
  Edges back(edges.size());
  for (BlockId id = 0; id < edges.size(); ++id)
    for (const BlockId next : edges[id]) back[next].push_back(id);
  return back;
}

std::vector<BlockId> postOrderOf(const Edges& edges, BlockId root) {
  std::vector<BlockId> order;
  std::vector<bool> isSeen(edges.size());
  isSeen[root] = true;
  for (std::vector<std::pair<BlockId, size_t>> path{{root, 0}}; !path.empty();) {
    auto& [id, done] = path.back();
    if (done == edges[id].size()) {
      order.push_back(id);
      path.pop_back();
    } else if (const BlockId next = edges[id][done++]; !isSeen[next]) {
      isSeen[next] = true;
      path.emplace_back(next, 0);
    }
  }
  return order;
}

/// By the method of Cooper, Harvey and Kennedy. The root's is itself.
std::vector<BlockId> dominatorsOf(const Edges& edges, BlockId root) {
  const std::vector<BlockId> order = postOrderOf(edges, root);
  const Edges back = reversed(edges);
  std::vector<BlockId> rank(edges.size()), dominators(edges.size(), Flow::none);
  for (BlockId place = 0; place < order.size(); ++place) rank[order[place]] = place;
  dominators[root] = root;
  const auto common = [&](BlockId a, BlockId b) {
    while (a != b) rank[a] < rank[b] ? a = dominators[a] : b = dominators[b];
    return a;
  };
  for (bool changed = true; std::exchange(changed, false);)
    for (const BlockId id : order | std::views::reverse | std::views::drop(1)) {
      BlockId found = Flow::none;
      for (const BlockId before : back[id])
        if (dominators[before] != Flow::none)
          found = found == Flow::none ? before : common(found, before);
      changed |= std::exchange(dominators[id], found) != found;
    }
  return dominators;
}

} // namespace

bool endsBlock(const ptx::Instruction& instruction) {
  return isAny(instruction, {"bra", "brx", "ret", "exit", "trap"});
}

Flow::Flow(ptx::FunctionSymbol routine) {
  const ptx::Body& body = routine.module->body(*routine.entity);
  bool isOpen = false;
  for (size_t index = 0; index < body.size(); ++index) {
    if (std::holds_alternative<ptx::Label>(body[index])) isOpen = false;
    const auto* instruction = std::get_if<ptx::Instruction>(&body[index]);
    if (instruction == nullptr) continue;
    if (!std::exchange(isOpen, !endsBlock(*instruction))) blocks_.push_back({index});
    blocks_.back().last = index;
  }

  const Labels labels(body);
  std::vector<BlockId> returning;
  for (BlockId id = 0; id < blocks_.size(); ++id) {
    Block& block = blocks_[id];
    const auto& last = std::get<ptx::Instruction>(body[block.last]);
    std::vector<size_t> targets = labels.targetsOf(last, block.last);
    if (last.guard || !endsBlock(last)) targets.push_back(block.last + 1);
    if (last.opcode == "ret" && !(last.guard && routine->isKernel)) returning.push_back(id);
    for (const size_t target : targets) {
      const auto next = std::ranges::lower_bound(blocks_, target, {}, &Block::first);
      if (next == blocks_.end())
        returning.push_back(id);
      else
        block.successors.push_back(next - blocks_.begin());
    }
  }
  if (!blocks_.empty()) findDominators(returning);
}

void Flow::findDominators(const std::vector<BlockId>& returning) {
  const auto end = static_cast<BlockId>(blocks_.size());
  Edges edges(end + 1);
  std::ranges::transform(blocks_, edges.begin(), &Block::successors);
  for (const BlockId id : returning) edges[id].push_back(end);
  const std::vector<BlockId> above = dominatorsOf(edges, 0),
                             below = dominatorsOf(reversed(edges), end);
  for (BlockId id = 0; id < end; ++id) {
    blocks_[id].dominator = id == 0 ? none : above[id];
    blocks_[id].postDominator = below[id] == end ? none : below[id];
  }
}

bool Flow::dominates(BlockId above, BlockId id) const {
  while (id != none && id != above) id = blocks_[id].dominator;
  return id != none;
}

bool Flow::postDominates(BlockId below, BlockId id) const {
  while (id != none && id != below) id = blocks_[id].postDominator;
  return id != none;
}

std::vector<BlockId> Flow::between(BlockId from, BlockId stop) const {
  std::vector<BlockId> found;
  std::vector<bool> isSeen(blocks_.size());
  isSeen[stop] = true;
  const auto goOnFrom = [&](BlockId id) {
    for (const BlockId next : blocks_[id].successors)
      if (!isSeen[next]) isSeen[found.emplace_back(next)] = true;
  };
  goOnFrom(from);
  size_t done = 0;
  while (done < found.size()) goOnFrom(found[done++]);
  return found;
}

} // namespace heddle::gpu
