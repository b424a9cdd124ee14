// Parses a function's body. Opcodes and modifiers are only words here: their meaning, and whether
// they exist, is settled when they are lowered.
#include "ptx/body.h"

#include "base/input_limits.h"
#include "ptx/debug_info.h"
#include "ptx/declaration.h"
#include "ptx/lexer.h"
#include "ptx/operand.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

namespace heddle::ptx {
namespace {

constexpr auto knownDirectives = std::to_array<std::string_view>(
    {"abi_preserve", "abi_preserve_control", "blocksareclusters", "explicitcluster",
     "local_maxnreg", "maxclusterrank", "maxnctapersm", "maxnreg", "maxntid", "minnctapersm",
     "noreturn", "reqnctapercluster", "reqntid"});

/// ptxas counts an index in scalars, even in an array of vectors.
uint64_t elementBytes(const Variable& array) { return array.type.bytes(); }

class BodyParser {
public:
  BodyParser(const Source& source, const Outline& outline, const Function& function)
      : lexer_(source, function.body.begin), outline_(outline), function_(function) {}

  ParsedBody parse() {
    checkDirectives(function_);
    lexer_.expect("{");
    scopes_.emplace_back();
    for (const Variable& result : function_.results) declare(result);
    for (const Variable& parameter : function_.parameters) declare(parameter);
    while (scopes_.size() > 1 || !lexer_.at("}")) statement();
    return std::move(body_);
  }

private:
  /// Checked with the body, so that a directive from a later PTX fails only its own function.
  void checkDirectives(const Function& function) const {
    for (const Directive& directive : function.directives) {
      if (std::ranges::find(knownDirectives, directive.name) != knownDirectives.end()) continue;
      const Source& source = lexer_.source();
      source.failAt(static_cast<uint32_t>(directive.name.data() - source.text().data() - 1),
                    fmt::format("the directive .{} is not supported", directive.name),
                    ErrorKind::Unsupported);
    }
  }

  void statement() {
    const uint32_t begin = lexer_.offset();
    if (lexer_.at(Token::Dotted)) return directive(begin);
    if (lexer_.at("@@")) return lexer_.skipLine();
    if (lexer_.accept(";")) return;
    if (lexer_.accept("{")) {
      if (scopes_.size() > limit::scopeDepth)
        lexer_.failAt(begin, fmt::format("scopes are nested too deeply; the limit is {} levels",
                                         limit::scopeDepth));
      scopes_.emplace_back();
      return add(ScopeBegin{});
    }
    if (lexer_.accept("}")) {
      scopes_.pop_back();
      return add(ScopeEnd{});
    }
    std::optional<Operand> guard;
    if (lexer_.accept("@")) guard = parseGuard(lexer_);
    const Token name = lexer_.expect(Token::Name, "an instruction");
    if (!guard && lexer_.accept(":")) return labelled(name);
    instruction({.guard = std::move(guard), .opcode = name.text}, begin);
  }

  void directive(uint32_t begin) {
    if (lexer_.accept(".loc")) return lines_.parse(lexer_);
    if (lexer_.accept(".pragma")) return skipPragma(lexer_);
    if (lexer_.accept(".section")) return skipSection(lexer_);
    if (lexer_.accept(".file")) {
      parseSourceFile(lexer_); // The outline has it already.
      return;
    }
    if (lexer_.accept(".target")) {
      lexer_.expect(Token::Name, "a target such as sm_90"); // It only widens what ptxas accepts.
      return;
    }
    const Linkage linkage = parseLinkage(lexer_);
    if (lexer_.accept(".func")) return declareFunction(linkage, begin);
    if (!atVariables(lexer_)) lexer_.failExpected("an instruction, a label or a declaration");
    for (const Variable& variable : parseVariables(lexer_, linkage, begin)) addVariable(variable);
  }

  /// A range of registers can be huge, and stays one declaration. Any other is spelt out.
  void addVariable(Variable variable) {
    if (variable.range != 0 && variable.space != Space::Reg) {
      const uint32_t count = std::exchange(variable.range, 0);
      for (const std::string_view name : numbered(variable.name, count, variable.span.begin)) {
        variable.name = name;
        addVariable(variable);
      }
      return;
    }
    declare(variable);
    add(std::move(variable));
  }

  /// The names that `stem<count>` stands for.
  std::vector<std::string_view> numbered(std::string_view stem, uint32_t count, uint32_t offset) {
    std::vector<std::string_view> names;
    for (uint32_t index = 0; index < count; ++index) {
      names.emplace_back(body_.names.emplace_back(fmt::format("{}{}", stem, index)));
      nameBytes_ += names.back().size();
      if (nameBytes_ > limit::numberedNameBytes)
        lexer_.failAt(offset, fmt::format("too many labels and variables of the form name<N>; the "
                                          "limit is {} KiB of names in a function",
                                          limit::numberedNameBytes >> 10));
    }
    return names;
  }

  void declareFunction(Linkage linkage, uint32_t begin) {
    Function function = parseSignature(lexer_);
    lexer_.expect(";");
    function.linkage = linkage;
    function.span = spanFrom(begin);
    body_.functions.push_back(std::move(function));
  }

  void labelled(const Token& name) {
    if (lexer_.accept(".callprototype")) {
      Function signature = parseSignature(lexer_);
      checkDirectives(signature);
      lexer_.expect(";");
      add(Prototype{name.text, std::move(signature.results), std::move(signature.parameters),
                    spanFrom(name.offset)});
    } else if (lexer_.accept(".branchtargets") || lexer_.accept(".calltargets")) {
      add(Targets{name.text, targets(), spanFrom(name.offset)});
    } else {
      add(Label{name.text, spanFrom(name.offset)});
    }
  }

  std::vector<std::string_view> targets() {
    std::vector<std::string_view> names;
    do {
      const Token name = lexer_.expect(Token::Name, "a label or a function");
      if (!lexer_.accept("<")) {
        names.push_back(name.text);
        continue;
      }
      const uint32_t count = lexer_.expectUint32("a number of labels");
      lexer_.expect(">");
      std::ranges::copy(numbered(name.text, count, name.offset), std::back_inserter(names));
    } while (lexer_.accept(","));
    lexer_.expect(";");
    return names;
  }

  void instruction(Instruction instruction, uint32_t begin) {
    if (lexer_.at(Token::Dotted)) instruction.modifiers.reserve(4);
    while (lexer_.at(Token::Dotted)) {
      if (outline_.mapsDoubles && lexer_.at(".f64"))
        lexer_.source().failAt(lexer_.offset(),
                               "map_f64_to_f32 is not supported; compile for sm_13 or later",
                               ErrorKind::Unsupported);
      instruction.modifiers.push_back(lexer_.take().word());
    }
    if (!lexer_.accept(";")) {
      instruction.operands.reserve(3);
      instruction.operands.push_back(operand(instruction.opcode));
      while (lexer_.accept(",")) instruction.operands.push_back(operand(instruction.opcode));
      if (!lexer_.accept(";")) lexer_.failExpected("',' or ';'");
    }
    instruction.source = lines_.innermost();
    instruction.caller = lines_.caller();
    instruction.span = spanFrom(begin);
    add(std::move(instruction));
  }

  Operand operand(std::string_view opcode) {
    const uint32_t begin = lexer_.offset();
    Operand parsed = parseOperand(lexer_, opcode == "call");
    if (parsed.kind != Operand::Element) return parsed;
    const uint64_t step = stride(parsed.name, begin), offset = parsed.bits * step;
    if (!parsed.elements.empty()) {
      parsed.elements.push_back({.kind = Operand::Integer, .bits = step});
      parsed.bits = offset;
      return parsed;
    }
    if (opcode == "mov" || opcode == "cvta")
      return {.kind = Operand::Name, .name = parsed.name, .bits = offset};
    return {.kind = Operand::Address,
            .bits = offset,
            .elements = {{.kind = Operand::Name, .name = parsed.name}}};
  }

  void declare(const Variable& variable) {
    if (variable.space != Space::Reg) scopes_.back()[variable.name] = elementBytes(variable);
  }

  uint64_t stride(std::string_view array, uint32_t offset) const {
    for (size_t depth = scopes_.size(); depth-- > 0;)
      if (const auto found = scopes_[depth].find(array); found != scopes_[depth].end())
        return found->second;
    const Variable* variable = outline_.variables.find(array);
    if (variable == nullptr) lexer_.failAt(offset, fmt::format("no array is called {}", array));
    return elementBytes(*variable);
  }

  Span spanFrom(uint32_t begin) const { return {begin, lexer_.previousEnd()}; }

  template <class Node> void add(Node node) {
    if (body_.statements.size() == limit::statements)
      lexer_.source().failAt(function_.span.begin,
                             fmt::format("this function is over the limit of {} statements; split "
                                         "it, or unroll less",
                                         limit::statements),
                             ErrorKind::Unsupported);
    body_.statements.emplace_back(std::move(node));
  }

  Lexer lexer_;
  const Outline& outline_;
  const Function& function_;
  SourceLines lines_;
  size_t nameBytes_ = 0;
  /// For each open scope, the size of an element of each variable that it keeps in memory.
  std::vector<std::unordered_map<std::string_view, uint64_t>> scopes_;
  ParsedBody body_;
};

} // namespace

ParsedBody parseBody(const Source& source, const Outline& outline, const Function& function) {
  if (!function.isDefined())
    source.failAt(function.span.begin,
                  fmt::format("{} is declared, but nothing defines it", function.name));
  return BodyParser(source, outline, function).parse();
}

} // namespace heddle::ptx
