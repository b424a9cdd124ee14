// The basic blocks of a routine's PTX, and which of them lie on every way to or from another.
#pragma once

#include "gpu/rewrite/registers.h"

namespace heddle::gpu {

bool endsBlock(const ptx::Instruction& instruction);

class Flow {
public:
  using BlockId = uint32_t;
  static constexpr BlockId none = ~0U;

  struct Block {
    size_t first = 0, last = 0; ///< Its instructions, as statements.
    std::vector<BlockId> successors;
    BlockId dominator = none, postDominator = none; ///< The nearest.
  };

  /// A thread that exits or traps has no way on, and so counts for no post-dominator. Nor does one
  /// that leaves a kernel under a guard.
  explicit Flow(ptx::FunctionSymbol routine);

  /// The first is the entry.
  const std::vector<Block>& blocks() const { return blocks_; }
  bool dominates(BlockId above, BlockId id) const;
  bool postDominates(BlockId below, BlockId id) const;
  /// What can follow `from` before `stop` is reached. It has `from` only if that is in a loop.
  std::vector<BlockId> between(BlockId from, BlockId stop) const;

private:
  void findDominators(const std::vector<BlockId>& returning);

  std::vector<Block> blocks_;
};

} // namespace heddle::gpu
