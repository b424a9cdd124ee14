#include "toolchain/cc/device_symbols.h"

#include "ptx/module.h"

namespace heddle::toolchain {
namespace {

bool isSupplied(std::string_view name) {
  return name.starts_with("__") || name.starts_with("cuda") || name == "vprintf" ||
         name == "malloc" || name == "free";
}

} // namespace

void DeviceSymbols::add(const std::string& ptx) {
  const auto note = [&](std::string_view name, ptx::Linkage linkage) {
    if (linkage == ptx::Linkage::Visible) strong.emplace(name);
    if (linkage == ptx::Linkage::Weak || linkage == ptx::Linkage::Common) weak.emplace(name);
    if (linkage == ptx::Linkage::Extern && !isSupplied(name)) needed.emplace(name);
  };
  const ptx::Module module(ptx, "clang's PTX");
  for (const ptx::Function& function : module.functions()) note(function.name, function.linkage);
  for (const ptx::Variable& variable : module.variables()) {
    const bool isDynamic = variable.space == ptx::Space::Shared && variable.elements == 0;
    if (!isDynamic) note(variable.name, variable.linkage);
  }
}

} // namespace heddle::toolchain
