#include "toolchain/cc/conversions.h"

#include "base/error.h"

#include <fmt/core.h>

#include <optional>

namespace heddle::toolchain {
namespace {

/// `  %2 = call i8 @llvm.fptoui.sat.i8.f32(float %1), !dbg !3`
struct Conversion {
  std::string result, opcode, from, operand, place;
  uint32_t bits = 0;

  std::string plain() const {
    return fmt::format("{} = {} {} to i{}{}", result, opcode, operand, bits, place);
  }
};

/// Passes over those of vectors, which are right as they are.
std::optional<Conversion> conversionIn(std::string_view line) {
  if (!line.starts_with("  %") || !contains(line, "@llvm.fpto")) return std::nullopt;
  const Lines name = split(firstGlobal(line), '.');
  if (name.size() != 5 || name[2] != "sat" || !name[3].starts_with('i')) return std::nullopt;
  std::string operand = itemsOf(line.substr(line.find('(', findGlobal(line)) + 1))[0];
  operand.erase(operand.find(' '), operand.rfind(' ') - operand.find(' ')); // Its attributes.
  const uint32_t place = numberAfter(line, ", !dbg !");
  return Conversion{.result = std::string(line.substr(0, line.find(" = "))),
                    .opcode = name[1],
                    .from = name[4],
                    .operand = operand,
                    .place = place == 0 ? "" : fmt::format(", !dbg !{}", place),
                    .bits = numberAfter(name[3], "i")};
}

// The back end would crash, for want of a library to call.
void refuseWide(std::string_view line) {
  if (!line.starts_with("  %") || !contains(line, " i128")) return;
  for (const char* opcode : {"= fptosi ", "= fptoui ", "= sitofp ", "= uitofp "})
    if (contains(line, opcode))
      fail(ErrorKind::Unsupported, "clang cannot convert between __int128 and floating point in "
                                   "device code; convert each half, or use nvcc");
}

} // namespace

void widenConversions(Lines& lines) {
  size_t values = 0;
  for (std::string& line : lines) {
    const auto found = conversionIn(line);
    if (!found || found->bits == 32 || found->bits == 64) continue;
    line = found->bits > 32 ? found->plain()
                            : fmt::format("  %wide.{0} = call i32 @llvm.{1}.sat.i32.{2}({3}){4}\n"
                                          "{5} = trunc i32 %wide.{0} to i{6}{4}",
                                          values++, found->opcode, found->from, found->operand,
                                          found->place, found->result, found->bits);
  }
}

std::string lowerConversions(std::string_view ir) {
  Lines lines = split(ir, '\n');
  for (std::string& line : lines) {
    if (const auto found = conversionIn(line); found && found->bits >= 32) line = found->plain();
    refuseWide(line);
  }
  return joined(lines);
}

} // namespace heddle::toolchain
