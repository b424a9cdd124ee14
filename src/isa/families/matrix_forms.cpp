#include "isa/families/matrix_forms.h"

#include "isa/families/float_format.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace heddle::isa {

using ir::Expr;
using ir::MatrixType;
using ir::Op;
using ir::Type;

namespace {

/// Takes the modifiers that `parse` knows, in the order of the instruction's text.
template <class T, class Parse> std::vector<T> takeInOrder(Instruction& in, Parse parse) {
  const KernelState& state = in.activation().state();
  std::string_view text = state.function.origins[state.origin()].text;
  const auto inWord = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == ':'; };
  std::vector<T> found;
  for (size_t dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.')) {
    text.remove_prefix(dot + 1);
    const std::string_view word(text.begin(), std::ranges::find_if_not(text, inWord));
    if (const std::optional<T> value = parse(word); value && in.take(word)) found.push_back(*value);
  }
  return found;
}

std::optional<MatrixShape> shapeNamed(std::string_view word) {
  MatrixShape shape;
  const char *next = word.data(), *const end = next + word.size();
  for (const auto& [letter, extent] :
       {std::pair('m', &shape.m), {'n', &shape.n}, {'k', &shape.k}}) {
    if (next == end || *next != letter) continue;
    next = std::from_chars(next + 1, end, *extent).ptr;
  }
  if (next != end || shape.m == 0) return std::nullopt;
  return shape;
}

std::optional<MatrixType> matrixTypeNamed(std::string_view word) {
  constexpr auto names = std::to_array<std::string_view>(
      {"f16", "bf16", "tf32", "e4m3", "e5m2", "f32", "f64", "s32", "s8", "u8", "s4", "u4", "b1"});
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) return std::nullopt;
  return static_cast<MatrixType>(found - names.begin());
}

bool goTogether(MatrixType a, MatrixType b, MatrixType sum) {
  using enum MatrixType;
  if (a == F32 || a == S32) return false;
  if (isInteger(a)) return isInteger(b) && bitsOf(a) == bitsOf(b) && sum == S32;
  if (bitsOf(a) == 8) return (b == E4M3 || b == E5M2) && (sum == F32 || sum == F16);
  return a == b && (sum == (a == F64 ? F64 : F32) || (a == F16 && sum == F16));
}

} // namespace

MatrixShape takeShape(Instruction& in) {
  const auto shapes = takeInOrder<MatrixShape>(in, shapeNamed);
  if (shapes.size() != 1) invalid("the instruction needs one shape");
  return shapes[0];
}

std::vector<MatrixType> takeMatrixTypes(Instruction& in, size_t least, size_t most) {
  auto types = takeInOrder<MatrixType>(in, matrixTypeNamed);
  if (types.size() < least || types.size() > most) unsupported("`{}` on these types", in.opcode());
  return types;
}

std::vector<bool> takeLayouts(Instruction& in, size_t count) {
  auto layouts = takeInOrder<bool>(in, [](std::string_view word) {
    return word == "row" || word == "col" ? std::optional(word == "row") : std::nullopt;
  });
  if (layouts.size() != count) invalid("the instruction needs {} of .row and .col", count);
  return layouts;
}

void takeAligned(Instruction& in) {
  in.take("sync");
  in.take("aligned");
  // Each wait ends a block, and an unrolled kernel has thousands of these instructions in a row.
  const ir::Function& function = in.builder().function();
  const std::vector<ir::Value>& body = function.blocks[in.builder().block()].body;
  const bool together = std::any_of(body.rbegin(), body.rend(), [&](ir::Value value) {
    const ir::Inst& inst = function[value];
    return inst.op == Op::Call && inst.kind<ir::Service>() == ir::Service::Matrix &&
           inst.optionsAs<ir::MatrixOp>() != ir::MatrixOp::BeginWarpgroups;
  });
  if (!together) in.convergeWarp();
}

int64_t immediate(Instruction& in, size_t index, int64_t least, int64_t most) {
  const ptx::Operand& operand = in.operand(index);
  const auto value = static_cast<int64_t>(operand.bits);
  if (operand.kind != ptx::Operand::Integer || value < least || value > most)
    invalid("operand {} must be a number from {} to {}", index + 1, least, most);
  return value;
}

ir::ProductForm takeProductForm(Instruction& in, MatrixShape shape, MatrixType a, MatrixType b,
                                MatrixType sum, bool sparse) {
  if (!goTogether(a, b, sum)) invalid("these types cannot be multiplied and summed");
  const unsigned depthTiles = shape.k / tileDepth(a), stored = sparse ? 2 : 1;
  const unsigned deepest = a == MatrixType::F64 ? 4 : 2 * stored;
  // Doubles are multiplied one tile wide, and other floats two tiles high.
  const bool fits = a == MatrixType::F64 ? shape.n == ir::tileRows
                                         : isInteger(a) || shape.m % (2 * ir::tileRows) == 0;
  if (!fits || shape.k % (tileDepth(a) * stored) != 0 || depthTiles == 0 || depthTiles > deepest ||
      (sparse && (a == MatrixType::F64 || a == MatrixType::B1)))
    invalid("there is no product of this shape for these types");
  ir::ProductForm form{.a = a,
                       .b = b,
                       .sum = sum,
                       .rowTiles = static_cast<uint8_t>(shape.m / ir::tileRows),
                       .columnTiles = static_cast<uint8_t>(shape.n / ir::tileRows),
                       .depthTiles = static_cast<uint8_t>(depthTiles),
                       .sparse = sparse};
  if (a == MatrixType::B1) {
    form.exclusiveOr = in.require<bool>(".and or .xor", {{"and", false}, {"xor", true}});
    in.take("popc");
  } else if (isInteger(a)) {
    form.saturates = in.take("satfinite");
  }
  return form;
}

ir::Rounding takeMatrixRounding(Instruction& in, MatrixType type) {
  return (type == MatrixType::F64 ? takeRounding(in) : std::nullopt)
      .value_or(ir::Rounding::Nearest);
}

Fragment Fragment::inSlabs(MatrixType type, unsigned rowTiles, unsigned columnTiles,
                           unsigned registersPerTile) {
  Fragment fragment(type);
  for (unsigned slab = 0; slab < rowTiles; slab += 2)
    for (unsigned column = 0; column < columnTiles; ++column)
      for (unsigned row = slab; row < std::min(slab + 2, rowTiles); ++row)
        for (unsigned part = 0; part < registersPerTile; ++part)
          fragment.places_.push_back((row * columnTiles + column) * registersPerTile + part);
  fragment.written_ = fragment.size();
  return fragment;
}

Fragment Fragment::inRows(MatrixType type, unsigned count) { return inSlabs(type, 1, count); }

Fragment& Fragment::repeatTo(unsigned count) {
  written_ = count;
  return *this;
}

Registers Fragment::read(Instruction& in, size_t index) const {
  const std::vector<ptx::Operand> elements = in.elements(in.operand(index), written_);
  Registers tiles(size());
  for (unsigned i = 0; i < size(); ++i) tiles[places_[i]] = in.read(elements[i], type_);
  return tiles;
}

void Fragment::write(Instruction& in, const Registers& tiles) const {
  const std::vector<ptx::Operand> elements = in.elements(in.operand(0), written_);
  for (unsigned i = 0; i < written_; ++i) in.write(elements[i], tiles[places_[i % size()]]);
}

Registers callMatrixService(Instruction& in, uint64_t options, Type type, unsigned count,
                            std::initializer_list<Registers> lists, ir::Rounding rounding) {
  Registers operands;
  for (const Registers& list : lists) operands.insert(operands.end(), list.begin(), list.end());
  return in.builder().appendWithParts({.op = Op::Call,
                                       .type = type,
                                       .imm = uint64_t(ir::Service::Matrix),
                                       .rounding = rounding,
                                       .count = static_cast<uint8_t>(count),
                                       .options = options},
                                      operands);
}

Registers readSparsity(Instruction& in, const ir::ProductForm& form, size_t index) {
  if (!form.sparse) return {};
  const unsigned lanesUsed = form.storedDepthTiles() * (bitsOf(form.a) < 16 ? 2 : 1);
  const Expr metadata = in.source(index, u32Type);
  return {metadata, metadata.like(immediate(in, index + 1, 0, 4 / lanesUsed - 1))};
}

Registers widenHalves(const Registers& pairs) {
  Registers singles;
  for (const Expr pair : pairs)
    for (const Expr half : {pair, pair >> 16})
      singles.push_back(convert(Op::HalfToF, Type::I32, resize(half, Type::I16)));
  return singles;
}

Registers narrowToHalves(const Registers& singles) {
  const auto half = [&](size_t i) {
    return resize(convert(Op::FToHalf, Type::I16, singles[i]), Type::I32);
  };
  Registers pairs;
  for (size_t i = 0; i < singles.size(); i += 2) pairs.push_back(half(i) | half(i + 1) << 16);
  return pairs;
}

} // namespace heddle::isa
