#include "gpu/check/kernels/accesses.h"

#include "isa/ordering.h"

#include <algorithm>

namespace heddle::gpu {
namespace {

using ptx::Instruction;
using ptx::Operand;
using ptx::Space;
using Kind = Access::Kind;

Access accessAt(const Operand& address, Kind kind, std::optional<Space> space, uint32_t bytes) {
  return {kind, space, address.elements.data(), static_cast<int64_t>(address.bits), bytes};
}

bool isPlainCopy(const Instruction& instruction) {
  return instruction.opcode == "cp" && hasAny(instruction, {"ca", "cg"}) &&
         instruction.operands.size() >= 3;
}

std::vector<Access> accessesOfCopy(const Instruction& copy) {
  const auto bytes = static_cast<uint32_t>(copy.operands[2].bits);
  std::vector accesses{accessAt(copy.operands[0], Kind::CopyTo, Space::Shared, bytes)};
  Access source = accessAt(copy.operands[1], Kind::CopyFrom, Space::Global, bytes);
  if (copy.operands.size() > 3U + hasModifier(copy, "L2::cache_hint"))
    source.size = &copy.operands[3];
  accesses.push_back(source);
  return accesses;
}

bool isBarrier(const Instruction& instruction) {
  return isAny(instruction, {"bar", "barrier"}) && !isWarpBarrier(instruction);
}

} // namespace

std::vector<Access> accessesOf(const Instruction& instruction) {
  if (isPlainCopy(instruction)) return accessesOfCopy(instruction);
  const std::optional<Space> space = spaceOf(instruction);
  const auto type = lastTypeOf(instruction);
  if (!isAny(instruction, {"ld", "ldu", "st", "atom", "red"}) || !type || space == Space::Param ||
      hasAny(instruction, {"async", "bulk", "shared::cluster"}))
    return {};

  const std::span operands(instruction.operands);
  const size_t results = isAny(instruction, {"st", "red"}) ? 0 : 1;
  if (operands.size() < 2 || operands[results].kind != Operand::Address) return {};
  const Kind kind = isAny(instruction, {"ld", "ldu"}) ? Kind::Load
                    : instruction.opcode == "st"      ? Kind::Store
                                                      : Kind::Atomic;
  Access access = accessAt(operands[results], kind, space, type->bytes());
  for (const auto& [vector, elements] : {std::pair{"v2", 2}, {"v4", 4}, {"v8", 8}})
    if (hasModifier(instruction, vector)) access.elements = elements;
  if (results != 0) access.results = elementsOf(operands[0]);
  if (kind != Kind::Load && results + 1 < operands.size())
    access.data = elementsOf(operands[results + 1]);
  return {access};
}

Unfollowed& Unfollowed::operator|=(const Unfollowed& other) {
  writesShared |= other.writesShared;
  writesGlobal |= other.writesGlobal;
  synchronises |= other.synchronises;
  hidesRaces |= other.hidesRaces;
  return *this;
}

Unfollowed unfollowedIn(const Instruction& instruction) {
  const ir::Ordering ordering = isa::orderingOf(instruction);
  const std::optional<Space> space = spaceOf(instruction);
  if (isBarrier(instruction)) return {.synchronises = !isBlockBarrier(instruction)};
  if (isWarpBarrier(instruction)) return {};
  if (isPlainCopy(instruction)) return {.hidesRaces = true};

  const bool isBulk = hasModifier(instruction, "bulk") && instruction.operands.size() > 1 &&
                      !hasModifier(instruction, "prefetch");
  if (isBulk && instruction.opcode == "cp") {
    const bool toGlobal = space == Space::Global;
    return {!toGlobal, toGlobal, true, true};
  }
  const bool stores = isAny(instruction, {"stmatrix", "multimem", "tensormap", "tcgen05"}) ||
                      (instruction.opcode == "wmma" && hasModifier(instruction, "store")) ||
                      (isAny(instruction, {"st", "red", "atom"}) && space != Space::Param &&
                       accessesOf(instruction).empty());
  const bool reachesPeers =
      instruction.opcode == "mapa" || hasModifier(instruction, "shared::cluster");
  return {.writesShared = reachesPeers || instruction.opcode == "clusterlaunchcontrol" ||
                          (stores && space != Space::Global),
          .writesGlobal = stores && space != Space::Shared && instruction.opcode != "stmatrix",
          .synchronises = ordering.onMbarrier || ordering.semantics >= ir::Semantics::Acquire,
          .hidesRaces = stores || reachesPeers || instruction.opcode == "ldmatrix" ||
                        (instruction.opcode == "wmma" && hasModifier(instruction, "load"))};
}

bool isWarpBarrier(const Instruction& instruction) {
  return instruction.opcode == "bar" && hasModifier(instruction, "warp");
}

bool isBlockBarrier(const Instruction& instruction) {
  if (!isBarrier(instruction) || hasAny(instruction, {"cluster", "arrive"})) return false;
  return instruction.operands.size() == (hasModifier(instruction, "red") ? 3 : 1);
}

const Operand* membersOf(const Instruction& instruction) {
  const bool hasMask =
      isWarpBarrier(instruction) || isAny(instruction, {"shfl", "vote", "match", "redux", "elect"});
  return hasMask && hasModifier(instruction, "sync") && !instruction.operands.empty()
             ? &instruction.operands.back()
             : nullptr;
}

} // namespace heddle::gpu
