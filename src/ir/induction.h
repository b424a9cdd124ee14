// How values change from one pass of a loop to the next.
#pragma once

#include "ir/graph.h"

#include <optional>

namespace heddle::ir {

class Induction {
public:
  /// `homes` are the function's.
  Induction(const Function& function, const std::vector<BlockId>& homes, Loop loop)
      : function_(function), homes_(homes), loop_(loop) {}

  struct Step {
    /// Of the part that is known now, modulo the value's width.
    int64_t constant = 0;
    /// Whether a part is known only when the kernel runs.
    bool isOpen = false;
    bool operator==(const Step&) const = default;
  };

  /// What each pass adds to a value, if it is always the same. An index is taken not to wrap before
  /// it is extended, so this can guide a choice but proves nothing.
  std::optional<Step> stepOf(Value value) const { return stepOf(value, 0); }

private:
  std::optional<Step> stepOf(Value value, unsigned depth) const;
  std::optional<Step> stepOfPhi(Value phi, unsigned depth) const;

  const Function& function_;
  const std::vector<BlockId>& homes_;
  Loop loop_;
};

} // namespace heddle::ir
