// The directives that tie PTX to its source: `.file`, `.loc` and `.section`.
#pragma once

#include "ptx/lexer.h"
#include "ptx/syntax.h"

#include <map>
#include <string>
#include <tuple>

namespace heddle::ptx {

/// `.file 1 "a.cu"`
struct SourceFile {
  uint32_t number = 0;
  std::string path;
};

/// From after `.file`.
SourceFile parseSourceFile(Lexer& lexer);

/// From after `.section` to the end of its DWARF data.
void skipSection(Lexer& lexer);

/// Follows the `.loc` directives of one function.
class SourceLines {
public:
  /// From after `.loc`.
  void parse(Lexer& lexer);

  SourceLine innermost() const { return innermost_; }
  const std::shared_ptr<const InlinedLine>& caller() const { return caller_; }

private:
  struct Chain {
    std::shared_ptr<const InlinedLine> first;
    size_t length = 0;
  };

  SourceLine innermost_;
  std::shared_ptr<const InlinedLine> caller_;
  /// `inlined_at` names the latest `.loc` of some place, which may itself have been inlined. This
  /// holds the callers of each such place.
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, Chain> inlined_;
};

} // namespace heddle::ptx
