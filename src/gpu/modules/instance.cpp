#include "gpu/modules/instance.h"

#include "base/demangle.h"
#include "gpu/own_stream.h"
#include "gpu/real_driver.h"

#include <algorithm>
#include <utility>

namespace heddle::gpu {
namespace {

/// Each of several linked modules can have a private variable of one name, such as `$str`, and
/// there is no saying which of them the driver would give.
bool isAmbiguous(const ptx::Program& program, const ptx::Variable& variable) {
  if (variable.linkage != ptx::Linkage::Internal) return false;
  return std::ranges::count_if(program.modules(), [&](const auto& module) {
           return module->variable(variable.name) != nullptr;
         }) > 1;
}

} // namespace

uint64_t Instance::ask(const ptx::Variable& variable) const {
  const InContext inside(context_);
  const std::string name(variable.name);
  CUdeviceptr address = 0;
  size_t bytes = 0;
  const auto gives = [&](auto& lookUp, auto handle) {
    return handle != nullptr && lookUp(&address, &bytes, handle, name.c_str()) == CUDA_SUCCESS;
  };
  const bool isFound = (variable.managed && gives(HEDDLE_REAL(cuLibraryGetManaged), library_)) ||
                       gives(HEDDLE_REAL(cuLibraryGetGlobal), library_) ||
                       gives(HEDDLE_REAL(cuModuleGetGlobal), module_);
  return isFound && bytes >= variable.bytes() ? address : 0;
}

uint64_t Instance::find(const ptx::Program& program, ptx::VariableSymbol variable) {
  const std::lock_guard lock(mutex_);
  const auto [known, isNew] = found_.try_emplace(variable.entity);
  const bool isInMemory =
      variable->space == ptx::Space::Global || variable->space == ptx::Space::Const;
  if (isNew && !isReleased_ && isInMemory && !isAmbiguous(program, *variable.entity) &&
      variable.module->variable(variable->name) == variable.entity)
    known->second = ask(*variable.entity);
  return known->second;
}

std::vector<uint8_t> Instance::firstContents(const ptx::Program& program,
                                             ptx::VariableSymbol variable) {
  ptx::Initialiser contents;
  if (variable->initialiser.end != 0) contents = variable.module->initialiser(*variable.entity);
  contents.bytes.resize(variable->bytes());
  for (const ptx::Initialiser::Relocation& relocation : contents.relocations) {
    const ptx::VariableSymbol other = program.variable(relocation.symbol, *variable.module);
    if (!other || (other->space != ptx::Space::Global && !relocation.generic))
      fail(ErrorKind::Unsupported, "it uses {}, a private table that holds the address of {}",
           demangle(variable->name), demangle(relocation.symbol));
    const uint64_t address = findOrCopy(program, other) + relocation.addend;
    for (unsigned byte = 0; byte < relocation.size; ++byte)
      contents.bytes.at(relocation.offset + byte) = address >> (8 * (relocation.firstByte + byte));
  }
  return std::move(contents.bytes);
}

uint64_t Instance::findOrCopy(const ptx::Program& program, ptx::VariableSymbol variable) {
  const std::lock_guard lock(mutex_);
  if (const uint64_t address = find(program, variable)) return address;
  if (const auto known = copies_.find(variable.entity); known != copies_.end())
    return known->second;
  // The host has the address of such a one, and so would miss what was done to a copy.
  if (variable->managed || variable->linkage == ptx::Linkage::Extern)
    fail(ErrorKind::Unsupported, "the driver cannot find its variable {}",
         demangle(variable->name));

  const InContext inside(context_);
  CUdeviceptr address = 0;
  require(HEDDLE_REAL(cuMemAlloc)(&address, std::max<uint64_t>(variable->bytes(), 1)),
          "make room for a variable");
  copies_[variable.entity] = address;
  try {
    const std::vector<uint8_t> contents = firstContents(program, variable);
    OwnStream().send(address, contents.data(), contents.size(), "copy a variable");
  } catch (const Error&) {
    copies_.erase(variable.entity); // Freeing it would wait for the program's kernels.
    throw;
  }
  return address;
}

void Instance::adopt(CUmodule twin) {
  const std::lock_guard lock(mutex_);
  twins_.push_back(twin);
}

void Instance::release() {
  const std::lock_guard lock(mutex_);
  isReleased_ = true;
  unsigned long long id = 0;
  if ((twins_.empty() && copies_.empty()) ||
      HEDDLE_REAL(cuCtxGetId)(context_.handle, &id) != CUDA_SUCCESS || id != context_.id)
    return;
  const InContext inside(context_);
  for (CUmodule twin : std::exchange(twins_, {})) HEDDLE_REAL(cuModuleUnload)(twin);
  for (const auto& [variable, address] : std::exchange(copies_, {}))
    HEDDLE_REAL(cuMemFree)(address);
}

} // namespace heddle::gpu
