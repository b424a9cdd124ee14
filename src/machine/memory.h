// The memory that kernels may touch. A device address is a host address, and a table with an entry
// for every page says which are valid, so a wild access is caught without a signal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace heddle::machine {

/// Where a page lies in its run of valid pages. Both are zero for an invalid page. Compiled code
/// reads these, and so checks any number of addresses in one run with a single look-up.
struct PageEntry {
  uint32_t before = 0; ///< Valid pages below this one.
  uint32_t after = 0;  ///< Valid pages from this one up, itself included.
};

/// Safe to use from several threads.
class Memory {
public:
  static constexpr unsigned pageBits = 12;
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

  /// Memory in the arena, aligned to 512 bytes at least, with unspecified contents if it is less
  /// than a region, and else zeros. Throws Error{OutOfMemory}. What is `shareable` lies in regions
  /// with nothing that is not.
  std::byte* allocate(size_t bytes, size_t alignment = 512, bool shareable = false);
  /// `start` came from `allocate` or `reserve`, and no running kernel uses it.
  void release(std::byte* start);

  /// Moves the region of a shareable allocation into a file that other processes can map. Nothing
  /// may write to the region meanwhile. Throws Error{OutOfMemory}.
  FilePlace share(const std::byte* start);
  /// Empty until its region has been shared.
  std::optional<FilePlace> fileOf(const std::byte* start) const;

  /// Addresses with no memory behind them. Within those, the four calls below take ranges that
  /// start on a region's boundary, and round them up to one. Throws Error{OutOfMemory}.
  std::byte* reserve(size_t bytes, size_t alignment = regionBytes);
  /// Puts the start of a file there, or else zeros, for the host to use. Throws Error{OutOfMemory}.
  void map(std::byte* start, size_t bytes, int file = -1);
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

  struct State;
  std::unique_ptr<State> state_;
  const PageEntry* pages_ = nullptr;
};

} // namespace heddle::machine
