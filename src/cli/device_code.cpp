#include "cli/device_code.h"

#include "base/files.h"
#include "base/log.h"
#include "base/log_once.h"
#include "cli/deferred_interrupt.h"
#include "cli/installation.h"
#include "loader/elf_file.h"
#include "loader/system.h"
#include "ptx/cubin.h"
#include "ptx/fatbin.h"
#include "ptx/image.h"
#include "toolchain/compile.h"
#include "toolchain/nvcc.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace heddle::cli {
namespace {

ptx::Image imageOf(std::string_view bytes, const std::string& name) {
  return {bytes.data(), bytes.size(), name};
}

std::vector<ptx::Bytes> fatbinsIn(std::string_view section, const std::string& name) {
  return ptx::fatbinsIn({section.data(), section.size(), name});
}

/// The linker adds a cubin with no kernels to every program.
bool hasMachineCodeKernels(const ptx::Bytes& fatbin, unsigned target) {
  return std::ranges::any_of(ptx::fatbinEntries(fatbin, target), [&](const auto& entry) {
    if (entry.kind != ptx::FatbinEntry::Cubin) return false;
    const std::string cubin = entry.contents();
    return !ptx::kernelsIn({cubin.data(), cubin.size(), fatbin.name()}).empty();
  });
}

bool hasPtx(const ptx::Bytes& fatbin, unsigned target) {
  return std::ranges::count(ptx::fatbinEntries(fatbin, target), ptx::FatbinEntry::Ptx,
                            &ptx::FatbinEntry::kind) != 0;
}

Programs loadFromHostFile(const loader::ElfFile& file, const std::string& name, unsigned target) {
  std::vector<ptx::Bytes> whole = fatbinsIn(file.section(".nv_fatbin"), name);
  const std::vector<ptx::Bytes> separate = fatbinsIn(file.section("__nv_relfatbin"), name);
  std::erase_if(whole, [&](const ptx::Bytes& fatbin) {
    return !hasPtx(fatbin, target) && !hasMachineCodeKernels(fatbin, target);
  });
  // What the linker makes of separately compiled files has no PTX of its own.
  std::string_view linked;
  const auto found =
      std::ranges::find_if(whole, [&](const ptx::Bytes& one) { return !hasPtx(one, target); });
  if (!separate.empty() && found != whole.end()) {
    linked = found->view();
    whole.erase(found);
  }

  std::string lack;
  const auto modulesIn = [&](const ptx::Bytes& fatbin, std::string_view linkedFatbin) {
    ptx::Image image = imageOf(fatbin.view(), name);
    image.linked = linkedFatbin;
    try {
      return ptx::loadModules(image, target);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NoPtx) throw;
      lack = error.what();
      return std::vector<std::unique_ptr<ptx::Module>>();
    }
  };
  Programs programs;
  const auto link = [&](std::vector<std::unique_ptr<ptx::Module>> modules) {
    if (!modules.empty()) programs.push_back(std::make_shared<ptx::Program>(std::move(modules)));
  };
  for (const ptx::Bytes& fatbin : whole) link(modulesIn(fatbin, {}));
  std::vector<std::unique_ptr<ptx::Module>> parts;
  for (const ptx::Bytes& fatbin : separate)
    std::ranges::move(modulesIn(fatbin, linked), std::back_inserter(parts));
  link(std::move(parts));

  if (!lack.empty() && programs.empty()) throw Error(ErrorKind::NoPtx, lack);
  if (!lack.empty()) logOnce(logWarning, "some kernels are left out, as a part of " + lack);
  return programs;
}

bool isForHost(const ptx::Bytes& file) {
  return ptx::isElf(file) && file.read<Elf64_Ehdr>(0, "the ELF header").e_machine != EM_CUDA;
}

} // namespace

Programs loadDeviceCode(const std::filesystem::path& file, unsigned target,
                        const std::vector<std::string>& nvccFlags) {
  const std::string& name = file.native();
  if (toolchain::hasCudaName(file)) {
    const DeferredInterrupt interrupt;
    const std::string fatbin =
        toolchain::compileDeviceCode({.source = file,
                                      .target = target,
                                      .machineCode = true,
                                      .flags = nvccFlags,
                                      .compilers = toolchain::nvccCandidates(ownToolkit())});
    return {ptx::loadProgram(imageOf(fatbin, name), target)};
  }
  // Libraries can be very large, but a pipe cannot be mapped.
  const loader::MappedFile mapped(name.c_str());
  const std::optional<std::string> read = mapped.bytes().empty() ? readFile(file) : "";
  if (!read) fail(ErrorKind::InvalidInput, "cannot read {}: {}", name, std::strerror(errno));
  const std::string_view bytes = mapped.bytes().empty() ? *read : mapped.bytes();
  if (isForHost({bytes.data(), bytes.size(), name}))
    return loadFromHostFile(loader::ElfFile(bytes), name, target);
  return {ptx::loadProgram(imageOf(bytes, name), target)};
}

} // namespace heddle::cli
