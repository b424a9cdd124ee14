#include "driver/fixture.h"

namespace heddle::test {
namespace {

void* lookUp(const char* name, int version, cuuint64_t flags = 0) {
  void* found = &version;
  EXPECT_EQ(cuGetProcAddress(name, &found, version, flags, nullptr), CUDA_SUCCESS);
  return found;
}

TEST(Symbols, EveryDocumentedOneIsExportedAndNothingElse) {
  EXPECT_EQ(listedSymbols().size(), 649U); // Two are NVTX's, and ten are Heddle's own.
  for (const std::string& name : listedSymbols())
    EXPECT_NE(dlsym(RTLD_DEFAULT, name.c_str()), nullptr) << name;
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "_ZN6heddle6driver6Driver3getEv"), nullptr);
  EXPECT_TRUE(implemented("cuInit"));
  expectPerThreadVariantsToKeepUp();
}

TEST(Symbols, OneThatIsNotImplementedSaysSoOnce) {
  const auto call = [] { EXPECT_EQ(cuGreenCtxDestroy(nullptr), CUDA_ERROR_NOT_SUPPORTED); };
  EXPECT_THAT(stderrOf(call), HasSubstr("cuGreenCtxDestroy is not implemented"));
  EXPECT_EQ(stderrOf(call), "");
}

TEST(Symbols, ProcAddressesFollowTheVersionAndTheDefaultStream) {
  const auto symbol = [](const char* name) { return dlsym(RTLD_DEFAULT, name); };
  EXPECT_EQ(lookUp("cuMemAlloc", 13000), symbol("cuMemAlloc_v2"));
  EXPECT_EQ(lookUp("cuCtxCreate", 11030), symbol("cuCtxCreate_v2"));
  EXPECT_EQ(lookUp("cuCtxCreate", 11040), symbol("cuCtxCreate_v3"));
  EXPECT_EQ(lookUp("cuCtxSynchronize", 12080), symbol("cuCtxSynchronize"));
  EXPECT_EQ(lookUp("cuMemcpyHtoD", 7000, 2), symbol("cuMemcpyHtoD_v2_ptds"));
  EXPECT_EQ(lookUp("cuLaunchKernel", 13000, 2), symbol("cuLaunchKernel_ptsz"));
  EXPECT_EQ(lookUp("cuInit", 13000, 2), symbol("cuInit"));
  EXPECT_EQ(lookUp("cuMemAllo", 13000), nullptr);

  void* found = nullptr;
  CUdriverProcAddressQueryResult why{};
  ASSERT_OK(cuGetProcAddress("cuLibraryLoadData", &found, 11000, 0, &why));
  EXPECT_EQ(why, CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
}

TEST(Symbols, ExportTablesAreRefusedQuietly) {
  const void* table = &table;
  const CUuuid id{};
  EXPECT_EQ(stderrOf([&] { EXPECT_NE(cuGetExportTable(&table, &id), CUDA_SUCCESS); }), "");
  EXPECT_EQ(table, nullptr);
}

TEST(Symbols, CodesHaveNamesAndDescriptions) {
  const char* text = nullptr;
  ASSERT_OK(cuGetErrorName(CUDA_ERROR_NOT_READY, &text));
  EXPECT_STREQ(text, "CUDA_ERROR_NOT_READY");
  ASSERT_OK(cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, &text));
  EXPECT_STREQ(text, "out of memory");
  EXPECT_EQ(cuGetErrorString(static_cast<CUresult>(998), &text), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(text, nullptr);
}

} // namespace
} // namespace heddle::test
