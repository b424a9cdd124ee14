// Numbers the blocks in the order that defines reconvergence: every edge runs forwards, but for one
// from the last block of each loop to its first. Lanes that take different paths therefore meet at
// the first block that the paths share, and lanes that leave a loop wait for the rest.
//
// Loops are found as nested strongly connected components, so one with several entries is a loop
// like any other.
#include "base/error.h"
#include "base/input_limits.h"
#include "ir/graph.h"
#include "ir/passes.h"

#include <algorithm>
#include <queue>

namespace heddle::ir {
namespace {

bool isBare(const Function& function, BlockId block, Op terminator) {
  return function.blocks[block].body.size() == 1 && function.terminator(block).op == terminator;
}

BlockId addBareBlock(Function& function, Inst terminator, std::vector<BlockId> successors) {
  const Value value = function.add(std::move(terminator));
  const BlockId block = function.addBlock();
  function.blocks[block].body = {value};
  function.blocks[block].successors = std::move(successors);
  return block;
}

/// Skips blocks that only jump, and gives each branch to the exit an exit of its own: lanes that
/// return early must not be left waiting for the rest at a common one.
void shortenEdges(Function& function) {
  constexpr unsigned longestChain = 8; // Also ends the walk round an empty endless loop.
  for (BlockId id = 0, count = static_cast<BlockId>(function.blocks.size()); id < count; ++id) {
    if (function.blocks[id].body.empty() || is(function.terminator(id).op, Suspends)) continue;
    std::vector<BlockId> successors = function.blocks[id].successors;
    for (BlockId& next : successors) {
      for (unsigned i = 0; i < longestChain && isBare(function, next, Op::Jump); ++i)
        next = function.blocks[next].successors[0];
      if (isBare(function, next, Op::Exit))
        next = addBareBlock(function, function.terminator(next), {});
    }
    Inst& terminator = function[function.blocks[id].body.back()];
    const bool onePath = successors.size() == 2 && successors[0] == successors[1];
    if (onePath || (successors.size() == 1 && isBare(function, successors[0], Op::Exit))) {
      terminator.op = onePath ? Op::Jump : Op::Exit;
      terminator.operands.clear();
      successors.pop_back();
    }
    function.blocks[id].successors = std::move(successors);
  }
}

class Orderer {
public:
  explicit Orderer(Function& function) : function_(function) {}

  std::vector<BlockId> run() {
    std::vector<BlockId> all;
    for (BlockId id = 0; id < function_.blocks.size(); ++id)
      if (!followsItsPredecessor(id)) all.push_back(id);
    place(all, noBlock);
    return std::move(order_);
  }

private:
  using Component = std::vector<BlockId>;

  /// Lanes bound for a trap or a bare exit leave at once, even from inside a loop.
  bool followsItsPredecessor(BlockId block) const {
    return function_.blocks[block].predecessors.size() == 1 &&
           (isBare(function_, block, Op::Exit) || function_.terminator(block).op == Op::Trap);
  }

  /// Orders `region`, as if there were no edges to `header`.
  void place(const std::vector<BlockId>& region, BlockId header) {
    const std::vector<Component> components = findComponents(region, header);
    std::vector<std::vector<size_t>> later(components.size());
    std::vector<size_t> awaited(components.size());
    for (const BlockId block : region)
      for (const BlockId next : function_.blocks[block].successors)
        if (inside(next, header) && component_[next] != component_[block]) {
          later[component_[block]].push_back(component_[next]);
          ++awaited[component_[next]];
        }

    // Among those that are free to go: the rest of a suspended block, so that it stays next to its
    // start; then paths that end; then the order of the source.
    using Rank = std::tuple<bool, bool, Value, size_t>;
    std::priority_queue<Rank, std::vector<Rank>, std::greater<>> ready;
    const auto offer = [&](size_t index) {
      const Block& block = function_.blocks[components[index].front()];
      const bool resumes = block.predecessors.size() == 1 &&
                           is(function_.terminator(block.predecessors[0]).op, Suspends);
      ready.emplace(!resumes, !block.successors.empty(), block.body.front(), index);
    };
    for (size_t index = 0; index < components.size(); ++index)
      if (awaited[index] == 0) offer(index);
    while (!ready.empty()) {
      const size_t index = std::get<3>(ready.top());
      ready.pop();
      placeComponent(components[index], header);
      for (const size_t next : later[index])
        if (--awaited[next] == 0) offer(next);
    }
  }

  void placeComponent(Component blocks, BlockId outerHeader) {
    const BlockId first = blocks.front();
    const auto& successors = function_.blocks[first].successors;
    const bool repeats = first != outerHeader && std::ranges::count(successors, first) != 0;
    if (blocks.size() == 1 && !repeats) {
      order_.push_back(first);
      for (const BlockId next : successors)
        if (followsItsPredecessor(next)) order_.push_back(next);
      return;
    }
    const auto isMember = [&](BlockId block) { return std::ranges::binary_search(blocks, block); };
    const BlockId header = *std::ranges::find_if(blocks, [&](BlockId block) {
      return !std::ranges::all_of(function_.blocks[block].predecessors, isMember);
    });
    blocks.push_back(addLatch(blocks, header));
    if (++depth_ > limit::loopDepth)
      fail(ErrorKind::Unsupported, "its loops are nested too deeply; the limit is {} levels",
           limit::loopDepth);
    place(blocks, header);
    --depth_;
  }

  /// One way back makes lanes that `continue` wait for those that finish the iteration.
  BlockId addLatch(const Component& blocks, BlockId header) {
    const BlockId latch = addBareBlock(function_, {.op = Op::Jump}, {header});
    for (const BlockId block : blocks)
      for (BlockId& next : function_.blocks[block].successors) {
        if (next != header) continue;
        next = latch;
        std::erase(function_.blocks[header].predecessors, block);
        function_.blocks[latch].predecessors.push_back(block);
        function_[function_.blocks[latch].body.back()].origin = function_.terminator(block).origin;
      }
    function_.blocks[header].predecessors.push_back(latch);
    return latch;
  }

  bool inside(BlockId block, BlockId header) const {
    return block != header && region_[block] == regions_;
  }

  /// Kosaraju's algorithm. Each component is sorted, and `component_` maps its blocks to it.
  std::vector<Component> findComponents(const std::vector<BlockId>& region, BlockId header) {
    constexpr size_t unseen = ~size_t{0}, seen = unseen - 1;
    region_.resize(function_.blocks.size());
    component_.resize(function_.blocks.size());
    ++regions_;
    for (const BlockId block : region) {
      region_[block] = regions_;
      component_[block] = unseen;
    }

    std::vector<BlockId> finished;
    for (const BlockId root : region) {
      if (component_[root] != unseen) continue;
      component_[root] = seen;
      for (std::vector<std::pair<BlockId, size_t>> path{{root, 0}}; !path.empty();) {
        auto& [block, visited] = path.back();
        const auto& successors = function_.blocks[block].successors;
        if (visited == successors.size()) {
          finished.push_back(block);
          path.pop_back();
        } else if (const BlockId next = successors[visited++];
                   inside(next, header) && component_[next] == unseen) {
          component_[next] = seen;
          path.emplace_back(next, 0);
        }
      }
    }

    std::vector<Component> components;
    std::ranges::reverse(finished);
    for (const BlockId root : finished) {
      if (component_[root] != seen) continue;
      Component members{root};
      component_[root] = components.size();
      for (size_t i = 0; i < members.size() && root != header; ++i)
        for (const BlockId from : function_.blocks[members[i]].predecessors)
          if (inside(from, header) && component_[from] == seen) {
            component_[from] = components.size();
            members.push_back(from);
          }
      std::ranges::sort(members);
      components.push_back(std::move(members));
    }
    return components;
  }

  Function& function_;
  std::vector<BlockId> order_;
  std::vector<size_t> region_, component_;
  size_t regions_ = 0, depth_ = 0;
};

} // namespace

void orderBlocks(Function& function) {
  shortenEdges(function);
  findPredecessors(function);
  removeUnreachableBlocks(function);
  keepBlocks(function, Orderer(function).run());
}

} // namespace heddle::ir
