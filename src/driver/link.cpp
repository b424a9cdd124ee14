#include "driver/link.h"

#include "base/bits.h"
#include "clients/kept_ptx.h"
#include "ptx/bytes.h"
#include "ptx/image.h"

#include <ar.h>
#include <charconv>
#include <elf.h>
#include <utility>

namespace heddle::driver {
namespace {

/// The device code in an object file of the host's; empty if it has none.
std::string_view fatbinOf(const ptx::Bytes& object) {
  if (!object.startsWith(ELFMAG)) object.failDamaged("it is not an object file");
  const auto header = object.read<Elf64_Ehdr>(0, "the ELF header");
  const ptx::Bytes table =
      object.slice(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), "the table of sections");
  const auto contents = [&](const Elf64_Shdr& section) {
    return object.slice(section.sh_offset, section.sh_size, "a section");
  };
  const auto at = [&](size_t index) {
    return table.read<Elf64_Shdr>(index * sizeof(Elf64_Shdr), "a section's header");
  };
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const ptx::Bytes names = contents(at(header.e_shstrndx));
    const uint32_t offset = at(index).sh_name;
    const std::string_view name =
        names.slice(offset, names.size() - offset, "a section's name").string();
    if (name == "__nv_relfatbin" || name == ".nv_fatbin") return contents(at(index)).view();
  }
  return {};
}

std::vector<ptx::Bytes> objectsIn(const ptx::Bytes& archive) {
  if (!archive.startsWith(ARMAG)) archive.failDamaged("it is not an archive");
  std::vector<ptx::Bytes> objects;
  for (uint64_t offset = SARMAG; offset < archive.size();) {
    const auto header = archive.read<ar_hdr>(offset, "a member's header");
    uint64_t bytes = 0;
    std::from_chars(std::begin(header.ar_size), std::end(header.ar_size), bytes);
    const ptx::Bytes member = archive.slice(offset + sizeof header, bytes, "a member");
    if (member.startsWith(ELFMAG)) objects.push_back(member);
    offset = alignUp(offset + sizeof header + bytes, 2);
  }
  return objects;
}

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
    for (const ptx::Bytes& object :
         type == CU_JIT_INPUT_LIBRARY ? objectsIn(input) : std::vector{input})
      if (const std::string_view fatbin = fatbinOf(object); !fatbin.empty()) addImage(fatbin, name);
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
