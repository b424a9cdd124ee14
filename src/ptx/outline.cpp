// Parses a module's header and its top-level directives.
#include "ptx/outline.h"

#include "base/bits.h"
#include "base/input_limits.h"
#include "ptx/characters.h"
#include "ptx/debug_info.h"
#include "ptx/declaration.h"
#include "ptx/lexer.h"

#include <charconv>
#include <utility>

namespace heddle::ptx {
namespace {

/// The number that `text` starts with; 0 if there is none.
unsigned leadingNumber(std::string_view text) {
  uint16_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

class OutlineParser {
public:
  explicit OutlineParser(const Source& source) : source_(source), lexer_(source) {}

  Outline parse() {
    if (!lexer_.accept(".version")) lexer_.failExpected("'.version', which starts all PTX");
    version();
    lexer_.expect(".target");
    target();
    while (!lexer_.at(Token::End)) directive();
    resolveAliases();
    return std::move(outline_);
  }

private:
  void version() {
    const std::string_view text = lexer_.peek().text;
    if (!lexer_.at(Token::Float64) || text.size() < 3 || text[text.size() - 2] != '.')
      lexer_.failExpected("a version such as 9.0");
    outline_.version = leadingNumber(text) * 10 + static_cast<unsigned>(text.back() - '0');
    lexer_.take();
  }

  void target() {
    do {
      const std::string_view name = lexer_.peek().text;
      if (name.starts_with("sm_") || name.starts_with("compute_"))
        outline_.target = leadingNumber(name.substr(name.find('_') + 1));
      else if (name == "map_f64_to_f32")
        outline_.mapsDoubles = true;
      else if (name != "debug" && name != "texmode_unified" && name != "texmode_independent")
        lexer_.failExpected("a target such as sm_90");
      lexer_.take();
    } while (lexer_.accept(","));
    if (outline_.target == 0) lexer_.failExpected("a target such as sm_90");
  }

  void addressSize() {
    if (lexer_.at("32"))
      source_.failAt(lexer_.offset(),
                     ".address_size 32 is not supported; compile for 64 bits (-m64, or nvptx64)",
                     ErrorKind::Unsupported);
    lexer_.expect("64");
  }

  void directive() {
    if (lexer_.accept(".version")) return version();
    if (lexer_.accept(".target")) return target();
    if (lexer_.accept(".address_size")) return addressSize();
    if (lexer_.accept(".file")) return sourceFile(lexer_);
    if (lexer_.accept(".loc")) return SourceLines().parse(lexer_);
    if (lexer_.accept(".pragma")) return skipPragma(lexer_);
    if (lexer_.accept(".alias")) return alias();
    if (lexer_.accept(".section")) return skipSection(lexer_);
    if (lexer_.at("@@")) return lexer_.skipLine(); // @@DWARF, the older form of .section.
    if (lexer_.accept(";")) return;

    const uint32_t begin = lexer_.offset();
    const Linkage linkage = parseLinkage(lexer_);
    if (lexer_.at(".entry") || lexer_.at(".func")) return function(linkage, begin);
    if (!atVariables(lexer_)) lexer_.failExpected("a function, a variable or a directive");
    for (Variable& variable : parseVariables(lexer_, linkage, begin)) {
      if (variable.range != 0)
        source_.failAt(begin, "name<N> is not supported outside a function; declare each name",
                       ErrorKind::Unsupported);
      add(outline_.variables, std::move(variable));
    }
  }

  void function(Linkage linkage, uint32_t begin) {
    const bool isKernel = lexer_.take().text == ".entry";
    if (isKernel && !lexer_.at(Token::Name)) lexer_.failExpected("a kernel's name");
    Function function = parseSignature(lexer_);
    if (isKernel) checkParameters(function);
    function.isKernel = isKernel;
    function.linkage = linkage;
    if (lexer_.at("{")) {
      if (linkage == Linkage::Extern) lexer_.failAt(begin, "an .extern function takes no body");
      function.body = skipBody();
    } else if (!lexer_.accept(";")) {
      lexer_.failExpected("'{' or ';'");
    }
    function.span = {begin, lexer_.previousEnd()};
    add(outline_.functions, std::move(function));
  }

  /// Their offsets are 32 bits wide.
  void checkParameters(const Function& kernel) const {
    uint64_t bytes = 0;
    for (const Variable& parameter : kernel.parameters) {
      bytes = alignUp(bytes, parameter.alignment) + parameter.bytes();
      if (bytes > limit::parameterBytes)
        lexer_.failAt(parameter.span.begin,
                      fmt::format("the parameters are over the limit of {} MiB; pass a pointer",
                                  limit::parameterBytes >> 20));
    }
  }

  /// A `.file` can stand inside a body, where its string gives it away.
  Span skipBody() {
    const uint32_t begin = lexer_.offset();
    std::vector<uint32_t> strings;
    lexer_.skipBraces(&strings);
    for (const uint32_t quote : strings) {
      std::string_view before(source_.text().data(), quote);
      while (isBlank(before.back()) || isDigit(before.back())) before.remove_suffix(1);
      if (!before.ends_with(".file")) continue;
      Lexer inside(source_, static_cast<uint32_t>(before.size()));
      sourceFile(inside);
    }
    return {begin, lexer_.previousEnd()};
  }

  void sourceFile(Lexer& lexer) {
    SourceFile file = parseSourceFile(lexer);
    outline_.sourceFiles[file.number] = std::move(file.path);
  }

  void alias() {
    const Token name = lexer_.expect(Token::Name, "a function's name");
    lexer_.expect(",");
    aliases_.emplace_back(name, lexer_.expect(Token::Name, "a function's name"));
    lexer_.expect(";");
  }

  void resolveAliases() {
    for (const auto& [name, aliasee] : aliases_) {
      const Function* declared = outline_.functions.find(name.text);
      if (declared == nullptr || declared->isDefined())
        lexer_.failAt(name.offset, "an alias must be a function that is declared with no body");
      const Function* defined = outline_.functions.find(aliasee.text);
      if (defined == nullptr || !defined->isDefined())
        lexer_.failAt(aliasee.offset, "an alias must name a function that this module defines");
      outline_.aliases[name.text] = aliasee.text;
    }
  }

  template <class Entity> void add(NameTable<Entity>& table, Entity entity) {
    const auto [position, isNew] = table.positions.try_emplace(entity.name, table.entities.size());
    if (isNew) return table.entities.push_back(std::move(entity));
    if (!isDefinition(entity)) return;
    Entity& earlier = table.entities[position->second];
    if (isDefinition(earlier))
      lexer_.failAt(entity.span.begin, fmt::format("{} is already defined, on line {}", entity.name,
                                                   source_.lineAt(earlier.span.begin)));
    earlier = std::move(entity);
  }

  const Source& source_;
  Lexer lexer_;
  Outline outline_;
  std::vector<std::pair<Token, Token>> aliases_;
};

} // namespace

Outline parseOutline(const Source& source) { return OutlineParser(source).parse(); }

} // namespace heddle::ptx
