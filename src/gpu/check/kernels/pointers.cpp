#include "gpu/check/kernels/pointers.h"

#include <algorithm>

namespace heddle::gpu {

Pointers::Pointers(Placer& placer) : placer_(placer) {
  for (RegisterId id = 0; id < placer.registers.size(); ++id)
    if (hasCompanion(id)) placer.emit(".reg .b64 %hd_root{0};\nmov.b64 %hd_root{0}, 0;", id);
  placer.routine.prologue(placer.take());
}

bool Pointers::hasCompanion(RegisterId id) const {
  const Registers::Register& each = placer_.registers[id];
  return placer_.roots.of(id).isDynamic() && each.isScalar() && each.bits() == 64;
}

ProbedKernel::FixedRoot& Pointers::listed(const Root& root) {
  std::vector<ProbedKernel::FixedRoot>& all = placer_.kernel.roots;
  const auto found = std::ranges::find(all, root, &ProbedKernel::FixedRoot::root);
  return found != all.end() ? *found : all.emplace_back(root);
}

size_t Pointers::offsetOf(const Root& root) {
  const ProbedKernel::FixedRoot& entry = listed(root);
  return sizeof(abi::Launch) + (&entry - placer_.kernel.roots.data()) * sizeof(abi::Root);
}

void Pointers::load(std::string_view result, size_t statement, const ptx::Operand& operand) {
  const auto id = placer_.registers.find(statement, operand);
  if (id && hasCompanion(*id)) return placer_.emit("mov.b64 {}, %hd_root{};", result, *id);
  const Root root = placer_.roots.of(statement, operand);
  if (!root.isFixed()) return placer_.emit("mov.b64 {}, 0;", result);
  placer_.loadAdded("u64", result, offsetOf(root) + offsetof(abi::Root, pointer));
}

/// A number that came whole must count for nothing in a sum.
void Pointers::takeWhole(std::string_view guard, RegisterId id, std::string_view name) {
  placer_.emit("mov.b64 %hd_a, {};\nsetp.gt.s64 %hd_p, %hd_a, {};", name, abi::leastPointer);
  placer_.emit("{}selp.b64 %hd_root{}, %hd_a, 0, %hd_p;", guard, id);
}

void Pointers::follow(size_t statement) {
  const std::vector<RegisterId>& writes = placer_.registers.effectsOf(statement).writes;
  if (std::ranges::none_of(writes, [&](RegisterId id) { return hasCompanion(id); })) return;
  const ptx::Instruction& instruction = placer_.instruction(statement);
  const std::string guard = guardOf(instruction);
  const Roots::Rule rule = placer_.roots.ruleOf(statement);
  using enum Roots::Rule::Kind;
  if (rule.kind == Whole) {
    for (const ptx::Operand& result : elementsOf(instruction.operands[0]))
      if (const auto id = placer_.registers.find(statement, result); id && hasCompanion(*id))
        takeWhole(guard, *id, result.name);
    return;
  }

  if (rule.kind == None) placer_.emit("mov.b64 %hd_a, 0;");
  if (!rule.terms.empty()) load("%hd_a", statement, *rule.terms[0]);
  if (rule.kind == Negation) placer_.emit("neg.s64 %hd_a, %hd_a;");
  if (rule.terms.size() == 2) {
    load("%hd_b", statement, *rule.terms[1]);
    if (rule.kind == Choice)
      placer_.emit("selp.b64 %hd_a, %hd_a, %hd_b, {};",
                   placer_.routine.print(instruction.operands.back()));
    else
      placer_.emit("{}.s64 %hd_a, %hd_a, %hd_b;", rule.kind == Sum ? "add" : "sub");
  }
  for (const RegisterId id : writes)
    if (hasCompanion(id)) placer_.emit("{}mov.b64 %hd_root{}, %hd_a;", guard, id);
}

} // namespace heddle::gpu
