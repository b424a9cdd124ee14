#include "loader/symbol_changes.h"

#include "loader/loaded_object.h"
#include "loader/system.h"

#include <sys/mman.h>

namespace heddle::loader {
namespace {

int protectionAt(const ElfFile& file, uint64_t address) {
  for (const Elf64_Phdr& segment : file.segments())
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
      return PROT_READ | (segment.p_flags & PF_W ? PROT_WRITE : 0) |
             (segment.p_flags & PF_X ? PROT_EXEC : 0);
  return PROT_NONE;
}

} // namespace

void* repointSymbol(const link_map& object, const ElfFile& file, std::string_view name,
                    const void* function) {
  auto* symbol = const_cast<Elf64_Sym*>(LoadedObject(object).findHashed(name));
  if (!symbol || symbol->st_shndx == SHN_UNDEF) return nullptr;
  const auto begin = reinterpret_cast<uintptr_t>(symbol);
  const int protection = protectionAt(file, begin - object.l_addr);
  if (protection == PROT_NONE || !protect(begin, begin + sizeof *symbol, PROT_READ | PROT_WRITE))
    return nullptr;
  void* const original = reinterpret_cast<void*>(object.l_addr + symbol->st_value);
  symbol->st_value = reinterpret_cast<uintptr_t>(function) - object.l_addr;
  protect(begin, begin + sizeof *symbol, protection);
  return original;
}

} // namespace heddle::loader
