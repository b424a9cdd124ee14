// The ranges of memory that the program has been given or has registered, found by any address
// within them.
#pragma once

#include "driver/handles.h"
#include "machine/memory.h"

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace heddle::check {
struct Region;
}

namespace heddle::driver {

class Context;
class Device;
class GraphMemory;
class MemoryPool;

enum class MemoryKind : uint8_t { Device, Managed, Pinned, Registered };

/// Where memory came from, which decides how it is given back.
enum class Origin : uint8_t { Program, Variable, Array, Opened, Pool, Graph, Mapping };

/// What the program has advised about a page of managed memory. It can be read back, and has no
/// other effect: there is only one memory. Locations are device ordinals or CU_DEVICE_CPU.
struct PageAdvice {
  int8_t preferred = CU_DEVICE_INVALID;
  int8_t prefetched = CU_DEVICE_INVALID;
  bool readMostly = false;
  uint32_t accessedBy = 0; ///< Bit `location + 1`.
};

struct Allocation {
  std::byte* start = nullptr;
  size_t bytes = 0;
  MemoryKind kind = MemoryKind::Device;
  unsigned flags = 0;    ///< CU_MEMHOSTALLOC_*.
  bool readOnly = false; ///< To the device.
  std::shared_ptr<Context> context;
  std::shared_ptr<const void> backing; ///< Letting go of it gives the memory back.
  Origin origin = Origin::Program;
  std::shared_ptr<MemoryPool> pool;
  std::weak_ptr<GraphMemory> graphMemory;
  std::shared_ptr<check::Region> region; ///< See checked_memory.h.

  uint64_t id = uniqueId();
  std::atomic<bool> syncMemops = false;
  std::mutex adviceMutex;
  std::vector<PageAdvice> advice; ///< Empty until some is given.

  CUdeviceptr address() const { return reinterpret_cast<CUdeviceptr>(start); }
  /// The rest name the primary context of their device, but outlive a reset.
  bool endsWithContext() const { return origin <= Origin::Opened; }
  /// By another process, through an IPC handle.
  bool canBeOpened() const { return origin == Origin::Program && kind == MemoryKind::Device; }
  bool onHost() const { return kind == MemoryKind::Pinned || kind == MemoryKind::Registered; }
  /// Whether a range that begins in it also ends in it.
  bool holds(CUdeviceptr from, size_t count) const { return count <= bytes - (from - address()); }
};

/// Safe to use from several threads.
class Allocations {
public:
  using Pointer = std::shared_ptr<Allocation>;
  using Backing = std::shared_ptr<const void>;

  /// `reclaim` is called with the size of an allocation that does not fit, to make room.
  Allocations(machine::Memory& memory, std::function<void(size_t)> reclaim)
      : memory_(memory), reclaim_(std::move(reclaim)) {}

  std::byte* allocate(Context& context, MemoryKind kind, size_t bytes, unsigned flags = 0,
                      Origin origin = Origin::Program);
  void registerHost(Context& context, std::byte* start, size_t bytes, unsigned flags,
                    bool readOnly);

  // The steps of `allocate`, for memory of other origins.

  /// Counts bytes against the host's memory, and the device's if there is one, until it is let go.
  Backing charge(const Device* device, size_t bytes);
  Backing charge(const Device& device, MemoryKind kind, size_t bytes);
  /// Holds on to `charged` until it is given back.
  std::shared_ptr<std::byte> obtain(MemoryKind kind, size_t bytes, bool shareable, Backing charged);
  static Pointer make(Context& context, MemoryKind kind, std::byte* start, size_t bytes,
                      Backing backing, Origin origin, unsigned flags = 0);
  /// Takes the place of one with the same start.
  void add(const Pointer& allocation);

  /// Null for pageable memory.
  Pointer find(CUdeviceptr address) const;

  /// False if it has been removed already. To the checker, kernels may no longer use it; but if
  /// `lease` is given, they may until that is let go.
  bool remove(const Allocation& allocation, Backing* lease = nullptr);
  void removeAll(const Context& context);
  void removeVariables(const void* owner);

  /// Whether an address has been freed since the machine last had cause to place a variable, which
  /// it does without telling the driver.
  bool recentlyFreed(CUdeviceptr address) const;
  void forgetFreed();

  /// What could still be allocated, and touched.
  uint64_t freeBytes(const Device& device);
  uint64_t usedBytes(const Device& device);

private:
  uint64_t hostRoom(bool measure);
  uint64_t deviceRoom(const Device& device);

  machine::Memory& memory_;
  std::function<void(size_t)> reclaim_;

  std::mutex budgetMutex_;
  std::map<const Device*, uint64_t> onDevice_;
  uint64_t inAll_ = 0, hostBudget_ = 0;

  mutable std::mutex mutex_;
  std::map<CUdeviceptr, Pointer> byStart_;
  std::map<CUdeviceptr, size_t> freed_;
};

} // namespace heddle::driver
