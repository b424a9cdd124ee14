// Entry points for the singular value decomposition, and the rules of each for its arguments.
#include "libraries/cusolver/dense/svd.h"

namespace heddle::libraries::cusolver {
namespace {

using Last = JacobiReport::Last;

/// What every form is given.
template <class T> struct Operands {
  int m, n;
  const T* a;
  int lda;
  RealOf<T>* s;
  T* u;
  int ldu;
  T* v;
  int ldv;
};

bool isJob(signed char job, std::string_view jobs) { return jobs.find(job) != jobs.npos; }

/// Checks the arguments from A to the workspace. Each side has as many vectors as its count says.
template <class T>
SvdProblem<T> problemOf(Call& call, const Operands<T>& operands, int values, int countU,
                        int countV) {
  const auto& [m, n, a, lda, s, u, ldu, v, ldv] = operands;
  const Shape shapeA = call.matrix(m, n, lda);
  call.skip(1);
  const Shape shapeU = call.matrix(m, countU, ldu, countU > 0);
  const Shape shapeV = call.matrix(n, countV, ldv, countV > 0);
  call.workspace<T>({m, n});
  return {a, shapeA, s, {values}, {"U", u, shapeU}, {"V", v, shapeV}};
}

template <class T>
void gesvd(Call call, signed char jobU, signed char jobV, const Operands<T>& operands) {
  const int m = operands.m, n = operands.n;
  call.next(isJob(jobU, "ASON"));
  call.next(isJob(jobV, jobU == 'O' ? "ASN" : "ASON"));
  call.size(m);
  call.next(n >= 0 && n <= m); // As on a GPU.
  SvdProblem<T> problem = problemOf(
      call, operands, n, isJob(jobU, "AS") ? (jobU == 'A' ? m : n) : 0, isJob(jobV, "AS") ? n : 0);
  problem.givesAdjointOfV = true;
  problem.v.name = "VT";
  T* const overwritten = const_cast<T*>(operands.a);
  if (jobU == 'O') problem.u = {"A", overwritten, problem.shapeA};
  if (jobV == 'O') problem.v = {"A", overwritten, Shape::matrix(n, n, operands.lda)};
  solveSvd(call, problem);
}

/// For gesvdj, and for gesvdp, which has no report.
template <class T>
void gesvdj(Call call, cusolverEigMode_t mode, int isEconomic, const Operands<T>& operands,
            std::shared_ptr<JacobiReport> report) {
  const bool vectors = call.wantsVectors(mode);
  call.skip(1);
  call.size(operands.m);
  call.size(operands.n);
  const int least = std::min(operands.m, operands.n);
  const auto countOf = [&](int all) { return vectors ? (isEconomic != 0 ? least : all) : 0; };
  SvdProblem<T> problem =
      problemOf(call, operands, least, countOf(operands.m), countOf(operands.n));
  problem.report = std::move(report);
  solveSvd(call, problem);
}

template <class T>
void gesvdjBatched(Call call, cusolverEigMode_t mode, const Operands<T>& operands,
                   gesvdjInfo_t params, int batches) {
  constexpr int largest = 32; // As on a GPU.
  const int m = operands.m, n = operands.n;
  const bool vectors = call.wantsVectors(mode);
  call.next(m >= 0 && m <= largest);
  call.next(n >= 0 && n <= largest);
  SvdProblem<T> problem =
      problemOf(call, operands, std::min(m, n), vectors ? m : 0, vectors ? n : 0);
  call.skip(2);
  call.size(batches);
  for (Shape* shape : {&problem.shapeA, &problem.u.shape, &problem.v.shape})
    *shape = shape->batched(batches, shape->leading * shape->columns);
  problem.shapeS = problem.shapeS.batched(batches, std::min(m, n));
  problem.report = startReport(params, Last::Batched);
  solveSvd(call, problem);
}

struct Strides {
  int64_t a, s, u, v;
};

template <class T>
void gesvda(Call call, cusolverEigMode_t mode, int rank, const Operands<T>& operands,
            Strides strides, double* residuals, int batches) {
  const int m = operands.m, n = operands.n;
  const bool vectors = call.wantsVectors(mode);
  call.next(rank >= 1 && rank <= n);
  call.size(m);
  call.next(n <= m);
  const auto strided = [&](const Shape& shape, int64_t stride) {
    call.next(batches <= 1 || shape.rows == 0 || stride >= shape.span().count);
    return shape.batched(batches, stride);
  };
  const Shape shapeA = strided(call.matrix(m, n, operands.lda), strides.a);
  call.skip(1);
  const Shape shapeS = strided({rank}, strides.s);
  const Shape shapeU = strided(call.matrix(m, rank, operands.ldu, vectors), strides.u);
  const Shape shapeV = strided(call.matrix(n, rank, operands.ldv, vectors), strides.v);
  call.workspace<T>({m});
  call.skip(2);
  call.size(batches);
  SvdProblem<T> problem{
      operands.a, shapeA, operands.s, shapeS, {"U", operands.u, shapeU}, {"V", operands.v, shapeV}};
  problem.destroysA = false;
  solveSvd(call, problem, residuals);
}

/// It gives what the random sampling only approaches, so its effort is checked but not needed.
template <class T>
void gesvdr(Call call, signed char jobU, signed char jobV, int rank, int64_t oversampling,
            int64_t iterations, const Operands<T>& operands) {
  const int least = std::min(operands.m, operands.n);
  call.next(isJob(jobU, "SN"));
  call.next(isJob(jobV, "SN"));
  call.size(operands.m);
  call.size(operands.n);
  call.next(rank >= 0 && rank <= least);
  call.size(oversampling);
  call.size(iterations);
  solveSvd(call, problemOf(call, operands, rank, jobU == 'S' ? rank : 0, jobV == 'S' ? rank : 0));
}

template <class T>
Operands<T> operandsOf(int64_t m, int64_t n, void* a, int64_t lda, void* s, void* u, int64_t ldu,
                       void* v, int64_t ldv) {
  return {blasSize(m), blasSize(n),   as<T>(a), blasSize(lda), as<RealOf<T>>(s),
          as<T>(u),    blasSize(ldu), as<T>(v), blasSize(ldv)};
}

} // namespace
} // namespace heddle::libraries::cusolver

using namespace heddle::libraries;
using namespace heddle::libraries::cusolver;

#define SHELLS(T, Real, S, ...)                                                                    \
  cusolverStatus_t cusolverDn##S##gesvd_bufferSize(cusolverDnHandle_t handle, int m, int n,        \
                                                   int* count) {                                   \
    return guarded([&] { giveWorkspaceSize(handle, {m, n}, count); });                             \
  }                                                                                                \
  cusolverStatus_t cusolverDn##S##gesvd(                                                           \
      cusolverDnHandle_t handle, signed char jobU, signed char jobV, int m, int n, T* a, int lda,  \
      Real* s, T* u, int ldu, T* v, int ldv, T* workspace, int count, Real*, int* info) {          \
    return guarded([&] {                                                                           \
      gesvd<Native<T>>(Call(handle, info, workspace, count), jobU, jobV,                           \
                       {m, n, native(a), lda, s, native(u), ldu, native(v), ldv});                 \
    });                                                                                            \
  }                                                                                                \
  cusolverStatus_t cusolverDn##S##gesvdj_bufferSize(                                               \
      cusolverDnHandle_t handle, cusolverEigMode_t, int, int m, int n, const T*, int, const Real*, \
      const T*, int, const T*, int, int* count, gesvdjInfo_t) {                                    \
    return guarded([&] { giveWorkspaceSize(handle, {m, n}, count); });                             \
  }                                                                                                \
  cusolverStatus_t cusolverDn##S##gesvdj(cusolverDnHandle_t handle, cusolverEigMode_t mode,        \
                                         int isEconomic, int m, int n, T* a, int lda, Real* s,     \
                                         T* u, int ldu, T* v, int ldv, T* workspace, int count,    \
                                         int* info, gesvdjInfo_t params) {                         \
    return guarded([&] {                                                                           \
      gesvdj<Native<T>>(Call(handle, info, workspace, count), mode, isEconomic,                    \
                        {m, n, native(a), lda, s, native(u), ldu, native(v), ldv},                 \
                        startReport(params, Last::Single));                                        \
    });                                                                                            \
  }                                                                                                \
  cusolverStatus_t cusolverDn##S##gesvdjBatched_bufferSize(                                        \
      cusolverDnHandle_t handle, cusolverEigMode_t, int m, int n, const T*, int, const Real*,      \
      const T*, int, const T*, int, int* count, gesvdjInfo_t, int) {                               \
    return guarded([&] { giveWorkspaceSize(handle, {m, n}, count); });                             \
  }                                                                                                \
  cusolverStatus_t cusolverDn##S##gesvdjBatched(cusolverDnHandle_t handle, cusolverEigMode_t mode, \
                                                int m, int n, T* a, int lda, Real* s, T* u,        \
                                                int ldu, T* v, int ldv, T* workspace, int count,   \
                                                int* info, gesvdjInfo_t params, int batches) {     \
    return guarded([&] {                                                                           \
      gesvdjBatched<Native<T>>(Call(handle, info, workspace, count), mode,                         \
                               {m, n, native(a), lda, s, native(u), ldu, native(v), ldv}, params,  \
                               batches);                                                           \
    });                                                                                            \
  }                                                                                                \
  cusolverStatus_t cusolverDn##S##gesvdaStridedBatched_bufferSize(                                 \
      cusolverDnHandle_t handle, cusolverEigMode_t, int, int m, int n, const T*, int, long long,   \
      const Real*, long long, const T*, int, long long, const T*, int, long long, int* count,      \
      int) {                                                                                       \
    return guarded([&] { giveWorkspaceSize(handle, {m, n}, count); });                             \
  }                                                                                                \
  cusolverStatus_t cusolverDn##S##gesvdaStridedBatched(                                            \
      cusolverDnHandle_t handle, cusolverEigMode_t mode, int rank, int m, int n, const T* a,       \
      int lda, long long strideA, Real* s, long long strideS, T* u, int ldu, long long strideU,    \
      T* v, int ldv, long long strideV, T* workspace, int count, int* info, double* residuals,     \
      int batches) {                                                                               \
    return guarded([&] {                                                                           \
      gesvda<Native<T>>(Call(handle, info, workspace, count), mode, rank,                          \
                        {m, n, native(a), lda, s, native(u), ldu, native(v), ldv},                 \
                        {strideA, strideS, strideU, strideV}, residuals, batches);                 \
    });                                                                                            \
  }
FOR_EACH_TYPE(SHELLS)

cusolverStatus_t cusolverDnXgesvd_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t,
                                             signed char, signed char, int64_t m, int64_t n,
                                             cudaDataType typeA, const void*, int64_t, cudaDataType,
                                             const void*, cudaDataType, const void*, int64_t,
                                             cudaDataType, const void*, int64_t, cudaDataType,
                                             size_t* deviceBytes, size_t* hostBytes) {
  return guarded([&] { giveWorkspaceSize(handle, typeA, {m, n}, deviceBytes, hostBytes); });
}

cusolverStatus_t cusolverDnXgesvd(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                  signed char jobU, signed char jobV, int64_t m, int64_t n,
                                  cudaDataType typeA, void* a, int64_t lda, cudaDataType typeS,
                                  void* s, cudaDataType typeU, void* u, int64_t ldu,
                                  cudaDataType typeV, void* v, int64_t ldv,
                                  cudaDataType computeType, void* workspace, size_t bytes, void*,
                                  size_t, int* info) {
  return guarded([&] {
    require(typeS == realTypeOf(typeA));
    withType({typeA, typeU, typeV, computeType}, [&]<class T> {
      gesvd(Call(handle, params, info, workspace, bytes), jobU, jobV,
            operandsOf<T>(m, n, a, lda, s, u, ldu, v, ldv));
    });
  });
}

cusolverStatus_t cusolverDnXgesvdp_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t,
                                              cusolverEigMode_t, int, int64_t m, int64_t n,
                                              cudaDataType typeA, const void*, int64_t,
                                              cudaDataType, const void*, cudaDataType, const void*,
                                              int64_t, cudaDataType, const void*, int64_t,
                                              cudaDataType, size_t* deviceBytes,
                                              size_t* hostBytes) {
  return guarded([&] { giveWorkspaceSize(handle, typeA, {m, n}, deviceBytes, hostBytes); });
}

cusolverStatus_t cusolverDnXgesvdp(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                   cusolverEigMode_t mode, int isEconomic, int64_t m, int64_t n,
                                   cudaDataType typeA, void* a, int64_t lda, cudaDataType typeS,
                                   void* s, cudaDataType typeU, void* u, int64_t ldu,
                                   cudaDataType typeV, void* v, int64_t ldv,
                                   cudaDataType computeType, void* workspace, size_t bytes, void*,
                                   size_t, int* info, double* perturbation) {
  return guarded([&] {
    require(typeS == realTypeOf(typeA));
    withType({typeA, typeU, typeV, computeType}, [&]<class T> {
      gesvdj(Call(handle, params, info, workspace, bytes), mode, isEconomic,
             operandsOf<T>(m, n, a, lda, s, u, ldu, v, ldv), nullptr);
    });
    // Only the polar method has to perturb a matrix that is nearly singular.
    if (perturbation != nullptr) *perturbation = 0;
  });
}

cusolverStatus_t cusolverDnXgesvdr_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t,
                                              signed char, signed char, int64_t m, int64_t n,
                                              int64_t, int64_t, int64_t, cudaDataType typeA,
                                              const void*, int64_t, cudaDataType, const void*,
                                              cudaDataType, const void*, int64_t, cudaDataType,
                                              const void*, int64_t, cudaDataType,
                                              size_t* deviceBytes, size_t* hostBytes) {
  return guarded([&] { giveWorkspaceSize(handle, typeA, {m, n}, deviceBytes, hostBytes); });
}

cusolverStatus_t cusolverDnXgesvdr(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                   signed char jobU, signed char jobV, int64_t m, int64_t n,
                                   int64_t rank, int64_t oversampling, int64_t iterations,
                                   cudaDataType typeA, void* a, int64_t lda, cudaDataType typeS,
                                   void* s, cudaDataType typeU, void* u, int64_t ldu,
                                   cudaDataType typeV, void* v, int64_t ldv,
                                   cudaDataType computeType, void* workspace, size_t bytes, void*,
                                   size_t, int* info) {
  return guarded([&] {
    require(typeS == realTypeOf(typeA));
    withType({typeA, typeU, typeV, computeType}, [&]<class T> {
      gesvdr(Call(handle, params, info, workspace, bytes), jobU, jobV, blasSize(rank), oversampling,
             iterations, operandsOf<T>(m, n, a, lda, s, u, ldu, v, ldv));
    });
  });
}
