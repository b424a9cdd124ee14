#include "ir/induction.h"

#include "base/bits.h"

namespace heddle::ir {

using Step = Induction::Step;

std::optional<Step> Induction::stepOfPhi(Value phi, unsigned depth) const {
  if (homes_[phi] != loop_.header || function_[phi].operands.size() != 2) return std::nullopt;
  uint64_t constant = 0;
  bool isOpen = false;
  Value next = function_[phi].operands[incomingIndex(function_, loop_.latch, loop_.header)];
  while (next != phi) {
    const Inst& sum = function_[next];
    if (sum.op != Op::Add) return std::nullopt;
    const auto isOutside = [&](Value value) { return !loop_.contains(homes_[value]); };
    const bool amountIsSecond = sum.operands[1] != phi && !isOutside(sum.operands[0]);
    const Value amount = sum.operands[amountIsSecond];
    if (stepOf(amount, depth + 4) != Step{}) return std::nullopt;
    const auto known = function_.constantOf(amount);
    constant += known.value_or(0);
    isOpen |= !known;
    next = sum.operands[!amountIsSecond];
  }
  return Step{signExtend(constant, bitsOf(function_[phi].type)), isOpen};
}

std::optional<Step> Induction::stepOf(Value value, unsigned depth) const {
  const Inst& inst = function_[value];
  if (!loop_.contains(homes_[value])) return Step{};
  if (depth > 10) return std::nullopt;
  if (inst.op == Op::Phi) return stepOfPhi(value, depth);
  if (!is(inst.op, Pure) || inst.operands.size() > 2) return std::nullopt;
  const auto a = stepOf(inst.operands.front(), depth + 1);
  if (!a) return std::nullopt;
  const auto b = inst.operands.size() == 2 ? stepOf(inst.operands[1], depth + 1) : Step{};
  if (!b) return std::nullopt;
  if (*a == Step{} && *b == Step{}) return Step{};

  const auto step = [&](uint64_t constant, bool isOpen) {
    return Step{signExtend(constant, bitsOf(inst.type)), isOpen};
  };
  const auto first = static_cast<uint64_t>(a->constant),
             second = static_cast<uint64_t>(b->constant);
  const auto factor = function_.constantOf(inst.operands.back());
  switch (inst.op) {
  case Op::Add: return step(first + second, a->isOpen || b->isOpen);
  case Op::Sub: return step(first - second, a->isOpen || b->isOpen);
  case Op::SignExtend:
  case Op::ZeroExtend: return a;
  case Op::Shl:
    if (!factor || *factor >= bitsOf(inst.type)) return std::nullopt;
    return step(first << *factor, a->isOpen);
  case Op::Mul:
    if (factor) return step(first * *factor, a->isOpen);
    return *a == Step{} || *b == Step{} ? std::optional(step(0, true)) : std::nullopt;
  default: return std::nullopt;
  }
}

} // namespace heddle::ir
