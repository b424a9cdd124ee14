// Loads and stores, a lane at a time.
#include "machine/addressing.h"

#include <atomic>

#ifdef __SANITIZE_THREAD__
// NOLINTBEGIN(readability-identifier-naming): ThreadSanitizer's. They cover writes too.
extern "C" void AnnotateIgnoreReadsBegin(const char* file, int line);
extern "C" void AnnotateIgnoreReadsEnd(const char* file, int line);
// NOLINTEND(readability-identifier-naming)
#endif

namespace heddle::machine {
namespace {

/// Outside local memory the whole access is one move, so that a flag and its value cannot tear.
template <class T, size_t count, bool isLoad> bool transfer(const Operation& operation) {
  constexpr size_t bytes = sizeof(T) * count, word = std::min<size_t>(bytes, 4);
  const auto move = [](std::byte* memory, void* held, size_t size) {
    if constexpr (isLoad)
      std::memcpy(held, memory, size);
    else
      std::memcpy(memory, held, size);
  };
  for (LaneMask rest = operation.lanes; rest; rest &= rest - 1) {
    const auto lane = static_cast<unsigned>(std::countr_zero(rest));
    const Location location = locateAccess(operation, lane, bytes);
    if (!location.start) return false;
    T elements[count];
    if constexpr (!isLoad)
      for (size_t i = 0; i < count; ++i) elements[i] = operation.operands[1 + i]->get<T>(lane);
    if (location.space != ir::Space::Local)
      move(location.start, elements, bytes);
    else
      for (size_t i = 0; i < bytes / word; ++i)
        move(location.start + i * localWordStride,
             reinterpret_cast<std::byte*>(elements) + i * word, word);
    if constexpr (isLoad)
      for (size_t i = 0; i < count; ++i) operation.results[i]->set(lane, elements[i]);
  }
  return true;
}

template <class T, bool isLoad> bool transfer(const Operation& operation, size_t count) {
  switch (count) {
  case 1: return transfer<T, 1, isLoad>(operation);
  case 2: return transfer<T, 2, isLoad>(operation);
  case 4: return transfer<T, 4, isLoad>(operation);
  default: return transfer<T, 8, isLoad>(operation);
  }
}

template <bool isLoad> bool transfer(const Operation& operation, size_t count) {
  switch (operation.block.function->elementType(operation.inst)) {
  case ir::Type::I8: return transfer<uint8_t, isLoad>(operation, count);
  case ir::Type::I16: return transfer<uint16_t, isLoad>(operation, count);
  case ir::Type::I32: return transfer<uint32_t, isLoad>(operation, count);
  default: return transfer<uint64_t, isLoad>(operation, count);
  }
}

/// A program races with its volatile, acquiring and releasing accesses on purpose, so
/// ThreadSanitizer sees only its plain ones. A suppression would not do: it needs the access's
/// stack, which is lost when a kernel spins.
template <bool isLoad> bool transferAsMeant(const Operation& operation, size_t count) {
#ifdef __SANITIZE_THREAD__
  if (operation.inst.ordered) {
    AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
    const bool done = transfer<isLoad>(operation, count);
    AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
    return done;
  }
#endif
  return transfer<isLoad>(operation, count);
}

} // namespace

bool load(const Operation& operation) {
  const bool done = transferAsMeant<true>(operation, operation.inst.count);
  if (operation.inst.ordered) std::atomic_thread_fence(std::memory_order_acquire);
  return done;
}

bool store(const Operation& operation) {
  if (operation.inst.ordered) std::atomic_thread_fence(std::memory_order_release);
  return transferAsMeant<false>(operation, operation.inst.operands.size() - 1);
}

} // namespace heddle::machine
