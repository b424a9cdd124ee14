#include "gpu/check/memory/addresses.h"

#include "base/error.h"
#include "check/host/imports.h"
#include "check/host/process_memory.h"
#include "gpu/nvidia_libraries.h"
#include "gpu/own_stream.h"
#include "gpu/real_driver.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace heddle::gpu {
namespace {

using check::RegionKind;

constexpr size_t markBytes = sizeof(uint64_t);

uint64_t* lastWordOf(void* block) {
  return static_cast<uint64_t*>(block) + malloc_usable_size(block) / markBytes - 1;
}

uint64_t markFor(const uint64_t* word) {
  return check::foreignMarkAt(reinterpret_cast<uint64_t>(word));
}

size_t withMark(size_t bytes) {
  return bytes > SIZE_MAX / 2 ? bytes : (bytes + 2 * markBytes - 1) / markBytes * markBytes;
}

void* marked(void* block) {
  if (block != nullptr) *lastWordOf(block) = markFor(lastWordOf(block));
  return block;
}

/// The driver also frees what the C library allocated for it.
bool unmark(void* block) {
  if (block == nullptr || malloc_usable_size(block) < markBytes) return false;
  uint64_t* word = lastWordOf(block);
  if (*word != markFor(word)) return false;
  explicit_bzero(word, markBytes);
  return true;
}

void* markedMalloc(size_t bytes) { return marked(std::malloc(withMark(bytes))); }

void* markedCalloc(size_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) return std::calloc(count, size);
  return marked(std::calloc(withMark(bytes), 1));
}

void* markedRealloc(void* block, size_t bytes) {
  unmark(block);
  return marked(std::realloc(block, bytes == 0 ? 0 : withMark(bytes)));
}

// Its contents would otherwise linger in the unwritten parts of the program's later blocks.
void markedFree(void* block) {
  constexpr size_t mostWiped = 4096;
  if (unmark(block)) explicit_bzero(block, std::min(malloc_usable_size(block), mostWiped));
  std::free(block);
}

} // namespace

std::optional<PointerFacts> askDriverAbout(uint64_t address) {
  PointerFacts facts;
  unsigned type = 0, isManaged = 0;
  std::array which = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                      CU_POINTER_ATTRIBUTE_BUFFER_ID,        CU_POINTER_ATTRIBUTE_CONTEXT};
  std::array<void*, which.size()> answers = {&type,
                                             &isManaged,
                                             &facts.range.start,
                                             &facts.range.bytes,
                                             &facts.bufferId,
                                             static_cast<void*>(&facts.context)};
  if (HEDDLE_REAL(cuPointerGetAttributes)(which.size(), which.data(), answers.data(), address) !=
          CUDA_SUCCESS ||
      type == 0 || address - facts.range.start >= facts.range.bytes)
    return std::nullopt;
  facts.kind = isManaged != 0               ? RegionKind::Managed
               : type == CU_MEMORYTYPE_HOST ? RegionKind::Pinned
                                            : RegionKind::Device;
  return facts;
}

// The system reads the mask before it finds the operation invalid, and so changes nothing.
bool hostCanRead(uint64_t address) {
  constexpr uint64_t maskBytes = 8;
  const uint64_t word = address / maskBytes * maskBytes;
  const int before = errno;
  const bool can = word != 0 && syscall(SYS_rt_sigprocmask, -1, word, nullptr, maskBytes) != 0 &&
                   errno != EFAULT;
  errno = before;
  return can;
}

bool isInNvidiaLibrary(uint64_t address) {
  dl_find_object found{};
  return _dl_find_object(reinterpret_cast<void*>(address), &found) == 0 &&
         isNvidiasLibrary(found.dlfo_link_map->l_name);
}

// An address that has gone back to the driver may be the host's by now.
bool RealAddressSpace::holds(uint64_t address) const {
  constexpr uint64_t reach = 4096;
  const check::Regions::Pointer inside = regions_.at(address);
  const check::Regions::Pointer region = inside ? inside : regions_.near(address, reach);
  if (!region || region->kind == RegionKind::Registered) return false;
  return (inside && !inside->freed) || !hostCanRead(address);
}

bool RealAddressSpace::read(const check::ProcessMemory& /*host*/, uint64_t address,
                            std::span<uint64_t> words) const {
  const std::optional<PointerFacts> facts = askDriverAbout(address);
  CUcontext current = nullptr;
  if (HEDDLE_REAL(cuCtxGetCurrent)(&current) != CUDA_SUCCESS) return false;
  if (!facts) { // Such as a variable whose module has gone.
    std::ranges::fill(words, 0);
    return true;
  }
  const InContext inside({.handle = facts->context ? facts->context : current});
  try {
    OwnStream().fetch(words.data(), address, words.size_bytes(), "read memory");
    return true;
  } catch (const Error&) {
    return false;
  }
}

void markHeapOf(const void* driverFunction) {
  const auto replace = [](std::string_view name, auto* function) {
    return check::Replacement{name, reinterpret_cast<void*>(function)};
  };
  // `free` comes first, so that no mark outlives its block.
  check::replaceImportsOf(driverFunction, std::array{replace("free", markedFree)});
  check::replaceImportsOf(driverFunction, std::array{replace("realloc", markedRealloc),
                                                     replace("malloc", markedMalloc),
                                                     replace("calloc", markedCalloc)});
}

} // namespace heddle::gpu
