#include "gpu/check/kernels/wide_accesses.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace heddle::gpu {
namespace {

using ptx::Instruction;
using ptx::Operand;
using ptx::Space;

constexpr uint32_t rowBytes = 16;

Access startOf(const Operand& address, bool writes, std::optional<Space> space, uint32_t bytes) {
  return {writes ? Access::Kind::WideStore : Access::Kind::WideLoad, space, address.elements.data(),
          static_cast<int64_t>(address.bits), bytes};
}

WideAccess ofRows(const Instruction& instruction) {
  if (!hasModifier(instruction, "m8n8")) return {};
  const bool writes = instruction.opcode == "stmatrix";
  const uint32_t matrices = hasModifier(instruction, "x4")   ? 4
                            : hasModifier(instruction, "x2") ? 2
                                                             : 1;
  return {{startOf(instruction.operands[!writes], writes, spaceOf(instruction), rowBytes)},
          8 * matrices};
}

/// Such as 16, 8 and 32 of "m16n8k32"; zeros for those that are not there.
std::array<uint32_t, 3> numbersIn(std::string_view word) {
  std::array<uint32_t, 3> numbers{};
  const char* next = word.begin();
  for (uint32_t& number : numbers) {
    next = std::find_if(next, word.end(), [](char c) { return c >= '0' && c <= '9'; });
    next = std::from_chars(next, word.end(), number).ptr;
  }
  return numbers;
}

WideAccess ofFragment(const Instruction& instruction) {
  std::array<uint32_t, 3> shape{};
  for (const std::string_view modifier : instruction.modifiers)
    if (modifier.starts_with('m')) shape = numbersIn(modifier);
  const auto [m, n, k] = shape;
  const uint32_t bits = numbersIn(instruction.modifiers.back())[0];
  if (k == 0 || bits == 0) return {};

  uint32_t lines = hasModifier(instruction, "b") ? k : m,
           width = hasModifier(instruction, "a") ? k : n;
  if (hasModifier(instruction, "col")) std::swap(lines, width);
  const bool writes = hasModifier(instruction, "store");
  const Access first =
      startOf(instruction.operands[!writes], writes, spaceOf(instruction), std::max(bits / 8, 1U));
  Access last = first;
  last.offset += width * bits / 8 - last.bytes();
  if (instruction.operands.size() > 2)
    last.further = {&instruction.operands[2], (lines - 1) * bits};
  else
    last.offset += (lines - 1) * width * bits / 8;
  return {{first, last}, 1};
}

WideAccess ofBulkCopy(const Instruction& copy) {
  const std::vector<Space> spaces = spacesOf(copy);
  if (spaces.size() != 2 || copy.operands.size() < 3 || hasModifier(copy, "tensor")) return {};

  WideAccess wide;
  for (const size_t side : {0, 1}) {
    Access end = startOf(copy.operands[side], side == 0, spaces[side], rowBytes);
    end.size = &copy.operands[2];
    wide.ends.push_back(end);
    end.offset -= rowBytes;
    end.further = {end.size, 8};
    wide.ends.push_back(end);
  }
  return wide;
}

} // namespace

WideAccess wideAccessOf(const Instruction& instruction) {
  const std::string_view opcode = instruction.opcode;
  if (instruction.operands.size() < 2) return {};
  if (opcode == "ldmatrix" || opcode == "stmatrix") return ofRows(instruction);
  if (opcode == "wmma" && !hasModifier(instruction, "mma")) return ofFragment(instruction);
  return opcode == "cp" && hasModifier(instruction, "bulk") ? ofBulkCopy(instruction)
                                                            : WideAccess{};
}

} // namespace heddle::gpu
