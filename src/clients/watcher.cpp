#include "clients/watcher.h"

#include "clients/kept_ptx.h"
#include "clients/linked_ptx.h"

#include "base/files.h"

#include <algorithm>
#include <dlfcn.h>
#include <map>
#include <mutex>

namespace heddle::clients {
namespace {

using Function = CompilerCall::Function;

/// What a handle of either library has been given.
struct Job {
  std::string name, source;
  std::vector<std::string> options;
  std::vector<LinkInput> inputs;
};

/// The library that a call goes to. A process may have several versions of it.
class Library {
public:
  explicit Library(const CompilerCall& call) {
    Dl_info info;
    if (dladdr(reinterpret_cast<void*>(call.original), &info) != 0)
      handle_ = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() {
    if (handle_) dlclose(handle_);
  }

  /// Whether it has the function, and the call succeeds.
  template <class... Arguments> bool call(const std::string& name, Arguments... arguments) const {
    void* function = handle_ ? dlsym(handle_, name.c_str()) : nullptr;
    return function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
  }

  /// What `getter` gives, after its sibling has given the size. Empty if they fail.
  std::string text(const std::string& getter, void* handle) const {
    size_t size = 0;
    if (!call(getter + "Size", handle, &size) || size == 0) return "";
    std::vector<char> text(size + 1);
    return call(getter, handle, text.data()) ? text.data() : "";
  }

private:
  void* handle_ = nullptr;
};

/// nvJitLink gives either a cubin or PTX, and PTX only if all its inputs are LTO IR.
std::optional<std::string> linkAgainForPtx(const Library& library, const Job& job) {
  if (std::ranges::count(job.options, "-lto") == 0) return std::nullopt;
  std::vector<const char*> options = {"-ptx"};
  for (const std::string& option : job.options) options.push_back(option.c_str());
  if (std::ranges::none_of(job.options, asksForLines)) options.push_back("-lineinfo");
  void* link = nullptr;
  bool works =
      library.call("nvJitLinkCreate", &link, static_cast<uint32_t>(options.size()), options.data());
  for (const LinkInput& input : job.inputs)
    if (works && holdsLtoIr(input))
      works = library.call("nvJitLinkAddData", link, input.type, input.bytes.data(),
                           input.bytes.size(), "input");
  works = works && library.call("nvJitLinkComplete", link);
  std::string text = works ? library.text("nvJitLinkGetLinkedPtx", link) : "";
  if (link) library.call("nvJitLinkDestroy", &link);
  return text;
}

class Watcher {
public:
  /// After a call that succeeded. `handle` is the one that it was about.
  void note(const CompilerCall& call, void* handle) {
    const auto type = static_cast<uint32_t>(call.arguments[1]);
    const auto text = [&](size_t index) { return call.pointer<const char>(index); };
    switch (call.function) {
    case Function::CreateProgram:
      jobOf(handle) = {.name = text(2) ? text(2) : "", .source = text(1)};
      break;
    case Function::CreateLink: {
      const auto* options = call.pointer<const char* const>(2);
      jobOf(handle) = {.options = {options, options + static_cast<uint32_t>(call.arguments[1])}};
      break;
    }
    case Function::AddData:
      jobOf(handle).inputs.push_back(
          {type, text(4) ? text(4) : "an input of nvJitLink", {text(2), call.arguments[3]}});
      break;
    case Function::AddFile:
      jobOf(handle).inputs.push_back({type, text(2), readFile(text(2)).value_or("")});
      break;
    case Function::GetCubin:
    case Function::GetLinkedCubin: keep(call, handle); break;
    default: break;
    }
  }

  void forget(void* handle) {
    const std::scoped_lock lock(mutex_);
    jobs_.erase(handle);
  }

private:
  // One thread at a time uses a handle.
  Job& jobOf(void* handle) {
    const std::scoped_lock lock(mutex_);
    return jobs_[handle];
  }

  void keep(const CompilerCall& call, void* handle) {
    const Library library(call);
    const bool isLink = call.function == Function::GetLinkedCubin;
    // With a virtual architecture, NVRTC succeeds and writes nothing.
    size_t size = 0;
    if (!isLink && (!library.call("nvrtcGetCUBINSize", handle, &size) || size == 0)) return;
    const Job& job = jobOf(handle);
    const ptx::Bytes cubin(call.pointer<const void>(1), std::nullopt, "a cubin");
    Compiled compiled{job.name, job.source, {}};
    if (isLink) {
      compiled.texts = linkedPtx(cubin, job.inputs, linkAgainForPtx(library, job));
    } else if (std::string text = library.text("nvrtcGetPTX", handle); !text.empty()) {
      compiled.texts = {std::move(text)};
    }
    keepPtx(cubin, compiled);
  }

  std::mutex mutex_;
  std::map<void*, Job> jobs_;
};

/// What these compile is their own business, like the kernels that they come with.
bool isFromLibrary(const CompilerCall& call) {
  constexpr std::array<std::string_view, 9> libraries = {
      "libcublas",   "libcudnn", "libcufft",     "libcusolver", "libcusparse",
      "libcutensor", "libnvrtc", "libnvJitLink", "libtorch"};
  Dl_info info;
  if (dladdr(call.caller, &info) == 0 || !info.dli_fname) return false;
  const std::string file = std::filesystem::path(info.dli_fname).filename();
  return std::ranges::any_of(libraries, [&](auto name) { return file.starts_with(name); });
}

void* handleOf(const CompilerCall& call) {
  constexpr std::array byAddress = {Function::CreateProgram, Function::DestroyProgram,
                                    Function::CreateLink, Function::DestroyLink};
  void** first = call.pointer<void*>(0);
  return first && std::ranges::count(byAddress, call.function) > 0 ? *first : first;
}

} // namespace

int watchCompiler(const CompilerCall& call, CompilerServer withLineInfo) {
  static auto& watcher = *new Watcher; // Handles are destroyed while the process exits.
  thread_local bool isOurs = false;
  if (isOurs || isFromLibrary(call)) return call.make();
  // Once it is destroyed, another thread may be given the same handle.
  if (call.function == Function::DestroyProgram || call.function == Function::DestroyLink)
    watcher.forget(handleOf(call));
  const int result = withLineInfo(call);
  isOurs = true;
  try {
    if (result == 0) watcher.note(call, handleOf(call));
  } catch (const std::exception& error) {
    warnOfLostLines(error);
  }
  isOurs = false;
  return result;
}

} // namespace heddle::clients
