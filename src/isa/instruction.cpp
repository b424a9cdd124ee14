#include "isa/instruction.h"

#include "isa/function_pointers.h"
#include "isa/special_registers.h"

#include <bit>

namespace heddle::isa {

using ir::Expr;
using ptx::Operand;

namespace {

constexpr std::string_view components = "xyzw", colours = "rgba";

void checkWidth(const Operand& operand, ir::Type held, ir::Type wanted, Width width) {
  if (held == wanted || (width == Width::AtLeast && held > wanted && wanted != ir::Type::I1))
    return;
  invalid("`{}` has {} bits where the instruction takes {}", operand.name, ir::bitsOf(held),
          ir::bitsOf(wanted));
}

Expr addressAs(const Place& place, ptx::Type type, std::string_view name) {
  if (place.address.type() > irType(type)) unsupported("a {}-bit address of `{}`", type.bits, name);
  return resize(place.address, irType(type));
}

} // namespace

const Operand& Instruction::operand(size_t index) {
  if (index >= operandCount()) invalid("the instruction has too few operands");
  usedOperands_ |= uint64_t{1} << index;
  return syntax_.operands[index];
}

void Instruction::convergeWarp() {
  builder().suspend(ir::Op::Collective, ir::Type::Void, {builder().constant(ir::Type::I32, ~0U)},
                    uint64_t(ir::CollectiveKind::Sync));
}

void Instruction::requireAllUsed() const {
  requireNoneLeft();
  if (const auto used = static_cast<size_t>(std::countr_one(usedOperands_)); used < operandCount())
    unsupported("a form of `{}` with {} operands", opcode(), operandCount());
}

std::optional<ir::VariableId> Instruction::variableOf(const Operand& operand) {
  if (operand.kind != Operand::Name) return std::nullopt;
  const auto* found = activation_.scopes().findAs<Register>(operand.name);
  if (!found) return std::nullopt;
  if (operand.component.empty() && found->cells.size() == 1) return found->cells[0];
  const size_t index =
      std::min(components.find(operand.component), colours.find(operand.component));
  if (found->cells.size() == 1) unsupported("selecting `.{}` of a register", operand.component);
  if (operand.component.size() != 1 || index >= found->cells.size())
    invalid("`{}` is a vector, and needs one of its components here", operand.name);
  return found->cells[index];
}

std::optional<ir::Type> Instruction::registerType(const Operand& operand) {
  const auto variable = variableOf(operand);
  if (!variable) return std::nullopt;
  return builder().function().variables[*variable];
}

std::optional<Place> Instruction::placeOf(std::string_view name) {
  KernelState& state = activation_.state();
  ptx::VariableSymbol variable;
  if (const Binding* binding = activation_.scopes().find(name)) {
    if (const auto* local = std::get_if<LocalVariable>(binding))
      return Place{ir::Space::Local, activation_.localOffset(*local)};
    if (const auto* parameter = std::get_if<KernelParameter>(binding))
      return Place{ir::Space::Param, builder().constant(ir::Type::I32, parameter->offset)};
    if (const auto* declared = std::get_if<const ptx::Variable*>(binding))
      variable = {&activation_.module(), *declared};
  } else {
    variable = state.program.variable(name, activation_.module());
  }
  if (!variable) return std::nullopt;
  if (variable->type.kind == ptx::Type::Opaque) unsupported("a texture or surface reference");
  switch (variable->space) {
  case ptx::Space::Shared: return Place{ir::Space::Shared, state.sharedOffset(*variable.entity)};
  case ptx::Space::Global:
  case ptx::Space::Const: return Place{ir::Space::Global, state.globalAddress(variable)};
  default: unsupported("a register or local variable outside a function, such as `{}`,", name);
  }
}

Place Instruction::placeOfElement(const Operand& element) {
  const auto array = placeOf(element.name);
  if (!array) unsupported("indexing `{}` with a register", element.name);
  const auto held = registerType(element.elements[0]);
  if (held != ir::Type::I32 && held != ir::Type::I64)
    invalid("an index must be a number, or a register of 32 or 64 bits");
  const Expr index = read(element.elements[0], held == ir::Type::I32 ? u32Type : u64Type);
  return {array->space, array->address +
                            resize(index, array->address.type(), true) * element.elements[1].bits +
                            element.bits};
}

Expr Instruction::read(const Operand& operand, ptx::Type type, Width width) {
  if (operand.minus) unsupported("a negated register");
  if (operand.kind == Operand::Element) {
    if (opcode() != "mov" && opcode() != "cvta")
      invalid("only a load or a store can index an array");
    return addressAs(placeOfElement(operand), type, operand.name);
  }
  if (operand.negated && type != predicateType) invalid("only a predicate takes `!`");
  const Expr value =
      operand.kind == Operand::Name ? readName(operand, type, width) : readLiteral(operand, type);
  return operand.negated ? ~value : value;
}

Expr Instruction::readName(const Operand& operand, ptx::Type type, Width width) {
  const ir::Type wanted = irType(type);
  if (const auto variable = variableOf(operand)) {
    const Expr value = builder().get(*variable);
    checkWidth(operand, value.type(), wanted, width);
    return operand.bits ? resize(value, wanted) + operand.bits : resize(value, wanted);
  }
  if (const auto place = placeOf(operand.name))
    return addressAs(*place, type, operand.name) + operand.bits;
  const ptx::Program& program = activation_.state().program;
  if (const auto function = program.function(operand.name, activation_.module()))
    return builder().constant(wanted, addressOf(program, function));
  return resize(readSpecialRegister(builder(), operand), wanted);
}

Expr Instruction::readLiteral(const Operand& operand, ptx::Type type) {
  const Expr zero = builder().constant(irType(type), 0);
  if (operand.kind == Operand::Integer) {
    if (type == predicateType) return zero.like(operand.bits != 0);
    if (type != f32Type && type != f64Type) return zero.like(operand.bits);
    return zero.likeFloat(static_cast<double>(static_cast<int64_t>(operand.bits)));
  }
  const bool isSingle = operand.kind == Operand::Float32;
  if (!isSingle && operand.kind != Operand::Float64) invalid("expected a register or a number");
  if (type.bits < 32) invalid("a float literal needs a 32-bit or 64-bit type");
  if (type.bits == (isSingle ? 32 : 64)) return zero.like(operand.bits);
  return zero.likeFloat(isSingle ? std::bit_cast<float>(static_cast<uint32_t>(operand.bits))
                                 : std::bit_cast<double>(operand.bits));
}

void Instruction::write(const Operand& operand, Expr value, Width width, bool extendSign) {
  if (operand.kind == Operand::Sink) return;
  const auto variable = variableOf(operand);
  if (!variable && operand.kind == Operand::Name)
    invalid("`{}` is not a declared register", operand.name);
  if (!variable || operand.negated || operand.minus || operand.bits)
    invalid("the destination must be a register");
  const ir::Type held = builder().function().variables[*variable];
  checkWidth(operand, held, value.type(), width);
  builder().set(*variable, resize(value, held, extendSign));
}

void Instruction::writePair(const Operand& operand, Expr first, Expr second) {
  if (operand.kind != Operand::Pair) return write(operand, first);
  write(operand.elements[0], first);
  write(operand.elements[1], second);
}

std::vector<Operand> Instruction::elements(const Operand& operand, size_t count) {
  if (operand.kind == Operand::Vector && operand.elements.size() == count) return operand.elements;
  if (operand.kind != Operand::Vector && count == 1) return {operand};
  const auto* vector = activation_.scopes().findAs<Register>(operand.name);
  if (!vector || vector->cells.size() != count || count > components.size())
    invalid("expected a vector of {} operands", count);
  std::vector<Operand> result(count, operand);
  for (size_t i = 0; i < count; ++i) result[i].component = components.substr(i, 1);
  return result;
}

} // namespace heddle::isa
