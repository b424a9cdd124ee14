#include "jit/code_cache.h"

#include "base/bits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include <cstring>
#include <link.h>
#include <span>

namespace heddle::jit {
namespace {

std::string buildIdIn(const char* notes, size_t bytes) {
  for (const char* end = notes + bytes; notes + sizeof(ElfW(Nhdr)) <= end;) {
    ElfW(Nhdr) note;
    std::memcpy(&note, notes, sizeof note);
    const char* contents = notes + sizeof note + alignUp(note.n_namesz, 4);
    if (note.n_type == NT_GNU_BUILD_ID) return {contents, note.n_descsz};
    notes = contents + alignUp(note.n_descsz, 4);
  }
  return {};
}

/// The linker's hash of the library that this code is in, which changes with Heddle and with LLVM.
std::string ownBuildId() {
  std::string id;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* result) {
        const auto here = reinterpret_cast<uintptr_t>(&ownBuildId) - library->dlpi_addr;
        bool isOurs = false;
        std::string found;
        for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
          isOurs |= segment.p_type == PT_LOAD && here - segment.p_vaddr < segment.p_memsz;
          if (segment.p_type == PT_NOTE)
            found += buildIdIn(reinterpret_cast<const char*>(library->dlpi_addr + segment.p_vaddr),
                               segment.p_memsz);
        }
        if (isOurs) *static_cast<std::string*>(result) = found;
        return isOurs ? 1 : 0;
      },
      &id);
  return id;
}

} // namespace

CodeCache::CodeCache(const std::optional<std::filesystem::path>& root)
    : compilerId_(ownBuildId()), store_(compilerId_.empty() ? std::nullopt : root, cache::code) {}

std::string CodeCache::keyFor(std::string_view description) const {
  llvm::BLAKE3 hash;
  hash.update(llvm::StringRef(compilerId_));
  hash.update(llvm::StringRef(description));
  return llvm::toHex(hash.final(), true);
}

} // namespace heddle::jit
