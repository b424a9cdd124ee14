#include "toolchain/cc/managed_variables.h"

#include "base/demangle.h"
#include "base/error.h"

#include <set>

namespace heddle::toolchain {
namespace {

/// A stand-in holds the variable's address, which is null until its module is loaded, and then
/// that module.
constexpr const char* accessor = R"(
declare i8 @__cudaInitModule(ptr)
define internal ptr @heddle.managed(ptr %standIn) nounwind {
  %known = load ptr, ptr %standIn
  %isMissing = icmp eq ptr %known, null
  br i1 %isMissing, label %load, label %done
load:
  %field = getelementptr ptr, ptr %standIn, i64 1
  %module = load ptr, ptr %field
  call i8 @__cudaInitModule(ptr %module)
  br label %done
done:
  %address = load ptr, ptr %standIn
  ret ptr %address
})";

using Names = std::set<std::string>;

size_t findAny(std::string_view line, const Names& names) {
  size_t at = findGlobal(line);
  while (at != std::string::npos && !names.contains(globalAt(line, at)))
    at = findGlobal(line, at + globalAt(line, at).size());
  return at;
}

/// Such as the variables that must not be dropped.
bool isCompilersList(std::string_view line) {
  return line.starts_with("@llvm.") || line.starts_with("@__clang_");
}

std::string standIn(const std::string& line) {
  const std::string start = line.substr(0, line.find(" global "));
  if (contains(start, " external")) return start + " global [2 x ptr]";
  return fmt::format("{} global [2 x ptr] zeroinitializer{}", start,
                     contains(line, ", comdat") ? ", comdat" : "");
}

/// Where the constant expression that holds [begin, end) starts and ends, if one does.
std::optional<std::pair<size_t, size_t>> expressionAround(std::string_view line, size_t begin,
                                                          size_t end) {
  for (int depth = 0; depth >= 0; depth += line[begin] == ')' ? 1 : line[begin] == '(' ? -1 : 0)
    if (begin-- == 0) return std::nullopt;
  if (line[begin - 1] != ' ') return std::nullopt; // A call's arguments.
  for (int depth = 0; depth >= 0 && end < line.size(); ++end)
    depth += line[end] == '(' ? 1 : line[end] == ')' ? -1 : 0;
  size_t start = 0;
  for (const char* opcode : {" getelementptr ", " ptrtoint ", " inttoptr ", " trunc ", " add ",
                             " sub ", " mul ", " xor "})
    if (const size_t at = line.rfind(opcode, begin); at != std::string::npos)
      start = std::max(start, at + 1);
  return std::pair(start, end);
}

/// Replaces the use at `at` with a value, and gives the instructions that compute it. A constant
/// expression cannot hold a value, so each one around it becomes an instruction too.
std::string loadUse(std::string& line, size_t at, size_t& values) {
  const std::string name = globalAt(line, at);
  std::string code, operation = fmt::format("call ptr @heddle.managed(ptr {})", name);
  for (size_t end = at + name.size();;) {
    const std::string value = fmt::format("%managed.{}", values++);
    code += fmt::format("  {} = {}\n", value, operation);
    line.replace(at, end - at, value);
    const auto around = expressionAround(line, at, at + value.size());
    if (!around) return code;
    std::tie(at, end) = *around;
    operation = line.substr(at, end - at - 1);
    replace(operation, " (", " ");
  }
}

void redirectRegistration(std::string& line, const std::string& name) {
  replace(line, "@__cudaRegisterVar(", "@__cudaRegisterManagedVar(");
  line += fmt::format("\n  store ptr %0, ptr getelementptr (ptr, ptr {}, i64 1)", name);
}

} // namespace

void redirectManagedVariables(Lines& lines) {
  Names names;
  for (std::string& line : lines) {
    if (!line.starts_with('@') || !contains(line, managedMark)) continue;
    names.insert(firstGlobal(line));
    line = standIn(line);
  }
  if (names.empty()) return;

  size_t values = 0;
  std::string* function = nullptr;
  for (std::string& line : lines) {
    if (line.starts_with("define ")) function = &line;
    if (line.starts_with("declare void @__cudaRegisterManagedVar("))
      line = "declare void @__cudaRegisterManagedVar(ptr, ptr, ptr, ptr, i32, i64, i32, i32)";
    size_t at = findAny(line, names);
    if (at == 0 || at == std::string::npos || isCompilersList(line)) continue;
    if (line.starts_with('@'))
      fail(ErrorKind::Unsupported,
           "the address of the __managed__ variable {} is not a constant; assign it in a statement",
           demangle(globalAt(line, at).substr(1)));
    if (!line.starts_with("  ") || function == nullptr || contains(line, "#dbg_")) continue;
    if (contains(line, "@__cudaRegisterVar(")) {
      redirectRegistration(line, globalAt(line, at));
      continue;
    }
    std::string code;
    for (; at != std::string::npos; at = findAny(line, names)) code += loadUse(line, at, values);
    // Nothing may come before a phi in its block.
    if (contains(line, " = phi "))
      *function += '\n' + code;
    else
      line.insert(0, code);
  }
  lines.emplace_back(accessor);
}

} // namespace heddle::toolchain
