#include "gpu/modules/waiters.h"

#include "gpu/patience.h"
#include "gpu/real_driver.h"

#include <algorithm>
#include <chrono>
#include <mutex>

namespace heddle::gpu {
namespace {

using namespace std::chrono_literals;

bool readsSignal(const ptx::Instruction& instruction) {
  const std::optional<ptx::Space> space = spaceOf(instruction);
  return space != ptx::Space::Shared && space != ptx::Space::Local &&
         (instruction.opcode == "atom" || loadsAfresh(instruction));
}

/// A function counts as if it were called in a loop.
bool mayWaitIn(ptx::FunctionSymbol routine) {
  const ptx::Body& body = routine.module->body(*routine.entity);
  std::map<std::string_view, size_t> labels;
  std::map<std::string_view, size_t> results; // Compilers write `atom` where `red` would do.
  std::optional<size_t> signal;
  for (size_t index = 0; index < body.size(); ++index) {
    if (const auto* label = std::get_if<ptx::Label>(&body[index])) labels[label->name] = index;
    const auto* instruction = std::get_if<ptx::Instruction>(&body[index]);
    if (instruction == nullptr || instruction->operands.empty()) continue;
    for (const ptx::Operand& operand : std::span(instruction->operands).subspan(1))
      forEachName(operand, [&](const ptx::Operand& name) {
        if (const auto read = results.find(name.name); read != results.end())
          signal = std::max(signal.value_or(0), read->second);
      });
    if (readsSignal(*instruction))
      forEachName(instruction->operands[0],
                  [&](const ptx::Operand& name) { results[name.name] = index; });
    const auto target = labels.find(instruction->operands[0].name);
    if (instruction->opcode == "bra" && target != labels.end() && signal > target->second)
      return true;
  }
  return signal && !routine->isKernel;
}

/// For each stream that has had a waiter, an event that follows the last.
struct Waiters {
  std::mutex mutex;
  std::map<std::pair<unsigned long long, unsigned long long>, CUevent> events;
};

Waiters& waiters() {
  static auto* const all = new Waiters; // Programs launch kernels from global destructors.
  return *all;
}

/// Heddle's own driver loads a module without waiting.
bool loadingWaits() {
  static const bool waits = realSymbol("heddleNoteErrorV1") == nullptr;
  return waits;
}

} // namespace

bool mayWait(const Excerpt& excerpt) {
  return std::ranges::any_of(excerpt.parts, mayWaitIn, &Excerpt::Part::symbol);
}

void launchedWaiter(const Queue& queue) {
  if (!loadingWaits()) return;
  const std::lock_guard lock(waiters().mutex);
  CUevent& event = waiters().events[{queue.context.id, queue.id}];
  if (event == nullptr) HEDDLE_REAL(cuEventCreate)(&event, CU_EVENT_DISABLE_TIMING);
  if (event != nullptr) HEDDLE_REAL(cuEventRecord)(event, queue.stream);
}

void requireNoWaiter(const Queue& queue) {
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(waiters().mutex);
  const auto events = waiters().events;
  lock.unlock();
  for (const auto& [key, event] : events) {
    if (key.first != queue.context.id || event == nullptr) continue;
    // One that is ahead in the same stream could be waiting only for the host's next step.
    const auto patience = key.second == queue.id ? 10s : 500ms;
    const auto hasEnded = [last = event] {
      return HEDDLE_REAL(cuEventQuery)(last) != CUDA_ERROR_NOT_READY;
    };
    if (!awaitPatiently(hasEnded, start + patience - std::chrono::steady_clock::now()))
      throw Busy(ErrorKind::Unsupported,
                 "other work may have been waiting for it, and the driver loads probes only when "
                 "the GPU is idle; launch it once beforehand");
  }
}

} // namespace heddle::gpu
