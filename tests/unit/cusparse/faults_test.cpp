// Indices that lead out of bounds fault the context, as on a GPU, and never reach the host's
// memory.
#include "matrices.h"

namespace heddle::test {
namespace {

constexpr cudaDataType type = CUDA_R_32F;

/// Multiplies by a matrix in which one index is replaced, and gives what the device then says.
cudaError_t multiplyWith(cusparseFormat_t format, bool inOuter, int64_t index, int columns) {
  cusparseHandle_t handle = nullptr;
  EXPECT_OK(cusparseCreate(&handle));
  const SparseMatrix a(type, Matrix::random(type, 4, 6, 1), {format, CUSPARSE_INDEX_BASE_ONE});
  const DenseMatrix b(type, Matrix(6, columns)), c(type, Matrix(4, columns));
  const Array& indices = inOuter ? a.outer : a.inner;
  Numbers spoilt = indices.read();
  spoilt.at(1) = index;
  indices.write(spoilt);
  const Scalar one(type, 1);
  EXPECT_OK(cusparseSpMM(handle, plain, plain, one, a, b, one, c, type, CUSPARSE_SPMM_ALG_DEFAULT,
                         nullptr));
  EXPECT_OK(cusparseDestroy(handle));
  return cudaDeviceSynchronize();
}

TEST(IndexFaults, EndTheProduct) {
  for (const cusparseFormat_t format : {csr, csc, coo, bsr})
    for (const bool inOuter : {false, true})
      for (const int64_t index : {0, 26, INT32_MAX})
        for (const int columns : {1, 9}) {
          EXPECT_EQ(multiplyWith(format, inOuter, index, columns), cudaErrorIllegalAddress)
              << "format " << format << ", index " << index;
          ASSERT_OK(cudaDeviceReset());
          cudaGetLastError();
        }
}

TEST(IndexFaults, EndTheOtherRoutines) {
  constexpr auto base = CUSPARSE_INDEX_BASE_ZERO;
  // Each is given the indices 0, 9 and 2, where there is room for only three of anything.
  using Routine = cusparseStatus_t (*)(cusparseHandle_t, const Array& bad, const Array& other);
  const std::array<Routine, 4> routines{
      [](cusparseHandle_t handle, const Array& bad, const Array& other) {
        return cusparseXcoo2csr(handle, bad, 3, 2, other, base);
      },
      [](cusparseHandle_t handle, const Array& bad, const Array& other) {
        return cusparseXcsr2coo(handle, bad, 3, 2, other, base);
      },
      [](cusparseHandle_t handle, const Array& bad, const Array& other) {
        const Scalar one(type, 1);
        return cusparseSgemvi(handle, plain, 1, 3, one, other, 1, 3, other, bad, one, other, base,
                              nullptr);
      },
      [](cusparseHandle_t handle, const Array& bad, const Array& other) {
        const DenseMatrix y(type, Matrix(3, 1));
        cusparseSpVecDescr_t x = nullptr;
        EXPECT_OK(cusparseCreateSpVec(&x, 3, 3, bad, other, CUSPARSE_INDEX_32I, base, type));
        EXPECT_OK(cusparseScatter(handle, x, y.vector()));
        return cusparseDestroySpVec(x);
      }};
  for (const Routine routine : routines) {
    {
      cusparseHandle_t handle = nullptr;
      const Array bad(Integers{0, 9, 2}), other(Integers(3));
      EXPECT_OK(cusparseCreate(&handle));
      EXPECT_OK(routine(handle, bad, other));
      EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
      EXPECT_OK(cusparseDestroy(handle));
    }
    ASSERT_OK(cudaDeviceReset());
    cudaGetLastError();
  }
}

/// One block of 2 by 2, which a test passes off as larger.
struct OneBlock {
  OneBlock() {
    EXPECT_OK(cusparseCreate(&handle));
    EXPECT_OK(cusparseCreateMatDescr(&descriptor));
    EXPECT_OK(cusparseCreateBsrilu02Info(&factors));
    EXPECT_OK(cusparseCreateBsrsv2Info(&solver));
  }
  OneBlock(const OneBlock&) = delete;
  OneBlock& operator=(const OneBlock&) = delete;
  ~OneBlock() {
    EXPECT_OK(cusparseDestroyBsrsv2Info(solver));
    EXPECT_OK(cusparseDestroyBsrilu02Info(factors));
    EXPECT_OK(cusparseDestroyMatDescr(descriptor));
    EXPECT_OK(cusparseDestroy(handle));
  }

  cusparseStatus_t toCsr(int side) const {
    return cusparseSbsr2csr(handle, byRows, 1, 1, descriptor, values, offsets, columns, side,
                            descriptor, results, room, room);
  }
  cusparseStatus_t analyseLu(int side) const {
    return cusparseSbsrilu02_analysis(handle, byRows, 1, 1, descriptor, values, offsets, columns,
                                      side, factors, policy, nullptr);
  }
  cusparseStatus_t factor(int side) const {
    return cusparseSbsrilu02(handle, byRows, 1, 1, descriptor, values, offsets, columns, side,
                             factors, policy, nullptr);
  }
  cusparseStatus_t analyseTriangle(int side) const {
    return cusparseSbsrsv2_analysis(handle, byRows, plain, 1, 1, descriptor, values, offsets,
                                    columns, side, solver, policy, nullptr);
  }
  cusparseStatus_t toOffsets(int rows) const {
    return cusparseXcoo2csr(handle, columns, 1, rows, room, CUSPARSE_INDEX_BASE_ZERO);
  }
  cusparseStatus_t toCsc(int across) const {
    return cusparseCsr2cscEx2(handle, 1, across, 1, values, offsets, columns, results, room, room,
                              type, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO,
                              CUSPARSE_CSR2CSC_ALG1, nullptr);
  }

  static constexpr auto byRows = CUSPARSE_DIRECTION_ROW;
  static constexpr auto policy = CUSPARSE_SOLVE_POLICY_NO_LEVEL;
  cusparseHandle_t handle = nullptr;
  cusparseMatDescr_t descriptor = nullptr;
  bsrilu02Info_t factors = nullptr;
  bsrsv2Info_t solver = nullptr;
  Array offsets{Integers{0, 1}}, columns{Integers{0}}, room{Integers(4)};
  Array values{type, Numbers{4, 1, 1, 4}}, results{type, Numbers(4)};
};

TEST(SizeFaults, AnImpossibleBlockIsRefused) {
  const OneBlock a;
  for (const auto routine : {&OneBlock::toCsr, &OneBlock::analyseLu, &OneBlock::analyseTriangle})
    EXPECT_EQ((a.*routine)(1 << 16), CUSPARSE_STATUS_INVALID_VALUE);
  EXPECT_OK(a.analyseLu(2));
  EXPECT_EQ(a.factor(40'000), CUSPARSE_STATUS_INVALID_VALUE);
  EXPECT_OK(a.factor(2));
  EXPECT_EQ(a.values.read(), (Numbers{4, 1, 0.25, 3.75}));
}

// Listing the elements or the rows first would take 16 GB or more.
TEST(SizeFaults, AWildSizeFaultsBeforeItTakesMemory) {
  for (const auto& [routine, size] : {std::pair(&OneBlock::toCsr, 40'000),
                                      {&OneBlock::analyseLu, 40'000},
                                      {&OneBlock::analyseTriangle, 40'000},
                                      {&OneBlock::toOffsets, INT32_MAX},
                                      {&OneBlock::toCsc, INT32_MAX}}) {
    {
      const OneBlock a;
      EXPECT_OK((a.*routine)(size));
      EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    }
    ASSERT_OK(cudaDeviceReset());
    cudaGetLastError();
  }
}

TEST(SizeFaults, CountingBlocksTakesNoMemoryForTheirElements) {
  const OneBlock a;
  int total = 0;
  EXPECT_OK(cusparseXgebsr2gebsrNnz(a.handle, a.byRows, 1, 1, 1, a.descriptor, a.offsets, a.columns,
                                    40'000, 40'000, a.descriptor, a.room, 15'000, 9'000, &total,
                                    nullptr));
  EXPECT_EQ(a.room.integers(), (Integers{0, 5, 10, 15}));
  EXPECT_EQ(total, 15);
}

} // namespace
} // namespace heddle::test
