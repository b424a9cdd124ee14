// What the counters need to know of a PTX instruction, and the text that they put before one.
#pragma once

#include "gpu/rewrite/draft.h"
#include "gpu/rewrite/instruction.h"

#include <fmt/format.h>

#include <optional>

namespace heddle::gpu::counting {

template <class Visit> void forEachInstruction(const Routine& routine, Visit visit) {
  for (uint32_t index = 0; index < routine.body->size(); ++index)
    if (const auto* instruction = std::get_if<ptx::Instruction>(&(*routine.body)[index]))
      visit(index, *instruction);
}

/// Whether it is a `cp.async` with an operand that can cut it short.
bool isSizedCopy(const ptx::Instruction& instruction);

struct Address {
  size_t operand = 0;
  std::optional<ptx::Space> space; ///< Empty if it is generic.
};

/// The one that it writes, or else the one that it reads. They differ only in a copy.
Address addressOf(const Routine& routine, const ptx::Instruction& instruction, bool written);

/// The declaration of a name in a routine or its module; null if there is none.
const ptx::Variable* variableNamed(const Routine& routine, std::string_view name);

/// Where code can go that is to run just before a statement. Nothing may come between a call and
/// the moves of its parameters.
uint32_t openingOf(const Routine& routine, uint32_t statement);

/// The last statement of a call: the last move of its results, if it has any.
uint32_t closingOf(const Routine& routine, uint32_t call);

/// Waits for those of some lanes that have not exited, and makes them the group.
std::string regroup(std::string_view lanes = "%hd_group");

/// A scope of added code, with the registers %hd_p, %hd_q, %hd_n, %hd_a and %hd_b. %hd_in starts as
/// the group.
class Snippet {
public:
  /// Each has a `number` of its own.
  Snippet(const Routine& routine, uint32_t number) : routine_(routine), number_(number) {}

  template <class... Args> void add(fmt::format_string<Args...> format, Args&&... args) {
    text_ += '\t' + fmt::format(format, std::forward<Args>(args)...) + ";\n";
  }
  void addText(std::string_view text) { text_ += text; }

  /// Other threads skip the rest.
  void onlyIf(std::string_view predicate, bool value = true);
  void onlyIfGuardHolds(const ptx::Instruction& instruction);
  /// These also leave in %hd_in the lanes that go on.
  void narrow(std::string_view predicate, bool value = true);
  void narrow(const ptx::Operand& predicate, bool value = true);
  /// Puts it in %hd_a.
  void takeAddress(const ptx::Instruction& instruction, Address address);

  const Routine& routine() const { return routine_; }
  std::string finish() const;

private:
  const Routine& routine_;
  uint32_t number_;
  std::string text_;
};

} // namespace heddle::gpu::counting
