#include "loader/forwarding.h"

#include "loader/loaded_object.h"
#include "loader/process.h"

#include <array>
#include <atomic>

namespace heddle::loader {
namespace {

struct Slot : LazyTarget {
  std::array<char, 111> name{};
  Generation generation{};
};

// An open hash table. Every copy of the runtime in the process shares a name's slot, so loading and
// unloading libraries uses nothing up.
constinit std::array<Slot, 2048> slots;
constinit std::array<std::atomic<const link_map*>, 2> runtimes; // By generation.

int notSupported() {
  constexpr int cudaErrorNotSupported = 801;
  return cudaErrorNotSupported;
}

void* findTarget(LazyTarget& slot) {
  const std::string_view name = static_cast<Slot&>(slot).name.data();
  const Generation generation = static_cast<Slot&>(slot).generation;
  auto& runtime = runtimes[static_cast<size_t>(generation)];
  if (!runtime) runtime = &process.loadRuntime(generation);
  if (void* function = LoadedObject(*runtime).function(name)) return function;
  // The code that nvcc generates around kernels looks at no status.
  if (name.starts_with("__")) process.stop({"Heddle's CUDA runtime lacks ", name});
  sayError({"Heddle's CUDA runtime lacks ", name, "; the call returns cudaErrorNotSupported"});
  return reinterpret_cast<void*>(&notSupported);
}

} // namespace

extern "C" void heddleFirstCall();

extern "C" [[gnu::used]] void* heddleFillSlot(LazyTarget* slot) {
  return slot->target = slot->find(*slot);
}

void LazyTarget::findWith(Finder* finder) {
  find = finder;
  target = reinterpret_cast<void*>(&heddleFirstCall);
}

// What a slot holds at first. It gets the slot in r11, and keeps every argument register.
asm(R"(
  .pushsection .text
  .globl heddleFirstCall
  .hidden heddleFirstCall
  .type heddleFirstCall, @function
heddleFirstCall:
  .cfi_startproc
  .irp name, rax, rdi, rsi, rdx, rcx, r8, r9
  push %\name
  .cfi_adjust_cfa_offset 8
  .endr
  sub $128, %rsp
  .cfi_adjust_cfa_offset 128
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
  movups %xmm\index, 16 * \index(%rsp)
  .endr

  mov %r11, %rdi
  call heddleFillSlot
  mov %rax, %r11

  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
  movups 16 * \index(%rsp), %xmm\index
  .endr
  add $128, %rsp
  .cfi_adjust_cfa_offset -128
  .irp name, r9, r8, rcx, rdx, rsi, rdi, rax
  pop %\name
  .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
  .cfi_endproc
  .size heddleFirstCall, . - heddleFirstCall
  .popsection
)");

namespace {

Slot* slotFor(std::string_view name, Generation generation) {
  const uint32_t hash = symbolHash(name);
  for (size_t probe = 0; probe < slots.size(); ++probe) {
    Slot& slot = slots[(hash + probe) % slots.size()];
    if (slot.name.data() == name && slot.generation == generation) return &slot;
    if (slot.name[0] != '\0') continue;
    if (name.size() >= slot.name.size()) return nullptr;
    __builtin_memcpy(slot.name.data(), name.data(), name.size());
    slot.generation = generation;
    slot.findWith(findTarget);
    return &slot;
  }
  return nullptr;
}

struct [[gnu::packed]] Jump {
  uint8_t loadR11[2] = {0x49, 0xbb}; // movabs $slot, %r11
  const LazyTarget* slot = nullptr;
  uint8_t jumpThroughR11[3] = {0x41, 0xff, 0x23}; // jmp *(%r11)
};
static_assert(sizeof(Jump) == jumpSize && offsetof(LazyTarget, target) == 0);

} // namespace

bool writeJump(char* code, std::string_view name, Generation generation) {
  const Jump jump{.slot = slotFor(name, generation)};
  if (jump.slot) __builtin_memcpy(code, &jump, sizeof jump);
  return jump.slot != nullptr;
}

} // namespace heddle::loader
