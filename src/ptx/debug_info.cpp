// Parses `.file` and `.loc`, and follows chains of inlining to their ends.
#include "ptx/debug_info.h"

#include "base/input_limits.h"
#include "ptx/expression.h"
#include "ptx/literal.h"

namespace heddle::ptx {
namespace {

SourceLine parsePlace(Lexer& lexer) {
  SourceLine place;
  place.file = lexer.expectUint32("a file number");
  place.line = lexer.expectUint32("a line number");
  if (lexer.at(Token::Integer)) place.column = lexer.expectUint32("a column");
  return place;
}

auto key(SourceLine place) { return std::tuple(place.file, place.line, place.column); }

/// A label, or a section such as `.debug_str`.
void skipDebugName(Lexer& lexer) {
  if (!lexer.at(Token::Name) && !lexer.at(Token::Dotted)) lexer.failExpected("a name");
  lexer.take();
}

} // namespace

SourceFile parseSourceFile(Lexer& lexer) {
  SourceFile file;
  file.number = lexer.expectUint32("a file number");
  file.path = unquote(lexer.expect(Token::String, "a path in quotes").text);
  // LLVM can give the folder and the name apart.
  if (lexer.at(Token::String)) {
    const std::string name = unquote(lexer.take().text);
    file.path = name.starts_with('/') || file.path.empty() ? name : file.path + '/' + name;
  }
  while (lexer.accept(",")) lexer.expect(Token::Integer, "a timestamp or a size");
  return file;
}

void skipSection(Lexer& lexer) {
  skipDebugName(lexer);
  lexer.skipBraces();
}

void SourceLines::parse(Lexer& lexer) {
  innermost_ = parsePlace(lexer);
  caller_ = nullptr;
  if (!lexer.accept(",")) {
    inlined_.erase(key(innermost_));
    return;
  }
  if (lexer.accept("function_name")) {
    skipDebugName(lexer);
    parseOffset(lexer);
    lexer.expect(",");
  }
  lexer.expect("inlined_at");
  const SourceLine site = parsePlace(lexer);
  const auto outer = inlined_.find(key(site));
  Chain above = outer == inlined_.end() ? Chain() : outer->second;
  // The outermost lines are the user's, so it is the nearest that gives way.
  if (above.length == limit::inlinedLines) above = {above.first->caller, above.length - 1};
  caller_ = std::make_shared<InlinedLine>(InlinedLine{site, above.first});
  inlined_[key(innermost_)] = {caller_, above.length + 1};
}

} // namespace heddle::ptx
