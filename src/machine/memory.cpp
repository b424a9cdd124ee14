#include "machine/memory.h"

#include "base/bits.h"
#include "base/error.h"
#include "ir/ops.h"
#include "machine/memory_state.h"

#include <algorithm>
#include <array>
#include <sys/mman.h>

namespace heddle::machine {
namespace {

constexpr uint64_t chunkBytes = Memory::regionBytes;

bool overlap(AddressRange a, AddressRange b) { return a.start < b.end() && b.start < a.end(); }

/// Whether kernels would take some of its addresses to mean shared, local or parameter memory.
bool overlapsWindow(AddressRange range) {
  using enum ir::Space;
  return std::ranges::any_of(std::array{Shared, Local, Param}, [&](ir::Space space) {
    return overlap(range, {ir::windowOf(space), ir::windowBytes});
  });
}

AddressRange regionsFrom(const std::byte* start, size_t bytes) {
  return {reinterpret_cast<uint64_t>(start), alignUp(bytes, chunkBytes)};
}

void requireRoom(size_t bytes, size_t alignment) {
  if (std::max(bytes, alignment) > Memory::arenaBytes)
    fail(ErrorKind::OutOfMemory, "no room for {} bytes of device memory", bytes);
}

/// Only whole huge pages, lest the padding take up memory.
void preferHugePages(std::byte* start, size_t bytes) {
  if (bytes >= chunkBytes) madvise(start, bytes / chunkBytes * chunkBytes, MADV_HUGEPAGE);
}

} // namespace

Memory::Memory() { reserveArena(nullptr); }

Memory::~Memory() = default;

void Memory::beginChecking(PlacementWatcher& watcher) { reserveArena(&watcher); }

void Memory::reserveArena(PlacementWatcher* watcher) {
  state_.reset(); // There may be no address space for two.
  state_ = std::make_unique<State>(watcher);
  pages_ = state_->table.entries();
  arenaStart_ = state_->arena.range().start;
  shift_ = state_->arena.shift();
  const AddressRange arena = state_->arena.bothViews();
  if (overlapsWindow(arena) || arena.end() >> addressBits)
    fail(ErrorKind::OutOfMemory,
         "the system placed device memory at {:#x}, where it cannot be used", arena.start);
  state_->freeInArena.add({arenaStart_ + regionBytes, arenaBytes - regionBytes});
}

bool Memory::protectFromHost(uint64_t start, uint64_t bytes, HostRights rights) {
  return state_->arena.protect({start, bytes}, rights);
}

std::byte* Memory::allocate(size_t bytes, size_t alignment, bool shareable, bool forHost) {
  requireRoom(bytes, alignment);
  const std::lock_guard lock(state_->mutex);
  const uint64_t start = state_->allocate(
      {std::max<uint64_t>(bytes, 1), alignment, shareable, forHost && shift_ != 0});
  preferHugePages(forDevice(start), bytes);
  return state_->arena.at(start);
}

std::byte* Memory::place(Purpose purpose, std::string_view name, size_t bytes, size_t alignment) {
  std::byte* start = allocate(bytes, alignment, false, purpose == Purpose::ManagedVariable);
  if (!state_->checking()) return start;
  const auto address = reinterpret_cast<uint64_t>(start);
  state_->watcher->placed(address, bytes, purpose, name);
  const std::lock_guard lock(state_->mutex);
  state_->allocations.at(address).placed = true;
  return start;
}

void Memory::release(std::byte* start) {
  std::unique_lock lock(state_->mutex);
  const auto found = state_->allocations.extract(reinterpret_cast<uint64_t>(start));
  if (!found) fail(ErrorKind::Internal, "released device memory that was not allocated");
  if (found.mapped().placed) {
    lock.unlock();
    state_->watcher->removed(found.key());
    lock.lock();
  }
  state_->release(found.key(), found.mapped());
}

Memory::FilePlace Memory::share(const std::byte* start) {
  const std::lock_guard lock(state_->mutex);
  const AddressRange region = state_->regionOf(start);
  return {state_->share(region), reinterpret_cast<uint64_t>(start) - region.start};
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

void Memory::map(std::byte* start, size_t bytes, int file, bool forHost) {
  const AddressRange regions = regionsFrom(start, bytes);
  Arena& arena = state_->arena;
  if (file >= 0) {
    arena.mapFile(regions, file, forHost);
    if (forHost) arena.openToHost(regions);
    return;
  }
  arena.mapPrivate(regions);
  arena.vacate(regions, false);
  preferHugePages(forDevice(start), bytes);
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
      overlapsWindow(range) || overlap(range, state_->arena.bothViews()))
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
