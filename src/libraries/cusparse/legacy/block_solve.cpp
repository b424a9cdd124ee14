// bsrsv2 and bsrsm2. Unlike SpSV, they read the matrix at each solve.
#include "libraries/cusparse/legacy/pivots.h"
#include "libraries/cusparse/triangle.h"

namespace heddle::libraries::cusparse {
namespace {

/// The arguments that all the steps have.
struct Call {
  const Handle& handle;
  Sparse a;
  cusparseOperation_t opA;
  std::shared_ptr<Pivots> pivots;

  Call(cusparseHandle_t library, cusparseDirection_t direction, cusparseOperation_t operation,
       int size, int count, cusparseMatDescr_t descriptor, Values values, const int* offsets,
       const int* columns, int side, std::shared_ptr<Pivots> info)
      : handle(handleOf(library)), a(compressed(general(descriptor), size, size, count, offsets,
                                                columns, values, {direction, side, side})),
        opA(checked(operation)), pivots(std::move(info)) {}

  void tellBytes(int* bytes) const { given(bytes) = bufferBytes; }

  void analyse(cusparseSolvePolicy_t policy, void* buffer) const {
    requirePolicy(policy);
    a.requireIndices();
    submit(handle.stream, [a = a, opA = opA, pivots = pivots, buffer](Work& work) {
      useBuffer(work, buffer);
      pivots->note(a, Triangle(structureToAnalyse(work, a), opA).firstMissingPivot());
    });
    pivots->analysedSide = a.blockRows;
  }

  /// `opX` is that of both the right-hand sides and the solutions.
  void solve(const void* alpha, cusparseOperation_t opX, int sides, const void* b, int64_t ldb,
             void* x, int64_t ldx, cusparseSolvePolicy_t policy, void* buffer) const {
    requirePolicy(policy);
    require(pivots->analysedSide == a.blockRows && !conjugates(opX));
    a.requireArrays();
    const Dense right = Dense::matrix(a.rows, sides, ldb, b, a.type, transposes(opX)),
                result = Dense::matrix(a.rows, sides, ldx, x, a.type, transposes(opX));
    submit(handle.stream, [=, a = a, opA = opA, pivots = pivots,
                           scale = Coefficient(handle, a.type, alpha)](Work& work) {
      useBuffer(work, buffer);
      const Structure structure(work, matrixA, a);
      Triangle triangle(structure, opA);
      triangle.setValues(structure.values(Use::Read, triangle.marking()));
      pivots->note(a, triangle.firstZeroPivot());
      const View known = right.reach(work, "B", Use::Read);
      triangle.solve(work, scale.read(work, "alpha"), known, false,
                     result.reach(work, "X", Use::Write));
    });
  }

  void solveOne(const void* alpha, const void* b, void* x, cusparseSolvePolicy_t policy,
                void* buffer) const {
    solve(alpha, CUSPARSE_OPERATION_NON_TRANSPOSE, 1, b, a.rows, x, a.rows, policy, buffer);
  }
};

} // namespace
} // namespace heddle::libraries::cusparse

using namespace heddle::libraries;
using namespace heddle::libraries::cusparse;

DEFINE_INFO(Bsrsv2, bsrsv2)
DEFINE_INFO(Bsrsm2, bsrsm2)

// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type.
#define CALL(type)                                                                                 \
  Call(handle, direction, opA, size, count, descriptor, {values, type}, offsets, columns, side,    \
       pivotsOf(info))
#define DEFINE(X, T, type)                                                                         \
  cusparseStatus_t cusparse##X##bsrsv2_bufferSize(                                                 \
      cusparseHandle_t handle, cusparseDirection_t direction, cusparseOperation_t opA, int size,   \
      int count, cusparseMatDescr_t descriptor, T* values, const int* offsets, const int* columns, \
      int side, bsrsv2Info_t info, int* bytes) {                                                   \
    return logged([&] { CALL(type).tellBytes(bytes); });                                           \
  }                                                                                                \
  cusparseStatus_t cusparse##X##bsrsv2_analysis(                                                   \
      cusparseHandle_t handle, cusparseDirection_t direction, cusparseOperation_t opA, int size,   \
      int count, cusparseMatDescr_t descriptor, const T* values, const int* offsets,               \
      const int* columns, int side, bsrsv2Info_t info, cusparseSolvePolicy_t policy,               \
      void* buffer) {                                                                              \
    return logged([&] { CALL(type).analyse(policy, buffer); });                                    \
  }                                                                                                \
  cusparseStatus_t cusparse##X##bsrsv2_solve(                                                      \
      cusparseHandle_t handle, cusparseDirection_t direction, cusparseOperation_t opA, int size,   \
      int count, const T* alpha, cusparseMatDescr_t descriptor, const T* values,                   \
      const int* offsets, const int* columns, int side, bsrsv2Info_t info, const T* b, T* x,       \
      cusparseSolvePolicy_t policy, void* buffer) {                                                \
    return logged([&] { CALL(type).solveOne(alpha, b, x, policy, buffer); });                      \
  }                                                                                                \
  cusparseStatus_t cusparse##X##bsrsm2_bufferSize(                                                 \
      cusparseHandle_t handle, cusparseDirection_t direction, cusparseOperation_t opA,             \
      cusparseOperation_t, int size, int, int count, cusparseMatDescr_t descriptor, T* values,     \
      const int* offsets, const int* columns, int side, bsrsm2Info_t info, int* bytes) {           \
    return logged([&] { CALL(type).tellBytes(bytes); });                                           \
  }                                                                                                \
  cusparseStatus_t cusparse##X##bsrsm2_analysis(                                                   \
      cusparseHandle_t handle, cusparseDirection_t direction, cusparseOperation_t opA,             \
      cusparseOperation_t, int size, int, int count, cusparseMatDescr_t descriptor,                \
      const T* values, const int* offsets, const int* columns, int side, bsrsm2Info_t info,        \
      cusparseSolvePolicy_t policy, void* buffer) {                                                \
    return logged([&] { CALL(type).analyse(policy, buffer); });                                    \
  }                                                                                                \
  cusparseStatus_t cusparse##X##bsrsm2_solve(                                                      \
      cusparseHandle_t handle, cusparseDirection_t direction, cusparseOperation_t opA,             \
      cusparseOperation_t opX, int size, int sides, int count, const T* alpha,                     \
      cusparseMatDescr_t descriptor, const T* values, const int* offsets, const int* columns,      \
      int side, bsrsm2Info_t info, const T* b, int ldb, T* x, int ldx,                             \
      cusparseSolvePolicy_t policy, void* buffer) {                                                \
    return logged([&] { CALL(type).solve(alpha, opX, sides, b, ldb, x, ldx, policy, buffer); });   \
  }
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_TYPE(DEFINE)
