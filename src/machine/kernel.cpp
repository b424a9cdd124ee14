#include "machine/kernel.h"

#include "ir/runtime_calls.h"
#include "isa/function_pointers.h"
#include "isa/lower.h"
#include "machine/executable.h"
#include "machine/float_environment.h"
#include "machine/observer.h"
#include "machine/register_estimate.h"
#include "machine/variables.h"

namespace heddle::machine {
namespace {

void noteServices(const ir::Function& function, KernelResources& resources) {
  function.forEach([&](ir::BlockId, ir::Value value) {
    const ir::Inst& inst = function[value];
    if (inst.op != ir::Op::Call) return;
    const auto service = inst.kind<ir::Service>();
    resources.prints |= service == ir::Service::Printf;
    resources.usesHeap |= service == ir::Service::Runtime &&
                          inst.optionsAs<ir::RuntimeCall>() <= ir::RuntimeCall::CudaFree;
  });
}

} // namespace

struct Kernel::State {
  std::shared_ptr<Variables> variables;
  std::mutex mutex;
  std::unique_ptr<Executable> executable, instrumented;
  std::unique_ptr<Instrumentation> instrumentation;
  KernelResources resources;
  std::map<uint64_t, std::shared_ptr<Kernel>> descendants;

  std::unique_ptr<Executable> load(isa::LoweredKernel lowered) const {
    std::vector<uint64_t> addresses;
    addresses.reserve(lowered.symbols.size());
    for (const ptx::VariableSymbol symbol : lowered.symbols)
      addresses.push_back(reinterpret_cast<uint64_t>(variables->addressOf(symbol)));
    return std::make_unique<Executable>(std::move(lowered.function), std::move(addresses));
  }
};

Kernel::Kernel(std::shared_ptr<Variables> variables, ptx::FunctionSymbol entry)
    : entry_(entry), parameters_(isa::layOutParameters(*entry.entity)),
      state_(std::make_unique<State>()) {
  state_->variables = std::move(variables);
}

Kernel::~Kernel() = default;

const ptx::Program& Kernel::program() const { return state_->variables->program(); }

uint64_t Kernel::deviceString(std::string_view text) {
  return reinterpret_cast<uint64_t>(state_->variables->addressOf(text));
}

std::shared_ptr<Kernel> kernelAt(const std::shared_ptr<Kernel>& root, uint64_t address) {
  Kernel::State& state = *root->state_;
  const ptx::FunctionSymbol entry = isa::functionAt(state.variables->program(), address);
  if (!entry || !entry->isKernel || !entry->isDefined()) return nullptr;
  if (entry.entity == root->entry_.entity) return root;
  const std::lock_guard lock(state.mutex);
  std::shared_ptr<Kernel>& kernel = state.descendants[address];
  if (!kernel) kernel = std::make_shared<Kernel>(state.variables, entry);
  return kernel;
}

KernelResources Kernel::resources() {
  executable();
  return state_->resources;
}

Executable& Kernel::executable() {
  const std::lock_guard lock(state_->mutex);
  if (state_->executable) return *state_->executable;

  const DefaultFloatEnvironment environment;
  isa::LoweredKernel lowered = isa::lowerKernel(state_->variables->program(), entry_);
  KernelResources resources{.sharedBytes = lowered.function.sharedBytes,
                            .localBytes = lowered.function.localBytes,
                            .registers = estimateRegisters(lowered.function)};
  noteServices(lowered.function, resources);
  for (const ptx::VariableSymbol symbol : lowered.symbols)
    if (symbol->space == ptx::Space::Const) resources.constantBytes += symbol->bytes();
  state_->resources = resources;
  state_->executable = state_->load(std::move(lowered));
  return *state_->executable;
}

std::pair<Executable&, Instrumentation&> Kernel::executable(Observer& tool) {
  const std::lock_guard lock(state_->mutex);
  if (!state_->instrumented) {
    const DefaultFloatEnvironment environment;
    isa::LoweredKernel lowered = isa::lowerKernel(state_->variables->program(), entry_, true);
    state_->instrumentation = tool.instrument(*this, lowered.function);
    state_->instrumented = state_->load(std::move(lowered));
  }
  return {*state_->instrumented, *state_->instrumentation};
}

} // namespace heddle::machine
