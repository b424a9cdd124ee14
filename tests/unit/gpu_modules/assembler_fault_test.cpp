#include "gpu/modules/assembler_fault.h"

#include <gtest/gtest.h>

#include <string>

namespace heddle::gpu {
namespace {

std::string encode(unsigned opcode, char result, char first = 0, char second = 0, char third = 0) {
  std::string bytes(16, 0);
  bytes[0] = static_cast<char>(opcode);
  bytes[1] = static_cast<char>(opcode >> 8 | 0x70);
  bytes[2] = result;
  bytes[3] = first;
  bytes[4] = second;
  bytes[8] = third;
  return bytes;
}

std::string loadPointer(char to) { return encode(0xb82, to); }
std::string addIndex(char to, char index) { return encode(0x825, to, index, 4, to); }
std::string move(char to) { return encode(0x802, to); }

TEST(AssemblerFault, IsAnIndexUnderEitherHalfOfThePointer) {
  EXPECT_TRUE(losesIndex(loadPointer(26) + move(4) + addIndex(26, 26)));
  EXPECT_TRUE(losesIndex(loadPointer(26) + addIndex(26, 27)));
  EXPECT_TRUE(losesIndex(loadPointer(26) + encode(0x225, 26, 2, 27, 26)));
}

TEST(AssemblerFault, IsNotSoundCode) {
  EXPECT_FALSE(losesIndex(loadPointer(4) + addIndex(4, 26)));
  EXPECT_FALSE(losesIndex(loadPointer(4) + addIndex(4, 6)));
  EXPECT_FALSE(losesIndex(loadPointer(26) + move(26) + addIndex(26, 26)));
  EXPECT_FALSE(losesIndex(".version 9.0"));
}

} // namespace
} // namespace heddle::gpu
