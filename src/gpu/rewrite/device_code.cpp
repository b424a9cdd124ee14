#include "gpu/rewrite/device_code.h"

#include "gpu/rewrite/instruction.h"
#include "gpu/rewrite/print.h"
#include "gpu/rewrite/registers.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace heddle::gpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

/// Makes a function's parameters into the registers %hd_argumentN, and its result into %hd_result.
class Paster {
public:
  Paster(const ptx::Module& library, const ptx::Function& function, std::optional<size_t> added)
      : library_(library), function_(function), added_(added) {}

  std::string body() {
    std::string text;
    uint32_t done = function_.body.begin;
    for (const ptx::Statement& statement : library_.body(function_))
      if (const auto* instruction = std::get_if<Instruction>(&statement)) {
        text += textOf(library_, {done, instruction->span.begin});
        text += rewritten(*instruction).value_or(std::string(textOf(library_, instruction->span)));
        done = instruction->span.end;
      }
    return text += textOf(library_, {done, function_.body.end});
  }

private:
  std::optional<std::string> rewritten(const Instruction& instruction) {
    if (instruction.opcode == "ret") return "bra $hd_return;";
    if (instruction.opcode == "ld")
      return hasModifier(instruction, "param") ? argumentFor(instruction) : fieldFor(instruction);
    if (instruction.opcode != "st" || function_.results.empty() ||
        instruction.operands[0].elements[0].name != function_.results[0].name)
      return std::nullopt;
    const Operand& value = instruction.operands[1];
    return fmt::format("mov.b{} %hd_result, {};", function_.results[0].type.width(),
                       value.kind == Operand::Integer ? fmt::to_string(value.bits)
                                                      : std::string(value.name));
  }

  std::optional<std::string> argumentFor(const Instruction& load) {
    const Operand &to = load.operands[0], &from = load.operands[1];
    const auto parameter =
        std::ranges::find(function_.parameters, from.elements[0].name, &ptx::Variable::name);
    if (parameter == function_.parameters.end()) return std::nullopt;
    const size_t index = parameter - function_.parameters.begin();
    if (index == added_) holdsAdded_ = to.name;
    return fmt::format("{{ .reg .b{0} %hd_part; shr.u{0} %hd_part, %hd_argument{1}, {2}; "
                       "cvt.{3}.u{0} {4}, %hd_part; }}",
                       parameter->type.width(), index, 8 * from.bits, load.modifiers.back(),
                       to.name);
  }

  std::optional<std::string> fieldFor(const Instruction& load) const {
    const Operand& from = load.operands[1];
    if (holdsAdded_.empty() || from.elements[0].name != holdsAdded_) return std::nullopt;
    const std::string_view text = textOf(library_, load.span);
    const size_t name = text.find('.');
    return fmt::format("ld.param{}[hd_added+{}];", text.substr(name, text.find('[') - name),
                       from.bits);
  }

  const ptx::Module& library_;
  const ptx::Function& function_;
  const std::optional<size_t> added_; ///< The argument that is the kernel's own parameter.
  std::string_view holdsAdded_;
};

} // namespace

std::string DeviceCalls::call(std::string_view result, std::string_view function,
                              const Arguments& arguments) {
  require(function);
  return fmt::format("call {}{}, ({});\n", result.empty() ? "" : fmt::format("({}), ", result),
                     function, fmt::join(arguments, ", "));
}

// The body's own registers may hide the caller's, so these are in a scope around it.
std::string DeviceCalls::paste(const Routine& routine, std::string_view result,
                               std::string_view function, const Arguments& arguments) {
  pasted_.emplace(function);
  const ptx::Function& callee = *library_.function(function);
  std::string text = "{\n";
  std::optional<size_t> added;
  for (size_t i = 0; i < arguments.size(); ++i) {
    text += fmt::format(".reg .b{0} %hd_argument{1};\nmov.b{0} %hd_argument{1}, {2};\n",
                        callee.parameters.at(i).type.width(), i, arguments[i]);
    if (arguments[i] == "%hd_added" && routine.symbol->isKernel) added = i;
  }
  const std::string body = Paster(library_, callee, added).body();
  if (result.empty()) return fmt::format("{}{}\n$hd_return:\n}}\n", text, body);
  return fmt::format("{0}.reg .b{1} %hd_result;\n{2}\n$hd_return:\nmov.b{1} {3}, %hd_result;\n}}\n",
                     text, callee.results.at(0).type.width(), body, result);
}

std::string DeviceCalls::definitions() const {
  std::string definitions, callers;
  for (const ptx::Function& function : std::views::reverse(library_.functions())) {
    const std::string name(function.name);
    const std::string_view text = textOf(library_, function.span);
    const bool isCalled = called_.contains(name) || callers.find(name + ",") != std::string::npos;
    if (isCalled) definitions.insert(0, fmt::format("{}\n", text.substr(text.find(".func"))));
    if (isCalled || pasted_.contains(name)) callers += text;
  }
  return definitions;
}

} // namespace heddle::gpu
