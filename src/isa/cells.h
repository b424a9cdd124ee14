// The arguments and results of calls live in IR variables, not in memory, so that they vanish when
// a function is inlined. A `.param` variable is a cell for each 32-bit word; a `.reg` one is one.
#pragma once

#include "ir/builder.h"
#include "ptx/syntax.h"

#include <vector>

namespace heddle::isa {

using Cells = std::vector<ir::VariableId>;

/// The IR type of a register or an operand.
ir::Type irType(ptx::Type type);

/// Whether a parameter is the array of no size that stands for `...`.
inline bool isVariadic(const ptx::Variable& variable) {
  return variable.space == ptx::Space::Param && variable.elements == 0;
}
/// The bytes that a variable is given. Every call passes the same number for `...`.
inline uint64_t roomFor(const ptx::Variable& variable) {
  return isVariadic(variable) ? 512 : variable.bytes();
}

Cells makeCells(ir::Function& function, const ptx::Variable& variable);
std::vector<ir::Expr> readCells(ir::Builder& builder, const Cells& cells);
void writeCells(ir::Builder& builder, const Cells& cells, const std::vector<ir::Expr>& values);
void clearCells(ir::Builder& builder, const Cells& cells);

/// `ld.param` and `st.param` at a byte offset.
ir::Expr loadFromCells(ir::Builder& builder, const Cells& words, uint64_t offset, ir::Type type);
void storeToCells(ir::Builder& builder, const Cells& words, uint64_t offset, ir::Expr value);

ir::Expr loadLocal(ir::Expr offset, ir::Type type);
void storeLocal(ir::Expr offset, ir::Expr value);

} // namespace heddle::isa
