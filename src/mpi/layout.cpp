#include "mpi/layout.h"

#include "base/bits.h"
#include "base/error.h"

#include <algorithm>
#include <climits>
#include <cstring>
#include <sys/mman.h>

namespace heddle::mpi {
namespace {

constexpr size_t pageBytes = 4096;

/// Zeros, which take no room until they are written.
auto mapZeros(size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    fail(ErrorKind::OutOfMemory, "there is no room to lay out a datatype that spans {} bytes",
         bytes);
  madvise(start, bytes, MADV_NOHUGEPAGE);
  const auto unmap = [bytes](char* mapped) { munmap(mapped, bytes); };
  return std::unique_ptr<char, decltype(unmap)>(static_cast<char*>(start), unmap);
}

} // namespace

Reach::Reach(Type type) {
  Aint bytes = 0;
  HEDDLE_PMPI(int, Type_get_true_extent, type, &begin, &bytes);
  end = begin + bytes;
}

Layout::Layout(Type type) {
  Aint lowest = 0;
  HEDDLE_PMPI(int, Type_size_x, type, &size_);
  HEDDLE_PMPI(int, Type_get_extent, type, &lowest, &extent_);
  const Reach reach(type);
  const uint64_t span = reach.end - reach.begin;
  if (size_ == 0) return;
  if (size_ == span)
    runs_ = {{reach.begin, span}};
  else if (size_ <= INT_MAX)
    findRuns(type, reach);
  else
    fail(ErrorKind::Unsupported, "a datatype of 2 GiB or more cannot have gaps; send it in parts");
}

// MPI itself shows where the bytes go, however the type was put together.
void Layout::findRuns(Type type, Reach reach) {
  const size_t pages = ceilDiv(static_cast<size_t>(reach.end - reach.begin), pageBytes);
  const auto marked = mapZeros(pages * pageBytes);
  const std::vector<char> ones(size_, 1);
  int position = 0;
  HEDDLE_PMPI(int, Unpack, ones.data(), static_cast<int>(size_), &position,
              reinterpret_cast<uintptr_t>(marked.get()) - reach.begin, 1, type, self());

  std::vector<unsigned char> isTouched(pages, 1);
  mincore(marked.get(), pages * pageBytes, isTouched.data());
  for (size_t page = 0; page < pages; ++page) {
    if ((isTouched[page] & 1) == 0) continue;
    const char *next = marked.get() + page * pageBytes, *const end = next + pageBytes;
    while ((next = static_cast<const char*>(std::memchr(next, 1, end - next))) != nullptr) {
      const Aint offset = reach.begin + (next - marked.get());
      const uint64_t bytes = std::find(next, end, 0) - next;
      if (!runs_.empty() && runs_.back().offset + static_cast<Aint>(runs_.back().bytes) == offset)
        runs_.back().bytes += bytes;
      else
        runs_.push_back({offset, bytes});
      next += bytes;
    }
  }
}

void Layout::addStripes(std::vector<Stripe>& stripes, uint64_t address, int64_t count) const {
  if (count <= 0) return;
  if (extent_ < 0) address += (count - 1) * extent_;
  const uint64_t pitch = std::abs(extent_);
  for (const auto& [offset, bytes] : runs_) {
    const auto runs = static_cast<uint64_t>(count);
    stripes.push_back(bytes >= pitch ? Stripe{address + offset, (runs - 1) * pitch + bytes}
                                     : Stripe{address + offset, bytes, runs, pitch});
  }
}

} // namespace heddle::mpi
