// The memory that kernels may touch. A device address is a host address, and a table with an entry
// for every page says which are valid, so a wild access is caught without a signal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace heddle::machine {

/// Where a page lies in its run of valid pages. Both are zero for an invalid page. Compiled code
/// reads these, and so checks any number of addresses in one run with a single look-up.
struct PageEntry {
  uint32_t before = 0; ///< Valid pages below this one.
  uint32_t after = 0;  ///< Valid pages from this one up, itself included.
};

enum class HostRights : uint8_t { None, Read, All };

/// What memory is for, if the program did not ask for it.
enum class Purpose : uint8_t { Variable, Constant, ManagedVariable, Internal };

/// Hears of the memory that `Memory::place` gives out.
class PlacementWatcher {
public:
  virtual ~PlacementWatcher() = default;
  virtual void placed(uint64_t start, uint64_t bytes, Purpose purpose, std::string_view name) = 0;
  virtual void removed(uint64_t start) = 0;
};

/// Safe to use from several threads.
class Memory {
public:
  static constexpr unsigned pageBits = 12;
  static constexpr uint64_t pageBytes = uint64_t{1} << pageBits;
#ifdef __SANITIZE_THREAD__
  /// ThreadSanitizer may leave 512 GiB for all mappings, and the table takes half of that.
  static constexpr uint64_t arenaBytes = uint64_t{1} << 36;
#else
  static constexpr uint64_t arenaBytes = uint64_t{1} << 40;
#endif
  static constexpr unsigned addressBits = 47;    ///< The table covers addresses below 2^47.
  static constexpr size_t regionBytes = 2 << 20; ///< The unit in which the arena is mapped.

  struct FilePlace {
    int file = -1; ///< Stays open until the region is released.
    uint64_t offset = 0;
  };

  /// Reserves address space only. Throws Error{OutOfMemory} if even that is refused.
  Memory();
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  /// For check and profile, before other calls. Allocations then have gaps between them, addresses
  /// are not used again while there are others, and the host faults on whatever is not a live
  /// allocation `forHost`. Heddle itself must go through `forDevice`.
  void beginChecking(PlacementWatcher& watcher);

  /// Where the bytes are that the device means by an address, which may be the host's own.
  std::byte* forDevice(uint64_t address) const {
    return reinterpret_cast<std::byte*>(inArena(address) ? address + shift_ : address);
  }
  std::byte* forDevice(const void* address) const {
    return forDevice(reinterpret_cast<uint64_t>(address));
  }
  bool inArena(uint64_t address) const { return address - arenaStart_ < arenaBytes; }

  /// While checking, limits the host's use of the pages under a range of memory that is `forHost`.
  /// No two allocations share such a page, and freed ones stay closed. False if any was left as it
  /// was: it is freed, or registered, or one of too many small allocations to protect.
  bool protectFromHost(uint64_t start, uint64_t bytes, HostRights rights);

  /// Memory in the arena, aligned to 512 bytes at least, with unspecified contents if it is less
  /// than a region, and else zeros. Throws Error{OutOfMemory}. What is `shareable` lies in regions
  /// with nothing that is not.
  std::byte* allocate(size_t bytes, size_t alignment = 512, bool shareable = false,
                      bool forHost = false);
  /// The same, for memory that the driver does not list.
  std::byte* place(Purpose purpose, std::string_view name, size_t bytes, size_t alignment = 512);
  /// `start` came from `allocate`, `place` or `reserve`, and no running kernel uses it.
  void release(std::byte* start);

  /// Moves the region of a shareable allocation into a file that other processes can map. Nothing
  /// may write to the region meanwhile. Throws Error{OutOfMemory}.
  FilePlace share(const std::byte* start);
  /// Empty until its region has been shared.
  std::optional<FilePlace> fileOf(const std::byte* start) const;

  /// Addresses with no memory behind them. Within those, the four calls below take ranges that
  /// start on a region's boundary, and round them up to one. Throws Error{OutOfMemory}.
  std::byte* reserve(size_t bytes, size_t alignment = regionBytes);
  /// Puts the start of a file there, or else zeros, for copies to use. Only a file can be
  /// `forHost`. Throws Error{OutOfMemory}.
  void map(std::byte* start, size_t bytes, int file = -1, bool forHost = false);
  void unmap(std::byte* start, size_t bytes);
  /// Lets kernels use what is mapped, until it is forbidden. Throws Error{OutOfMemory}.
  void permit(const std::byte* start, size_t bytes);
  void forbid(const std::byte* start, size_t bytes);

  /// Lets kernels use the pages under a range of the host's own memory. Ranges may share pages.
  /// The table has no read-only pages, so reading those is slower.
  void expose(const void* start, size_t bytes, bool writable = true);
  void conceal(const void* start, size_t bytes, bool writable = true);
  /// Whether the process itself may use all of a range of its own memory.
  bool isMapped(const void* start, size_t bytes, bool write);

  /// Lets kernels use whatever the process has mapped. Call it before any kernel runs.
  void exposeHost();
  /// For the start of each launch, as the process may have unmapped memory since the last.
  void forgetHostMappings();

  /// Whether kernels may use every byte of a range. Only the host's own memory can be read-only.
  bool valid(uint64_t address, uint64_t bytes, bool write = true) const {
    return inTable(address, bytes) || hostAllows(address, bytes, write);
  }

  bool inTable(uint64_t address, uint64_t bytes) const {
    if (address >> addressBits) return false;
    const uint64_t within = address & ((uint64_t{1} << pageBits) - 1);
    const uint64_t room = uint64_t{pages_[address >> pageBits].after} << pageBits;
    return room > within && bytes <= room - within;
  }

  /// Indexed by `address >> pageBits`.
  const PageEntry* pages() const { return pages_; }

private:
  bool hostAllows(uint64_t address, uint64_t bytes, bool write) const;

  void reserveArena(PlacementWatcher* watcher);

  struct State;
  std::unique_ptr<State> state_;
  const PageEntry* pages_ = nullptr;
  uint64_t arenaStart_ = 0, shift_ = 0;
};

} // namespace heddle::machine
