#include "driver/link.h"

#include "base/bits.h"
#include "clients/kept_ptx.h"
#include "ptx/bytes.h"
#include "ptx/host_objects.h"
#include "ptx/image.h"

#include <elf.h>
#include <utility>

namespace heddle::driver {
namespace {

template <class Record> void append(std::string& image, const Record& record) {
  image.append(reinterpret_cast<const char*>(&record), sizeof record);
}

std::string cubinOf(const std::vector<std::unique_ptr<ptx::Module>>& modules, unsigned target) {
  using namespace std::string_view_literals;
  constexpr std::string_view names = "\0.nv_debug_ptx_txt\0.shstrtab\0"sv;
  std::string contents(names);
  std::vector<Elf64_Shdr> sections{{},
                                   {.sh_name = static_cast<Elf64_Word>(names.find(".shstrtab")),
                                    .sh_type = SHT_STRTAB,
                                    .sh_offset = sizeof(Elf64_Ehdr),
                                    .sh_size = names.size()}};
  for (const auto& module : modules) {
    sections.push_back({.sh_name = 1,
                        .sh_type = SHT_PROGBITS,
                        .sh_offset = sizeof(Elf64_Ehdr) + contents.size(),
                        .sh_size = module->text().size()});
    contents += module->text();
  }
  contents.resize(alignUp(contents.size(), alignof(Elf64_Shdr)));
  require(sections.size() < SHN_LORESERVE);

  std::string image;
  append(image, Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                       EV_CURRENT},
                           .e_type = ET_EXEC,
                           .e_machine = EM_CUDA,
                           .e_version = EV_CURRENT,
                           .e_shoff = sizeof(Elf64_Ehdr) + contents.size(),
                           .e_flags = target,
                           .e_ehsize = sizeof(Elf64_Ehdr),
                           .e_shentsize = sizeof(Elf64_Shdr),
                           .e_shnum = static_cast<Elf64_Half>(sections.size()),
                           .e_shstrndx = 1});
  image += contents;
  for (const Elf64_Shdr& section : sections) append(image, section);
  return image;
}

} // namespace

void Link::addImage(std::string_view bytes, const std::string& name) {
  const ptx::Image image{
      .data = bytes.data(), .size = bytes.size(), .name = name, .ptxOfCubin = clients::ptxOfCubin};
  for (auto& module : ptx::loadModules(image, model_.target()))
    modules_.push_back(std::move(module));
}

void Link::add(CUjitInputType type, std::string_view bytes, const std::string& name) {
  require(image_.empty() && !bytes.empty());
  if (type == CU_JIT_INPUT_NVVM) unimplemented("linking LTO IR");
  require(static_cast<unsigned>(type) <= CU_JIT_INPUT_LIBRARY);
  withLogs(options_, [&] {
    if (type <= CU_JIT_INPUT_FATBINARY) {
      const size_t before = modules_.size();
      addImage(bytes, name);
      if (type == CU_JIT_INPUT_PTX && modules_.size() > before) checkEarly(*modules_.back());
      return;
    }
    const ptx::Bytes input(bytes.data(), bytes.size(), name);
    for (const ptx::Bytes& fatbin :
         type == CU_JIT_INPUT_LIBRARY ? fatbinsOfArchive(input) : fatbinsOfObject(input))
      addImage(fatbin.view(), name);
  });
}

std::string& Link::complete() {
  if (!image_.empty()) return image_;
  require(!modules_.empty());
  withLogs(options_, [&] {
    std::string image = cubinOf(modules_, model_.target());
    const ptx::Program linked(std::exchange(modules_, {})); // Finds names that are defined twice.
    image_ = std::move(image);
  });
  return image_;
}

} // namespace heddle::driver
