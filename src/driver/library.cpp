#include "driver/library.h"

#include "driver/context.h"
#include "driver/driver.h"

#include <algorithm>

namespace heddle::driver {

namespace {

bool hasManagedVariables(const ptx::Program& program) {
  return std::ranges::any_of(program.modules(), [](const auto& module) {
    return std::ranges::any_of(module->variables(), &ptx::Variable::managed);
  });
}

} // namespace

void Library::unload() {
  Driver& driver = Driver::get();
  const std::lock_guard lock(mutex_);
  for (const auto& [name, handle] : kernels_) driver.kernels.remove(handle);
  for (const auto& [context, handle] : modules_)
    if (const auto module = driver.modules.find(handle)) module->unload();
  kernels_.clear();
  managed_.reset();
}

std::shared_ptr<Module> Library::moduleIn(Context& context) {
  const std::lock_guard lock(mutex_);
  CUmodule& handle = modules_[context.handle()];
  auto module = Driver::get().modules.find(handle);
  if (!module) {
    module = Module::load(context, program_, managed_.get());
    if (!managed_ && hasManagedVariables(*program_)) managed_ = module;
    handle = module->handle();
  }
  return module;
}

CUkernel Library::kernel(std::string_view name) {
  const std::lock_guard lock(mutex_);
  if (const auto found = kernels_.find(name); found != kernels_.end()) return found->second;
  const ptx::FunctionSymbol entry = program_->function(name);
  require(entry && entry->isKernel, CUDA_ERROR_NOT_FOUND);
  auto kernel = std::make_shared<LibraryKernel>(shared_from_this(), name);
  return kernels_.emplace(name, Driver::get().kernels.add(std::move(kernel))).first->second;
}

std::shared_ptr<Function> LibraryKernel::functionIn(Context& context) {
  const std::lock_guard lock(mutex_);
  CUfunction& handle = functions_[context.handle()];
  auto function = Driver::get().functions.find(handle);
  if (!function) {
    function = library_->moduleIn(context)->function(name_);
    for (const auto& [which, value] : attributes_[context.device().ordinal()])
      function->setAttribute(which, value);
    handle = function->handle();
  }
  return function;
}

void LibraryKernel::setAttribute(const Device& device, CUfunction_attribute which, int value) {
  functionIn(*device.primary())->setAttribute(which, value); // Refuses a bad value.
  const std::lock_guard lock(mutex_);
  attributes_[device.ordinal()][which] = value;
  for (const auto& [context, handle] : functions_) {
    const auto function = Driver::get().functions.find(handle);
    if (function && &function->context().device() == &device) function->setAttribute(which, value);
  }
}

std::shared_ptr<Function> functionFor(CUfunction handle, Context& context) {
  const Driver& driver = Driver::get();
  if (auto function = driver.functions.find(handle)) return function;
  return driver.kernels.get(reinterpret_cast<CUkernel>(handle))->functionIn(context);
}

} // namespace heddle::driver
