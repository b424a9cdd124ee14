// Points a library's own symbol at another function, so that every way of binding to it gets that.
#pragma once

#include "loader/elf_file.h"

#include <link.h>

namespace heddle::loader {

/// `file` is the object's. Gives the function that the symbol stood for, or null if the object does
/// not define it or cannot be changed.
void* repointSymbol(const link_map& object, const ElfFile& file, std::string_view name,
                    const void* function);

} // namespace heddle::loader
