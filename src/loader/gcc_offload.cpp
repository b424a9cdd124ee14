#include "loader/gcc_offload.h"

#include "loader/loaded_object.h"
#include "loader/process.h"
#include "loader/symbol_changes.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdarg>
#include <span>
#include <utility>

namespace heddle::loader {
namespace {

using StartData = void(int device, size_t count, void** addresses, size_t* sizes, uint16_t* kinds);
using Allocate = void*(int device, size_t bytes);
using EndData = void();
using Parallel = void(int, void*, size_t, void**, size_t*, uint16_t*, ...);
using Target = void(int, void*, size_t, void**, size_t*, uint16_t*, unsigned, void**, void**);
using Register = void(unsigned version, const void* table, int device, const void* image);

/// A stack of numbers for each thread, without thread-local storage.
class Stacks {
public:
  void push(size_t number) {
    lock();
    if (size_ == entries_.size()) process.stop({"too many data regions are open to check them"});
    entries_[size_++] = {__builtin_thread_pointer(), number};
    busy_.clear();
  }

  /// Zero if this thread's is empty.
  size_t pop() {
    lock();
    size_t at = size_, number = 0;
    while (at > 0 && entries_[at - 1].first != __builtin_thread_pointer()) --at;
    if (at > 0) {
      number = entries_[at - 1].second;
      for (; at < size_; ++at) entries_[at - 1] = entries_[at];
      --size_;
    }
    busy_.clear();
    return number;
  }

private:
  void lock() {
    while (busy_.test_and_set()) __builtin_ia32_pause();
  }

  std::atomic_flag busy_;
  std::array<std::pair<void*, size_t>, 1 << 14> entries_{};
  size_t size_ = 0;
};

constinit Stacks arrayBytes; ///< Of the array that is being given its region.
constinit Allocate* allocateOnDevice = nullptr;

/// The runtime asks for room to align the array, which would hide a short overrun. The driver's
/// allocations are aligned already.
void* allocate(int device, size_t bytes) {
  constexpr size_t driversAlignment = 256;
  const size_t needed = arrayBytes.pop();
  const bool isPadded = needed != 0 && bytes - needed < driversAlignment;
  return allocateOnDevice(device, isPadded ? needed : bytes);
}

/// A construct's data clauses. The low byte of a kind says what to do.
struct Clauses {
  size_t count;
  void** addresses;
  size_t* sizes;
  uint16_t* kinds;

  static constexpr uint8_t directions = 3, descriptor = 5, structure = 28, implicit = 96;

  /// It is mapped, and perhaps copied, unless it is there already.
  bool isPlain(size_t i) const {
    const uint8_t manner = kinds[i] & ~directions;
    return (manner == 0 || manner == implicit) && sizes[i] != 0;
  }

  /// A pointer within data that is there already would not be translated.
  bool concerns(size_t other, size_t i) const {
    const uint8_t kind = kinds[other];
    if (other == i || (kind >= 13 && kind <= 15)) return false; // Values, and mere look-ups.
    const size_t bytes = (kind & 12) == 0 || kind == descriptor ? sizes[other] : 1;
    const auto start = reinterpret_cast<uintptr_t>(addresses[i]),
               otherStart = reinterpret_cast<uintptr_t>(addresses[other]);
    return otherStart - start < sizes[i] || start - otherStart < bytes;
  }

  /// Returns how many regions it has opened.
  size_t openEach(StartData* start, int device) const {
    size_t opened = 0;
    for (size_t i = 0; i < count; ++i) {
      // The members that follow keep their distances.
      if ((kinds[i] & 0xdf) == structure) {
        i += sizes[i];
        continue;
      }
      bool isAlone = isPlain(i);
      for (size_t other = 0; isAlone && other < count; ++other) isAlone = !concerns(other, i);
      if (!isAlone) continue;
      arrayBytes.push(sizes[i]);
      start(device, 1, addresses + i, sizes + i, kinds + i);
      arrayBytes.pop();
      ++opened;
    }
    return opened;
  }
};

/// The data regions of OpenACC, or of OpenMP.
struct DataCalls {
  StartData* start = nullptr;
  EndData* end = nullptr;
  Stacks open; ///< How many regions have been put around each of the program's own.

  void close(size_t opened) const {
    for (; opened > 0; --opened) end();
  }
};

constinit DataCalls openAcc, openMp;
constinit Parallel* runParallel = nullptr;
constinit Target* runTarget = nullptr;
constinit Register *registerImage = nullptr, *unregisterImage = nullptr;

/// Each starts with the two ends of a list of the functions that have been compiled for the GPU.
constinit std::array<std::atomic<const void*>, 64> tables{};

template <DataCalls& calls>
void startData(int device, size_t count, void** addresses, size_t* sizes, uint16_t* kinds) {
  calls.open.push(Clauses{count, addresses, sizes, kinds}.openEach(calls.start, device));
  calls.start(device, count, addresses, sizes, kinds);
}

template <DataCalls& calls> void endData() { calls.close(1 + calls.open.pop()); }

// The arguments after the clauses are tags, each followed by its operands, up to a zero.
void parallel(int flags, void* body, size_t count, void** addresses, size_t* sizes, uint16_t* kinds,
              ...) {
  constexpr unsigned dimensions = 1, async = 2, operandFollows = 0xffff;
  std::array<unsigned, 64> words{};
  bool isAlone = true;
  va_list rest;
  va_start(rest, kinds);
  for (size_t at = 0; (words[at] = va_arg(rest, unsigned)) != 0;) {
    const unsigned code = words[at] >> 28, operand = words[at] & 0xffff;
    unsigned more = operand;
    if (code == dimensions) more = (operand & 1) + (operand >> 1 & 1) + (operand >> 2 & 1);
    if (code == async) more = operand == operandFollows;
    if (++at + more >= words.size()) process.stop({"a wait clause is too long to check"});
    for (; more > 0; --more) words[at++] = va_arg(rest, unsigned);
    // The copies of our regions would not keep their place in the queues.
    isAlone &= code == dimensions;
  }
  va_end(rest);

  const size_t opened =
      isAlone ? Clauses{count, addresses, sizes, kinds}.openEach(openAcc.start, flags) : 0;
  [&]<size_t... Index>(std::index_sequence<Index...>) {
    runParallel(flags, body, count, addresses, sizes, kinds, words[Index]...);
  }(std::make_index_sequence<words.size()>());
  openAcc.close(opened);
}

/// Any other body runs on the host, whose results our regions would then overwrite.
bool isOffloaded(void* body) {
  return std::ranges::any_of(tables, [&](const void* table) {
    const auto* ends = static_cast<void* const* const*>(table);
    return ends && std::find(ends[0], ends[1], body) != ends[1];
  });
}

void target(int device, void* body, size_t count, void** addresses, size_t* sizes, uint16_t* kinds,
            unsigned flags, void** depends, void** arguments) {
  const bool isAlone = flags == 0 && !depends && isOffloaded(body);
  const size_t opened =
      isAlone ? Clauses{count, addresses, sizes, kinds}.openEach(openMp.start, device) : 0;
  runTarget(device, body, count, addresses, sizes, kinds, flags, depends, arguments);
  openMp.close(opened);
}

template <bool adds>
void noteImage(unsigned version, const void* table, int device, const void* image) {
  constexpr int nvidia = 5;
  for (std::atomic<const void*>& slot : tables) {
    const void* before = adds ? nullptr : table;
    if (device != nvidia || slot.compare_exchange_strong(before, adds ? table : nullptr)) break;
  }
  (adds ? registerImage : unregisterImage)(version, table, device, image);
}

} // namespace

void separateArrays(const link_map& object) {
  // Python's wheels bring copies under other names, which offload nothing.
  const std::string_view soname = LoadedObject(object).soname();
  const bool isPlugin = soname == "libgomp-plugin-nvptx.so.1";
  if ((!isPlugin && soname != "libgomp.so.1") ||
      environmentValue(process.environment, "HEDDLE_CHECK_DIR=").empty())
    return;
  const MappedFile mapped(process.fileOf(object));
  const ElfFile file(mapped.bytes());
  if (isPlugin) return intercept(object, file, "GOMP_OFFLOAD_alloc", allocate, allocateOnDevice);
  intercept(object, file, "GOACC_data_start", startData<openAcc>, openAcc.start);
  intercept(object, file, "GOACC_data_end", endData<openAcc>, openAcc.end);
  intercept(object, file, "GOACC_parallel_keyed", parallel, runParallel);
  intercept(object, file, "GOMP_target_data_ext", startData<openMp>, openMp.start);
  intercept(object, file, "GOMP_target_end_data", endData<openMp>, openMp.end);
  intercept(object, file, "GOMP_target_ext", target, runTarget);
  intercept(object, file, "GOMP_offload_register_ver", noteImage<true>, registerImage);
  intercept(object, file, "GOMP_offload_unregister_ver", noteImage<false>, unregisterImage);
}

} // namespace heddle::loader
