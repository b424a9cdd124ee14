// The memory that kernels get from `malloc`.
#pragma once

#include "machine/memory.h"
#include "machine/memory_ranges.h"

#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace heddle::machine {

/// Safe to use from several threads.
class Heap {
public:
  /// Counts bytes against the host's memory until its result is let go. Null if the host lacks
  /// them.
  using Charge = std::function<std::shared_ptr<const void>(uint64_t bytes)>;

  /// A heap is often far larger than its use, so it is charged for only as far as it has reached.
  Heap(Memory& memory, Charge charge) : memory_(memory), charge_(std::move(charge)) {}
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  /// Zero if there is no room. An empty heap takes on the size `capacity`.
  /// `alignment` is a power of two.
  uint64_t allocate(uint64_t bytes, uint64_t capacity, uint64_t alignment = 1);
  /// False if `address` is not that of a live allocation. Memory that `lingers` is not handed out
  /// again until the heap has no other.
  bool release(uint64_t address, bool lingers = false);

private:
  uint64_t take(uint64_t bytes, uint64_t alignment);
  bool payUpTo(uint64_t end);

  Memory& memory_;
  Charge charge_;
  std::mutex mutex_;
  std::byte* start_ = nullptr;
  uint64_t capacity_ = 0, charged_ = 0;
  std::vector<std::shared_ptr<const void>> charges_;
  // Kept on the host, where a kernel's overrun cannot damage them.
  std::unordered_map<uint64_t, uint64_t> taken_, lingering_;
  FreeRanges free_;
};

} // namespace heddle::machine
