// Writes a counting twin: its probes, and whatever keeps a rehearsal from changing anything.
#pragma once

#include "gpu/profile/counting/probe_plan.h"

namespace heddle::gpu::counting {

enum class Form : uint8_t {
  Dropping,    ///< A rehearsal without its writes to global memory.
  Redirecting, ///< A rehearsal that uses copies of what it writes.
  Whole,       ///< It runs instead of the original.
};

/// Comes first.
void addGroups(Draft& draft, const ptx::Program& program);
/// Gives how many snippets it has numbered.
uint32_t addProbes(Draft& draft, const profile::Listing& listing, const Origins& origins,
                   const ProbePlan& plan);
/// After `addProbes`.
void makeRehearsal(Draft& draft, Form form, uint32_t snippets);

} // namespace heddle::gpu::counting
