#include "gpu/modules/twin.h"

#include "base/bits.h"
#include "gpu/modules/form.h"
#include "gpu/modules/instance.h"
#include "gpu/modules/stack.h"
#include "gpu/modules/waiters.h"
#include "machine/register_limit.h"
#include "ptx/assembly.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace heddle::gpu {
namespace {

/// As its author gave it. The assembler heeds launch bounds before -maxrregcount.
uint32_t ownRegisterLimit(ptx::FunctionSymbol kernel) {
  const ptx::Directive* limit = kernel->directive("maxnreg");
  if (limit != nullptr && !limit->values.empty()) return limit->values[0];
  if (machine::boundOnThreads(*kernel.entity)) return mostRegisters;
  return kernel.module->assembly()->maxRegisters.value_or(mostRegisters);
}

/// Threads get them in eights, and a multiprocessor is full of threads that have 32.
uint32_t roundedRegisters(uint32_t wanted) {
  return std::clamp<uint32_t>(alignUp(wanted, 8U), 32, mostRegisters);
}

} // namespace

struct Twin::State {
  State(std::shared_ptr<Kernel> kernel, const Draft& draft, uint32_t registers)
      : original(std::move(kernel)), limits(original->context.device), halves(draft.halves()),
        layout(draft.layout()), name(draft.excerpt().nameOf(original->entry.entity)),
        globals(draft.excerpt().globals), isWaiter(mayWait(draft.excerpt())),
        hasOpenStack(draft.excerpt().hasOpenStack()),
        wantedRegisters(std::min(roundedRegisters(registers), ownRegisterLimit(original->entry))) {
    for (const ptx::VariableSymbol variable : draft.variables())
      if (variable->space == ptx::Space::Const && variable->bytes() != 0)
        constants.emplace_back(variable, draft.excerpt().nameOf(variable.entity));
  }

  struct Plan {
    Form* form = nullptr;
    uint32_t room = 0;
  };

  uint64_t addressOf(ptx::VariableSymbol variable) const {
    return original->instance->findOrCopy(*original->program, variable);
  }

  Form& formWith(uint32_t registers, const Queue& queue) {
    if (const auto found = forms.find(registers); found != forms.end()) return found->second;
    while (addresses.size() < globals.size())
      addresses.push_back(addressOf(globals[addresses.size()]));
    std::vector<Constant> sources;
    sources.reserve(constants.size());
    for (const auto& [variable, renamed] : constants)
      sources.push_back(
          {renamed, addressOf(variable), variable->bytes(), original->addressOf(variable) != 0});
    const std::string limit =
        registers < mostRegisters ? fmt::format(".maxnreg {}\n", registers) : "";
    return forms
        .try_emplace(registers, *original, queue, halves.first + limit + halves.second, name,
                     std::move(sources), limits)
        .first->second;
  }

  Plan choose(const Demand& demand, const Queue& queue) {
    const uint32_t registers = std::min(registersFor(demand, limits), wantedRegisters);
    // One with far fewer would fit, but would spill.
    for (auto& [limit, form] : forms)
      if (const auto room = form.roomFor(demand); room && limit * 2 >= std::min(registers, 128U))
        return {&form, *room};
    Form& form = formWith(registers, queue);
    if (const auto room = form.roomFor(demand)) return {&form, *room};
    fail(ErrorKind::Unsupported, "with probes, {} would not fit on the GPU",
         demand.blocks > 1 ? "all its blocks at once" : "its block");
  }

  std::optional<Plan> plan(const Launch& launch) {
    if (original->isUnloaded()) fail(ErrorKind::Unsupported, "it has been unloaded");
    const std::optional<Demand> demand = demandOf(launch, *original, limits, isWaiter);
    if (!demand) return std::nullopt;
    const std::lock_guard lock(mutex);
    if (const auto found = plans.find(*demand); found != plans.end()) return found->second;
    if (const auto found = refusals.find(*demand); found != refusals.end()) throw found->second;
    try {
      return plans[*demand] = choose(*demand, launch.queue);
    } catch (const Busy&) {
      throw;
    } catch (const Error& error) {
      throw refusals.try_emplace(*demand, ErrorKind::Unsupported, error.what()).first->second;
    }
  }

  const std::shared_ptr<Kernel> original;
  const Limits limits;
  const std::pair<std::string, std::string> halves;
  const AddedLayout layout;
  const std::string name;
  const std::vector<ptx::VariableSymbol> globals;
  std::vector<std::pair<ptx::VariableSymbol, std::string>> constants;
  const bool isWaiter, hasOpenStack;
  const uint32_t wantedRegisters;

  std::mutex mutex;
  std::vector<uint64_t> addresses;                ///< Of `globals`, once there is a form.
  std::map<uint32_t, Form, std::greater<>> forms; ///< By their limit on registers.
  std::map<Demand, Plan> plans;
  std::map<Demand, Error> refusals;
};

Twin::Twin(std::shared_ptr<Kernel> original, const Draft& draft, uint32_t registers)
    : state_(std::make_unique<State>(std::move(original), draft, registers)) {}

// Its modules go with the original's, as unloading one would wait for running kernels.
Twin::~Twin() = default;

std::optional<uint32_t> Twin::prepare(const Launch& launch) {
  const std::optional<State::Plan> plan = state_->plan(launch);
  if (!plan) return std::nullopt;
  try {
    plan->form->reserveFor(launch.queue);
    if (state_->hasOpenStack) enlargeStack(launch.queue);
  } catch (const Error& error) {
    throw Error(ErrorKind::Unsupported, error.what());
  }
  return plan->room;
}

CUresult Twin::launch(const Launch& launch, const Arguments& arguments) try {
  const std::optional<State::Plan> plan = state_->plan(launch);
  const AddedLayout& layout = state_->layout;
  const isa::ParameterLayout& own = state_->original->parameters;
  const std::span<const uint64_t> variables =
      arguments.variables.empty() ? state_->addresses : arguments.variables;
  if (!plan || arguments.own.size() < own.bytes || arguments.added.size() > layout.addresses ||
      variables.size() != state_->globals.size())
    return CUDA_ERROR_INVALID_VALUE;

  std::vector<std::byte> added(layout.bytes);
  std::ranges::copy(arguments.added, added.begin());
  std::ranges::copy(std::as_bytes(variables), added.begin() + layout.addresses);
  std::memcpy(&added[layout.dynamicSharedBytes], &launch.dynamicSharedBytes, sizeof(uint32_t));
  // One by one, so that it is for the driver to say where each lies.
  std::vector<void*> parameters;
  parameters.reserve(own.slots.size() + 1);
  for (const auto& slot : own.slots)
    parameters.push_back(const_cast<std::byte*>(arguments.own.data()) + slot.offset);
  parameters.push_back(added.data());

  const CUresult result = plan->form->launch(
      launch, launch.dynamicSharedBytes + arguments.extraSharedBytes, parameters.data());
  if (result == CUDA_SUCCESS && state_->isWaiter) launchedWaiter(launch.queue);
  return result;
} catch (const Error&) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

uint64_t Twin::addressOf(ptx::VariableSymbol variable) {
  const bool isInMemory =
      variable->space == ptx::Space::Global || variable->space == ptx::Space::Const;
  return isInMemory ? state_->addressOf(variable) : 0;
}

} // namespace heddle::gpu
