#include "report/place.h"

#include "base/library_names.h"
#include "base/patterns.h"
#include "report/python_lines.h"

#include <algorithm>
#include <filesystem>
#include <fmt/core.h>
#include <span>

namespace heddle::report {
namespace {

namespace fs = std::filesystem;

using Texts = std::initializer_list<std::string_view>;

bool startsWithAny(std::string_view text, Texts starts) {
  return std::ranges::any_of(starts, [&](std::string_view s) { return text.starts_with(s); });
}

bool hasAny(std::string_view text, Texts parts) {
  return std::ranges::any_of(parts, [&](std::string_view s) { return text.find(s) != text.npos; });
}

bool isPresent(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// Whether a folder above the file is called `name` and has `marker` in it.
bool liesIn(const fs::path& file, std::string_view name, std::string_view marker) {
  for (fs::path folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path())
    if (folder.filename() == name && isPresent(folder / marker)) return true;
  return false;
}

// After a symbolic link, `..` does not lead where it seems to.
std::string tidy(const fs::path& file) {
  const fs::path plain = file.lexically_normal();
  return plain == file || isPresent(plain) || !isPresent(file) ? plain : file;
}

bool isHeddles(const fs::path& module) {
  const std::string file = module.filename();
  return startsWithAny(file, {"libcuda.so", "libcudart.so", "libheddle"}) ||
         findReplacedLibrary(file) != nullptr;
}

/// Whether it is part of a Python package that compiles or launches the user's kernels.
bool isPythonClients(std::string_view file) {
  return hasAny(file,
                {"-packages/cuda/", "-packages/cupy/", "-packages/cupyx/",
                 "-packages/cupy_backends/", "-packages/numba/", "-packages/numba_cuda/",
                 "-packages/nvidia/", "-packages/torch/", "-packages/triton/", "-packages/heddle/",
                 "/lib/heddle/python/", "/__triton_launcher.", "/cuda_utils.cpython-"});
}

bool isInterpreter(const fs::path& module) {
  return startsWithAny(module.filename().native(), {"python3", "libpython3"});
}

/// These can have lines too, but of sources that the user has never seen.
bool isSystems(const fs::path& module) {
  return startsWithAny(module.native(), {"/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/"}) ||
         isPythonClients(module.native()) || isInterpreter(module) ||
         startsWithAny(module.filename().native(),
                       {"libc.so", "libstdc++.so", "libasan.so", "libtsan.so", "libffi", "_ctypes.",
                        "libpocl", "libOpenCL", "libgomp", "_cffi_backend."});
}

bool isLaunchStub(const Frame& frame) { return hasAny(frame.function, {"__device_stub_"}); }

/// nvcc makes a host function of each kernel, with its name and its line, that calls a stub with
/// the mangled name in its own. Optimisation can leave no frame of it.
bool isWrapperOf(const Frame& stub, const Frame& frame) {
  const std::string qualified = plainName(frame.function);
  const std::string name = qualified.substr(qualified.rfind(':') + 1);
  return hasAny(stub.function, {"__device_stub__Z"}) &&
         hasAny(stub.function, {fmt::format("{}{}", name.size(), name)});
}

void dropLaunchFrames(std::vector<Frame>& frames) {
  const auto stub = std::ranges::find_if(frames, isLaunchStub);
  if (stub == frames.end()) return;
  auto launch = std::find_if_not(stub, frames.end(), isLaunchStub);
  if (launch != frames.end() && isWrapperOf(*stub, *launch)) ++launch;
  if (launch != frames.end()) frames.erase(frames.begin(), launch);
}

/// On a real GPU, NVIDIA's runtime is part of the program, and only its entry point has a name.
void dropRuntimeFrames(std::vector<Frame>& frames) {
  const auto entry = std::ranges::find_if_not(frames, [](const Frame& frame) {
    return startsWithAny(frame.function, {"libcudart_static_"});
  });
  if (entry == frames.begin() || frames.end() - entry < 2) return;
  frames.erase(frames.begin(), entry + (entry->function.starts_with("cuda") ? 1 : 0));
}

} // namespace

std::pair<std::string, uint64_t> Place::identity() const {
  if (const SourceLine* source = line()) return {source->file, source->line};
  if (!location.kernel.empty()) return {location.kernel, location.ptx.line};
  if (const Frame* shown = frame()) return {shown->module, shown->offset};
  return {};
}

// A toolkit can be anywhere, so it is known by its layout too.
PlaceFinder::Owner PlaceFinder::ownerOfFile(const std::string& file) {
  if (hasAny(file, {"/include/cccl/thrust/", "/include/cccl/cub/", "/include/thrust/",
                    "/include/cub/"}) ||
      liesIn(file, "thrust", "device_vector.h") || liesIn(file, "cub", "cub.cuh"))
    return Owner::Library;
  if (hasAny(file, {"/include/c++/", "/lib/clang/", "/lib/gcc/", "/include/cccl/",
                    "-linux/include/", "/nvidia/cu13/include/", "/tmpxft_", ".cudafe1.",
                    "/libgomp/", "/libgfortran/", "/newlib/", "__nv_nvrtc_builtin_header"}) ||
      (startsWithAny(file, {"/usr/local/cuda"}) && hasAny(file, {"/include/"})) ||
      liesIn(file, "include", "crt/host_defines.h") || liesIn(file, "cuda", "std/version") ||
      hasAny(file, {"/include/heddle/"}) ||
      liesIn(file, "include", "heddle/separate_compilation.h") ||
      startsWithAny(file, {"/usr/include/", "/usr/lib/"}) || isPythonClients(file) ||
      startsWithAny(file, {"<frozen "}))
    return Owner::Plumbing;
  if (file.ends_with(".py") &&
      hasAny(file, {"-packages/", "/lib/python3", "/lib64/python3", "/lib/heddle/"}))
    return Owner::Library;
  return Owner::User;
}

PlaceFinder::Owner PlaceFinder::ownerOf(const Frame& frame) {
  if (isSystems(frame.module)) return Owner::Plumbing;
  if (frame.hasLine()) {
    const auto [known, isNew] = owners_.try_emplace(frame.source.file);
    if (isNew) known->second = ownerOfFile(frame.source.file);
    return known->second;
  }
  // The runtime's header wraps its calls in templates, which are compiled into the program.
  const std::string name = plainName(frame.function);
  if (startsWithAny(name, {"__", "std::", "cuda::"}) || name == "_start" ||
      (name.starts_with("cuda") && frame.function.starts_with("cudaError ")) ||
      startsWithAny(name, {"cudaMalloc", "cudaEventCreate", "cudaLaunch"}))
    return Owner::Plumbing;
  return startsWithAny(name, {"thrust::", "cub::"}) ? Owner::Library : Owner::User;
}

std::vector<Frame> PlaceFinder::hostFrames(const HostStack& stack,
                                           const std::map<uint64_t, CodeAddress>& addresses) {
  std::vector<Frame> frames;
  const auto python = std::ranges::find_if(stack, isPythonLine);
  for (const uint64_t address : std::span(stack.begin(), python)) {
    const auto known = addresses.find(address);
    if (known == addresses.end() || isHeddles(known->second.module)) continue;
    // From here on, its lines say what its own frames do not.
    if (python != stack.end() && isInterpreter(known->second.module)) break;
    for (Frame& frame : symbolise_(known->second)) frames.push_back(std::move(frame));
    if (frames.back().function == "main") break;
  }
  dropRuntimeFrames(frames);
  dropLaunchFrames(frames);
  for (const uint64_t address : std::span(python, stack.end()))
    if (const auto known = addresses.find(address); known != addresses.end())
      frames.push_back(pythonFrameAt(known->second));
  return frames;
}

Place PlaceFinder::find(const Location& location,
                        const std::map<uint64_t, CodeAddress>& addresses) {
  Place place{.location = location};
  for (const SourceLine& line : location.lines) place.frames.push_back({.source = line});
  if (place.frames.empty()) place.frames = hostFrames(location.stack, addresses);

  // On the host, the user's function with no line says more than a line of the C library.
  std::vector<std::pair<Owner, bool>> ranks;
  for (Frame& frame : place.frames) {
    frame.source.file = tidy(frame.source.file);
    ranks.emplace_back(ownerOf(frame), !frame.hasLine());
    frame.isUsers = ranks.back().first == Owner::User;
  }
  place.chosen = std::ranges::min_element(ranks) - ranks.begin();
  return place;
}

} // namespace heddle::report
