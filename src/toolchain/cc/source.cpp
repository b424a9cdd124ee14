#include "toolchain/cc/source.h"

#include "base/demangle.h"
#include "base/error.h"
#include "base/log.h"
#include "toolchain/cc/conversions.h"
#include "toolchain/cc/device_ir.h"
#include "toolchain/cc/device_symbols.h"
#include "toolchain/cc/fatbin_writer.h"
#include "toolchain/cc/host_ir.h"
#include "toolchain/cc/inlined_lines.h"
#include "toolchain/cc/kernel_directives.h"
#include "toolchain/cc/text.h"
#include "toolchain/cc/toolkit_headers.h"
#include "toolchain/cc/tools.h"
#include "toolchain/cccl.h"
#include "toolchain/compile.h"

#include <algorithm>
#include <utility>

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr const char* deviceOnly = "--cuda-device-only";
constexpr const char* noToolkit = "--cuda-path=/dev/null";
constexpr const char* ptxVersion = "--cuda-feature=+ptx85";

Command unoptimised() { return {"-Xclang", "-disable-llvm-passes"}; }

/// For C and C++, as nvcc chooses it. -ccbin names a program or its folder.
std::string hostCompiler(const Build& build) {
  const std::string named = build.flags.value("ccbin", environmentValue("NVCC_CCBIN"));
  if (named.empty()) return findInPath("g++").value_or(build.clang);
  return fs::is_directory(named) ? named + "/g++" : named;
}

// LLVM writes 0 for the stack's own alignment, which PTX does not allow.
std::string alignAllocations(std::string_view ptx) {
  Lines lines = split(ptx, '\n');
  for (std::string& line : lines)
    if (line.starts_with("\talloca.")) replace(line, ", 0;", ", 8;");
  return joined(lines);
}

/// Even the system's. With -MG, the rule names a header that is missing as the source did.
std::vector<fs::path> allHeaders(const Command& command, const fs::path& source) {
  return parseDependencies(runTool(command + Command{"-w", "-M", "-MG", source}).output);
}

void requireWhole(const std::string& ptx, const fs::path& source) {
  DeviceSymbols symbols;
  symbols.add(ptx);
  if (symbols.needed.empty()) return;
  fail(ErrorKind::InvalidInput,
       "the device code of {} uses {}, which it does not define; if another file does, compile "
       "both with -rdc=true",
       source.native(), demangle(*symbols.needed.begin()));
}

// On the device it has 8 bytes, where nvcc gives it the host's 16.
void warnOfLongDoubles(std::string_view host, std::string_view device, const fs::path& source) {
  for (const std::string& line : split(host.substr(0, host.find("\ndefine ")), '\n')) {
    if (!line.starts_with('%') || !contains(line, "x86_fp80")) continue;
    const std::string type = line.substr(0, line.find(" = type "));
    if (contains(device, fmt::format("\n{} = type ", type)))
      logWarning(fmt::format(
          "{}: {} holds a long double, so clang lays it out differently on the "
          "host and on the device; use double",
          source.native(), type.substr(type.find('.') + 1, type.rfind('"') - type.find('.') - 1)));
  }
}

} // namespace

Command Source::cudaCommand() const {
  const ClangOptions& options = build_.options;
  // Under -rdc it sets the static names of this file apart, and both sides must agree on it.
  std::string identity = fs::absolute(path_);
  for (const std::string& word : options.preprocessor) identity += word;
  return Command{build_.clang,     noToolkit,
                 options.standard, "-fuse-cuid=none",
                 "-Xclang",        fmt::format("-cuid={:x}", std::hash<std::string>()(identity))} +
         options.cuda + options.preprocessor;
}

// The host's side sees device code too, and gives the warnings for both.
Command Source::deviceCommand(const Target& target) const {
  Command command = cudaCommand() + build_.options.device;
  if (!target.suffix.empty())
    for (const char* name : {"SPECIFIC", "FAMILY_SPECIFIC"})
      command.push_back(fmt::format("-D__CUDA_ARCH_{}__={}0", name, target.number));
  return command + Command{deviceOnly, "--cuda-gpu-arch=sm_" + target.name(), ptxVersion, "-w"};
}

Command Source::hostCommand() const {
  const ClangOptions& options = build_.options;
  if (language_ == Language::Cuda)
    return cudaCommand() + options.host + Command{"--cuda-host-only", "-Qunused-arguments"};
  const Command language =
      language_ == Language::C ? Command{"-x", "c"} : Command{"-x", "c++", options.standard};
  return Command{hostCompiler(build_)} + language + options.preprocessor + options.host;
}

// The device's side comes first, so the host's finds the copies mended.
void Source::runMending(const Command& command) {
  while (true) {
    const ToolResult result = build_.workspace.attempt(command + shared_.flags());
    if (!result.succeeded && shared_.mend(result.output, build_.workspace, !build_.flags.has("w")))
      continue;
    writeToStderr(result.output);
    if (result.succeeded) return;
    throw ToolFailed(1);
  }
}

void Source::run(const Command& command, const Command& files) {
  try {
    if (std::ranges::count(command, deviceOnly) != 0) return runMending(command + files);
    build_.workspace.run(command + files + shared_.flags());
  } catch (const ToolFailed&) {
    const std::vector<fs::path> headers = allHeaders(command, path_);
    noteHeaders(headers);
    explainMissingCccl(headers);
    throw;
  }
}

void Source::noteHeaders(const std::vector<fs::path>& headers) {
  if (!warnedOfToolkit_)
    warnedOfToolkit_ = warnOfToolkitHeader(path_, headers, build_.options.unaskedToolkits);
}

void Source::translate(const Command& command, const fs::path& output) {
  const Flags& flags = build_.flags;
  const Command files = {path_, "-o", output};
  const bool watches = !build_.options.unaskedToolkits.empty();
  if (!watches && !flags.hasAny({"M", "MM", "MD", "MMD"})) return run(command, files);

  const fs::path rule = build_.workspace.file(path_, "inputs");
  const bool listsAll = flags.hasAny({"M", "MD"}) || !flags.hasAny({"MM", "MMD"});
  run(command, Command{listsAll ? "-MD" : "-MMD", "-MT", "inputs", "-MF", rule} + files);
  const std::vector<fs::path> read = parseDependencies(build_.workspace.read(rule));
  if (watches && !warnedOfToolkit_) noteHeaders(listsAll ? read : allHeaders(command, path_));
  for (const fs::path& file : read)
    if (std::ranges::count(inputs_, file) == 0) inputs_.push_back(file);
}

std::string Source::ptx(const Target& target) {
  Workspace& workspace = build_.workspace;
  const ClangOptions& options = build_.options;
  const std::string gpu = "sm_" + target.name();
  const fs::path fresh = workspace.file(path_, gpu + ".ll");
  const fs::path optimised = workspace.file(path_, gpu + ".optimised.ll");
  const fs::path output = workspace.file(path_, gpu + ".ptx");
  const Command backEnd = Command{build_.clang,
                                  noToolkit,
                                  "--target=nvptx64-nvidia-cuda",
                                  "-march=" + gpu,
                                  ptxVersion,
                                  "-nogpulib",
                                  "-w",
                                  "-S"} +
                          options.backEnd;

  translate(deviceCommand(target) + unoptimised() + Command{"-S", "-emit-llvm"}, fresh);
  deviceIr_ = prepareDeviceIr(workspace.read(fresh), options);
  workspace.write(fresh, deviceIr_);
  workspace.run(backEnd + Command{"-emit-llvm", fresh, "-o", optimised});
  InlinedLines lines;
  const std::string ir = lines.number(lowerConversions(workspace.read(optimised)));
  workspace.write(optimised, ir);
  workspace.run(backEnd + unoptimised() + Command{optimised, "-o", output});
  std::string text =
      alignAllocations(addKernelDirectives(lines.restore(workspace.read(output)), ir));
  workspace.write(output, text);
  return text;
}

std::vector<std::string> Source::allPtx() {
  std::vector<std::string> texts;
  texts.reserve(build_.options.targets.size());
  for (const Target& target : build_.options.targets) texts.push_back(ptx(target));
  return texts;
}

std::string Source::fatbin() {
  return writeFatbin(build_.options.targets, allPtx(), build_.options.assembler);
}

void Source::writeObject(const fs::path& output) {
  if (language_ != Language::Cuda) return translate(hostCommand() + Command{"-c"}, output);
  Workspace& workspace = build_.workspace;
  const ClangOptions& options = build_.options;
  std::vector<std::string> texts = allPtx();
  const fs::path fatbin = workspace.file(path_, "fatbin"), ir = workspace.file(path_, "host.ll");
  workspace.write(fatbin, writeFatbin(options.targets, texts, options.assembler));

  Command host = hostCommand() + unoptimised();
  host += {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", fatbin, "-S", "-emit-llvm"};
  if (options.separate) host += {"-include", "heddle/separate_compilation.h"};
  translate(host, ir);
  if (workspace.isDry()) texts.clear();
  if (!options.separate)
    for (const std::string& text : std::exchange(texts, {})) requireWhole(text, path_);
  const std::string hostIr = workspace.read(ir);
  if (!build_.flags.has("w")) warnOfLongDoubles(hostIr, deviceIr_, path_);
  workspace.write(ir, prepareHostIr(hostIr, texts));
  workspace.run(Command{build_.clang, noToolkit} + options.host +
                Command{"-Qunused-arguments", "-w", "-c", ir, "-o", output});
}

std::string Source::preprocessed() {
  const fs::path output = build_.workspace.file(path_, "ii");
  const Target& newest = build_.options.targets.back();
  translate((language_ == Language::Cuda ? deviceCommand(newest) : hostCommand()) + Command{"-E"},
            output);
  return build_.workspace.read(output);
}

void Source::scan() {
  translate(hostCommand() + Command{"-E"}, "/dev/null");
  if (language_ != Language::Cuda) return;
  for (const Target& target : build_.options.targets)
    translate(deviceCommand(target) + Command{"-E"}, "/dev/null");
}

} // namespace heddle::toolchain
