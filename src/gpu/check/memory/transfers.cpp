// Copies and fills: their bounds, and their codes.
#include "check/host/misuse.h"
#include "gpu/check/memory/addresses.h"
#include "gpu/check/memory/allocations.h"
#include "gpu/contexts.h"

namespace heddle::gpu {

using Place = Transfer::Place;

// The driver cannot refuse these, as it takes red zones and the quarantine for the program's.
bool Allocations::refuses(const Transfer::Side& side, uint64_t span, bool writes) {
  const Pointer allocation = catalogue_.around(side.start);
  if (!allocation) {
    // A variable that is copied to may hold the only pointer to an allocation.
    if (writes && side.place == Place::Device) at(side.start);
    return false;
  }
  const check::Region& region = *allocation->region;
  if (!region.freed && (allocation->redZone == 0 || region.holds(side.start, span))) return false;
  check::reportBadTransfer(lifetimes_, {side.start, span, writes});
  return true;
}

void Allocations::explainRefusal(const Transfer::Side& side, uint64_t span, bool writes) {
  if (side.place == Place::Array) return;
  const Pointer allocation = at(side.start);
  if (allocation ? allocation->region->freed || !allocation->region->holds(side.start, span)
                 : lifetimes_.space().holds(side.start))
    check::reportBadTransfer(lifetimes_, {side.start, span, writes});
}

Allocations::Pointer Allocations::withCodes(const Queue& queue, const Transfer::Side& side,
                                            const Box& box) {
  Pointer allocation = catalogue_.around(side.start);
  return allocation && allocation->codes && allocation->context.device == queue.context.device &&
                 allocation->region->holds(box.start, box.span())
             ? allocation
             : nullptr;
}

// The codes go first, so whatever the program knows to follow the transfer follows them too.
CUresult Allocations::transfer(const Queue& queue, const Transfer& transfer, const Issue& issue,
                               Lock& lock) {
  if (transfer.width == 0 || transfer.height == 0 || transfer.depth == 0)
    return withoutLock(lock, issue);
  const Transfer::Side origin = transfer.from.value_or(Transfer::Side{Place::Array});
  const Box written = Box::of(transfer, transfer.to), read = Box::of(transfer, origin);
  if (refuses(transfer.to, written.span(), true) || refuses(origin, read.span(), false))
    return CUDA_ERROR_INVALID_VALUE;

  const Pointer to = withCodes(queue, transfer.to, written), from = withCodes(queue, origin, read);
  std::optional<Progress::Ticket> fetch;
  if (to || from) {
    const InContext inside(queue.context);
    const WorkspacePointer workspace = workspaceOf(queue.context);
    if (to && !(from ? copyCodes(*workspace, queue.stream, transfer, *to, *from)
                     : defineCodes(*workspace, queue.stream, *to, written, origin.isOnHost())))
      dropCodes(*to);
    if (from && transfer.to.isOnHost()) {
      workspace->palette = workspaceOf(ownerOfMemory(queue.context))->palette;
      fetch = results_.fetch(workspace, queue, *from, read);
    }
  }
  if (const Pointer other = catalogue_.around(transfer.to.start);
      other && other->context.device != queue.context.device)
    dropCodes(*other);

  const CUresult result = withoutLock(lock, issue);
  if (result == CUDA_SUCCESS) return result;
  if (fetch) results_.cancel(*fetch);
  if (to && from) dropCodes(*to);
  if (result == CUDA_ERROR_INVALID_VALUE) {
    explainRefusal(transfer.to, written.span(), true);
    explainRefusal(origin, read.span(), false);
  }
  return result;
}

void Allocations::noteWritten(const Queue& queue, uint64_t address, uint64_t bytes) {
  const Pointer allocation = catalogue_.around(address);
  if (!allocation || !allocation->codes || bytes == 0) return;
  const Box box{.start = address, .width = bytes};
  const InContext inside(queue.context);
  if (!withCodes(queue, {.start = address}, box) ||
      !defineCodes(*workspaceOf(queue.context), queue.stream, *allocation, box, true))
    dropCodes(*allocation);
}

} // namespace heddle::gpu
