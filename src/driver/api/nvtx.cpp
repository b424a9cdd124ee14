// The entry point through which NVTX passes a program's memory annotations to `heddle check`. The
// structures are those of version 0x0102 of NVTX's memory extension.
#include "check/host/suballocations.h"
#include "check/transfers.h"
#include "driver/checked_order.h"
#include "driver/context.h"
#include "driver/driver.h"

#include <algorithm>

using namespace heddle;
using namespace heddle::driver;
using check::Lifetimes;

namespace {

constexpr uint16_t memoryExtension = 1, knownVersion = 0x0102;
constexpr uint32_t ofAddresses = 1, forSuballocation = 1, asciiText = 1;

struct Extension {
  struct Table {
    size_t id, count;
    intptr_t* functions;
  };
  uint16_t nvtxVersion, bytes, id, version;
  size_t tableCount;
  const Table* tables;
};

struct Span {
  size_t bytes;
  uint64_t start;
};

struct Heap {
  uint32_t header, unused, usage, type;
  size_t spanBytes;
  const Span* span;
  uint32_t category, nameType;
  const char* name;
};

template <class Element> struct List {
  size_t count, stride;
  const std::byte* first;

  template <class Visit> void forEach(Visit visit) const {
    for (size_t i = 0; first != nullptr && i < count; ++i)
      visit(*reinterpret_cast<const Element*>(first + i * std::max(stride, sizeof(Element))));
  }
};

template <class Element> struct Batch {
  uint32_t header, type;
  List<Element> list;
};

struct NewParts {
  uint32_t header, type;
  uint64_t heap;
  List<Span> list;
  uint64_t* handles;
};

struct Name {
  uint32_t referenceType, textType;
  uint64_t start;
  const char* text;
  uint32_t category, unused;
};

template <class Body> void ifChecking(Body body) {
  guarded([&] {
    if (const auto& lifetimes = Driver::get().lifetimes) body(*lifetimes);
  });
}

/// An annotation applies to later work only, so earlier work has to end first. The program has not
/// synchronised by this. If the work does not end, the pool at `address` is no longer checked.
bool settle(Lifetimes& lifetimes, uint64_t address) {
  if (!lifetimes.checker().regions.at(address)) return false;
  if (awaitAllUnseen()) return true;
  check::endPool(lifetimes, address);
  lifetimes.checker().findings.log().notice(
      "a pool is no longer checked as one, as the GPU was still working when NVTX changed it");
  return false;
}

bool settlePool(Lifetimes& lifetimes, uint64_t address) {
  const auto outer = lifetimes.checker().regions.outermostAt(address);
  return outer && outer->isPool && settle(lifetimes, address);
}

// The handle of a heap or of a part is its address. Domains make no difference.

uint64_t registerHeap(const void* /*domain*/, const Heap* heap) {
  if (heap == nullptr || heap->type != ofAddresses || heap->span == nullptr) return 0;
  const auto [bytes, start] = *heap->span;
  if (heap->usage != forSuballocation) return start;
  ifChecking([&](Lifetimes& lifetimes) {
    if (settle(lifetimes, start)) check::beginPool(lifetimes, start, bytes);
  });
  return start;
}

void unregisterHeap(const void* /*domain*/, uint64_t heap) {
  ifChecking([&](Lifetimes& lifetimes) {
    if (settlePool(lifetimes, heap)) check::endPool(lifetimes, heap);
  });
}

void resetHeap(const void* /*domain*/, uint64_t heap) {
  ifChecking([&](Lifetimes& lifetimes) {
    if (settlePool(lifetimes, heap)) check::emptyPool(lifetimes, heap);
  });
}

void registerParts(const void* /*domain*/, const NewParts* parts) {
  if (parts == nullptr || parts->type != ofAddresses) return;
  parts->list.forEach([handle = parts->handles](Span span) mutable {
    if (handle != nullptr) *handle++ = span.start;
    ifChecking([&](Lifetimes& lifetimes) { check::beginPart(lifetimes, span.start, span.bytes); });
  });
}

template <class Element, class Body> void forEachIn(const Batch<Element>* batch, Body body) {
  if (batch == nullptr) return;
  ifChecking([&](Lifetimes& lifetimes) {
    batch->list.forEach([&](const Element& element) { body(lifetimes, element); });
  });
}

void resizeParts(const void* /*domain*/, const Batch<Span>* parts) {
  forEachIn(parts, [](Lifetimes& lifetimes, Span span) {
    if (settlePool(lifetimes, span.start)) check::resizePart(lifetimes, span.start, span.bytes);
  });
}

void unregisterParts(const void* /*domain*/, const Batch<uint64_t>* parts) {
  forEachIn(parts, [](Lifetimes& lifetimes, uint64_t start) {
    if (settlePool(lifetimes, start)) check::endPart(lifetimes, start);
  });
}

void nameRegions(const void* /*domain*/, const Batch<Name>* names) {
  forEachIn(names, [](Lifetimes& lifetimes, const Name& name) {
    if (name.textType == asciiText && name.text != nullptr && settle(lifetimes, name.start))
      check::nameRegion(lifetimes, name.start, name.text);
  });
}

void markWritten(const void* /*domain*/, CUstream /*stream*/, uint8_t /*perThread*/,
                 const Batch<Span>* spans) {
  forEachIn(spans, [](Lifetimes& lifetimes, Span span) {
    check::noteWritten(lifetimes.checker(), {span.start}, {span.bytes});
  });
}

void assignPermissions(const void* /*domain*/, const void* /*batch*/) {
  ifChecking([](Lifetimes& lifetimes) {
    lifetimes.checker().findings.log().notice("the permissions that NVTX assigns are not checked");
  });
}

} // namespace

extern "C" [[gnu::visibility("default")]] int
// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name.
InitializeInjectionNvtxExtension(const Extension* extension) {
  constexpr size_t markWrittenSlot = 16;
  if (extension->id != memoryExtension || extension->version != knownVersion ||
      extension->tableCount == 0 || extension->tables->count <= markWrittenSlot)
    return 0;
  const auto slotFor = [](auto* function) { return reinterpret_cast<intptr_t>(function); };
  intptr_t* slots = extension->tables->functions;
  std::ranges::copy(std::array{slotFor(registerHeap), slotFor(unregisterHeap), slotFor(resetHeap),
                               slotFor(registerParts), slotFor(resizeParts),
                               slotFor(unregisterParts), slotFor(nameRegions),
                               slotFor(assignPermissions)},
                    slots);
  slots[markWrittenSlot] = slotFor(markWritten);
  return 1;
}
