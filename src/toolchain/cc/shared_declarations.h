// Two ways to declare shared memory that nvcc takes and clang does not: `__shared__ alignas(16)`,
// and a variable whose constructor does something, such as a cuda::barrier. No macro can mend
// either, so clang is given copies of the files, edited where its errors point.
#pragma once

#include "toolchain/cc/workspace.h"

#include <map>

namespace heddle::toolchain {

class SharedDeclarations {
public:
  /// Edits what it can of the places in clang's messages, and says whether there were any.
  bool mend(std::string_view messages, Workspace& workspace, bool warns);
  /// What makes clang read the copies, under the names of the originals.
  Command flags() const;

private:
  struct Copy {
    std::filesystem::path path;
    std::string text;
  };

  std::map<std::string, Copy> copies_;
};

} // namespace heddle::toolchain
