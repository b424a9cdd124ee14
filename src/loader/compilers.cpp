// The library's own symbol is pointed at a wrapper, so every way of binding to it gets that.
#include "loader/compilers.h"

#include "clients/compiler_call.h"
#include "loader/elf_file.h"
#include "loader/loaded_object.h"
#include "loader/process.h"
#include "loader/symbol_changes.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace heddle::loader {
namespace {

using clients::CompilerCall;
using Function = CompilerCall::Function;
using Entry = CompilerCall::Entry;

constexpr std::array<std::pair<std::string_view, Function>, 9> functions = {{
    {"nvrtcCreateProgram", Function::CreateProgram},
    {"nvrtcCompileProgram", Function::CompileProgram},
    {"nvrtcGetCUBIN", Function::GetCubin},
    {"nvrtcDestroyProgram", Function::DestroyProgram},
    {"nvJitLinkCreate", Function::CreateLink},
    {"nvJitLinkAddData", Function::AddData},
    {"nvJitLinkAddFile", Function::AddFile},
    {"nvJitLinkGetLinkedCubin", Function::GetLinkedCubin},
    {"nvJitLinkDestroy", Function::DestroyLink},
}};

constexpr size_t mostOptions = 1024;

struct Hook {
  Entry original = nullptr;
  Function function{};
  size_t key = 0; ///< Tells which file and symbol it is for, so that a reload takes no new hook.
};

// nvJitLink exports each function once more for every minor version so far.
constinit std::array<Hook, 192> hooks;

/// Whether a symbol is `name`, or a version of it such as __name_13_0.
bool standsFor(std::string_view symbol, std::string_view name) {
  if (!symbol.starts_with("__")) return symbol == name;
  symbol.remove_prefix(2);
  return symbol.starts_with(name) && symbol.size() > name.size() && symbol[name.size()] == '_';
}

// With no real architecture there is no cubin, and the PTX is left as it would be.
bool needsLineInfo(std::span<const char* const> options) {
  bool makesCubin = false;
  for (const char* text : options) {
    const std::string_view option = text ? text : "";
    if (clients::asksForLines(option) || option == "-ptx") return false;
    makesCubin |= option.find("sm_") != std::string_view::npos;
  }
  return makesCubin;
}

/// Makes the call. If it takes the options for a cubin, line information is among them.
int callWithLineInfo(const CompilerCall& call) {
  if (call.function != Function::CompileProgram && call.function != Function::CreateLink)
    return call.make();
  // Both take their options after a handle.
  const size_t count = static_cast<uint32_t>(call.arguments[1]);
  const auto* options = call.pointer<const char* const>(2);
  if (!options || count >= mostOptions || !needsLineInfo({options, count})) return call.make();
  std::array<const char*, mostOptions> more;
  for (size_t i = 0; i < count; ++i) more[i] = options[i];
  more[count] = "-lineinfo";
  CompilerCall changed = call;
  changed.arguments[1] = count + 1;
  changed.arguments[2] = reinterpret_cast<uintptr_t>(more.data());
  return changed.make();
}

// A program may compile before it has asked for the driver.
int serve(const CompilerCall& call) {
  const link_map* driver = process.load(process.driver);
  void* watch = driver ? LoadedObject(*driver).function(clients::compilerWatcherName) : nullptr;
  if (!watch) return callWithLineInfo(call);
  return reinterpret_cast<clients::CompilerWatcher*>(watch)(call, callWithLineInfo);
}

template <size_t Index>
int wrapper(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f) {
  const Hook& hook = hooks[Index];
  return serve({hook.function, hook.original, __builtin_return_address(0), {a, b, c, d, e, f}});
}

template <size_t... Index>
constexpr std::array<Entry, sizeof...(Index)> makeWrappers(std::index_sequence<Index...>) {
  return {wrapper<Index>...};
}

constexpr auto wrappers = makeWrappers(std::make_index_sequence<hooks.size()>());

// If this fails, loading the cubin says that it has no PTX, and what to do.
void wrap(const link_map& object, const ElfFile& file, std::string_view name, Function function) {
  const size_t key = size_t{symbolHash(object.l_name)} << 32 | symbolHash(name);
  const auto hook = std::ranges::find_if(
      hooks, [&](const Hook& each) { return each.key == key || !each.original; });
  if (hook == hooks.end()) return;
  const auto* replacement = reinterpret_cast<const void*>(wrappers[hook - hooks.begin()]);
  if (void* original = repointSymbol(object, file, name, replacement))
    *hook = {reinterpret_cast<Entry>(original), function, key};
}

} // namespace

void interceptCompiler(const link_map& object) {
  const std::string_view soname = LoadedObject(object).soname();
  if (!soname.starts_with("libnvrtc") && !soname.starts_with("libnvJitLink")) return;
  const MappedFile mapped(process.fileOf(object));
  const ElfFile file(mapped.bytes());
  const SymbolTable table = file.symbolTable(SHT_DYNSYM);
  for (const Elf64_Sym& symbol : table.symbols) {
    const std::string_view name = table.name(symbol);
    for (const auto& [plain, function] : functions)
      if (standsFor(name, plain)) wrap(object, file, name, function);
  }
}

} // namespace heddle::loader
