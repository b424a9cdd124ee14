// The ranks of an MPI job run side by side, and wait for each other's messages.
#pragma once

#include "profile/timeline/simulation.h"
#include "profile/timeline/trace.h"

namespace heddle::profile::timeline {

/// Processes that run together: the ranks of one job in order, or one process that is of none.
using Job = std::vector<Trace>;

/// Jobs keep the order of their first processes.
std::vector<Job> groupIntoJobs(std::vector<Trace> traces);

/// A schedule for each process, given its tasks. Each has engines of its own. Empty if they wait
/// for each other in a circle.
std::vector<Schedule> simulateTogether(const Job& job, std::span<const std::vector<Task>> tasks);

/// How long a process's threads wait for other ranks.
double waitingUs(const Trace& trace, const Schedule& schedule);

} // namespace heddle::profile::timeline
