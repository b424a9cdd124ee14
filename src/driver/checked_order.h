// What `heddle check` is told about the order of work. Without a tool, all of this does nothing.
#pragma once

#include "driver/operation.h"

#include <span>

namespace heddle::check {
struct Submission;
}

namespace heddle::driver {

struct Allocation;
class Stream;

/// Adds the managed and pinned memory that it is expected to use.
void addClaims(std::vector<check::Claim>& claims, const Operation& operation);

/// Gives the operation its call. The result is to be let go when the operation has ended.
std::shared_ptr<const check::Submission> noteSubmission(const Stream& stream, Operation& operation,
                                                        bool awaited);

/// The host has waited for these, in a call that promises to.
void noteWaited(std::span<const Milestone> milestones);

/// Waits for the work of every context in a way that orders nothing, since the program has not
/// synchronised. False if that takes too long: the work may itself be waiting for the caller.
bool awaitAllUnseen();

/// Drops those that have been reached, but for one that stands for their order.
void dropReached(std::vector<Milestone>& milestones);

/// Null unless order is being checked.
std::shared_ptr<check::VectorClock> newClock();

void noteAllocation(Stream& stream, CUdeviceptr address, size_t bytes);
/// With no stream, the host frees it at once.
void noteFree(Stream* stream, const Allocation& allocation);

} // namespace heddle::driver
