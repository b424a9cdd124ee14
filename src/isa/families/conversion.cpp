// Moves between registers, and conversions between types.
#include "isa/families/float_format.h"
#include "isa/families/packed.h"
#include "isa/families/tiny_floats.h"
#include "isa/opcodes.h"

namespace heddle::isa {
namespace {

using ir::Expr;
using ir::Op;
using ir::Rounding;
using ir::Type;
using ptx::Operand;

/// The type of each operand in `mov.b64 d, {a, b}`.
ptx::Type partType(ptx::Type whole, const Operand& vector) {
  const size_t count = vector.elements.size();
  if (count == 1) return whole;
  if ((count != 2 && count != 4) || whole.width() < 8 * count)
    invalid("{} bits do not divide into {} operands", whole.width(), count);
  return {ptx::Type::Bits, static_cast<uint8_t>(whole.width() / count)};
}

/// A 128-bit value is in one register, or in two or four.
void moveWide(Instruction& in) {
  const auto partsOf = [&](const Operand& operand) {
    return in.elements(operand, operand.elements.size() == 4 ? 4 : 2);
  };
  const std::vector<Operand> to = partsOf(in.operand(0)), from = partsOf(in.operand(1));
  std::vector<Expr> values;
  values.reserve(from.size());
  for (const Operand& part : from)
    values.push_back(in.read(part, from.size() == 4 ? u32Type : u64Type));
  if (from.size() == 4) values = {pack(values[0], values[1]), pack(values[2], values[3])};
  for (unsigned i = 0; i < to.size(); ++i)
    in.write(to[i], to.size() == 4 ? elementOf(values[i / 2], Type::I32, i % 2) : values[i]);
}

/// A vector register is packed and unpacked as the list of its components is.
Operand spelledOut(Instruction& in, const Operand& operand) {
  const auto* held = in.activation().scopes().findAs<Register>(operand.name);
  if (operand.kind != Operand::Name || !operand.component.empty() || !held ||
      held->cells.size() == 1)
    return operand;
  return {.kind = Operand::Vector, .elements = in.elements(operand, held->cells.size())};
}

void mov(Instruction& in) {
  const ptx::Type type = in.takeType();
  if (type.bits == 128) return moveWide(in);
  irType(type);
  const Operand to = spelledOut(in, in.operand(0)), from = spelledOut(in, in.operand(1));
  std::vector<Expr> values;
  if (const auto count = in.takeOne<size_t>({{"v2", 2}, {"v4", 4}})) {
    for (const Operand& element : in.elements(from, *count))
      values.push_back(in.read(element, type));
    const std::vector<Operand> targets = in.elements(to, *count);
    for (size_t i = 0; i < *count; ++i) in.write(targets[i], values[i]);
    return;
  }
  if (from.kind == Operand::Vector) {
    for (const Operand& part : from.elements) values.push_back(in.read(part, partType(type, from)));
  } else {
    values.push_back(in.read(from, type));
  }
  const Expr value = joined(values);
  if (to.kind != Operand::Vector) return in.write(to, value);
  for (unsigned i = 0; i < to.elements.size(); ++i)
    in.write(to.elements[i], elementOf(value, irType(partType(type, to)), i));
}

std::optional<Rounding> takeIntegerRounding(Instruction& in) {
  return in.takeOne<Rounding>({{"rni", Rounding::Nearest},
                               {"rzi", Rounding::Zero},
                               {"rmi", Rounding::Down},
                               {"rpi", Rounding::Up}});
}

/// In `cvt`, `.ftz` concerns only f32.
FloatFormat formatOf(ptx::Type type, bool flush) { return {type, flush && type.bits == 32}; }

Expr toInteger(Instruction& in, ptx::Type to, ptx::Type from, Expr source) {
  if (!from.isFloat()) {
    if (in.take("sat")) {
      const Type wider = std::max(source.type(), irType(to));
      source = clampInteger(resize(source, wider, isSigned(from)), isSigned(from), to.bits,
                            isSigned(to));
    }
    return resize(source, irType(to), isSigned(from));
  }
  in.take("sat"); // A float always saturates.
  const auto rounding = takeIntegerRounding(in);
  if (!rounding) invalid("a conversion to an integer needs .rni, .rzi, .rmi or .rpi");
  const Expr value = formatOf(from, in.take("ftz")).open(source);
  const Expr whole = *rounding == Rounding::Zero ? value : apply(Op::FRound, *rounding, {value});
  const Expr result = convert(isSigned(to) ? Op::FToS : Op::FToU, irType(to), whole);
  if (from.bits != 64 && to.bits != 64) return result;
  return select(isNan(value), result.like(signBit(result)), result);
}

Expr narrowedNan(Expr nan, ptx::Type to) {
  const unsigned mantissa = to.kind == ptx::Type::BFloat ? 7 : 10;
  const Expr payload = nan >> (52 - mantissa) & lowBits(mantissa), sign = nan >> 48 & 0x8000;
  return resize(sign | payload | (0x7fff & ~lowBits(mantissa - 1)), Type::I16);
}

/// `value` is an integer, or a float that has been opened.
Expr changeFormat(Expr value, ptx::Type from, const FloatFormat& to, Rounding rounding) {
  const Type computed = to.type.bits == 64 ? Type::I64 : Type::I32;
  if (!from.isFloat()) {
    const auto converted = [&](Rounding mode) {
      return convert(isSigned(from) ? Op::SToF : Op::UToF, computed, value, mode);
    };
    return to.close(to.isNarrow() && from.bits > 16 ? roundToOdd(converted) : converted(rounding),
                    rounding);
  }
  // A NaN keeps its sign and the top of its payload when a double narrows, and when bf16 widens.
  const bool keepsNan = !to.saturate && !to.relu &&
                        (from.bits == 64 || (from.kind == ptx::Type::BFloat && !to.isNarrow()));
  if (to.isNarrow()) {
    const Expr narrowed = to.close(value, rounding);
    return keepsNan ? select(isNan(value), narrowedNan(value, to.type), narrowed) : narrowed;
  }
  if (value.type() != computed) value = convert(Op::FResize, computed, value, rounding);
  return keepsNan ? to.flushed(value) : to.close(value, rounding);
}

/// The largest finite value in the place of an infinity.
Expr madeFinite(Expr element, ptx::Type type) {
  const uint64_t infinity = type.kind == ptx::Type::BFloat ? 0x7f80 : 0x7c00;
  return select((element & 0x7fff) == infinity, element - 1, element);
}

Expr toFloat(Instruction& in, ptx::Type to, ptx::Type from) {
  const bool flush = in.take("ftz");
  FloatFormat format = formatOf(to, flush);
  format.saturate = in.take("sat");
  format.relu = in.take("relu");
  const bool finite = format.isNarrow() && in.take("satfinite");
  const auto toWhole = from.isFloat() ? takeIntegerRounding(in) : std::nullopt;
  const Rounding rounding = takeRounding(in).value_or(Rounding::Nearest);

  // The first source of a packed result is its upper element.
  std::vector<Expr> elements;
  for (size_t index = to.packed; index >= 1; --index) {
    Expr value = in.read(in.operand(index), from, Width::AtLeast);
    if (from.isFloat()) value = formatOf(from, flush && !format.isNarrow()).open(value);
    if (toWhole) value = apply(Op::FRound, *toWhole, {value});
    const Expr element = changeFormat(value, from, format, rounding);
    elements.push_back(finite ? madeFinite(element, to) : element);
  }
  return joined(elements);
}

/// Two integers, narrowed, go below what is left of a third.
void packSaturated(Instruction& in) {
  // A negative width is a signed one.
  const int width = in.require<int>("a narrow integer type", {{"u16", 16},
                                                              {"s16", -16},
                                                              {"u8", 8},
                                                              {"s8", -8},
                                                              {"u4", 4},
                                                              {"s4", -4},
                                                              {"u2", 2},
                                                              {"s2", -2}});
  const auto bits = static_cast<uint64_t>(std::abs(width));
  if (!in.take("sat") || !in.take("s32")) invalid("`cvt.pack` needs .sat and .s32");
  const auto narrowed = [&](size_t index) {
    return clampInteger(in.source(index, u32Type), true, static_cast<unsigned>(bits), width < 0) &
           lowBits(static_cast<unsigned>(bits));
  };
  const Expr pair = narrowed(1) << bits | narrowed(2);
  in.result(in.take("b32") ? in.source(3, u32Type) << (2 * bits) | pair : pair);
}

void cvt(Instruction& in) {
  if (in.take("pack")) return packSaturated(in);
  if (convertTinyFloats(in)) return;
  const ptx::Type to = in.takeType(), from = in.takeType();
  if (from.packed > 1 || (to.packed > 1 && !to.isFloat())) unsupported("`cvt` on a packed source");
  const Expr result = to.isFloat()
                          ? toFloat(in, to, from)
                          : toInteger(in, to, from, in.read(in.operand(1), from, Width::AtLeast));
  in.write(in.operand(0), result, Width::AtLeast, isSigned(to));
}

constexpr Opcode opcodes[] = {{"mov", mov}, {"cvt", cvt}};

} // namespace

std::span<const Opcode> conversionOpcodes() { return opcodes; }

} // namespace heddle::isa
