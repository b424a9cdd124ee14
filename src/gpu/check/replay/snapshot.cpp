#include "gpu/check/replay/snapshot.h"

#include "base/demangle.h"
#include "base/error.h"
#include "gpu/check/replay/recording.h"
#include "gpu/own_stream.h"
#include "gpu/real_driver.h"
#include "replay/limits.h"
#include "report/units.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace heddle::gpu {
namespace {

using check::RegionKind;

/// Each costs a call to the driver.
constexpr size_t mostRanges = 4096;

std::vector<uint64_t> sortedWordsOf(std::span<const std::byte> arguments) {
  std::vector<uint64_t> words(arguments.size() / sizeof(uint64_t));
  if (!words.empty()) std::memcpy(words.data(), arguments.data(), words.size() * sizeof(uint64_t));
  std::ranges::sort(words);
  return words;
}

/// Whether freeing it waits for all streams, and so for a copy that the program knows nothing of.
bool outlastsCopies(const check::Region& region) {
  if (region.kind != RegionKind::Device) return true;
  CUmemoryPool pool = nullptr;
  int isOrdinary = 0;
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
                                 CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE};
  void* values[] = {static_cast<void*>(&pool), &isOrdinary};
  return HEDDLE_REAL(cuPointerGetAttributes)(2, names, values, region.start) == CUDA_SUCCESS &&
         !pool && isOrdinary != 0;
}

} // namespace

Snapshot::Snapshot(const Launch& launch, const Replays::Candidate& candidate,
                   std::span<const ptx::VariableSymbol> variables, uint64_t mostBytes,
                   Allocations& allocations) {
  for (const ptx::VariableSymbol variable : variables) {
    const uint64_t address = candidate.kernel->addressOf(variable);
    if (address == 0 || variable->bytes() == 0) continue;
    const RegionKind kind = variable->managed ? RegionKind::Managed : RegionKind::Variable;
    add({address, variable->bytes(),
         variable->space == ptx::Space::Const ? RegionKind::Constant : kind,
         demangle(variable->name)});
    variables_.push_back({indexOf(*variable.module, *candidate.kernel->program),
                          std::string(variable->name), address});
  }
  addAllocations(launch, candidate, mostBytes);
  if (bytes_ > mostBytes)
    fail(ErrorKind::OutOfMemory,
         "its {} of memory is more than the {} that a replay on the CPU may have ({} raises the "
         "limit)",
         report::formatBytes(bytes_), report::formatBytes(mostBytes), replay::mebibytesVariable);
  if (bytes_ == 0) return;
  copies_ = allocations.makeShadow(bytes_, "replays on the CPU");
  if (!copies_) fail(ErrorKind::OutOfMemory, "the GPU has no room for a copy of its memory");
  copy(launch.queue);
}

void Snapshot::add(Range range) {
  const auto above = ranges_.lower_bound(range.start + range.bytes);
  if (above != ranges_.begin()) {
    const Range& below = std::prev(above)->second;
    if (below.start + below.bytes > range.start) return;
  }
  bytes_ += replay::roomFor(range.bytes);
  ranges_[range.start] = std::move(range);
}

// What an argument points to is needed. The rest may not be, and the replay will tell.
void Snapshot::addAllocations(const Launch& launch, const Replays::Candidate& candidate,
                              uint64_t mostBytes) {
  const auto addRegion = [this](const check::Region& region) {
    add({region.start, region.bytes, region.kind, region.name, region.allocatedAt});
  };
  const std::vector<uint64_t> words = sortedWordsOf(candidate.arguments);
  std::vector<const check::Region*> others;
  for (const Allocations::Pointer& allocation : candidate.memory) {
    const check::Region& region = *allocation->region;
    if (region.freed || region.bytes == 0) continue;
    const auto word = std::ranges::lower_bound(words, region.start);
    if (word != words.end() && *word < region.end())
      addRegion(region);
    else if (allocation->context == launch.queue.context)
      others.push_back(&region);
  }
  std::ranges::sort(others, {}, &check::Region::bytes);
  for (const check::Region* region : others) {
    isPartial_ =
        bytes_ + replay::roomFor(region->bytes) > mostBytes || ranges_.size() >= mostRanges;
    if (isPartial_) return;
    if (outlastsCopies(*region)) addRegion(*region);
  }
}

// One that the driver will not copy, such as a mapping with no access, is left out.
void Snapshot::copy(const Queue& queue) {
  uint64_t to = copies_->address;
  for (auto each = ranges_.begin(); each != ranges_.end();) {
    const Range& range = each->second;
    if (HEDDLE_REAL(cuMemcpyAsync)(to, range.start, range.bytes, queue.stream) == CUDA_SUCCESS) {
      to += replay::roomFor(range.bytes);
      ++each;
    } else if (std::ranges::count(variables_, range.start, &replay::Recording::Variable::address)) {
      fail(ErrorKind::System, "its variable `{}` cannot be copied", range.name);
    } else {
      each = ranges_.erase(each);
    }
  }
}

void Snapshot::describe(replay::Recording& recording) const {
  for (const auto& [start, range] : ranges_) recording.ranges.push_back(range);
  recording.variables = variables_;
  recording.isPartial = isPartial_;
}

void Snapshot::save(const std::filesystem::path& file) const {
  replay::requireRoom(file.parent_path(), bytes_);
  const auto failToWrite = [&] {
    fail(ErrorKind::System, "cannot write {}: {}", file.native(), std::strerror(errno));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(std::fopen(file.c_str(), "wbe"),
                                                               std::fclose);
  if (!output) failToWrite();
  // A child that is forked meanwhile would write what is in a buffer again.
  if (std::setvbuf(output.get(), nullptr, _IONBF, 0) != 0) failToWrite();
  const OwnStream stream;
  std::vector<char> piece;
  for (uint64_t done = 0; done < bytes_; done += piece.size()) {
    piece.resize(std::min<uint64_t>(bytes_ - done, 4 << 20));
    stream.fetch(piece.data(), copies_->address + done, piece.size(),
                 "fetch the memory for a replay");
    if (std::fwrite(piece.data(), 1, piece.size(), output.get()) != piece.size()) failToWrite();
  }
}

} // namespace heddle::gpu
