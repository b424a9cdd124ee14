// The accesses to memory that a PTX instruction makes, so far as the probes follow them.
#pragma once

#include "gpu/rewrite/instruction.h"
#include "gpu/rewrite/registers.h"

namespace heddle::gpu {

struct Access {
  enum class Kind : uint8_t { Load, Store, Atomic, CopyFrom, CopyTo, WideLoad, WideStore };

  Kind kind = Kind::Load;
  std::optional<ptx::Space> space; ///< Empty if its address is generic.
  const ptx::Operand* base = nullptr;
  int64_t offset = 0;
  uint32_t elementBytes = 0, elements = 1;
  std::span<const ptx::Operand> results, data;
  /// Of a copy that may read less than all, or nothing: its size, or the predicate that stops it.
  const ptx::Operand* size = nullptr;
  /// What the address has beyond `offset`, if an operand says how far a wide access reaches.
  struct Further {
    const ptx::Operand* count = nullptr;
    uint32_t bitsEach = 0;
  } further;

  uint32_t bytes() const { return elementBytes * elements; }
  bool isWide() const { return kind >= Kind::WideLoad; }
  bool reads() const { return !writes() || kind == Kind::Atomic; }
  bool writes() const {
    return kind != Kind::Load && kind != Kind::CopyFrom && kind != Kind::WideLoad;
  }
};

std::vector<Access> accessesOf(const ptx::Instruction& instruction);

/// What else an instruction does, that the probes cannot follow.
struct Unfollowed {
  bool writesShared = false, writesGlobal = false;
  bool synchronises = false; ///< It can order threads, other than as a whole block or by a mask.
  bool hidesRaces = false;   ///< It makes accesses that leave no records.

  Unfollowed& operator|=(const Unfollowed& other);
};

Unfollowed unfollowedIn(const ptx::Instruction& instruction);

/// Whether it waits for all the threads of its block.
bool isBlockBarrier(const ptx::Instruction& instruction);
bool isWarpBarrier(const ptx::Instruction& instruction);
/// The mask of a warp operation; null for any other instruction.
const ptx::Operand* membersOf(const ptx::Instruction& instruction);

} // namespace heddle::gpu
