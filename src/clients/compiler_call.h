// A program's call of NVRTC or nvJitLink, which the loader has intercepted (loader/compilers.h).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace heddle::clients {

struct CompilerCall {
  enum class Function : uint8_t {
    CreateProgram,
    CompileProgram,
    GetCubin,
    DestroyProgram,
    CreateLink,
    AddData,
    AddFile,
    GetLinkedCubin,
    DestroyLink,
  };
  /// Each of them takes at most six integers or pointers.
  using Entry = int (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

  Function function = Function::CreateProgram;
  Entry original = nullptr;
  const void* caller = nullptr;
  std::array<uintptr_t, 6> arguments{};

  template <class Type> Type* pointer(size_t index) const {
    return reinterpret_cast<Type*>(arguments[index]);
  }

  int make() const {
    const auto& [a, b, c, d, e, f] = arguments;
    return original(a, b, c, d, e, f);
  }
};

/// Whether an option of either library brings line information. nvJitLink fails if it is asked
/// twice.
constexpr bool asksForLines(std::string_view option) {
  return option == "-g" || option == "-G" || option == "--device-debug" ||
         option.ends_with("-lineinfo") || option.ends_with("-generate-line-info");
}

/// Makes a call for the program, and gives its result.
using CompilerServer = int (*)(const CompilerCall& call);

/// What libcuda.so.1 exports under this name is given the call, and a server that makes it with
/// line information.
constexpr const char* compilerWatcherName = "heddleWatchCompilerV1";
using CompilerWatcher = int(const CompilerCall& call, CompilerServer withLineInfo);

} // namespace heddle::clients
