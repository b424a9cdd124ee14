// One PTX instruction as its rule sees it: modifiers to take, operands to read and to write.
#pragma once

#include "ir/builder.h"
#include "isa/activation.h"
#include "isa/modifiers.h"

#include <vector>

namespace heddle::isa {

constexpr ptx::Type predicateType{ptx::Type::Predicate, 1};
constexpr ptx::Type u32Type{ptx::Type::Unsigned, 32}, u64Type{ptx::Type::Unsigned, 64};
constexpr ptx::Type f32Type{ptx::Type::Float, 32}, f64Type{ptx::Type::Float, 64};

inline bool isSigned(ptx::Type type) { return type.kind == ptx::Type::Signed; }

/// Whether a register must be as wide as the instruction's type, or may be wider, as in `ld`, `st`
/// and `cvt`. A wider one is truncated when read and extended when written.
enum class Width : uint8_t { Exact, AtLeast };

/// The address of a variable, in its own space.
struct Place {
  ir::Space space;
  ir::Expr address;
};

class Instruction : public Modifiers {
public:
  Instruction(Activation& activation, const ptx::Instruction& syntax)
      : Modifiers(syntax.modifiers), activation_(activation), syntax_(syntax) {}

  Activation& activation() { return activation_; }
  ir::Builder& builder() { return activation_.state().builder; }
  std::string_view opcode() const { return syntax_.opcode; }

  size_t operandCount() const { return syntax_.operands.size(); }
  const ptx::Operand& operand(size_t index);

  ir::Expr source(size_t index, ptx::Type type) { return read(operand(index), type); }
  /// Writes the first operand.
  void result(ir::Expr value) { write(operand(0), value); }

  ir::Expr read(const ptx::Operand& operand, ptx::Type type, Width width = Width::Exact);
  void write(const ptx::Operand& operand, ir::Expr value, Width width = Width::Exact,
             bool extendSign = false);
  /// Writes `d` or `d|p`.
  void writePair(const ptx::Operand& operand, ir::Expr first, ir::Expr second);

  /// The operands in `{a, b}`, the components of a vector register, or the operand alone.
  std::vector<ptx::Operand> elements(const ptx::Operand& operand, size_t count);

  /// The IR type of the register that an operand names, if it names one.
  std::optional<ir::Type> registerType(const ptx::Operand& operand);
  /// The variable that a name refers to, if it is one in memory.
  std::optional<Place> placeOf(std::string_view name);

  /// Where `array[register]` is.
  Place placeOfElement(const ptx::Operand& element);

  /// Waits for the whole warp, as an instruction that is `.sync.aligned` does.
  void convergeWarp();

  void requireAllUsed() const;

private:
  std::optional<ir::VariableId> variableOf(const ptx::Operand& operand);
  ir::Expr readName(const ptx::Operand& operand, ptx::Type type, Width width);
  ir::Expr readLiteral(const ptx::Operand& operand, ptx::Type type);

  Activation& activation_;
  const ptx::Instruction& syntax_;
  uint64_t usedOperands_ = 0;
};

} // namespace heddle::isa
