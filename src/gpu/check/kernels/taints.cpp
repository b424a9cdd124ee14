#include "gpu/check/kernels/taints.h"

#include "base/bits.h"
#include "isa/ordering.h"

#include <algorithm>

namespace heddle::gpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

/// Those whose result is undefined if any operand is.
const std::set<std::string_view> arithmetic = {
    "abs", "add", "bfe", "clz",  "copysign", "cos", "cvt",   "cvta", "div",  "ex2",  "fma",
    "lg2", "mad", "max", "min",  "mov",      "mul", "neg",   "not",  "popc", "rcp",  "rem",
    "set", "shl", "shr", "setp", "sin",      "sub", "rsqrt", "sqrt", "tanh", "testp"};

std::string orZero(std::string taint) { return taint.empty() ? "0" : std::move(taint); }

} // namespace

Taints::Taints(Placer& placer)
    : placer_(placer), registers_(placer.registers), tainted_(registers_.size()) {
  for (bool changed = placer.covers.taints; std::exchange(changed, false);)
    for (size_t statement = 0; statement < registers_.statements(); ++statement)
      for (const RegisterId id : registers_.effectsOf(statement).writes)
        if (!tainted_[id] && registers_[id].isScalar() && mayTaint(statement))
          tainted_[id] = changed = true;
  for (RegisterId id = 0; id < tainted_.size(); ++id)
    if (tainted_[id]) placer.emit(".reg .b32 %hd_taint{0};\nmov.b32 %hd_taint{0}, 0;", id);
  placer.routine.prologue(placer.take());
}

std::string Taints::of(size_t statement, const Operand& operand) const {
  const auto id = registers_.find(statement, operand);
  return id && tainted_[*id] ? fmt::format("%hd_taint{}", *id) : "";
}

Taints::Rule Taints::ruleOf(size_t statement) const {
  const Instruction& instruction = placer_.instruction(statement);
  const std::string_view opcode = instruction.opcode;
  const std::span operands(instruction.operands);
  if (const auto accesses = accessesOf(instruction); !accesses.empty()) {
    // Nothing orders a flag's code with the flag.
    const bool isFlag = accesses[0].kind == Access::Kind::Load
                            ? accesses[0].space != ptx::Space::Shared &&
                                  isa::orderingOf(instruction).semantics != ir::Semantics::Weak
                            : hasModifier(instruction, "cas") || hasModifier(instruction, "exch");
    // These may well define the very bits that are used.
    const bool setsBits = hasModifier(instruction, "and") || hasModifier(instruction, "or");
    return isFlag || setsBits || accesses[0].space == ptx::Space::Const ? Rule::Defined
                                                                        : Rule::Load;
  }
  const auto type = lastTypeOf(instruction);
  if (!type || operands.size() < 2) return Rule::Defined;
  if (opcode == "shfl" && operands.size() == 5) return Rule::Shuffle;
  if (opcode == "selp") return Rule::Choice;

  const Operand& last = operands.back();
  if (opcode == "and" || opcode == "or" || opcode == "xor") {
    if (type->kind == ptx::Type::Predicate) return opcode == "xor" ? Rule::Any : Rule::Logic;
    // A constant takes a field out, or else sets one.
    const bool extracts = opcode == "and" && last.kind == Operand::Integer && last.bits != 0 &&
                          2U * std::popcount(last.bits & lowBits(type->width())) <= type->width();
    return extracts ? Rule::Any : Rule::All;
  }
  if (!arithmetic.contains(opcode)) return Rule::Defined;
  if (type->isInteger() && operands.size() > 2 && operands[2].kind == Operand::Name) {
    if (opcode == "sub") return Rule::Difference;
    if (opcode == "mul" || opcode == "mad") return Rule::Product;
  }
  const bool packs = last.kind == Operand::Vector || (opcode == "cvt" && operands.size() > 2) ||
                     (opcode.starts_with("set") && operands.size() > 3);
  return packs ? Rule::All : Rule::Any;
}

std::vector<const Operand*> Taints::sourcesOf(size_t statement) const {
  std::vector<const Operand*> sources;
  for (const Operand& operand : std::span(placer_.instruction(statement).operands).subspan(1))
    for (const Operand& element : elementsOf(operand)) sources.push_back(&element);
  return sources;
}

bool Taints::mayTaint(size_t statement) const {
  const auto isTainted = [&](const Operand* source) { return !of(statement, *source).empty(); };
  switch (ruleOf(statement)) {
  case Rule::Defined: return false;
  case Rule::Load:
  case Rule::Shuffle: return true;
  case Rule::All: return std::ranges::all_of(sourcesOf(statement), isTainted);
  default: return std::ranges::any_of(sourcesOf(statement), isTainted);
  }
}

void Taints::workOutShuffle(size_t statement) {
  const Instruction& shuffle = placer_.instruction(statement);
  const unsigned mode = hasModifier(shuffle, "up")     ? 0
                        : hasModifier(shuffle, "down") ? 1
                        : hasModifier(shuffle, "bfly") ? 2
                                                       : 3;
  placer_.emit("mov.b32 %hd_v, 0;");
  if (placer_.covers.barriers) {
    const uint32_t site = placer_.siteOf(statement);
    placer_.kernel.sites[site].isShuffle = true;
    placer_.loadAdded("u32", "%hd_v", offsetof(abi::Launch, firstSite));
    placer_.emit("add.u32 %hd_v, %hd_v, {};", site);
  }
  const auto word = [&](size_t index) {
    const Operand& operand = shuffle.operands[index];
    return operand.kind == Operand::Integer ? fmt::to_string(static_cast<uint32_t>(operand.bits))
                                            : placer_.routine.print(operand);
  };
  placer_.call("%hd_u", "hd_shuffled", mode, orZero(of(statement, shuffle.operands[1])), "%hd_v",
               word(2), word(3), word(4));
}

void Taints::workOut(size_t statement) {
  const Rule rule = ruleOf(statement);
  if (rule == Rule::Shuffle) return workOutShuffle(statement);
  const std::vector<const Operand*> sources = sourcesOf(statement);
  const auto taint = [&](size_t index) { return orZero(of(statement, *sources[index])); };
  const auto choose = [&](std::string_view result, std::string ifTrue, std::string ifFalse,
                          const Operand& condition) {
    if (condition.negated) std::swap(ifTrue, ifFalse);
    placer_.emit("selp.b32 {}, {}, {}, {};", result, ifTrue, ifFalse, condition.name);
  };
  const bool hasNames =
      std::ranges::all_of(sources, [](auto* each) { return !each->name.empty(); });

  if (rule == Rule::Choice && !sources[2]->name.empty()) {
    choose("%hd_u", taint(0), taint(1), *sources[2]);
    placer_.emit("max.u32 %hd_u, %hd_u, {};", taint(2));
  } else if (rule == Rule::Logic && hasNames) {
    // One side counts only if the other leaves the answer open.
    const bool isAnd = placer_.instruction(statement).opcode == "and";
    choose("%hd_u", isAnd ? taint(0) : "0", isAnd ? "0" : taint(0), *sources[1]);
    choose("%hd_v", isAnd ? taint(1) : "0", isAnd ? "0" : taint(1), *sources[0]);
    placer_.emit("max.u32 %hd_u, %hd_u, %hd_v;");
  } else if (rule == Rule::Product) {
    // A factor counts only if the other is not zero.
    placer_.emit("mov.b32 %hd_u, {};", sources.size() > 2 ? taint(2) : "0");
    for (const size_t factor : {0, 1})
      if (taint(factor) != "0")
        placer_.emit("setp.ne.b{} %hd_p, {}, 0;\n@%hd_p max.u32 %hd_u, %hd_u, {};",
                     lastTypeOf(placer_.instruction(statement))->width(),
                     placer_.routine.print(*sources[1 - factor]), taint(factor));
  } else if (rule == Rule::Difference) {
    // It may take off the very term that was undefined.
    placer_.emit("min.u32 %hd_v, {0}, {1};\nmax.u32 %hd_u, {0}, {1};\n"
                 "setp.ne.u32 %hd_p, %hd_v, 0;\n@%hd_p mov.b32 %hd_u, 0;",
                 taint(0), taint(1));
  } else {
    placer_.emit("mov.b32 %hd_u, {};", taint(0));
    for (size_t i = 1; i < sources.size(); ++i)
      if (rule != Rule::Any || taint(i) != "0")
        placer_.emit("{}.u32 %hd_u, %hd_u, {};", rule == Rule::Any ? "max" : "min", taint(i));
  }
}

void Taints::follow(size_t statement) {
  const std::vector<RegisterId>& results = registers_.effectsOf(statement).writes;
  if (std::ranges::none_of(results, [&](RegisterId id) { return tainted_[id]; })) return;
  const bool isShuffle = ruleOf(statement) == Rule::Shuffle, taints = mayTaint(statement);
  if (taints) workOut(statement);
  // A shuffle is already under its guard.
  const std::string prefix = isShuffle ? "" : guardOf(placer_.instruction(statement));
  for (const RegisterId id : results)
    if (tainted_[id])
      placer_.emit("{}mov.b32 %hd_taint{}, {};", prefix, id,
                   taints && !(isShuffle && registers_[id].bits() == 1) ? "%hd_u" : "0");
}

void Taints::clearResults(size_t statement) {
  for (const RegisterId id : registers_.effectsOf(statement).writes)
    if (tainted_[id]) placer_.emit("mov.b32 %hd_taint{}, 0;", id);
}

void Taints::requireDefined(size_t statement, const Operand& operand, check::Decision decision) {
  const std::string taint = of(statement, operand);
  if (taint.empty()) return;
  const uint32_t site = placer_.siteOf(statement, 2 + static_cast<unsigned>(decision));
  placer_.kernel.sites[site].probe.decision = decision;
  const std::string fine = placer_.newLabel();
  placer_.emit("setp.eq.u32 %hd_p, {}, 0;\n@%hd_p bra {};", taint, fine);
  placer_.call("", "hd_use_slow", "%hd_added", site, taint);
  placer_.emit("{}:", fine);
}

} // namespace heddle::gpu
