// PTX text may be written by hand or by a small compiler, whose users expect its mistakes to fail
// the call that loads it. What is valid but beyond Heddle still fails only its own kernel.
#include "base/error.h"
#include "driver/image.h"
#include "ptx/opcodes.h"

namespace heddle::driver {
namespace {

/// Reading more would be felt at start-up.
constexpr size_t mostBytes = 256 << 10;

void checkBody(const ptx::Module& module, const ptx::Body& body) {
  for (const ptx::Statement& statement : body) {
    const auto* instruction = std::get_if<ptx::Instruction>(&statement);
    if (instruction == nullptr || !ptx::isInvented(instruction->opcode, module)) continue;
    fail(ErrorKind::InvalidPtx, "{}: `{}` is not an instruction of PTX\n{}",
         module.place(instruction->span.begin), instruction->opcode,
         module.excerpt(instruction->span.begin));
  }
}

} // namespace

void checkEarly(const ptx::Module& module) {
  if (module.text().size() > mostBytes) return;
  for (const ptx::Function& function : module.functions()) {
    try {
      if (function.isDefined()) checkBody(module, module.body(function));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unsupported) throw;
    }
  }
}

} // namespace heddle::driver
