// Parses declarations. Initialisers are only skipped here.
#include "ptx/declaration.h"

#include "base/input_limits.h"
#include "ptx/expression.h"
#include "ptx/initialiser.h"

#include <bit>
#include <optional>

namespace heddle::ptx {
namespace {

std::optional<Space> spaceAt(const Lexer& lexer) {
  if (lexer.at(".reg")) return Space::Reg;
  if (lexer.at(".param")) return Space::Param;
  if (lexer.at(".global") || lexer.at(".tex")) return Space::Global;
  if (lexer.at(".shared")) return Space::Shared;
  if (lexer.at(".local")) return Space::Local;
  if (lexer.at(".const")) return Space::Const;
  return std::nullopt;
}

std::optional<Type> typeAt(const Lexer& lexer) {
  return lexer.at(Token::Dotted) ? typeNamed(lexer.peek().word()) : std::nullopt;
}

uint32_t parseAlignment(Lexer& lexer) {
  const uint32_t start = lexer.offset();
  const uint32_t alignment = lexer.expectUint32("an alignment");
  if (!std::has_single_bit(alignment)) lexer.failAt(start, "an alignment must be a power of two");
  return alignment;
}

/// From after `.attribute`. Returns whether `.managed` is among them. `.unified` asks for one
/// address on every device, which holds when devices share the host's address space.
bool parseAttributes(Lexer& lexer) {
  bool managed = false;
  lexer.expect("(");
  do {
    if (lexer.accept(".managed")) {
      managed = true;
    } else if (lexer.accept(".unified")) {
      lexer.expect("(");
      parseInteger(lexer);
      lexer.expect(",");
      parseInteger(lexer);
      lexer.expect(")");
    } else {
      lexer.failExpected(".managed or .unified");
    }
  } while (lexer.accept(","));
  lexer.expect(")");
  return managed;
}

/// What follows `.ptr` describes the memory that is pointed to, not the parameter.
void skipPointee(Lexer& lexer) {
  const std::optional<Type> type = typeAt(lexer);
  if (spaceAt(lexer) || (type && type->kind == Type::Opaque)) lexer.take();
  if (lexer.accept(".align")) parseAlignment(lexer);
}

/// All that comes before the name.
Variable parseSpecifiers(Lexer& lexer) {
  const std::optional<Space> space = spaceAt(lexer);
  if (!space) lexer.failExpected("a state space such as .param");
  const bool isTexture = lexer.take().text == ".tex";
  Variable variable{.space = *space};
  std::optional<Type> type;
  std::optional<uint32_t> alignment;
  while (lexer.at(Token::Dotted)) {
    if (lexer.accept(".align")) {
      alignment = parseAlignment(lexer);
    } else if (lexer.accept(".attribute")) {
      variable.managed |= parseAttributes(lexer);
    } else if (lexer.at(".v2") || lexer.at(".v4") || lexer.at(".v8")) {
      variable.vector = static_cast<uint32_t>(lexer.take().text.back() - '0');
    } else if (type && lexer.accept(".ptr")) {
      skipPointee(lexer);
    } else if (!type && typeAt(lexer)) {
      type = typeNamed(lexer.take().word());
    } else {
      break;
    }
  }
  if (!type) lexer.failExpected("a type such as .u32");
  variable.type = isTexture ? Type{Type::Opaque, 64} : *type;
  variable.alignment = alignment.value_or(variable.type.bytes() * variable.vector);
  return variable;
}

/// Sets `elements` from `extents`.
void measure(const Lexer& lexer, Variable& variable) {
  variable.elements = 1;
  for (const uint64_t extent : variable.extents) {
    if (extent != 0 && variable.bytes() > limit::variableBytes / extent)
      lexer.failAt(lexer.previousEnd() - 1, fmt::format("{} is too large; the limit is {} TiB",
                                                        variable.name, limit::variableBytes >> 40));
    variable.elements *= extent;
  }
}

void parseExtents(Lexer& lexer, Variable& variable) {
  while (lexer.accept("[")) {
    const uint32_t start = lexer.offset();
    if (variable.extents.size() == limit::dimensions)
      lexer.failAt(start, fmt::format("too many dimensions; the limit is {}", limit::dimensions));
    const uint64_t extent = lexer.at("]") ? 0 : parseInteger(lexer);
    if (extent == 0 && !variable.extents.empty())
      lexer.failAt(start, "only an array's first extent may be left out");
    variable.extents.push_back(extent);
    lexer.expect("]");
  }
  measure(lexer, variable);
}

/// From after the `=`.
void skipInitialiser(Lexer& lexer, Variable& variable) {
  const uint32_t begin = lexer.offset();
  if (variable.space != Space::Global && variable.space != Space::Const)
    lexer.failAt(begin, "only .global and .const variables take an initialiser");
  if (variable.linkage == Linkage::Extern)
    lexer.failAt(begin, "an .extern variable takes no initialiser");
  if (lexer.at("{")) {
    lexer.skipBraces();
  } else {
    while (!lexer.at(",") && !lexer.at(";") && !lexer.at("}") && !lexer.at(Token::End))
      lexer.take();
    if (lexer.offset() == begin) lexer.failExpected("a value");
  }
  variable.initialiser = {begin, lexer.previousEnd()};
  if (variable.elements == 0) {
    variable.extents.front() = countInitialiser(lexer.source(), variable);
    measure(lexer, variable);
  }
}

/// Empty if no list is next.
std::vector<Variable> parseParameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    const uint32_t begin = lexer.offset();
    if (!lexer.at(".param") && !lexer.at(".reg")) lexer.failExpected(".param or .reg");
    Variable& parameter = parameters.emplace_back(parseSpecifiers(lexer));
    parameter.name = lexer.expect(Token::Name, "a parameter's name").text;
    parseExtents(lexer, parameter);
    parameter.span = {begin, lexer.previousEnd()};
  } while (lexer.accept(","));
  if (!lexer.accept(")")) lexer.failExpected("',' or ')'");
  return parameters;
}

Directive parseDirective(Lexer& lexer) {
  Directive directive{.name = lexer.take().word()};
  if (!lexer.at(Token::Integer)) return directive;
  directive.values.push_back(parseInteger(lexer));
  while (lexer.accept(",")) directive.values.push_back(parseInteger(lexer));
  return directive;
}

} // namespace

Linkage parseLinkage(Lexer& lexer) {
  if (lexer.accept(".visible")) return Linkage::Visible;
  if (lexer.accept(".extern")) return Linkage::Extern;
  if (lexer.accept(".weak")) return Linkage::Weak;
  if (lexer.accept(".common")) return Linkage::Common;
  return Linkage::Internal;
}

bool atVariables(const Lexer& lexer) { return spaceAt(lexer).has_value(); }

std::vector<Variable> parseVariables(Lexer& lexer, Linkage linkage, uint32_t begin) {
  Variable common = parseSpecifiers(lexer);
  common.linkage = linkage;
  std::vector<Variable> variables;
  do {
    Variable variable = common;
    variable.name = lexer.expect(Token::Name, "a variable's name").text;
    if (lexer.accept("<")) {
      const uint32_t start = lexer.offset();
      variable.range = lexer.expectUint32("a number of registers");
      if (variable.range > limit::registers)
        lexer.failAt(start, fmt::format("too many registers; the limit is {}", limit::registers));
      lexer.expect(">");
      if (variable.range == 0) continue;
    } else {
      parseExtents(lexer, variable);
      if (lexer.accept("=")) skipInitialiser(lexer, variable);
    }
    variables.push_back(std::move(variable));
  } while (lexer.accept(","));
  lexer.expect(";");
  for (Variable& variable : variables) variable.span = {begin, lexer.previousEnd()};
  return variables;
}

Function parseSignature(Lexer& lexer) {
  Function function;
  if (lexer.accept(".attribute")) parseAttributes(lexer);
  function.results = parseParameters(lexer);
  function.name = lexer.expect(Token::Name, "a function's name").text;
  function.parameters = parseParameters(lexer);
  while (lexer.at(Token::Dotted)) {
    if (lexer.accept(".pragma"))
      skipPragma(lexer);
    else
      function.directives.push_back(parseDirective(lexer));
  }
  return function;
}

void skipPragma(Lexer& lexer) {
  lexer.expect(Token::String, "a string");
  while (lexer.accept(",")) lexer.expect(Token::String, "a string");
  lexer.expect(";");
}

} // namespace heddle::ptx
