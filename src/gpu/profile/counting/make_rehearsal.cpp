// Keeps a twin from being seen: it writes nothing of the program's, prints nothing and never traps.
#include "gpu/profile/counting/twin_text.h"

#include "gpu/profile/counting/instructions.h"

#include <algorithm>

namespace heddle::gpu::counting {
namespace {

bool writes(const ptx::Instruction& instruction) {
  return isAny(instruction, {"st", "atom", "red"}) ||
         (instruction.opcode == "wmma" && hasModifier(instruction, "store"));
}

bool reads(const ptx::Instruction& instruction) {
  return isAny(instruction, {"ld", "ldu"}) ||
         (instruction.opcode == "wmma" && hasModifier(instruction, "load")) ||
         (instruction.opcode == "cp" && hasModifier(instruction, "global") &&
          !hasModifier(instruction, "bulk"));
}

bool isNeverRehearsed(const ptx::Instruction& instruction) {
  return isAny(instruction, {"sust", "sured", "discard", "griddepcontrol"}) ||
         (instruction.opcode == "cp" && hasModifier(instruction, "bulk_group"));
}

/// The original came through, so this is no longer its course.
void addStray(Snippet& snippet, std::string_view guard = "") {
  snippet.add("{}call hd_stray, (%hd_added)", guard);
  snippet.add("{}exit", guard);
}

class Rehearser {
public:
  Rehearser(Routine& routine, Form form, uint32_t& snippets)
      : routine_(routine), form_(form), snippets_(snippets) {}

  void rewrite(uint32_t index, const ptx::Instruction& instruction) {
    const std::string_view callee = instruction.opcode == "call" ? calleeOf(instruction) : "";
    if (isNeverRehearsed(instruction)) return routine_.replace(index, "\n");
    if (callee == "vprintf") {
      ptx::Instruction call = instruction;
      std::ranges::find(call.operands, callee, &ptx::Operand::name)->name = "hd_print_nothing";
      return routine_.replace(index, routine_.print(call));
    }
    if (callee == "__assertfail" || isAny(instruction, {"trap", "brkpt"})) {
      Snippet snippet = open(instruction);
      addStray(snippet);
      return routine_.before(openingOf(routine_, index), snippet.finish() + regroup());
    }
    if (!writes(instruction) && (form_ != Form::Redirecting || !reads(instruction))) return;
    const Address address = addressOf(routine_, instruction, writes(instruction));
    if (address.space && address.space != ptx::Space::Global) return;
    routine_.replace(index, form_ == Form::Redirecting ? redirected(instruction, address)
                                                       : dropped(instruction, address));
  }

private:
  Snippet open(const ptx::Instruction& instruction) {
    Snippet snippet(routine_, snippets_++);
    snippet.onlyIfGuardHolds(instruction);
    return snippet;
  }

  std::string dropped(const ptx::Instruction& instruction, Address address) {
    if (address.space) return "\n";
    Snippet snippet = open(instruction);
    snippet.takeAddress(instruction, address);
    snippet.add("isspacep.global %hd_p, %hd_a");
    snippet.onlyIf("%hd_p", false);
    snippet.addText(routine_.print(instruction));
    return snippet.finish();
  }

  std::string redirected(ptx::Instruction instruction, Address address) {
    Snippet snippet = open(instruction);
    snippet.takeAddress(instruction, address);
    snippet.add("call (%hd_b), hd_redirect, (%hd_added, %hd_a)");
    if (writes(instruction)) {
      if (!address.space) snippet.add("isspacep.global %hd_q, %hd_a");
      snippet.add("setp.eq{}.u64 %hd_p, %hd_a, %hd_b{}", address.space ? "" : ".and",
                  address.space ? "" : ", %hd_q");
      addStray(snippet, "@%hd_p ");
    }
    instruction.operands[address.operand] = {
        .kind = ptx::Operand::Address, .elements = {{.kind = ptx::Operand::Name, .name = "%hd_b"}}};
    snippet.addText(routine_.print(instruction));
    return snippet.finish() + (writes(instruction) ? regroup() : "");
  }

  Routine& routine_;
  const Form form_;
  uint32_t& snippets_;
};

} // namespace

void makeRehearsal(Draft& draft, Form form, uint32_t snippets) {
  draft.declare(".func (.param .b32 hd_count) hd_print_nothing(.param .b64 hd_format, "
                ".param .b64 hd_values)\n{\n\tst.param.b32 [hd_count], 0;\n\tret;\n}\n");
  for (Routine& routine : draft.routines()) {
    Rehearser rehearser(routine, form, snippets);
    forEachInstruction(routine, [&](uint32_t index, const ptx::Instruction& instruction) {
      rehearser.rewrite(index, instruction);
    });
  }
}

} // namespace heddle::gpu::counting
