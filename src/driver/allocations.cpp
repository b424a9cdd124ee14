#include "driver/allocations.h"

#include "base/host_limits.h"
#include "base/log.h"
#include "base/log_once.h"
#include "base/ranks.h"
#include "driver/checked_memory.h"
#include "driver/context.h"
#include "driver/driver.h"
#include "driver/model_support.h"
#include "driver/profiled.h"

#include <algorithm>

namespace heddle::driver {
namespace {

constexpr size_t pageBytes = machine::Memory::pageBytes;
/// Asking the system what it has left costs little beside touching this much.
constexpr size_t worthMeasuring = 64 << 20;

} // namespace

// The system lends memory that it does not have and kills whoever touches it, so allocations are
// counted against the most that it has been seen to have.
uint64_t Allocations::hostRoom(bool measure) {
  uint64_t room = hostBudget_;
  if (measure || hostBudget_ == 0) {
    room = lendableMemory();
    hostBudget_ = std::max(hostBudget_, room);
  }
  return std::min(room, hostBudget_ - std::min<uint64_t>(hostBudget_, inAll_));
}

uint64_t Allocations::deviceRoom(const Device& device) {
  return device.model().memoryBytes - onDevice_[&device];
}

uint64_t Allocations::freeBytes(const Device& device) {
  const std::lock_guard lock(budgetMutex_);
  return std::min(hostRoom(true), deviceRoom(device));
}

uint64_t Allocations::usedBytes(const Device& device) {
  const std::lock_guard lock(budgetMutex_);
  return onDevice_[&device];
}

Allocations::Backing Allocations::charge(const Device* device, size_t bytes) {
  const auto fitsDevice = [&] { return device == nullptr || bytes <= deviceRoom(*device); };
  const auto fits = [&] { return fitsDevice() && bytes <= hostRoom(bytes >= worthMeasuring); };
  std::unique_lock lock(budgetMutex_);
  if (!fits()) {
    lock.unlock();
    reclaim_(bytes);
    lock.lock();
    require(fitsDevice(), CUDA_ERROR_OUT_OF_MEMORY);
    if (!fits()) {
      logOnce(logWarning, "an allocation failed because the host is out of memory, which is all "
                          "that this GPU has; cudaMemGetInfo tells how much is left");
      refuse(CUDA_ERROR_OUT_OF_MEMORY);
    }
  }
  onDevice_[device] += bytes;
  inAll_ += bytes;
  lock.unlock();
  return {this, [this, device, bytes](const void*) {
            const std::lock_guard again(budgetMutex_);
            onDevice_[device] -= bytes;
            inAll_ -= bytes;
          }};
}

Allocations::Backing Allocations::charge(const Device& device, MemoryKind kind, size_t bytes) {
  if (kind == MemoryKind::Managed) requireSupport("managed_memory", "managed memory");
  return charge(kind == MemoryKind::Device ? &device : nullptr, bytes);
}

std::shared_ptr<std::byte> Allocations::obtain(MemoryKind kind, size_t bytes, bool shareable,
                                               Backing charged) {
  const bool wholePages = kind != MemoryKind::Device && bytes >= pageBytes;
  return {
      memory_.allocate(bytes, wholePages ? pageBytes : 1, shareable, kind != MemoryKind::Device),
      [this, charged = std::move(charged)](std::byte* memory) mutable {
        memory_.release(memory);
        charged.reset();
      }};
}

std::byte* Allocations::allocate(Context& context, MemoryKind kind, size_t bytes, unsigned flags,
                                 Origin origin) {
  const auto memory =
      obtain(kind, bytes, kind == MemoryKind::Device, charge(context.device(), kind, bytes));
  add(make(context, kind, memory.get(), bytes, memory, origin, flags));
  return memory.get();
}

void Allocations::registerHost(Context& context, std::byte* start, size_t bytes, unsigned flags,
                               bool readOnly) {
  const auto address = reinterpret_cast<CUdeviceptr>(start);
  const std::lock_guard lock(mutex_);
  if (const auto above = byStart_.lower_bound(address + bytes); above != byStart_.begin()) {
    const Allocation& nearest = *std::prev(above)->second;
    require(nearest.address() + nearest.bytes <= address,
            nearest.kind == MemoryKind::Registered ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                                                   : CUDA_ERROR_INVALID_VALUE);
  }
  require(memory_.isMapped(start, bytes, !readOnly));
  memory_.expose(start, bytes, !readOnly);
  const Backing exposed(start, [this, bytes, readOnly](const void* memory) {
    memory_.conceal(memory, bytes, !readOnly);
  });
  const Pointer allocation =
      make(context, MemoryKind::Registered, start, bytes, exposed, Origin::Program, flags);
  allocation->readOnly = readOnly;
  beginLife(*allocation);
  byStart_.emplace(address, allocation);
}

Allocations::Pointer Allocations::make(Context& context, MemoryKind kind, std::byte* start,
                                       size_t bytes, Backing backing, Origin origin,
                                       unsigned flags) {
  auto made = std::make_shared<Allocation>();
  made->start = start;
  made->bytes = bytes;
  made->kind = kind;
  made->flags = flags;
  made->context = context.shared_from_this();
  made->backing = std::move(backing);
  made->origin = origin;
  return made;
}

void Allocations::add(const Pointer& allocation) {
  // An MPI that knows CUDA asks this for its buffers. With no tool, Heddle cannot tell which they
  // are.
  static const bool isPlainRank = thisRank() && !Driver::get().checker && recorder() == nullptr;
  if (isPlainRank) allocation->syncMemops = true;
  beginLife(*allocation);
  recordAllocation(*allocation);
  const std::lock_guard lock(mutex_);
  byStart_.insert_or_assign(allocation->address(), allocation);
}

Allocations::Pointer Allocations::find(CUdeviceptr address) const {
  const std::lock_guard lock(mutex_);
  const auto above = byStart_.upper_bound(address);
  if (above == byStart_.begin()) return nullptr;
  const Pointer& below = std::prev(above)->second;
  return address - below->address() < below->bytes ? below : nullptr;
}

bool Allocations::remove(const Allocation& allocation, Backing* lease) {
  const std::lock_guard lock(mutex_);
  const auto found = byStart_.find(allocation.address());
  if (found == byStart_.end() || found->second.get() != &allocation) return false;
  Backing remainder = endLife(allocation);
  if (lease != nullptr) *lease = std::move(remainder);
  recordFree(allocation);
  // Tools use no address twice, so this would only grow.
  if (!allocation.region && recorder() == nullptr) freed_[allocation.address()] = allocation.bytes;
  byStart_.erase(found);
  return true;
}

bool Allocations::recentlyFreed(CUdeviceptr address) const {
  const std::lock_guard lock(mutex_);
  const auto above = freed_.upper_bound(address);
  return above != freed_.begin() && address - std::prev(above)->first < std::prev(above)->second;
}

void Allocations::forgetFreed() {
  const std::lock_guard lock(mutex_);
  freed_.clear();
}

void Allocations::removeAll(const Context& context) {
  const std::lock_guard lock(mutex_);
  std::erase_if(byStart_, [&](const auto& entry) {
    const Allocation& allocation = *entry.second;
    if (allocation.context.get() != &context || !allocation.endsWithContext()) return false;
    endLife(allocation, "freed here, with all of the context's memory");
    recordFree(allocation);
    return true;
  });
}

void Allocations::removeVariables(const void* owner) {
  const std::lock_guard lock(mutex_);
  std::erase_if(byStart_, [&](const auto& entry) { return entry.second->backing.get() == owner; });
}

} // namespace heddle::driver
