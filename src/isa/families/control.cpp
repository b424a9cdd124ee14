// Branches, calls, and the ways that a thread ends.
#include "base/demangle.h"
#include "isa/families/packed.h"
#include "isa/function_pointers.h"
#include "isa/grid_group.h"
#include "isa/opcodes.h"
#include "isa/supplied_functions.h"

#include <algorithm>

namespace heddle::isa {
namespace {

using ir::BlockId;
using ir::Expr;
using ir::Type;
using ptx::Operand;

BlockId labelNamed(Instruction& in, std::string_view name) {
  const auto* label = in.activation().scopes().findAs<CodeLabel>(name);
  if (!label) invalid("there is no label `{}`", name);
  return label->block;
}

void bra(Instruction& in) {
  in.take("uni");
  in.builder().jump(labelNamed(in, in.operand(0).name));
  in.activation().beginBlock();
}

void brx(Instruction& in) {
  in.take("idx");
  in.take("uni");
  const auto* table = in.activation().scopes().findAs<const ptx::Targets*>(in.operand(1).name);
  if (!table) invalid("`{}` is not a list of branch targets", in.operand(1).name);
  std::vector<BlockId> targets;
  targets.reserve((*table)->targets.size() + 1);
  for (const std::string_view name : (*table)->targets) targets.push_back(labelNamed(in, name));
  targets.push_back(in.builder().function().addBlock());
  branchOnIndex(in.source(0, u32Type), targets);
  in.builder().moveTo(targets.back());
  in.builder().trap(ir::TrapKind::BadTarget);
  in.activation().beginBlock();
}

void ret(Instruction& in) {
  in.take("uni");
  in.activation().leave();
  in.activation().beginBlock();
}

void exit(Instruction& in) {
  in.builder().exit();
  in.activation().beginBlock();
}

void trap(Instruction& in) {
  in.builder().trap(ir::TrapKind::Trap);
  in.activation().beginBlock();
}

/// The operands of one `call`, matched to whichever function it reaches.
class Call {
public:
  Call(Instruction& in, std::span<const Operand> results, std::span<const Operand> arguments)
      : in_(in), results_(results), arguments_(arguments) {}

  void to(ptx::FunctionSymbol callee) {
    if (!callee->isDefined())
      if (const ptx::Function* own = gridGroupModule().function(callee->name))
        callee = {&gridGroupModule(), own};
    const std::vector<ptx::Variable>& formals = callee->parameters;
    const bool isOpen = !formals.empty() && isVariadic(formals.back());
    if (arguments_.size() > formals.size() || arguments_.size() + isOpen < formals.size() ||
        callee->results.size() < results_.size())
      invalid("the call does not match {}", demangle(callee->name));
    CallValues values(formals.size());
    for (size_t i = 0; i < arguments_.size(); ++i) values[i] = pass(arguments_[i], formals[i]);
    if (isOpen) {
      const uint64_t room = roomFor(formals.back());
      if (4 * values.back().size() > room)
        unsupported("passing more than {} bytes for `...`", room);
      values.back().resize(room / 4, in_.builder().constant(Type::I32, 0));
    }
    const CallValues returned = isSupplied(*callee.entity)
                                    ? callSupplied(in_.activation(), callee->name, values)
                                    : in_.activation().call(callee, values);
    for (size_t i = 0; i < std::min(results_.size(), returned.size()); ++i)
      receive(results_[i], returned[i]);
  }

  /// Compares the pointer with each function that it can name.
  void through(Expr pointer, std::span<const ptx::FunctionSymbol> candidates) {
    ir::Builder& builder = in_.builder();
    const BlockId done = builder.function().addBlock();
    for (const ptx::FunctionSymbol callee : candidates) {
      const BlockId match = builder.function().addBlock(), next = builder.function().addBlock();
      builder.branch(pointer == addressOf(in_.activation().state().program, callee), match, next);
      builder.moveTo(match);
      to(callee);
      builder.jump(done);
      builder.moveTo(next);
    }
    builder.trap(ir::TrapKind::BadTarget);
    builder.moveTo(done);
  }

private:
  std::vector<Expr> pass(const Operand& actual, const ptx::Variable& formal) {
    if (const auto* argument = in_.activation().scopes().findAs<Argument>(actual.name)) {
      if (formal.space != ptx::Space::Reg) return readCells(in_.builder(), argument->words);
      return {loadFromCells(in_.builder(), argument->words, 0, irType(formal.type))};
    }
    const Expr value = in_.read(actual, formal.type);
    if (formal.space == ptx::Space::Reg) return {value};
    if (value.type() == Type::I64) return {resize(value, Type::I32), high(value)};
    return {resize(value, Type::I32)};
  }

  void receive(const Operand& actual, const std::vector<Expr>& values) {
    if (const auto* argument = in_.activation().scopes().findAs<Argument>(actual.name))
      return writeCells(in_.builder(), argument->words, values);
    if (values.empty() || values.size() > 2) invalid("the result does not fit in a register");
    in_.write(actual, joined(values));
  }

  Instruction& in_;
  std::span<const Operand> results_, arguments_;
};

bool sameSizes(const std::vector<ptx::Variable>& a, const std::vector<ptx::Variable>& b) {
  const auto words = [](const ptx::Variable& variable) { return ceilDiv(variable.bytes(), 4); };
  return std::ranges::equal(a, b, {}, words, words);
}

/// `description` names a prototype or a list of targets.
std::vector<ptx::FunctionSymbol> candidatesOf(Instruction& in, std::string_view description) {
  Activation& activation = in.activation();
  std::vector<ptx::FunctionSymbol> candidates;
  if (const auto* prototype = activation.scopes().findAs<const ptx::Prototype*>(description)) {
    for (const ptx::FunctionSymbol function : activation.state().indirectTargets())
      if (sameSizes(function->parameters, (*prototype)->parameters) &&
          sameSizes(function->results, (*prototype)->results))
        candidates.push_back(function);
  } else if (const auto* list = activation.scopes().findAs<const ptx::Targets*>(description)) {
    for (const std::string_view name : (*list)->targets) {
      candidates.push_back(activation.state().program.function(name, activation.module()));
      if (!candidates.back()) invalid("`{}` is not a function", name);
    }
  } else {
    unsupported("an indirect call without a `.callprototype` or `.calltargets`");
  }
  return candidates;
}

void call(Instruction& in) {
  in.take("uni");
  size_t next = 0;
  const auto takeList = [&]() -> std::span<const Operand> {
    if (next == in.operandCount() || in.operand(next).kind != Operand::List) return {};
    return in.operand(next++).elements;
  };
  const auto results = takeList();
  const Operand& target = in.operand(next++);
  Call site(in, results, takeList());
  const std::optional<OpenMpRuntime>& openMp = in.activation().state().openMp;
  if (in.registerType(target)) {
    std::vector<ptx::FunctionSymbol> candidates = candidatesOf(in, in.operand(next).name);
    if (const auto known = openMp ? in.activation().functionIn(target.name) : ptx::FunctionSymbol{})
      candidates = {known};
    return site.through(in.read(target, u64Type), candidates);
  }

  const auto callee =
      in.activation().state().program.function(target.name, in.activation().module());
  if (!callee || callee->isKernel) invalid("`{}` is not a device function", target.name);
  if (openMp && openMp->neverCalls(*callee.entity)) return trap(in);
  site.to(callee);
}

constexpr Opcode opcodes[] = {{"bra", bra},   {"brx", brx},   {"call", call}, {"ret", ret},
                              {"exit", exit}, {"trap", trap}, {"brkpt", trap}};

} // namespace

std::span<const Opcode> controlOpcodes() { return opcodes; }

} // namespace heddle::isa
