// A cubin is an ELF file. Its PTX is in .nv_debug_ptx_txt, with a NUL for each newline. Its
// .nv.info sections are lists of attributes: one for all functions, and one for each.
#include "ptx/cubin.h"

#include "base/input_limits.h"

#include <elf.h>

#include <algorithm>

namespace heddle::ptx {
namespace {

unsigned targetOf(const Elf64_Ehdr& header) {
  const unsigned shift = header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
  return (header.e_flags >> shift) & 0xFF;
}

class Sections {
public:
  Sections(const Bytes& image, const Elf64_Ehdr& header) : image_(image), header_(header) {
    if (header.e_shentsize != sizeof(Elf64_Shdr))
      image.failDamaged("its section headers have the wrong size");
  }

  // Numbers that do not fit in the file's header are kept in that of the first section.
  uint64_t count() const { return header_.e_shnum != 0 ? header_.e_shnum : at(0).sh_size; }
  uint64_t namesIndex() const {
    return header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : at(0).sh_link;
  }

  Elf64_Shdr at(uint64_t index) const {
    const uint64_t offset = index * sizeof(Elf64_Shdr);
    return image_.slice(header_.e_shoff, offset + sizeof(Elf64_Shdr), "the table of sections")
        .read<Elf64_Shdr>(offset, "a section's header");
  }

  Bytes contents(const Elf64_Shdr& section) const {
    return image_.slice(section.sh_offset, section.sh_size, "a section");
  }

  Bytes names() const { return contents(at(namesIndex())); }

  /// Counts bytes that have been gone through. Sections or names that overlap could otherwise make
  /// the work grow with the square of the file's size.
  std::string_view counted(std::string_view bytes) {
    constexpr uint64_t mostPasses = 8;
    visited_ += bytes.size();
    if (visited_ > mostPasses * image_.size()) image_.failDamaged("its sections overlap");
    return bytes;
  }

private:
  uint64_t visited_ = 0;
  Bytes image_;
  Elf64_Ehdr header_;
};

Bytes nameAt(const Bytes& names, uint64_t offset) {
  return names.slice(offset, names.size() - offset, "a name");
}

Elf64_Ehdr headerOf(const Bytes& image) {
  const auto header = image.read<Elf64_Ehdr>(0, "the ELF header");
  if (header.e_machine != EM_CUDA || header.e_ident[EI_CLASS] != ELFCLASS64)
    fail(ErrorKind::InvalidImage,
         "{} is an ELF file, but not a 64-bit cubin; build device code with nvcc -ptx or -fatbin",
         image.name());
  return header;
}

namespace attribute {
// Each of these holds a symbol's index and a number.
constexpr uint8_t frameBytes = 0x11, stackBytes = 0x12, registers = 0x2F;
/// Holds a kind and an offset for each of some instructions.
constexpr uint8_t marks = 0x55;
constexpr uint32_t spillMark = 1;
} // namespace attribute

struct Pair {
  uint32_t key, value;
};

/// Calls `visit(attribute, contents)` for those that have contents.
template <class Visit> void forEachAttribute(const Bytes& list, Visit visit) {
  struct Header {
    uint8_t format, attribute;
    uint16_t value;
  };
  constexpr uint8_t valueIsSize = 4;
  for (uint64_t offset = 0; offset < list.size();) {
    const auto header = list.read<Header>(offset, "an attribute");
    offset += sizeof header;
    if (header.format != valueIsSize) continue;
    visit(header.attribute, list.slice(offset, header.value, "an attribute"));
    offset += header.value;
  }
}

void readFigures(Sections& sections, const Elf64_Shdr& list, AssembledKernels& kernels) {
  const Elf64_Shdr table = sections.at(list.sh_link);
  const Bytes symbols = sections.contents(table);
  const Bytes names = sections.contents(sections.at(table.sh_link));
  sections.counted(sections.contents(list).view());
  forEachAttribute(sections.contents(list), [&](uint8_t which, const Bytes& contents) {
    using namespace attribute;
    if (which != registers && which != frameBytes && which != stackBytes) return;
    const auto [index, value] = contents.read<Pair>(0, "an attribute");
    const auto symbol = symbols.read<Elf64_Sym>(index * sizeof(Elf64_Sym), "a symbol");
    constexpr uint8_t isEntry = 0x10;
    if ((symbol.st_other & isEntry) == 0) return;
    const std::string_view name = sections.counted(nameAt(names, symbol.st_name).string());
    AssembledKernel& kernel = kernels[std::string(name)];
    if (which == registers) {
      kernel.registers = value;
    } else if (value != UINT32_MAX) { // Which stands for a stack of unknown depth.
      kernel.frameBytes = std::max(kernel.frameBytes, value);
    }
  });
}

uint32_t countSpills(const Bytes& list) {
  uint32_t count = 0;
  forEachAttribute(list, [&](uint8_t which, const Bytes& contents) {
    if (which != attribute::marks) return;
    // Other kinds of mark have other sizes.
    for (uint64_t offset = 0; offset + sizeof(Pair) <= contents.size(); offset += sizeof(Pair)) {
      if (contents.read<Pair>(offset, "a mark").key != attribute::spillMark) break;
      ++count;
    }
  });
  return count;
}

/// The linker names a module's section after its text, so it joins those of equal modules.
size_t copiesIn(std::string_view text) {
  constexpr std::string_view version = "\n.version";
  const size_t first = text.find(version);
  const size_t second = first == std::string_view::npos ? first : text.find(version, first + 1);
  if (second == std::string_view::npos) return 1;
  const size_t period = second - first;
  const bool repeats = text.size() % period == 0 && text.starts_with(text.substr(period));
  return repeats ? text.size() / period : 1;
}

} // namespace

bool isElf(const Bytes& image) { return image.startsWith(ELFMAG); }

Cubin readCubin(const Bytes& image) {
  const Elf64_Ehdr header = headerOf(image);
  Cubin cubin{.target = targetOf(header)};
  if (header.e_shoff == 0) return cubin;

  const Sections sections(image, header);
  const Bytes names = sections.names();
  uint64_t total = 0;
  for (uint64_t index = 0; index < sections.count(); ++index) {
    const Elf64_Shdr section = sections.at(index);
    const Bytes name = nameAt(names, section.sh_name);
    // A linked cubin adds a suffix for each module.
    if (!name.startsWith(".nv_debug_ptx_txt") || section.sh_size == 0) continue;
    const Bytes contents = sections.contents(section);
    total += contents.size();
    if (total > image.size()) image.failDamaged("its sections overlap");
    std::string text(contents.view());
    std::ranges::replace(text, '\0', '\n');
    const size_t copies = copiesIn(text);
    if (cubin.texts.size() + copies > limit::modulesInCubin)
      fail(ErrorKind::Unsupported, "{} is over the limit of {} linked modules; split it",
           image.name(), limit::modulesInCubin);
    text.resize(text.size() / copies);
    cubin.texts.insert(cubin.texts.end(), copies, text);
  }
  return cubin;
}

std::string_view wholeCubin(const Bytes& image) {
  const Elf64_Ehdr header = headerOf(image);
  const uint64_t end = std::max(header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize,
                                header.e_phoff + uint64_t{header.e_phnum} * header.e_phentsize);
  return image.slice(0, end, "the cubin").view();
}

bool isLinked(const Bytes& cubin) { return headerOf(cubin).e_type != ET_REL; }

AssembledKernels kernelsIn(const Bytes& cubin) {
  const Elf64_Ehdr header = headerOf(cubin);
  if (header.e_shoff == 0) return {};
  Sections sections(cubin, header);
  const Bytes names = sections.names();
  AssembledKernels kernels;
  for (uint64_t index = 0; index < sections.count(); ++index) {
    const Elf64_Shdr section = sections.at(index);
    const std::string_view name = sections.counted(nameAt(names, section.sh_name).string());
    constexpr std::string_view ofOne = ".nv.info.";
    if (name == ".nv.info") {
      readFigures(sections, section, kernels);
    } else if (name.starts_with(ofOne)) {
      sections.counted(sections.contents(section).view());
      if (const uint32_t spills = countSpills(sections.contents(section)))
        kernels[std::string(name.substr(ofOne.size()))].spillInstructions = spills;
    }
  }
  std::erase_if(kernels, [](const auto& kernel) { return kernel.second.registers == 0; });
  return kernels;
}

} // namespace heddle::ptx
