#include "ir/function.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/input_limits.h"

namespace heddle::ir {
namespace {

[[noreturn]] void failTooLarge(size_t most, std::string_view things) {
  fail(ErrorKind::Unsupported,
       "with all that it calls, it is over the limit of {} {}; split it, or unroll less", most,
       things);
}

} // namespace

Value Function::add(Inst inst) {
  if (insts.size() == limit::operations) failTooLarge(limit::operations, "operations");
  insts.push_back(std::move(inst));
  return static_cast<Value>(insts.size() - 1);
}

BlockId Function::addBlock() {
  blocks.emplace_back();
  return static_cast<BlockId>(blocks.size() - 1);
}

VariableId Function::addVariable(Type type) {
  if (variables.size() == limit::registers) failTooLarge(limit::registers, "registers");
  variables.push_back(type);
  return static_cast<VariableId>(variables.size() - 1);
}

Value Function::leaf(Op op, Type type, uint64_t imm) {
  const auto [entry, isNew] = leaves_.try_emplace({op, type, imm}, noValue);
  if (isNew) entry->second = add({.op = op, .type = type, .imm = imm});
  return entry->second;
}

Value Function::constant(Type type, uint64_t bits) {
  return leaf(Op::Const, type, bits & lowBits(bitsOf(type)));
}

std::optional<uint64_t> Function::constantOf(Value value) const {
  if (insts[value].op != Op::Const) return std::nullopt;
  return insts[value].imm;
}

std::vector<BlockId> Function::homes() const {
  std::vector<BlockId> result(insts.size(), noBlock);
  forEach([&](BlockId block, Value value) { result[value] = block; });
  return result;
}

std::vector<uint32_t> Function::useCounts() const {
  std::vector<uint32_t> result(insts.size());
  forEach([&](BlockId, Value value) {
    for (const Value operand : insts[value].operands) ++result[operand];
  });
  return result;
}

Type Function::elementType(const Inst& access) const {
  return access.op == Op::Store ? insts[access.operands[1]].type : access.type;
}

unsigned Function::accessBytes(const Inst& access) const {
  const size_t elements = access.op == Op::Store ? access.operands.size() - 1 : access.count;
  return bytesOf(elementType(access)) * static_cast<unsigned>(elements);
}

} // namespace heddle::ir
