#include "machine/variables.h"

#include "base/demangle.h"
#include "base/error.h"
#include "ir/ops.h"
#include "isa/function_pointers.h"

#include <algorithm>
#include <cstring>

namespace heddle::machine {

Variables::~Variables() {
  for (const auto& [variable, address] : addresses_) memory_.release(address);
  for (const auto& [text, address] : strings_) memory_.release(address);
}

std::byte* Variables::addressOf(std::string_view text) {
  const std::lock_guard lock(mutex_);
  const std::string key(text);
  if (const auto found = strings_.find(key); found != strings_.end()) return found->second;
  std::byte* address = memory_.place(Purpose::Internal, "a string", key.size() + 1);
  std::memcpy(memory_.forDevice(address), key.c_str(), key.size() + 1);
  return strings_[key] = address;
}

std::byte* Variables::addressOf(ptx::VariableSymbol variable) {
  const std::lock_guard lock(mutex_);
  std::vector<ptx::VariableSymbol> added;
  try {
    std::byte* address = place(variable, added);
    // NOLINTNEXTLINE(modernize-loop-convert): an initialiser may add more.
    for (size_t i = 0; i < added.size(); ++i) initialise(added[i], added);
    return address;
  } catch (...) {
    // None may be found half made by the next caller.
    for (const ptx::VariableSymbol each : added)
      memory_.release(addresses_.extract(each.entity).mapped());
    throw;
  }
}

void Variables::adopt(ptx::VariableSymbol variable, std::byte* address) {
  const std::lock_guard lock(mutex_);
  adopted_[variable.entity] = address;
}

std::byte* Variables::place(ptx::VariableSymbol variable, std::vector<ptx::VariableSymbol>& added) {
  if (const auto found = adopted_.find(variable.entity); found != adopted_.end())
    return found->second;
  if (variable->managed && managed_) return managed_->addressOf(variable);
  if (const auto found = addresses_.find(variable.entity); found != addresses_.end())
    return found->second;
  if (variable->linkage == ptx::Linkage::Extern &&
      program_->variable(variable->name).entity != variable.entity)
    fail(ErrorKind::InvalidPtx,
         "no module defines the variable {}; link the file that does, with -rdc=true",
         demangle(variable->name));
  if (variable->space != ptx::Space::Global && variable->space != ptx::Space::Const)
    fail(ErrorKind::InvalidPtx, "{} is not in global or constant memory", demangle(variable->name));
  Purpose purpose = variable->managed ? Purpose::ManagedVariable : Purpose::Variable;
  if (variable->space == ptx::Space::Const) purpose = Purpose::Constant;
  std::byte* address = memory_.place(purpose, variable->name, variable->bytes(),
                                     std::max(variable->alignment, ir::symbolAlignment));
  addresses_.emplace(variable.entity, address);
  added.push_back(variable);
  return address;
}

void Variables::initialise(ptx::VariableSymbol variable, std::vector<ptx::VariableSymbol>& added) {
  std::byte* address = memory_.forDevice(addresses_.at(variable.entity));
  const ptx::Initialiser initialiser = variable.module->initialiser(*variable.entity);
  // A large array takes up no memory until it is used.
  if (variable->bytes() < Memory::regionBytes) std::memset(address, 0, variable->bytes());
  std::ranges::copy(initialiser.bytes, reinterpret_cast<uint8_t*>(address));
  for (const ptx::Initialiser::Relocation& relocation : initialiser.relocations) {
    auto value = static_cast<uint64_t>(relocation.addend);
    if (const auto target = program_->variable(relocation.symbol, *variable.module))
      value += reinterpret_cast<uint64_t>(place(target, added));
    else if (const auto function = program_->function(relocation.symbol, *variable.module))
      value += isa::addressOf(*program_, function);
    else
      fail(ErrorKind::InvalidPtx, "{}: `{}` is not declared",
           variable.module->place(variable->initialiser.begin), relocation.symbol);
    value >>= 8 * relocation.firstByte;
    std::memcpy(address + relocation.offset, &value, relocation.size);
  }
}

} // namespace heddle::machine
