// The object behind the "info" of a factorisation or a triangular solve.
#pragma once

#include "libraries/cusparse/legacy/legacy.h"

#include <atomic>

namespace heddle::libraries::cusparse {

/// A pivot whose size is at most `tolerance` becomes `value`.
struct Boost {
  Coefficient tolerance, value;
};

struct Pivots {
  int64_t analysedSide = 0; ///< Of a block, and zero before the analysis.
  std::optional<Boost> boost;
  /// Set in the stream: the first row or block row with a zero pivot, from the matrix's base.
  std::atomic<int> firstZero = -1;

  void note(const Sparse& matrix, std::optional<int64_t> row) {
    firstZero = row ? static_cast<int>(*row / matrix.blockRows + matrix.indexing.base) : -1;
  }

  /// Waits for the stream, and has the status "zero pivot" if there is one.
  void tell(const Handle& handle, int* position) const {
    require(position != nullptr);
    int found = -1;
    await(handle.stream, [&](Work& work) {
      found = firstZero;
      if (handle.scalarsOnDevice()) *work.writes("position", position, {1}) = found;
    });
    if (!handle.scalarsOnDevice()) *position = found;
    require(found < 0, CUSPARSE_STATUS_ZERO_PIVOT);
  }
};

template <class Info> std::shared_ptr<Pivots> pivotsOf(Info info) {
  std::shared_ptr<Pivots> found = Handles<Pivots, Info>::find(info);
  require(found != nullptr);
  return found;
}

/// For an analysis, which lists the elements of every block. It needs no values, but they must fit,
/// or a wild size of block would fill the host's memory.
inline Structure structureToAnalyse(Work& work, const Sparse& a) {
  const Structure structure(work, matrixA, a);
  if (a.blockRows > 1 && a.values != nullptr) structure.values(Use::Sample, marking({}));
  return structure;
}

/// Levels would only change the speed.
inline void requirePolicy(cusparseSolvePolicy_t policy) {
  among(policy, CUSPARSE_SOLVE_POLICY_NO_LEVEL, CUSPARSE_SOLVE_POLICY_USE_LEVEL);
}

} // namespace heddle::libraries::cusparse

// NOLINTBEGIN(bugprone-macro-parentheses): they are parts of names.
#define DEFINE_INFO(Name, name)                                                                    \
  cusparseStatus_t cusparseCreate##Name##Info(name##Info_t* info) {                                \
    return logged([&] { createIn<Handles<Pivots, name##Info_t>>(info); });                         \
  }                                                                                                \
  cusparseStatus_t cusparseDestroy##Name##Info(name##Info_t info) {                                \
    return logged([&] { destroyUnlessNull<Handles<Pivots, name##Info_t>>(info); });                \
  }                                                                                                \
  cusparseStatus_t cusparseX##name##_zeroPivot(cusparseHandle_t handle, name##Info_t info,         \
                                               int* position) {                                    \
    return logged([&] { pivotsOf(info)->tell(handleOf(handle), position); });                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
