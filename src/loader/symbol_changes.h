// Points a library's own symbol at another function, so that every way of binding to it gets that.
#pragma once

#include "loader/elf_file.h"

#include <link.h>

namespace heddle::loader {

/// `file` is the object's. Gives the function that the symbol stood for, or null if the object does
/// not define it or cannot be changed.
void* repointSymbol(const link_map& object, const ElfFile& file, std::string_view name,
                    const void* function);

/// `repointSymbol`, for a wrapper that has the function's own type.
template <class Function>
void intercept(const link_map& object, const ElfFile& file, std::string_view name,
               Function* wrapper, Function*& original) {
  original = reinterpret_cast<Function*>(
      repointSymbol(object, file, name, reinterpret_cast<const void*>(wrapper)));
}

} // namespace heddle::loader
