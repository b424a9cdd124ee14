// C's operators on 64-bit integers and doubles, with PTX's rules for signedness.
#include "ptx/expression.h"

#include "base/input_limits.h"

#include <array>
#include <bit>
#include <optional>
#include <utility>

namespace heddle::ptx {
namespace {

constexpr std::string_view warpSize = "WARP_SZ";

/// How tightly a binary operator binds; 0 for any other token.
unsigned precedence(const Token& token) {
  static constexpr auto operators =
      std::to_array<std::pair<std::string_view, unsigned>>({{"||", 1},
                                                            {"&&", 2},
                                                            {"|", 3},
                                                            {"^", 4},
                                                            {"&", 5},
                                                            {"==", 6},
                                                            {"!=", 6},
                                                            {"<", 7},
                                                            {">", 7},
                                                            {"<=", 7},
                                                            {">=", 7},
                                                            {"<<", 8},
                                                            {">>", 8},
                                                            {"+", 9},
                                                            {"-", 9},
                                                            {"*", 10},
                                                            {"/", 10},
                                                            {"%", 10}});
  // Nearly every constant is a lone literal in a list.
  if (token.kind != Token::Punctuation || token.text == ",") return 0;
  for (const auto& [text, level] : operators)
    if (token.text == text) return level;
  return 0;
}

Constant truth(bool value) { return {Constant::Signed, value ? 1U : 0U}; }
Constant real(double value) { return {Constant::Float64, std::bit_cast<uint64_t>(value)}; }

template <class Number> std::optional<Constant> compare(std::string_view op, Number a, Number b) {
  if (op == "==") return truth(a == b);
  if (op == "!=") return truth(a != b);
  if (op == "<") return truth(a < b);
  if (op == ">") return truth(a > b);
  if (op == "<=") return truth(a <= b);
  if (op == ">=") return truth(a >= b);
  return std::nullopt;
}

std::optional<Constant> foldFloats(std::string_view op, double a, double b) {
  if (op == "+") return real(a + b);
  if (op == "-") return real(a - b);
  if (op == "*") return real(a * b);
  if (op == "/") return real(a / b);
  return compare(op, a, b);
}

std::optional<Constant> foldIntegers(std::string_view op, Constant left, Constant right) {
  const Constant::Kind kind = right.kind == Constant::Unsigned ? right.kind : left.kind;
  const uint64_t a = left.bits;
  const uint64_t b = right.bits;
  const auto signedA = static_cast<int64_t>(a);
  const auto signedB = static_cast<int64_t>(b);
  if (op == "+") return Constant{kind, a + b};
  if (op == "-") return Constant{kind, a - b};
  if (op == "*") return Constant{kind, a * b};
  if (op == "&") return Constant{kind, a & b};
  if (op == "|") return Constant{kind, a | b};
  if (op == "^") return Constant{kind, a ^ b};
  if (op == "&&") return truth(a != 0 && b != 0);
  if (op == "||") return truth(a != 0 || b != 0);
  if (op == "%") return Constant{Constant::Unsigned, a % b};
  if (op == "<<") return Constant{left.kind, a << (b % 64)};
  if (op == ">>") {
    if (left.kind == Constant::Unsigned) return Constant{left.kind, a >> (b % 64)};
    return Constant{left.kind, static_cast<uint64_t>(signedA >> (b % 64))};
  }
  if (op == "/") {
    if (kind == Constant::Unsigned) return Constant{kind, a / b};
    // The host traps on the lowest integer divided by -1.
    return Constant{kind, signedB == -1 ? -a : static_cast<uint64_t>(signedA / signedB)};
  }
  return kind == Constant::Unsigned ? compare(op, a, b) : compare(op, signedA, signedB);
}

class Folder {
public:
  explicit Folder(Lexer& lexer) : lexer_(lexer) {}

  Constant conditional(unsigned depth) {
    const Constant condition = binary(1, depth);
    if (!lexer_.at("?")) return condition;
    const Token op = lexer_.take();
    const Constant yes = conditional(depth + 1);
    lexer_.expect(":");
    const Constant no = conditional(depth + 1);
    if (!condition.isInteger() || (yes.kind != no.kind && !(yes.isInteger() && no.isInteger())))
      failTypes(op);
    // Unlike C, ptxas keeps the signedness of the side that is chosen.
    return condition.bits != 0 ? yes : no;
  }

private:
  Constant binary(unsigned lowest, unsigned depth) {
    Constant left = unary(depth);
    while (precedence(lexer_.peek()) >= lowest) {
      const Token op = lexer_.take();
      left = fold(op, left, binary(precedence(op) + 1, depth + 1));
    }
    return left;
  }

  Constant fold(const Token& op, Constant a, Constant b) const {
    std::optional<Constant> result;
    if (a.isInteger() && b.isInteger()) {
      if (b.bits == 0 && (op.text == "/" || op.text == "%"))
        lexer_.failAt(op.offset, "division by zero in a constant");
      result = foldIntegers(op.text, a, b);
    } else if (a.kind == Constant::Float64 && b.kind == Constant::Float64) {
      result = foldFloats(op.text, std::bit_cast<double>(a.bits), std::bit_cast<double>(b.bits));
    }
    if (!result) failTypes(op);
    return *result;
  }

  Constant unary(unsigned depth) {
    if (depth > limit::expressionDepth)
      lexer_.failAt(lexer_.offset(),
                    fmt::format("this expression is nested too deeply; the limit is {} levels",
                                limit::expressionDepth));
    if (!lexer_.at(Token::Punctuation)) return literal();
    if (lexer_.accept("(")) return parenthesised(depth + 1);
    if (lexer_.accept("+")) return unary(depth + 1);
    if (lexer_.accept("-")) return negate(unary(depth + 1));
    if (lexer_.at("!")) return truth(integerAfter(lexer_.take(), depth) == 0);
    if (lexer_.at("~")) return {Constant::Unsigned, ~integerAfter(lexer_.take(), depth)};
    lexer_.failExpected("a value");
  }

  Constant parenthesised(unsigned depth) {
    if (lexer_.at(".s64") || lexer_.at(".u64")) {
      const Token cast = lexer_.take();
      lexer_.expect(")");
      return {cast.text == ".s64" ? Constant::Signed : Constant::Unsigned,
              integerAfter(cast, depth)};
    }
    const Constant value = conditional(depth);
    lexer_.expect(")");
    return value;
  }

  uint64_t integerAfter(const Token& op, unsigned depth) {
    const Constant value = unary(depth + 1);
    if (!value.isInteger()) failTypes(op);
    return value.bits;
  }

  static Constant negate(Constant value) {
    if (value.isInteger()) return {value.kind, -value.bits};
    return {value.kind, value.bits ^ (uint64_t{1} << (value.kind == Constant::Float32 ? 31 : 63))};
  }

  Constant literal() {
    if (lexer_.at(Token::Float32)) return {Constant::Float32, lexer_.take().bits};
    if (lexer_.at(Token::Float64)) return {Constant::Float64, lexer_.take().bits};
    if (lexer_.accept(warpSize)) return {Constant::Signed, 32};
    const Token token = lexer_.expect(Token::Integer, "a value");
    const bool isUnsigned = token.text.ends_with('U') || token.bits > INT64_MAX;
    return {isUnsigned ? Constant::Unsigned : Constant::Signed, token.bits};
  }

  [[noreturn]] void failTypes(const Token& op) const {
    lexer_.failAt(op.offset, fmt::format("'{}' does not take constants of these types", op.text));
  }

  Lexer& lexer_;
};

} // namespace

bool atSymbol(const Lexer& lexer) { return lexer.at(Token::Name) && !lexer.at(warpSize); }

Constant parseConstant(Lexer& lexer) { return Folder(lexer).conditional(0); }

uint64_t parseInteger(Lexer& lexer) {
  const uint32_t start = lexer.offset();
  const Constant value = parseConstant(lexer);
  if (!value.isInteger()) lexer.failAt(start, "expected an integer");
  return value.bits;
}

uint64_t parseOffset(Lexer& lexer) {
  return lexer.accept("+") || lexer.at("-") ? parseInteger(lexer) : 0;
}

} // namespace heddle::ptx
