// Moving a gang's data once its addresses are known to be good: one scalar, one vector, or a lane
// at a time.
#pragma once

#include "jit/emit/gang.h"

namespace heddle::jit {

/// Where each lane's data starts: at `base + index * scale`, or `base + lane * scale` with no
/// index.
struct Pointers {
  Value* base = nullptr;
  Value* index = nullptr; ///< A vector; signed.
  uint64_t scale = 0;
  /// Whether other host threads may write there, so that inactive lanes must be left untouched.
  bool isContended = false;
  /// Whether the three bytes after each element may be read.
  bool hasSlack = true;
  /// Whether it is worth testing if the indices follow one another.
  bool mayBeContiguous = false;
  /// Whether it is then by one element, rather than by all that a lane moves.
  bool mayOverlap = false;
};

/// Reads `count` consecutive elements for each lane; scalars if all lanes read the same place. The
/// whole span of a contiguous access must be readable, inactive lanes included.
llvm::SmallVector<Value*> readLanes(Gang& gang, const Pointers& from, llvm::Type* element,
                                    unsigned count);

/// Writes vectors, or scalars that all lanes share. Of lanes with one address, the last wins.
void writeLanes(Gang& gang, const Pointers& to, llvm::ArrayRef<Value*> elements);

/// Calls `body(lane, pointer, elements)` for each active lane, in order, with its part of each of
/// `data`. Uses the first buffer, and one more for each of those.
void forEachPointer(Gang& gang, const Pointers& pointers, llvm::ArrayRef<Value*> data,
                    llvm::function_ref<void(Value*, Value*, llvm::ArrayRef<Value*>)> body);

} // namespace heddle::jit
