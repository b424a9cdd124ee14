#include "gpu/check/kernels/segments.h"

#include <algorithm>

namespace heddle::gpu {
namespace {

/// Each test keeps an address in registers from the start of the segment.
constexpr size_t mostTests = 12;
constexpr int64_t widestSpan = 1 << 30;

const std::set<std::string_view> addressing = {"add",  "and", "cvt", "cvta", "mad",
                                               "mov",  "mul", "neg", "or",   "setp",
                                               "selp", "shl", "shr", "sub",  "xor"};
/// These too may be copied into a branch: no other thread takes part in them.
const std::set<std::string_view> solitary = {
    "abs", "bfe", "bfi",  "copysign", "cos", "div",   "ex2", "fma",  "lg2", "lop3", "max",
    "min", "not", "popc", "prmt",     "rcp", "rsqrt", "rem", "sqrt", "shf", "sin",  "tanh"};

bool loadsParameter(const ptx::Instruction& instruction) {
  return instruction.opcode == "ld" && hasModifier(instruction, "param");
}

class Cutter {
public:
  Cutter(const Registers& registers, const MemoryProbes& memory)
      : registers_(registers), memory_(memory) {}

  /// False if the segment must end before it.
  bool add(size_t statement) {
    const ptx::Instruction* const instruction = registers_.instruction(statement);
    if (!instruction) return false;
    const std::vector<Access> accesses = accessesOf(*instruction);
    if (!accesses.empty()) return addAccesses(statement, accesses);
    const bool mayMove = addressing.contains(instruction->opcode) || loadsParameter(*instruction);
    if (!mayMove && !solitary.contains(instruction->opcode)) return false;
    if (mayMove && canHoist(statement, *instruction))
      growing_.hoisted.push_back(statement);
    else
      keep(statement);
    return true;
  }

  /// Up to its last access.
  Segment take() {
    std::erase_if(growing_.hoisted, [&](size_t each) { return each >= growing_.end; });
    std::erase_if(growing_.body, [&](size_t each) { return each >= growing_.end; });
    return std::move(growing_);
  }

private:
  bool canHoist(size_t statement, const ptx::Instruction& instruction) const {
    const auto type = lastTypeOf(instruction);
    const Registers::Effects& effects = registers_.effectsOf(statement);
    // A carry is in no register.
    return type && !type->isFloat() && !hasModifier(instruction, "cc") &&
           !readsClock(instruction) &&
           std::ranges::none_of(effects.reads, [&](auto id) { return written_.contains(id); }) &&
           std::ranges::none_of(effects.writes, [&](auto id) { return touched_.contains(id); });
  }

  void keep(size_t statement) {
    const Registers::Effects& effects = registers_.effectsOf(statement);
    growing_.body.push_back(statement);
    written_.insert(effects.writes.begin(), effects.writes.end());
    touched_.insert(effects.writes.begin(), effects.writes.end());
    touched_.insert(effects.reads.begin(), effects.reads.end());
  }

  bool isReady(size_t statement, const ptx::Operand& operand) const {
    const auto id = registers_.find(statement, operand);
    return !id || !written_.contains(*id);
  }

  bool areNeighbours(const Neighbours& others, size_t statement, const Access& access) const {
    const auto& theirs = registers_.instruction(others.statement)->guard;
    const auto& guard = registers_.instruction(statement)->guard;
    return others.first.base->name == access.base->name && others.first.space == access.space &&
           std::abs(access.offset - others.start) < widestSpan &&
           theirs.has_value() == guard.has_value() &&
           (!guard || (theirs->name == guard->name && theirs->negated == guard->negated));
  }

  bool addAccesses(size_t statement, const std::vector<Access>& accesses) {
    const auto& guard = registers_.instruction(statement)->guard;
    std::vector<Neighbours> tests = growing_.tests;
    for (const Access& access : accesses) {
      if (!memory_.hasLimits(statement, access) || !isReady(statement, *access.base) ||
          (guard && !isReady(statement, *guard)))
        return false;
      auto test = std::ranges::find_if(tests, [&](const Neighbours& others) {
        return areNeighbours(others, statement, access);
      });
      if (test == tests.end())
        test = tests.insert(test, {statement, access, access.offset, access.offset});
      test->start = std::min(test->start, access.offset);
      test->end = std::max(test->end, access.offset + access.bytes());
      test->alignments.emplace(access.bytes(), access.offset & (access.bytes() - 1));
    }
    if (tests.size() > mostTests) return false;
    growing_.tests = std::move(tests);
    growing_.end = statement + 1;
    keep(statement);
    return true;
  }

  const Registers& registers_;
  const MemoryProbes& memory_;
  Segment growing_;
  std::set<RegisterId> written_, touched_; ///< By what stays in the body.
};

} // namespace

Segment segmentFrom(size_t first, const Registers& registers, const MemoryProbes& memory) {
  Cutter cutter(registers, memory);
  for (size_t next = first; next < registers.statements() && cutter.add(next);) ++next;
  return cutter.take();
}

} // namespace heddle::gpu
