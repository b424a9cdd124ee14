#include "driver/freeing.h"

#include "driver/checked_memory.h"
#include "driver/checked_order.h"
#include "driver/context.h"
#include "driver/driver.h"

namespace heddle::driver {
namespace {

Allocations::Pointer freeable(CUdeviceptr address, check::Deallocator used) {
  auto allocation = Driver::get().allocations.find(address);
  if (!allocation || allocation->address() != address) refuseToFree(address, used);
  const Origin origin = allocation->origin;
  if (origin != Origin::Pool && origin != Origin::Graph &&
      (origin != Origin::Program || allocation->onHost()))
    refuseToFree(address, used);
  return allocation;
}

/// Makes the address no longer the program's. The memory of a graph is returned, as its address
/// stays known.
std::shared_ptr<GraphMemory> takeBack(const Allocation& allocation, check::Deallocator used,
                                      Allocations::Backing* lease = nullptr) {
  auto memory = allocation.graphMemory.lock();
  if (!(memory ? memory->setHeld(false) : Driver::get().allocations.remove(allocation, lease)))
    refuseToFree(allocation.address(), used);
  return memory;
}

} // namespace

void freeNow(CUdeviceptr address) {
  Driver& driver = Driver::get();
  driver.captures.refuseIfUnsafe("freeing memory");
  if (address == 0) return;
  const auto allocation = freeable(address, check::Deallocator::Free);
  driver.awaitUsersOf(*allocation);
  if (!allocation->endsWithContext()) noteFree(nullptr, *allocation);
  if (const auto memory = takeBack(*allocation, check::Deallocator::Free)) memory->decommit();
  if (allocation->pool)
    allocation->pool->release(*allocation, 0, {std::make_shared<Progress>(), 0});
}

bool freeUnseen(CUdeviceptr address) {
  if (!awaitAllUnseen()) return false;
  const auto allocation = freeable(address, check::Deallocator::Free);
  require(allocation->origin == Origin::Program);
  takeBack(*allocation, check::Deallocator::Free);
  return true;
}

void freeInStream(CUdeviceptr address, Stream& stream) {
  const auto allocation = freeable(address, check::Deallocator::FreeAsync);
  if (!allocation->pool && allocation->kind == MemoryKind::Managed)
    refuseToFree(address, check::Deallocator::FreeAsync, CUDA_ERROR_NOT_SUPPORTED);
  Context& context = stream.context();
  Allocations::Backing lease;
  const auto memory = takeBack(*allocation, check::Deallocator::FreeAsync, &lease);
  noteFree(&stream, *allocation);
  if (memory) {
    context.submit(stream,
                   DeviceCall{[memory](const Place&, const CallStack&) { memory->decommit(); }},
                   Runner::CallerIfIdle);
    return;
  }
  if (!lease) lease = allocation;
  Milestone freed = context.submit(stream, Marker{nullptr, std::move(lease)}, Runner::CallerIfIdle);
  if (allocation->pool) allocation->pool->release(*allocation, stream.id(), std::move(freed));
}

} // namespace heddle::driver
