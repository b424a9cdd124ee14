#include "isa/cells.h"

#include "base/bits.h"
#include "isa/errors.h"

namespace heddle::isa {
namespace {

using ir::Expr;
using ir::Type;

constexpr uint64_t mostArgumentBytes = 64 << 10;

void checkBounds(const Cells& words, uint64_t offset, Type type) {
  const unsigned bytes = ir::bytesOf(type);
  if (offset % bytes != 0 || offset >= 4 * words.size() || offset + bytes > 4 * words.size())
    invalid("the offset {} is misaligned or outside the parameter", static_cast<int64_t>(offset));
}

} // namespace

Type irType(ptx::Type type) {
  const Type result = ir::typeOfWidth(type.width());
  if (result == Type::Void) unsupported("a {}-bit operand", type.width());
  return result;
}

Cells makeCells(ir::Function& function, const ptx::Variable& variable) {
  const bool isRegister = variable.space == ptx::Space::Reg;
  if (variable.bytes() > mostArgumentBytes)
    unsupported("an argument of {} bytes", variable.bytes());
  if (isRegister && variable.type.bits == 128)
    return {function.addVariable(Type::I64), function.addVariable(Type::I64)};
  Cells cells(isRegister ? variable.vector : ceilDiv(roomFor(variable), 4));
  for (ir::VariableId& cell : cells)
    cell = function.addVariable(isRegister ? irType(variable.type) : Type::I32);
  return cells;
}

std::vector<Expr> readCells(ir::Builder& builder, const Cells& cells) {
  std::vector<Expr> values;
  for (const ir::VariableId cell : cells) values.push_back(builder.get(cell));
  return values;
}

void writeCells(ir::Builder& builder, const Cells& cells, const std::vector<Expr>& values) {
  for (size_t i = 0; i < std::max(cells.size(), values.size()); ++i) {
    if (i >= cells.size() || i >= values.size() ||
        values[i].type() != builder.function().variables[cells[i]])
      invalid("the call's arguments or results do not match the function's");
    builder.set(cells[i], values[i]);
  }
}

void clearCells(ir::Builder& builder, const Cells& cells) {
  for (const ir::VariableId cell : cells)
    builder.set(cell, builder.constant(builder.function().variables[cell], 0));
}

Expr loadFromCells(ir::Builder& builder, const Cells& words, uint64_t offset, Type type) {
  checkBounds(words, offset, type);
  const Expr word = builder.get(words[offset / 4]);
  if (type == Type::I64) return pack(word, builder.get(words[offset / 4 + 1]));
  return resize(word >> (offset % 4 * 8), type);
}

void storeToCells(ir::Builder& builder, const Cells& words, uint64_t offset, Expr value) {
  checkBounds(words, offset, value.type());
  const ir::VariableId cell = words[offset / 4];
  Expr word = resize(value, Type::I32);
  if (value.type() == Type::I64) {
    builder.set(words[offset / 4 + 1], high(value));
  } else if (value.type() != Type::I32) {
    const uint64_t shift = offset % 4 * 8;
    word = (builder.get(cell) & ~(lowBits(value.bits()) << shift)) | word << shift;
  }
  builder.set(cell, word);
}

Expr loadLocal(Expr offset, Type type) {
  return offset.builder->append(
      {.op = ir::Op::Load, .type = type, .operands = {offset.value}, .space = ir::Space::Local});
}

void storeLocal(Expr offset, Expr value) {
  offset.builder->append(
      {.op = ir::Op::Store, .operands = {offset.value, value.value}, .space = ir::Space::Local});
}

} // namespace heddle::isa
