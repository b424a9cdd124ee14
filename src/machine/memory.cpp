// The arena is handed out in regions: multiples of 2 MiB, each followed by an unmapped gap. A large
// allocation is a region; small ones share regions, called chunks. As on a GPU, a region is valid
// as a whole, so the slight overruns that pass there pass here.
#include "machine/memory.h"

#include "base/bits.h"
#include "base/error.h"
#include "machine/memory_host.h"
#include "machine/memory_pages.h"
#include "machine/memory_ranges.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <optional>
#include <set>
#include <shared_mutex>
#include <sys/mman.h>
#include <unistd.h>
#include <unordered_map>

namespace heddle::machine {
namespace {

constexpr uint64_t arenaBytes = uint64_t{1} << 40;
constexpr uint64_t chunkBytes = Memory::regionBytes;
constexpr uint64_t gapBytes = chunkBytes;
constexpr uint64_t largestSmall = chunkBytes / 2;
constexpr uint64_t granule = 512;

/// Kernels take generic addresses in here to mean shared, local or parameter memory.
constexpr AddressRange genericWindow{0x2000'0000'0000, uint64_t{16} << 30};

bool overlap(AddressRange a, AddressRange b) { return a.start < b.end() && b.start < a.end(); }

AddressRange regionsFrom(const std::byte* start, size_t bytes) {
  return {reinterpret_cast<uint64_t>(start), alignUp(bytes, chunkBytes)};
}

void requireRoom(size_t bytes, size_t alignment) {
  if (bytes > arenaBytes || alignment > arenaBytes)
    fail(ErrorKind::OutOfMemory, "no room for {} bytes of device memory", bytes);
}

/// Only whole huge pages, lest the padding take up memory.
void preferHugePages(std::byte* start, size_t bytes) {
  if (bytes >= chunkBytes) madvise(start, bytes / chunkBytes * chunkBytes, MADV_HUGEPAGE);
}

/// Leaves holes for pieces that are all zeros, which most likely take up no memory yet.
int copyToFile(const std::byte* start, size_t bytes) {
  constexpr size_t pieceBytes = 64 << 10;
  const int file = memfd_create("heddle", MFD_CLOEXEC);
  bool copied = file >= 0 && ftruncate(file, bytes) == 0;
  for (size_t offset = 0; copied && offset < bytes; offset += pieceBytes) {
    const std::byte* piece = start + offset;
    if (*piece != std::byte{0} || std::memcmp(piece, piece + 1, pieceBytes - 1) != 0)
      copied = pwrite(file, piece, pieceBytes, offset) == pieceBytes;
  }
  if (copied) return file;
  const int reason = errno;
  if (file >= 0) close(file);
  fail(ErrorKind::OutOfMemory, "cannot share {} bytes of device memory: {}", bytes,
       std::strerror(reason));
}

} // namespace

struct Memory::State {
  struct Chunks {
    FreeRanges free;
    /// An empty chunk, invalid but still mapped, so that a loop of malloc and free makes no system
    /// calls.
    std::optional<uint64_t> spare;
  };
  struct Allocation {
    uint64_t bytes = 0;
    Chunks* chunks = nullptr; ///< Null for a whole region.
    bool reserved = false;
  };

  std::mutex mutex;
  Reservation arena{arenaBytes, PROT_NONE};
  PageTable table;
  FreeRanges freeInArena;
  std::array<Chunks, 2> chunks; ///< The second holds what is shareable.
  std::unordered_map<uint64_t, Allocation> allocations;
  std::unordered_map<uint64_t, int> files; ///< Of the regions that are shared.
  std::multiset<std::pair<uint64_t, uint64_t>> exposed;
  HostMappings host{arena.range()};
  bool hostExposed = false;
  std::shared_mutex readOnlyMutex;
  std::multiset<std::pair<uint64_t, uint64_t>> readOnly; ///< Exposed, but not in the table.

  uint64_t takeRegion(uint64_t bytes, uint64_t alignment) {
    const auto start = freeInArena.take(bytes + gapBytes, std::max(alignment, chunkBytes));
    if (!start) fail(ErrorKind::OutOfMemory, "no room for {} bytes of device memory", bytes);
    return *start;
  }

  uint64_t mapRegion(uint64_t bytes, uint64_t alignment) {
    const uint64_t start = takeRegion(bytes, alignment);
    try {
      arena.makeWritable({start, bytes});
      table.add({start, bytes});
    } catch (const Error&) {
      unmapRegion({start, bytes});
      throw;
    }
    return start;
  }

  void unmapRegion(AddressRange region) {
    arena.discard(region);
    if (const auto file = files.extract(region.start)) close(file.mapped());
    freeInArena.add({region.start, region.bytes + gapBytes});
  }

  AddressRange regionOf(const std::byte* start) const {
    const auto address = reinterpret_cast<uint64_t>(start);
    const Allocation& allocation = allocations.at(address);
    if (allocation.chunks == nullptr) return {address, allocation.bytes};
    return {address / chunkBytes * chunkBytes, chunkBytes};
  }

  uint64_t allocateSmall(Chunks& from, uint64_t bytes, uint64_t alignment) {
    for (;;) {
      if (const auto start = from.free.take(bytes, alignment)) return *start;
      if (from.spare) table.add({*from.spare, chunkBytes});
      from.free.add({from.spare ? *from.spare : mapRegion(chunkBytes, chunkBytes), chunkBytes});
      from.spare.reset();
    }
  }

  void releaseSmall(Chunks& to, AddressRange range) {
    const AddressRange free = to.free.add(range);
    if (free.bytes < chunkBytes) return;
    to.free.remove(free);
    table.remove(free);
    if (to.spare || files.contains(free.start))
      unmapRegion(free);
    else
      to.spare = free.start;
  }
};

Memory::Memory() : state_(std::make_unique<State>()), pages_(state_->table.entries()) {
  const AddressRange arena = state_->arena.range();
  if (overlap(arena, genericWindow) || arena.end() >> addressBits)
    fail(ErrorKind::OutOfMemory,
         "the system placed device memory at {:#x}, where it cannot be used", arena.start);
  state_->freeInArena.add({arena.start + gapBytes, arena.bytes - gapBytes});
}

Memory::~Memory() = default;

std::byte* Memory::allocate(size_t bytes, size_t alignment, bool shareable) {
  requireRoom(bytes, alignment);
  const bool small = bytes <= largestSmall && alignment <= largestSmall;
  const uint64_t rounded = alignUp(std::max<uint64_t>(bytes, 1), small ? granule : chunkBytes);
  State::Chunks* chunks = small ? &state_->chunks.at(shareable) : nullptr;

  const std::lock_guard lock(state_->mutex);
  const uint64_t start = small
                             ? state_->allocateSmall(*chunks, rounded, std::max(alignment, granule))
                             : state_->mapRegion(rounded, alignment);
  state_->allocations[start] = {rounded, chunks};
  preferHugePages(state_->arena.at(start), bytes);
  return state_->arena.at(start);
}

void Memory::release(std::byte* start) {
  const std::lock_guard lock(state_->mutex);
  const auto found = state_->allocations.extract(reinterpret_cast<uint64_t>(start));
  if (!found) fail(ErrorKind::Internal, "released device memory that was not allocated");
  const AddressRange range{found.key(), found.mapped().bytes};
  if (found.mapped().chunks != nullptr) return state_->releaseSmall(*found.mapped().chunks, range);
  if (!found.mapped().reserved) state_->table.remove(range);
  state_->unmapRegion(range);
}

Memory::FilePlace Memory::share(const std::byte* start) {
  const std::lock_guard lock(state_->mutex);
  const AddressRange region = state_->regionOf(start);
  if (!state_->files.contains(region.start)) {
    const int file = copyToFile(state_->arena.at(region.start), region.bytes);
    try {
      state_->arena.mapFile(region, file);
    } catch (const Error&) {
      close(file);
      throw;
    }
    state_->files[region.start] = file;
  }
  return {state_->files.at(region.start), reinterpret_cast<uint64_t>(start) - region.start};
}

std::optional<Memory::FilePlace> Memory::fileOf(const std::byte* start) const {
  const std::lock_guard lock(state_->mutex);
  const auto found = state_->files.find(state_->regionOf(start).start);
  if (found == state_->files.end()) return std::nullopt;
  return FilePlace{found->second, reinterpret_cast<uint64_t>(start) - found->first};
}

std::byte* Memory::reserve(size_t bytes, size_t alignment) {
  requireRoom(bytes, alignment);
  const uint64_t rounded = alignUp(bytes, chunkBytes);
  const std::lock_guard lock(state_->mutex);
  const uint64_t start = state_->takeRegion(rounded, alignment);
  state_->allocations[start] = {.bytes = rounded, .reserved = true};
  return state_->arena.at(start);
}

void Memory::map(std::byte* start, size_t bytes, int file) {
  if (file >= 0) return state_->arena.mapFile(regionsFrom(start, bytes), file);
  state_->arena.makeWritable(regionsFrom(start, bytes));
  madvise(start, alignUp(bytes, chunkBytes), MADV_DONTNEED);
  preferHugePages(start, bytes);
}

void Memory::unmap(std::byte* start, size_t bytes) {
  state_->arena.discard(regionsFrom(start, bytes));
}

void Memory::permit(const std::byte* start, size_t bytes) {
  const std::lock_guard lock(state_->mutex);
  state_->table.add(regionsFrom(start, bytes));
}

void Memory::forbid(const std::byte* start, size_t bytes) {
  const std::lock_guard lock(state_->mutex);
  state_->table.remove(regionsFrom(start, bytes));
}

void Memory::exposeHost() { state_->hostExposed = true; }

void Memory::forgetHostMappings() {
  if (state_->hostExposed) state_->host.forget();
}

bool Memory::hostAllows(uint64_t address, uint64_t bytes, bool write) const {
  if (state_->hostExposed && state_->host.allows(address, bytes, write)) return true;
  const std::shared_lock lock(state_->readOnlyMutex);
  return !write && std::ranges::any_of(state_->readOnly, [&](const auto& range) {
    const uint64_t start = range.first >> pageBits << pageBits;
    const uint64_t end = alignUp(range.first + range.second, uint64_t{1} << pageBits);
    return address >= start && address < end && bytes <= end - address;
  });
}

bool Memory::isMapped(const void* start, size_t bytes, bool write) {
  state_->host.forget();
  return state_->host.allows(reinterpret_cast<uint64_t>(start), bytes, write);
}

void Memory::expose(const void* start, size_t bytes, bool writable) {
  if (bytes == 0) return;
  const AddressRange range{reinterpret_cast<uint64_t>(start), bytes};
  if (bytes > arenaBytes || range.start >> addressBits || range.end() >> addressBits ||
      overlap(range, genericWindow) || overlap(range, state_->arena.range()))
    fail(ErrorKind::InvalidInput, "kernels cannot be given the {} bytes of host memory at {:#x}",
         bytes, range.start);
  if (!writable) {
    const std::lock_guard lock(state_->readOnlyMutex);
    state_->readOnly.emplace(range.start, bytes);
    return;
  }
  const std::lock_guard lock(state_->mutex);
  state_->table.add(range);
  state_->exposed.emplace(range.start, bytes);
}

void Memory::conceal(const void* start, size_t bytes, bool writable) {
  if (bytes == 0) return;
  const AddressRange range{reinterpret_cast<uint64_t>(start), bytes};
  const std::scoped_lock lock(state_->mutex, state_->readOnlyMutex);
  if (!(writable ? state_->exposed : state_->readOnly).extract({range.start, range.bytes}))
    fail(ErrorKind::Internal, "concealed host memory that was not exposed");
  if (writable) state_->table.remove(range);
}

} // namespace heddle::machine
