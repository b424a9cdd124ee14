#include "ptx/host_objects.h"

#include "base/bits.h"
#include "ptx/fatbin.h"

#include <algorithm>
#include <ar.h>
#include <charconv>
#include <elf.h>

namespace heddle::ptx {

using namespace std::string_view_literals;

bool isHostObject(const Bytes& image) {
  return image.startsWith(ELFMAG) &&
         image.read<Elf64_Ehdr>(0, "the ELF header").e_machine != EM_CUDA;
}

bool isArchive(const Bytes& image) { return image.startsWith(ARMAG); }

std::vector<Bytes> fatbinsOfObject(const Bytes& object) {
  if (!object.startsWith(ELFMAG)) object.failDamaged("it is not an object file");
  const auto header = object.read<Elf64_Ehdr>(0, "the ELF header");
  const Bytes table =
      object.slice(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), "the table of sections");
  const auto contents = [&](const Elf64_Shdr& section) {
    return object.slice(section.sh_offset, section.sh_size, "a section");
  };
  const auto at = [&](size_t index) {
    return table.read<Elf64_Shdr>(index * sizeof(Elf64_Shdr), "a section's header");
  };
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const Bytes names = contents(at(header.e_shstrndx));
    const uint32_t offset = at(index).sh_name;
    const Bytes name = names.slice(offset, names.size() - offset, "a section's name");
    if (name.startsWith("__nv_relfatbin\0"sv) || name.startsWith(".nv_fatbin\0"sv))
      return fatbinsIn(contents(at(index)));
  }
  return {};
}

std::vector<Bytes> fatbinsOfArchive(const Bytes& archive) {
  if (!isArchive(archive)) archive.failDamaged("it is not an archive");
  std::vector<Bytes> fatbins;
  for (uint64_t offset = SARMAG; offset < archive.size();) {
    const auto header = archive.read<ar_hdr>(offset, "a member's header");
    uint64_t bytes = 0;
    std::from_chars(std::begin(header.ar_size), std::end(header.ar_size), bytes);
    const Bytes member = archive.slice(offset + sizeof header, bytes, "a member");
    if (member.startsWith(ELFMAG))
      std::ranges::copy(fatbinsOfObject(member), std::back_inserter(fatbins));
    offset = alignUp(offset + sizeof header + bytes, 2);
  }
  return fatbins;
}

} // namespace heddle::ptx
