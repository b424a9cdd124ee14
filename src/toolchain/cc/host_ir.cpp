// Separately compiled device code is linked by the host's linker, with no step of its own. Each
// object lists its fatbin in a section, where include/heddle/separate_compilation.h finds them all.
// It also has a symbol NAME.device for each device symbol, so that the linker takes what is needed
// from archives, and names what is missing or defined twice.
#include "toolchain/cc/host_ir.h"

#include "toolchain/cc/device_symbols.h"
#include "toolchain/cc/managed_variables.h"

#include <fmt/core.h>

namespace heddle::toolchain {
namespace {

// A global's constructor may launch a kernel, and clang would register it only afterwards.
void registerFirst(Lines& lines) {
  for (std::string& line : lines)
    if (line.starts_with("@llvm.global_ctors"))
      replace(line, "i32 65535, ptr @__cuda_module_ctor", "i32 101, ptr @__cuda_module_ctor");
}

// `heddle check` knows <<<>>>, whose result no program can test, by the call that nvcc makes for
// it.
void launchLikeNvcc(Lines& lines) {
  std::set<std::string> launches;
  bool isStub = false;
  for (std::string& line : lines) {
    if (line.starts_with("define ")) isStub = contains(firstGlobal(line), "__device_stub__");
    if (isStub && line.starts_with("  ") &&
        replace(line, "@cudaLaunchKernel", "@__cudaLaunchKernel"))
      launches.insert(firstGlobal(line));
  }
  for (const std::string& line : lines)
    if (line.starts_with("declare ")) launches.erase(firstGlobal(line));
  for (const std::string& name : launches)
    lines.push_back(fmt::format("declare i32 {}(ptr, i64, i32, i64, i32, ptr, i64, ptr)", name));
}

void registerAsPart(Lines& lines) {
  constexpr std::string_view ofNvlink = "@__cudaRegisterLinkedBinary";
  std::erase_if(lines, [&](const std::string& line) {
    return line.starts_with("@__fatbinwrap") ||
           (line.starts_with("declare ") && contains(line, ofNvlink));
  });
  for (std::string& line : lines)
    if (line.starts_with("  call ") && contains(line, ofNvlink))
      replace(line, firstGlobal(line), "@__heddleRegisterPart");
}

void addDeviceSymbols(Lines& lines, const DeviceSymbols& symbols) {
  const auto add = [&](const std::string& directive) {
    lines.push_back(fmt::format("module asm \"{}\"", directive));
  };
  // R keeps it through --gc-sections.
  add(R"(.pushsection heddle_device_parts, \22awR\22; .balign 8; .quad __cuda_fatbin_wrapper)");
  add(R"(.section .data.rel.ro.device, \22aw\22)");
  for (const std::string& name : symbols.strong)
    add(fmt::format(".globl {0}.device; .hidden {0}.device; {0}.device: .byte 0", name));
  for (const std::string& name : symbols.weak)
    add(fmt::format(".weak {0}.device; .hidden {0}.device; {0}.device: .byte 0", name));
  for (const std::string& name : symbols.needed)
    add(fmt::format(".hidden {0}.device; .balign 8; .quad {0}.device", name));
  add(".popsection");
}

} // namespace

std::string prepareHostIr(std::string_view ir, const std::vector<std::string>& separatePtx) {
  Lines lines = split(ir, '\n');
  registerFirst(lines);
  launchLikeNvcc(lines);
  redirectManagedVariables(lines);
  if (!separatePtx.empty()) {
    DeviceSymbols symbols;
    for (const std::string& ptx : separatePtx) symbols.add(ptx);
    registerAsPart(lines);
    addDeviceSymbols(lines, symbols);
  }
  return joined(lines);
}

} // namespace heddle::toolchain
