// Prints a kernel at one stage on its way to machine code, for people who work on the compiler.
#include "base/error.h"
#include "base/files.h"
#include "base/settings.h"
#include "ir/print.h"
#include "isa/lower.h"
#include "jit/backend.h"

#include <fmt/core.h>

#include <cstdlib>
#include <sstream>

namespace {

using namespace heddle;

constexpr const char* usage = "usage: inspect ir|plan|llvm|asm FILE.ptx PART-OF-NAME [X[,Y[,Z]]]\n";

Dim3 parseBlock(const std::string& text) {
  Dim3 block;
  char comma = 0;
  std::istringstream(text) >> block.x >> comma >> block.y >> comma >> block.z;
  return block;
}

ptx::FunctionSymbol findKernel(const ptx::Program& program, std::string_view part) {
  for (const ptx::Function& function : program.modules()[0]->functions())
    if (function.isKernel && function.name.find(part) != std::string_view::npos)
      return program.function(function.name);
  fail(ErrorKind::InvalidInput, "no kernel has '{}' in its name", part);
}

std::string describe(const jit::Plan& plan) {
  const auto annotate = [&](ir::Value value) -> std::string {
    const ir::Shape& shape = plan.shapes[value];
    if (plan.function[value].type == ir::Type::Void) return "";
    return fmt::format("{}{}", shape.linear ? fmt::format("stride {}", shape.stride) : "varying",
                       plan.home(value) == jit::Plan::Home::Frame ? ", in the frame" : "");
  };
  constexpr const char* schedulings[] = {"in step", "sweeping", "scheduled by the machine"};
  std::string relays;
  for (const jit::Plan::Region& region : plan.regions())
    for (const jit::Plan::Relay& relay : region.relays)
      relays += fmt::format("relay at b{}, {} passes a turn\n", relay.loop.header, relay.passes);
  return fmt::format("width {}, {}\n{}{}", plan.width,
                     schedulings[static_cast<size_t>(plan.scheduling())], relays,
                     ir::print(plan.function, annotate));
}

std::string inspect(std::string_view stage, const char* path, std::string_view name, Dim3 block) {
  std::vector<std::unique_ptr<ptx::Module>> modules;
  const auto text = readFile(path);
  if (!text) fail(ErrorKind::InvalidInput, "cannot read {}", path);
  modules.push_back(std::make_unique<ptx::Module>(*text, path));
  const ptx::Program program(std::move(modules));
  const ir::Function function = isa::lowerKernel(program, findKernel(program, name)).function;
  if (stage == "ir") return ir::print(function);

  const char* cpu = std::getenv(variable::jitCpu);
  const jit::Target target = jit::Target::find(cpu ? cpu : "");
  const jit::Plan plan(function, block, target);
  if (stage == "plan") return describe(plan);
  if (stage == "llvm") return generate(plan, target, jit::Product::OptimisedIr);
  if (stage == "asm") return generate(plan, target, jit::Product::Assembly);
  fail(ErrorKind::InvalidInput, "{}", usage);
}

} // namespace

int main(int count, char** arguments) {
  try {
    if (count != 4 && count != 5) fail(ErrorKind::InvalidInput, "{}", usage);
    const Dim3 block = parseBlock(count == 5 ? arguments[4] : "256");
    std::fputs(inspect(arguments[1], arguments[2], arguments[3], block).c_str(), stdout);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
