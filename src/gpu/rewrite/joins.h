// Where the lanes of a warp come together again. The GPU makes them wait for each other where a
// branch or a loop ends, unless the stragglers might be waiting for something themselves.
#pragma once

#include "gpu/rewrite/draft.h"
#include "gpu/rewrite/flow.h"

namespace heddle::gpu {

struct Joins {
  Flow flow;
  /// For each block where lanes wait, the one that they last passed together. The program's own
  /// code between the two cannot wait for another thread.
  std::map<Flow::BlockId, Flow::BlockId> starts;
  /// Whether lanes also wait after each call. Those that return may hold what the others spin on.
  bool followCalls = false;
};

/// For each of its routines.
std::vector<Joins> findJoins(Draft& draft, const ptx::Program& program);

/// Whether it can wait for other threads to reach one of its kind.
bool meetsOthers(const ptx::Instruction& instruction);

} // namespace heddle::gpu
