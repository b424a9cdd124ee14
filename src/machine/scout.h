// Tells how long a block will run before any has, by following one thread through the branches that
// the launch's arguments decide.
#pragma once

#include "ir/lanes.h"
#include "machine/engine.h"

#include <vector>

namespace heddle::machine {

class Scout {
public:
  explicit Scout(const ir::Function& function);

  /// The operations of the grid's first thread, or a little over `most` if there are more. It takes
  /// a loop that depends on memory to end at once, and leaves a kernel with no loop uncounted.
  uint64_t countOperations(const Launch& launch, uint64_t most) const;

private:
  class Walk;

  struct Step {
    ir::Value value;
    ir::LaneFunction compute; ///< Null if the result cannot be known.
  };

  const ir::Function& function_;
  /// Only the values that branches depend on have a place.
  std::vector<uint32_t> places_;
  uint32_t placeCount_ = 0;
  std::vector<ir::Value> leaves_;
  std::vector<std::vector<Step>> steps_; ///< For each block.
  std::vector<ir::BlockId> loopEnds_;    ///< The latch of each block's innermost loop, if any.
};

} // namespace heddle::machine
