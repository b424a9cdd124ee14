// Frees, and the giving up of the checker's memory when the program has need of it.
#include "check/host/misuse.h"
#include "gpu/check/memory/addresses.h"
#include "gpu/check/memory/allocations.h"
#include "gpu/patience.h"
#include "gpu/real_driver.h"

namespace heddle::gpu {
namespace {

using Call = Freeing::Call;
using check::RegionKind;
using Origin = Allocation::Origin;

/// Blocks of shadows that are kept for the allocations to come.
constexpr uint64_t idleShadowBytes = 128 << 20;

bool isRefusal(CUresult result) {
  return result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}

check::Deallocator deallocatorOf(Call call) {
  using enum check::Deallocator;
  constexpr check::Deallocator all[] = {Free, FreeAsync, FreeHost, Unregister};
  return all[static_cast<size_t>(call)];
}

/// It waits for the device.
void freeAll(const Context& context, std::span<const CUdeviceptr> addresses, Lock& lock) {
  if (addresses.empty()) return;
  withoutLock(lock, [&] {
    const InContext inside(context);
    for (const CUdeviceptr address : addresses) HEDDLE_REAL(cuMemFree)(address);
  });
}

} // namespace

CUresult Allocations::free(const Freeing& request, const Issue& issue, Lock& lock) {
  const uint64_t address = request.address;
  const Pointer around = catalogue_.around(address);
  if (request.call == Call::Unmap || (around && around->origin == Origin::Mapping)) {
    const CUresult result = withoutLock(lock, issue);
    if (result == CUDA_SUCCESS) catalogue_.unmap({address, request.bytes});
    return result;
  }

  const Pointer allocation = around && around->region->start == address ? around : nullptr;
  std::optional<CUresult> result;
  if (allocation && allocation->region->freed)
    result = CUDA_ERROR_INVALID_VALUE;
  else if (allocation && checker_.settings.memory)
    result = quarantine(allocation, request, lock);
  if (!result) {
    result = withoutLock(lock, issue);
    if (result == CUDA_SUCCESS && allocation) {
      markFreed(*allocation);
      release({&allocation, 1});
    }
  }

  if (isRefusal(*result)) {
    at(address);
    check::reportBadFree(lifetimes_, address, deallocatorOf(request.call));
  } else if (result == CUDA_SUCCESS && allocation && allocation->origin == Origin::Program &&
             request.call == Call::Free && workspaces_.contains(allocation->context)) {
    // The program has just waited for the device, so it may do so again.
    progress_.poll();
    freeAll(allocation->context, workspaceOf(allocation->context)->heap.trim(idleShadowBytes),
            lock);
  }
  return *result;
}

// Empty if the driver is to have it back at once.
std::optional<CUresult> Allocations::quarantine(const Pointer& allocation, const Freeing& request,
                                                Lock& lock) {
  const RegionKind kind = allocation->region->kind;
  const bool isPooled = allocation->origin == Origin::Pool;
  const bool suits = isPooled ? request.call == Call::FreeAsync
                              : request.call == Call::Free && allocation->origin == Origin::Program;
  if (!suits || (kind != RegionKind::Device && kind != RegionKind::Managed) ||
      !workspaces_.contains(allocation->context))
    return std::nullopt;
  const WorkspacePointer workspace = workspaceOf(allocation->context);
  Quarantine& held = isPooled ? workspace->pooled : workspace->plain;
  if (!held.couldHold(*allocation)) return std::nullopt;

  if (const std::optional<Queue>& queue = request.queue) {
    const InContext inside(queue->context);
    if (!held.hasRoomFor(*allocation)) progress_.poll();
    for (const CUdeviceptr oldest : release(held.dischargeWhile([&](const auto& inmate) {
           return !held.hasRoomFor(*allocation) &&
                  (inmate.queue == queue->id || progress_.hasEnded(inmate.ticket));
         })))
      HEDDLE_REAL(cuMemFreeAsync)(oldest, queue->stream);
    if (!held.hasRoomFor(*allocation)) return std::nullopt;
    markFreed(*allocation);
    held.admit({allocation, queue->id, TrackedWork(progress_, *queue).ticket()});
    return CUDA_SUCCESS;
  }

  const std::optional<CUresult> result = synchroniseAsFree(allocation->context, lock);
  if (result != CUDA_SUCCESS) return result;
  if (allocation->region->freed) return CUDA_ERROR_INVALID_VALUE; // By another thread, meanwhile.
  markFreed(*allocation);
  const std::vector<CUdeviceptr> oldest =
      release(held.dischargeWhile([&](const auto&) { return !held.hasRoomFor(*allocation); }));
  held.admit({allocation});
  freeAll(allocation->context, oldest, lock);
  return CUDA_SUCCESS;
}

// Only a real free waits for the same work, and fails in the same way during a capture or after a
// fault. So a token is freed instead. Empty if there is none to be had.
std::optional<CUresult> Allocations::synchroniseAsFree(const Context& context, Lock& lock) {
  return withoutLock(lock, [&]() -> std::optional<CUresult> {
    CUdeviceptr token = 0;
    if (const InContext inside(context); HEDDLE_REAL(cuMemAlloc)(&token, 1) != CUDA_SUCCESS)
      return std::nullopt;
    return HEDDLE_REAL(cuMemFree)(token);
  });
}

void Allocations::markFreed(Allocation& allocation, std::string_view label) {
  if (allocation.region->freed) return;
  if (const auto use = pools.find(allocation.pool);
      allocation.origin == Origin::Pool && use != pools.end())
    use->second.current -= std::min(use->second.current, allocation.region->bytes);
  dropCodes(allocation);
  catalogue_.markFreed(allocation, label);
}

std::vector<CUdeviceptr> Allocations::release(std::span<const Pointer> allocations) {
  std::vector<CUdeviceptr> addresses;
  for (const Pointer& allocation : allocations) {
    redZoneCost_ -= std::exchange(allocation->redZoneCost, 0);
    catalogue_.release(allocation);
    addresses.push_back(allocation->region->start);
  }
  return addresses;
}

void Allocations::settlePools(Lock& lock) {
  progress_.poll();
  for (const WorkspacePointer& workspace : allWorkspaces()) {
    const std::optional<Queue> side = workspace->side();
    if (!side) continue;
    const std::vector<CUdeviceptr> addresses = release(workspace->pooled.dischargeWhile(
        [&](const auto& inmate) { return progress_.hasEnded(inmate.ticket); }));
    if (addresses.empty()) continue;
    withoutLock(lock, [&] {
      const InContext inside(workspace->context);
      for (const CUdeviceptr address : addresses)
        HEDDLE_REAL(cuMemFreeAsync)(address, side->stream);
      // A pool counts memory as free only once the host has waited for that.
      if (workspace->awaitSide()) HEDDLE_REAL(cuStreamSynchronize)(side->stream);
    });
  }
}

CUresult Allocations::withRoom(uint64_t bytes, const Issue& issue, Lock& lock) {
  CUresult result = withoutLock(lock, issue);
  // Programs ask for absurd sizes to see an error, and that is no reason to stop checking.
  const std::optional<Context> context = currentContext();
  if (result != CUDA_ERROR_OUT_OF_MEMORY || !context || bytes > workspaceOf(*context)->deviceBytes)
    return result;
  if (emptyQuarantines(lock)) result = withoutLock(lock, issue);
  if (result == CUDA_ERROR_OUT_OF_MEMORY && giveUpShadows(bytes, lock))
    result = withoutLock(lock, issue);
  return result;
}

// False if the checker held nothing that it could spare.
bool Allocations::emptyQuarantines(Lock& lock) {
  const auto waitForEarlierWork = [&, ticket = Progress::nextTicket()] {
    const std::lock_guard again(*lock.mutex());
    progress_.poll();
    return progress_.allEndedBefore(ticket);
  };
  bool heldAny = false, hasIdleShadows = false;
  for (const WorkspacePointer& workspace : allWorkspaces()) {
    heldAny |= !workspace->plain.isEmpty() || !workspace->pooled.isEmpty();
    hasIdleShadows |= workspace->heap.heldBytes() != 0;
  }
  if (!heldAny && !hasIdleShadows) return false;
  withoutLock(lock, [&] { awaitPatiently(waitForEarlierWork, std::chrono::seconds(30)); });
  settlePools(lock);
  for (const WorkspacePointer& workspace : allWorkspaces()) {
    freeAll(workspace->context,
            release(workspace->plain.dischargeWhile([](const auto&) { return true; })), lock);
    freeAll(workspace->context, workspace->heap.trim(0), lock);
  }
  if (heldAny)
    checker_.findings.log().notice("the GPU ran out of memory, so freed addresses were used again "
                                   "early, which can hide a use after free");
  return true;
}

bool Allocations::giveUpShadows(uint64_t wantedBytes, Lock& lock) {
  size_t freeBytes = 0, totalBytes = 0;
  HEDDLE_REAL(cuMemGetInfo)(&freeBytes, &totalBytes);
  for (const WorkspacePointer& workspace : allWorkspaces())
    freeBytes += workspace->heap.heldBytes();
  // What a pool has in reserve does not count as free.
  if (wantedBytes > freeBytes && pools.empty()) return false;

  bool hadAny = !coded_.empty();
  noteUnseenWork();
  for (const auto& [start, allocation] : all())
    hadAny |= std::exchange(allocation->cells, nullptr) != nullptr;
  if (!hadAny) return false;
  catalogue_.noteChange();
  checker_.findings.log().notice(
      "the program needed the GPU's memory, so what was known of uninitialised values and of "
      "earlier accesses was given up; use a smaller input, or --only memory");
  return emptyQuarantines(lock);
}

} // namespace heddle::gpu
