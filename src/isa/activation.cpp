#include "isa/activation.h"

#include "base/bits.h"
#include "base/demangle.h"
#include "base/input_limits.h"
#include "isa/instruction.h"
#include "isa/opcodes.h"
#include "isa/parameters.h"

#include <algorithm>

namespace heddle::isa {

using ir::Expr;

namespace {

constexpr uint64_t mostLocalBytes = 512 << 10; // CUDA's limit for a thread.

// Inlining stops for all but small functions at one size of the kernel, and for those at a second.
constexpr size_t inliningBudget = 80'000, smallFunctionBudget = 400'000, smallFunction = 60;
constexpr unsigned deepestInlining = 100;

bool isAlloca(const ptx::Statement& statement) {
  const auto* instruction = std::get_if<ptx::Instruction>(&statement);
  return instruction && instruction->opcode == "alloca";
}

} // namespace

Activation::Activation(KernelState& state, ptx::FunctionSymbol function, StackFrame& frame,
                       const Activation* caller)
    : state_(state), function_(function), body_(function.module->body(*function.entity)),
      frame_(frame), caller_(caller), top_(caller ? caller->top_ : 0),
      call_(caller ? state.origin() : 0), scopes_(state.function),
      carryFlag_(state.function.addVariable(ir::Type::I1)) {
  state.statements += body_.size();
  if (state.statements > limit::statements)
    fail(ErrorKind::Unsupported,
         "with all that it calls, it is over the limit of {} statements; split it, or unroll less",
         limit::statements);
  scopes_.enter();
  // All at once, so that no callee's frame lands on a variable that is declared after the call.
  for (const ptx::Statement& statement : body_) {
    const auto* variable = std::get_if<ptx::Variable>(&statement);
    if (variable && variable->space == ptx::Space::Local)
      locals_.emplace(variable, allocateLocal(*variable));
  }
}

void Activation::lowerKernel(KernelState& state, ptx::FunctionSymbol kernel) {
  StackFrame frame;
  Activation activation(state, kernel, frame, nullptr);
  const ParameterLayout layout = layOutParameters(*kernel.entity);
  for (size_t i = 0; i < layout.slots.size(); ++i)
    activation.scopes_.bind(kernel->parameters[i].name,
                            KernelParameter{layout.slots[i].offset, layout.slots[i].bytes});
  activation.lowerBody();
  activation.closeFrame();
  state.function.localBytes = frame.bytes;
}

CallValues Activation::lowerSubroutine(KernelState& state, ptx::FunctionSymbol function,
                                       StackFrame& frame, const CallValues& arguments) {
  Activation activation(state, function, frame, nullptr);
  CallValues results = activation.lowerCallee(arguments);
  activation.closeFrame();
  return results;
}

void Activation::closeFrame() {
  const ir::Value bytes = state_.function.constant(ir::Type::I32, frame_.bytes);
  for (const ir::Value end : frame_.ends) state_.function[end].operands[1] = bytes;
}

Expr Activation::allocateOnStack(Expr bytes, uint64_t alignment) {
  ir::Builder& builder = state_.builder;
  state_.function.usesStack = true;
  const Expr size = builder.special(ir::SpecialRegister::LocalBytes),
             end = size - builder.get(state_.allocaBytes);
  const Expr start = (end - resize(bytes, ir::Type::I32)) & -alignment;
  const Expr frameEnd = frame_.at(builder, 0) + 0;
  frame_.ends.push_back(frameEnd.value);
  const ir::BlockId fits = state_.function.addBlock(), overflow = state_.function.addBlock();
  builder.branch((bytes <= resize(end, ir::Type::I64)) & (frameEnd <= start), fits, overflow);
  builder.moveTo(overflow);
  builder.trap(ir::TrapKind::StackOverflow);
  builder.moveTo(fits);
  builder.set(state_.allocaBytes, size - start);
  return start;
}

CallValues Activation::call(ptx::FunctionSymbol callee, const CallValues& arguments) {
  if (!shouldInline(callee)) return state_.subroutines.call(callee, arguments, frame_, top_);
  const uint32_t origin = state_.origin();
  CallValues results = Activation(state_, callee, frame_, this).lowerCallee(arguments);
  state_.setOrigin(origin);
  return results;
}

bool Activation::shouldInline(ptx::FunctionSymbol callee) const {
  unsigned depth = 0;
  for (const Activation* active = this; active; active = active->caller_)
    if (active->function_.entity == callee.entity || ++depth == deepestInlining) return false;
  const bool isSmall = callee.module->body(*callee.entity).size() <= smallFunction;
  if (!isSmall && depth > 1 && state_.openMp && state_.openMp->hasTasks()) return false;
  return state_.function.insts.size() < (isSmall ? smallFunctionBudget : inliningBudget);
}

CallValues Activation::lowerCallee(const CallValues& arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) bindFormal(function_->parameters[i], &arguments[i]);
  for (const ptx::Variable& result : function_->results) bindFormal(result, nullptr);
  returnBlock_ = state_.function.addBlock();
  std::optional<ir::VariableId> allocaBefore;
  if (std::ranges::any_of(body_, isAlloca)) {
    allocaBefore = state_.function.addVariable(ir::Type::I32);
    state_.builder.set(*allocaBefore, state_.builder.get(state_.allocaBytes));
  }
  if (state_.openMp)
    lowerBodyWithFreshRegisters();
  else
    lowerBody();
  state_.builder.moveTo(returnBlock_);
  if (allocaBefore) state_.builder.set(state_.allocaBytes, state_.builder.get(*allocaBefore));
  CallValues results;
  for (const ptx::Variable& result : function_->results) results.push_back(readFormal(result));
  return results;
}

void Activation::bindFormal(const ptx::Variable& formal, const std::vector<Expr>* values) {
  const Cells cells = makeCells(state_.function, formal);
  if (values)
    writeCells(state_.builder, cells, *values);
  else
    clearCells(state_.builder, cells);

  if (formal.space == ptx::Space::Reg) return scopes_.bind(formal.name, Register{cells});
  if (!takesAddressOf(formal.name)) return scopes_.bind(formal.name, Argument{cells});
  // A parameter whose address is taken moves to the stack.
  const LocalVariable copy = allocateLocal(formal);
  for (size_t i = 0; i < cells.size(); ++i)
    storeLocal(localOffset(copy) + 4 * i, state_.builder.get(cells[i]));
  scopes_.bind(formal.name, copy);
}

std::vector<Expr> Activation::readFormal(const ptx::Variable& formal) {
  const Binding& binding = *scopes_.find(formal.name);
  if (const auto* held = std::get_if<Register>(&binding))
    return readCells(state_.builder, held->cells);
  if (const auto* held = std::get_if<Argument>(&binding))
    return readCells(state_.builder, held->words);
  std::vector<Expr> words;
  for (uint64_t offset = 0; offset < formal.bytes(); offset += 4)
    words.push_back(
        loadLocal(localOffset(std::get<LocalVariable>(binding)) + offset, ir::Type::I32));
  return words;
}

bool Activation::takesAddressOf(std::string_view name) const {
  return std::ranges::any_of(body_, [&](const ptx::Statement& statement) {
    const auto* instruction = std::get_if<ptx::Instruction>(&statement);
    return instruction && instruction->operands.size() == 2 &&
           instruction->operands[1].name == name &&
           (instruction->opcode == "mov" || instruction->opcode == "cvta");
  });
}

LocalVariable Activation::allocateLocal(const ptx::Variable& variable) {
  const uint64_t offset = alignUp(top_, std::max(variable.alignment, 4U));
  if (offset > mostLocalBytes || roomFor(variable) > mostLocalBytes - offset)
    fail(ErrorKind::InvalidPtx, "{} needs more than the {} KiB of local memory that a thread has",
         demangle(function_->name), mostLocalBytes >> 10);
  top_ = static_cast<uint32_t>(alignUp(offset + roomFor(variable), 4));
  frame_.bytes = std::max(frame_.bytes, top_);
  state_.subroutines.alignFramesTo(variable.alignment);
  return {static_cast<uint32_t>(offset), &variable};
}

void Activation::leave() {
  if (isKernel())
    state_.builder.exit();
  else
    state_.builder.jump(returnBlock_);
}

void Activation::beginBlock() { state_.builder.moveTo(state_.function.addBlock()); }

void Activation::lowerBody() {
  scopes_.enter();
  bindLabels(0);
  for (size_t i = 0; i < body_.size(); ++i) {
    const ptx::Statement& statement = body_[position_ = i];
    if (const auto* instruction = std::get_if<ptx::Instruction>(&statement)) {
      lowerInstruction(*instruction);
    } else if (const auto* variable = std::get_if<ptx::Variable>(&statement)) {
      declare(*variable);
    } else if (const auto* label = std::get_if<ptx::Label>(&statement)) {
      const ir::BlockId block = scopes_.findAs<CodeLabel>(label->name)->block;
      state_.builder.jump(block);
      state_.builder.moveTo(block);
    } else if (std::holds_alternative<ptx::ScopeBegin>(statement)) {
      scopes_.enter();
      bindLabels(i + 1);
    } else if (std::holds_alternative<ptx::ScopeEnd>(statement)) {
      scopes_.leave();
    }
  }
  leave();
  scopes_.leave();
}

/// GCC has one lane write a register and all of them read it, in a shuffle. That would keep the
/// register live from the kernel's start, and through every call.
void Activation::lowerBodyWithFreshRegisters() {
  ir::Builder& builder = state_.builder;
  const ir::BlockId entry = builder.block(), body = state_.function.addBlock();
  builder.moveTo(body);
  lowerBody();
  builder.moveTo(entry);
  clearCells(builder, scopes_.registerCells());
  builder.jump(body);
}

/// A label can be used before it appears, anywhere in its scope.
void Activation::bindLabels(size_t firstStatement) {
  int depth = 0;
  for (size_t i = firstStatement; i < body_.size() && depth >= 0; ++i) {
    const ptx::Statement& statement = body_[i];
    depth += std::holds_alternative<ptx::ScopeBegin>(statement);
    depth -= std::holds_alternative<ptx::ScopeEnd>(statement);
    if (depth != 0) continue;
    if (const auto* label = std::get_if<ptx::Label>(&statement))
      scopes_.bind(label->name, CodeLabel{state_.function.addBlock()});
    if (const auto* targets = std::get_if<ptx::Targets>(&statement))
      scopes_.bind(targets->name, targets);
    if (const auto* prototype = std::get_if<ptx::Prototype>(&statement))
      scopes_.bind(prototype->name, prototype);
  }
}

void Activation::declare(const ptx::Variable& variable) {
  switch (variable.space) {
  case ptx::Space::Reg: return scopes_.declareRegisters(variable);
  case ptx::Space::Local: return scopes_.bind(variable.name, locals_.at(&variable));
  case ptx::Space::Param: {
    const Argument argument{makeCells(state_.function, variable)};
    clearCells(state_.builder, argument.words);
    return scopes_.bind(variable.name, argument);
  }
  default: return scopes_.bind(variable.name, &variable);
  }
}

void Activation::lowerInstruction(const ptx::Instruction& syntax) {
  ir::Builder& builder = state_.builder;
  state_.beginInstruction(module(), syntax, call_);
  Instruction instruction(*this, syntax);
  const Rule rule = findRule(instruction);

  ir::BlockId skipped = ir::noBlock;
  if (syntax.guard) {
    const ir::BlockId guarded = state_.function.addBlock();
    skipped = state_.function.addBlock();
    builder.branch(instruction.read(*syntax.guard, predicateType), guarded, skipped);
    builder.moveTo(guarded);
  }
  rule(instruction);
  instruction.requireAllUsed();
  if (state_.annotates) markPartOfDepot(syntax);
  if (syntax.guard) {
    builder.jump(skipped);
    builder.moveTo(skipped);
  }
}

} // namespace heddle::isa
