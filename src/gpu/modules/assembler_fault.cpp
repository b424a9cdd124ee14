#include "gpu/modules/assembler_fault.h"

#include <array>
#include <cstdint>
#include <cstring>

namespace heddle::gpu {
namespace {

/// As much of an instruction as tells those two apart.
struct Encoded {
  uint16_t opcodeAndGuard;
  uint8_t result, first, second;
  std::array<uint8_t, 3> restOfSecond;
  uint8_t third;
  std::array<uint8_t, 7> rest;

  unsigned opcode() const { return opcodeAndGuard & 0xfff; }
};
static_assert(sizeof(Encoded) == 16);

constexpr unsigned loadConstant = 0xb82;
/// IMAD.WIDE, by the kind of its second factor.
constexpr unsigned wideByRegister = 0x225, wideByNumber = 0x825, wideByUniform = 0xc25;

bool scalesItsAddend(const Encoded& code) {
  const auto isInAddend = [&](uint8_t factor) { return (factor & ~1) == code.third; };
  if (code.opcode() == wideByRegister) return isInAddend(code.first) || isInAddend(code.second);
  return (code.opcode() == wideByNumber || code.opcode() == wideByUniform) &&
         isInAddend(code.first);
}

} // namespace

// Code is aligned in the file. To take data for it costs at most a slower twin.
bool losesIndex(std::string_view cubin) {
  std::array<bool, 256> holdsConstant{};
  for (; cubin.size() >= sizeof(Encoded); cubin.remove_prefix(sizeof(Encoded))) {
    Encoded code{};
    std::memcpy(&code, cubin.data(), sizeof code);
    if (holdsConstant[code.third] && code.result == code.third && scalesItsAddend(code))
      return true;
    holdsConstant[code.result] = code.opcode() == loadConstant;
  }
  return false;
}

} // namespace heddle::gpu
