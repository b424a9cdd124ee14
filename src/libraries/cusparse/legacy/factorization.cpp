// The incomplete LU and Cholesky factorisations with no fill-in. That of a matrix in blocks is that
// of its elements, zeros included.
#include "libraries/cusparse/legacy/pivots.h"

#include <cmath>

namespace heddle::libraries::cusparse {
namespace {

enum class Kind : uint8_t { Lu, Cholesky };

class Factorization {
public:
  Factorization(const Structure& a, Kind kind)
      : diagonal_(a.matrix().rows, none), inRow_(diagonal_) {
    Entries entries = a.entries();
    if (kind == Kind::Cholesky)
      std::erase_if(entries, [](const Entry& entry) { return entry.column > entry.row; });
    pattern_ = Pattern(a.matrix().rows, entries);
    pattern_.sort();
    for (const Entry& entry : entries)
      if (entry.row == entry.column) diagonal_[entry.row] = pattern_.find(entry.row, entry.row);
    for (int64_t row = 0; row < pattern_.rows(); ++row)
      if (diagonal_[row] == none) noteZero(row);
  }

  const Pattern& pattern() const { return pattern_; }
  std::optional<int64_t> firstZero() const { return firstZero_; }
  double operations() const { return operations_; }

  // The values are in the order of the pattern.

  template <class T> void lu(T* values, std::optional<double> tolerance, T boost) {
    forEachRow([&](int64_t row, int64_t begin, int64_t end) {
      for (int64_t k = begin; k < end && pattern_.columns[k] < row; ++k) {
        const int64_t above = pattern_.columns[k], pivot = diagonal_[above];
        if (pivot == none) continue;
        const T factor = values[k] /= values[pivot];
        for (int64_t j = pivot + 1; j < pattern_.starts[above + 1]; ++j)
          if (const int64_t own = inRow_[pattern_.columns[j]]; own != none) {
            values[own] -= factor * values[j];
            operations_ += 2;
          }
      }
      if (diagonal_[row] == none) return;
      T& pivot = values[diagonal_[row]];
      if (tolerance && std::abs(pivot) <= *tolerance) pivot = boost;
      if (pivot == T()) noteZero(row);
    });
  }

  template <class T> void cholesky(T* values) {
    forEachRow([&](int64_t row, int64_t begin, int64_t end) {
      for (int64_t k = begin; k < end; ++k) {
        const int64_t above = pattern_.columns[k], pivot = diagonal_[above];
        if (pivot == none) continue;
        T rest = values[k];
        for (int64_t j = pattern_.starts[above]; j < pivot; ++j)
          if (const int64_t own = inRow_[pattern_.columns[j]]; own != none) {
            rest -= values[own] * conjugate(values[j]);
            operations_ += 2;
          }
        values[k] = above < row ? rest / std::real(values[pivot]) : T(std::sqrt(std::real(rest)));
        if (above == row && std::real(rest) <= 0) noteZero(row);
      }
    });
  }

private:
  static constexpr int64_t none = -1;

  void noteZero(int64_t row) { firstZero_ = std::min(row, firstZero_.value_or(row)); }

  template <class Visit> void forEachRow(const Visit& visit) {
    for (int64_t row = 0; row < pattern_.rows(); ++row) {
      const int64_t begin = pattern_.starts[row], end = pattern_.starts[row + 1];
      for (int64_t k = begin; k < end; ++k) inRow_[pattern_.columns[k]] = k;
      visit(row, begin, end);
      for (const int64_t column : pattern_.columnsOf(row)) inRow_[column] = none;
    }
  }

  Pattern pattern_;
  std::vector<int64_t> diagonal_; ///< Where each row's is.
  std::vector<int64_t> inRow_;    ///< Where the current row has each column.
  std::optional<int64_t> firstZero_;
  double operations_ = 0;
};

std::optional<int64_t> factor(Work& work, const Sparse& a, Kind kind,
                              const std::optional<Boost>& boost) {
  const Structure structure(work, matrixA, a);
  Factorization factors(structure, kind);
  const std::vector<int64_t>& places = factors.pattern().places;
  // Cholesky leaves the upper triangle alone, which need not have been written.
  const View values = structure.values(Use::Update, marking(places));
  std::vector<std::byte> ordered(places.size() * sizeOf(a.type));
  gather(values.data, places, ordered.data(), sizeOf(a.type));
  withArithmetic(a.type, [&]<class T>(T) {
    T* each = reinterpret_cast<T*>(ordered.data());
    if (kind == Kind::Cholesky) return factors.cholesky(each);
    if (!boost) return factors.lu(each, {}, T());
    const double tolerance = boost->tolerance.read(work, "tol").real();
    factors.lu(each, tolerance, narrow<T>(boost->value.read(work, "boost_val")));
  });
  scatter(ordered.data(), places, values.data, sizeOf(a.type));
  countOperations(work, a.type, factors.operations() + places.size());
  return factors.firstZero();
}

/// The arguments that all the steps have.
struct Call {
  const Handle& handle;
  Kind kind;
  Sparse a;
  std::shared_ptr<Pivots> pivots;

  Call(cusparseHandle_t library, Kind which, int size, int count, cusparseMatDescr_t descriptor,
       Values values, const int* offsets, const int* columns, Blocks blocks,
       std::shared_ptr<Pivots> info)
      : handle(handleOf(library)), kind(which),
        a(compressed(general(descriptor), size, size, count, offsets, columns, values, blocks)),
        pivots(std::move(info)) {
    require(size > 0 && count > 0);
  }

  void tellBytes(int* bytes) const { given(bytes) = bufferBytes; }

  void analyse(cusparseSolvePolicy_t policy, void* buffer) const {
    requirePolicy(policy);
    a.requireIndices();
    submit(handle.stream, [a = a, kind = kind, pivots = pivots, buffer](Work& work) {
      useBuffer(work, buffer);
      pivots->note(a, Factorization(structureToAnalyse(work, a), kind).firstZero());
    });
    pivots->analysedSide = a.blockRows;
  }

  void factorize(cusparseSolvePolicy_t policy, void* buffer) const {
    requirePolicy(policy);
    require(pivots->analysedSide == a.blockRows);
    a.requireArrays();
    submit(handle.stream,
           [a = a, kind = kind, pivots = pivots, boost = pivots->boost, buffer](Work& work) {
             useBuffer(work, buffer);
             pivots->note(a, factor(work, a, kind, boost));
           });
  }
};

void setBoost(const Handle& handle, Pivots& pivots, bool enabled, const double* tolerance,
              Values value) {
  pivots.boost.reset();
  if (enabled)
    pivots.boost = Boost{{handle, CUDA_R_64F, tolerance}, {handle, value.type, value.pointer}};
}

} // namespace
} // namespace heddle::libraries::cusparse

using namespace heddle::libraries;
using namespace heddle::libraries::cusparse;

DEFINE_INFO(Csrilu02, csrilu02)
DEFINE_INFO(Csric02, csric02)
DEFINE_INFO(Bsrilu02, bsrilu02)
DEFINE_INFO(Bsric02, bsric02)

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types and parts of names.
/// One step, whose own parameters come last.
#define DEFINE_CSR_STEP(X, T, type, name, kind, step, call, ...)                                   \
  cusparseStatus_t cusparse##X##name##step(                                                        \
      cusparseHandle_t handle, int size, int count, cusparseMatDescr_t descriptor, T* values,      \
      const int* offsets, const int* columns, name##Info_t info, __VA_ARGS__) {                    \
    return logged([&] {                                                                            \
      Call(handle, kind, size, count, descriptor, {values, type}, offsets, columns, {},            \
           pivotsOf(info))                                                                         \
          .call;                                                                                   \
    });                                                                                            \
  }
#define DEFINE_BSR_STEP(X, T, type, name, kind, step, call, ...)                                   \
  cusparseStatus_t cusparse##X##name##step(cusparseHandle_t handle, cusparseDirection_t direction, \
                                           int size, int count, cusparseMatDescr_t descriptor,     \
                                           T* values, const int* offsets, const int* columns,      \
                                           int side, name##Info_t info, __VA_ARGS__) {             \
    return logged([&] {                                                                            \
      Call(handle, kind, size, count, descriptor, {values, type}, offsets, columns,                \
           {direction, side, side}, pivotsOf(info))                                                \
          .call;                                                                                   \
    });                                                                                            \
  }
#define DEFINE_STEPS(STEP, X, T, Analysed, type, name, kind)                                       \
  STEP(X, T, type, name, kind, _bufferSize, tellBytes(bytes), int* bytes)                          \
  STEP(X, Analysed, type, name, kind, _analysis, analyse(policy, buffer),                          \
       cusparseSolvePolicy_t policy, void* buffer)                                                 \
  STEP(X, T, type, name, kind, , factorize(policy, buffer), cusparseSolvePolicy_t policy,          \
       void* buffer)
#define DEFINE_BOOST(X, T, type, name)                                                             \
  cusparseStatus_t cusparse##X##name##_numericBoost(cusparseHandle_t handle, name##Info_t info,    \
                                                    int enabled, double* tolerance, T* value) {    \
    return logged([&] {                                                                            \
      setBoost(handleOf(handle), *pivotsOf(info), enabled != 0, tolerance, {value, type});         \
    });                                                                                            \
  }
#define DEFINE(X, T, type)                                                                         \
  DEFINE_STEPS(DEFINE_CSR_STEP, X, T, const T, type, csrilu02, Kind::Lu)                           \
  DEFINE_STEPS(DEFINE_CSR_STEP, X, T, const T, type, csric02, Kind::Cholesky)                      \
  DEFINE_STEPS(DEFINE_BSR_STEP, X, T, T, type, bsrilu02, Kind::Lu)                                 \
  DEFINE_STEPS(DEFINE_BSR_STEP, X, T, const T, type, bsric02, Kind::Cholesky)                      \
  DEFINE_BOOST(X, T, type, csrilu02)                                                               \
  DEFINE_BOOST(X, T, type, bsrilu02)
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_TYPE(DEFINE)
