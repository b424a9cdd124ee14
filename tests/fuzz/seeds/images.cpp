#include "ptx/images.h"

#include "base/bits.h"
#include "fuzz/seeds.h"
#include "report/mapped_log.h"

#include <array>
#include <elf.h>
#include <fmt/core.h>

namespace heddle::fuzz {
namespace {

using namespace heddle::ptx;
using report::bytesOf;

const std::string text = "\n.version 9.0\n.target sm_90\n.visible .entry k() { ret; }\n";
const std::string weak = "\n.version 9.0\n.target sm_90\n.weak .func f() { ret; }\n";

struct Section {
  std::string name, contents;
  uint32_t type = SHT_PROGBITS, link = 0; ///< Sections count from 1.
};

std::string makeElf(uint16_t machine, std::vector<Section> sections) {
  std::string bytes(sizeof(Elf64_Ehdr), '\0'), names(1, '\0'), table = bytesOf(Elf64_Shdr{});
  bytes += bytesOf(Elf64_Phdr{.p_type = PT_TLS});
  sections.push_back({".shstrtab", "", SHT_STRTAB});
  for (Section& section : sections) {
    const auto name = static_cast<uint32_t>(names.size());
    names += section.name + '\0';
    if (&section == &sections.back()) section.contents = names;
    table += bytesOf(Elf64_Shdr{.sh_name = name,
                                .sh_type = section.type,
                                .sh_offset = bytes.size(),
                                .sh_size = section.contents.size(),
                                .sh_link = section.link});
    bytes += section.contents;
    bytes.resize(alignUp(bytes.size(), 8));
  }
  const Elf64_Ehdr header{
      .e_ident = {0x7F, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT, 0x41, 8},
      .e_type = ET_EXEC,
      .e_machine = machine,
      .e_phoff = sizeof(Elf64_Ehdr),
      .e_shoff = bytes.size(),
      .e_flags = 90 << 8,
      .e_phentsize = sizeof(Elf64_Phdr),
      .e_phnum = 1,
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<uint16_t>(sections.size() + 1),
      .e_shstrndx = static_cast<uint16_t>(sections.size())};
  return bytes.replace(0, sizeof header, bytesOf(header)) + table;
}

/// The first two sections of a file: functions of 8 bytes, 16 apart, and their names.
std::vector<Section> symbols(uint32_t type, const std::vector<std::string>& names) {
  std::string table, strings(1, '\0');
  for (const std::string& name : names) {
    table += bytesOf(Elf64_Sym{.st_name = static_cast<uint32_t>(strings.size()),
                               .st_info = STT_FUNC,
                               .st_other = 0x10,
                               .st_shndx = 1,
                               .st_value = 16 + table.size() / sizeof(Elf64_Sym) * 16,
                               .st_size = 8});
    strings += name + '\0';
  }
  return {{".symtab", table, type, 2}, {".strtab", strings, SHT_STRTAB}};
}

std::string attribute(uint8_t which, uint32_t key, uint32_t value) {
  return bytesOf(std::array<uint8_t, 4>{4, which, 8}) + bytesOf(key) + bytesOf(value);
}

std::string cubin() {
  std::vector<Section> sections = symbols(SHT_SYMTAB, {"k"});
  sections.push_back({".nv.info", attribute(0x2F, 0, 24) + attribute(0x11, 0, 16), SHT_LOPROC, 1});
  sections.push_back({".nv.info.k", attribute(0x55, 1, 32)});
  sections.push_back({".nv_debug_ptx_txt", text});
  return makeElf(EM_CUDA, sections);
}

std::string program(uint32_t tableType) {
  std::vector<Section> sections =
      symbols(tableType, {"main", "libcudart_static_1", "__cudaRegisterFatBinary",
                          "cudaThreadSynchronize", "cudaGetDeviceProperties_v2", "__cudart9"});
  sections.push_back({".nv_fatbin", makeFatbin({{ptxEntry, 90, text}})});
  return makeElf(EM_X86_64, sections);
}

/// The options lie in the 16 bytes that end an entry's header, after their offset and size.
std::string withOptions(std::string fatbin, const std::string& options) {
  constexpr size_t entry = 16;
  fatbin.replace(entry + 20, 4, bytesOf(uint32_t{48}));
  fatbin.replace(entry + 48, 8, bytesOf(uint32_t{56}) + bytesOf(uint32_t{24}));
  return fatbin.replace(entry + 56, options.size(), options);
}

} // namespace

std::vector<std::string> fatbinSeeds() {
  return {
      withOptions(makeFatbin({{ptxEntry, 90, text}}), "-maxrregcount=40 -O2 -g"),
      makeFatbin({{ptxEntry, 80, text, lz4Flag}, {cubinEntry, 90, cubin(), zstdFlag}}),
      makeFatbin({{ptxEntry, 90, text, zstdFlag | exactFlag}, {ptxEntry, 100, text, familyFlag}}),
      makeFatbin({{ltoEntry, 90, "ir"}, {cubinEntry, 90, cubin()}}),
      makeFatbin({{ptxEntry, 90, text}}) + makeFatbin({{ptxEntry, 75, weak}})};
}

std::vector<std::string> elfSeeds() {
  const std::string object = program(SHT_SYMTAB);
  return {cubin(), makeCubin({{".nv_debug_ptx_txt.1", text}, {".nv_debug_ptx_txt.2", weak + weak}}),
          object, program(SHT_DYNSYM),
          fmt::format("!<arch>\n{:48}{:<10}`\n{}", "a.o/", object.size(), object)};
}

} // namespace heddle::fuzz
