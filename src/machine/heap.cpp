#include "machine/heap.h"

#include "base/bits.h"

#include <utility>

namespace heddle::machine {

Heap::~Heap() {
  if (start_) memory_.release(start_);
}

uint64_t Heap::allocate(uint64_t bytes, uint64_t capacity, uint64_t alignment) {
  const std::lock_guard lock(mutex_);
  if (taken_.empty() && capacity != capacity_ && capacity != 0) {
    if (std::byte* old = std::exchange(start_, memory_.allocate(capacity))) memory_.release(old);
    lingering_.clear();
    capacity_ = capacity;
    free_ = {};
    free_.add({reinterpret_cast<uint64_t>(start_), capacity});
  }
  if (bytes > capacity_ || alignment > capacity_) return 0;
  if (const uint64_t address = take(bytes, alignment)) return address;
  for (const auto& [address, size] : std::exchange(lingering_, {})) free_.add({address, size});
  return take(bytes, alignment);
}

uint64_t Heap::take(uint64_t bytes, uint64_t alignment) {
  constexpr uint64_t unit = 16;
  bytes = alignUp(std::max<uint64_t>(bytes, 1), unit);
  // With room to align in, the first free range that is long enough will do.
  const uint64_t room = bytes + std::max(alignment, unit) - unit;
  const std::optional<uint64_t> start = free_.take(room, unit);
  if (!start) return 0;
  const uint64_t address = alignUp(*start, alignment), end = address + bytes;
  if (!payUpTo(end)) {
    free_.add({*start, room});
    return 0;
  }
  if (address > *start) free_.add({*start, address - *start});
  if (*start + room > end) free_.add({end, *start + room - end});
  taken_[address] = bytes;
  return address;
}

bool Heap::payUpTo(uint64_t end) {
  const uint64_t reach = alignUp(end - reinterpret_cast<uint64_t>(start_), Memory::regionBytes);
  if (reach <= charged_) return true;
  auto charge = charge_(reach - charged_);
  if (!charge) return false;
  charges_.push_back(std::move(charge));
  charged_ = reach;
  return true;
}

bool Heap::release(uint64_t address, bool lingers) {
  const std::lock_guard lock(mutex_);
  const auto allocation = taken_.extract(address);
  if (!allocation) return false;
  if (lingers)
    lingering_[address] = allocation.mapped();
  else
    free_.add({address, allocation.mapped()});
  return true;
}

} // namespace heddle::machine
