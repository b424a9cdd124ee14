// Edits the `.file` and `.loc` directives of PTX that a compiler wrote, one to a line. The other
// lines keep their numbers.
#pragma once

#include "ptx/debug_info.h"

#include <optional>
#include <string>
#include <string_view>

namespace heddle::clients {

/// How much of a file comes before a source that is embedded in it.
struct SourceStart {
  std::string file;
  uint32_t lines = 0;
  uint32_t columns = 0, indent = 0; ///< Before its first line, and before each of the others.
};

/// The one `.file` with this last component. Empty if there are none, or several.
std::optional<ptx::SourceFile> fileEndingIn(std::string_view text, std::string_view name);

/// Makes the places in the file with this number count from `start`.
std::string withFileMoved(std::string_view text, uint32_t number, const SourceStart& start);

/// LLVM gives the callers of inlined code in a comment, where NVIDIA's compiler has `inlined_at`.
std::string withCallersFromComments(std::string_view text);

/// LLVM takes each line of inline assembly for a further line of the source. Triton makes up its
/// assembly, loads and stores included, so that would lay them to the lines below their own.
std::string withoutLinesInAssembly(std::string_view text);

/// Whether `stripped` is what ptxas keeps of `text` in a cubin: the same lines, less comments and
/// debugging directives.
bool isStrippedFrom(std::string_view stripped, std::string_view text);

} // namespace heddle::clients
