#include "gpu/nvidia_libraries.h"

#include <gtest/gtest.h>

namespace heddle::gpu {
namespace {

TEST(NvidiasLibraries, AreKnownByTheirFiles) {
  for (const char* path : {"/opt/lib/libcublas.so.13", "libcublasLt.so", "libcudnn_ops.so.9",
                           "libnppial.so.13", "libnccl-net.so", "libcufft-5a3b9c1d.so.12"})
    EXPECT_TRUE(isNvidiasLibrary(path)) << path;
}

TEST(NvidiasLibraries, AreNotThoseThatUsersNameAfterThem) {
  for (const char* path : {"libcublas_helpers.so", "libcufftplans.so.1", "libnccl_ops.so",
                           "libcudart.so.13", "libcublas.so/app", "libcudnn_test"})
    EXPECT_FALSE(isNvidiasLibrary(path)) << path;
}

} // namespace
} // namespace heddle::gpu
