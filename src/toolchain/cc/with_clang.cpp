// Works out what to make of which files, as nvcc would.
#include "toolchain/cc/with_clang.h"

#include "base/error.h"
#include "toolchain/cc/source.h"
#include "toolchain/cc/tools.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <unistd.h>
#include <utility>

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;

/// The flag that says where to stop, in one of its spellings; "link" if none does.
std::string_view goalOf(const Flags& flags) {
  // A makefile's rule for dependencies often has the flags of the one that compiles.
  if (flags.hasAny({"M", "MM"})) return "M";
  std::string_view goal;
  for (const std::string_view name : {"E", "ptx", "fatbin", "c", "dlink", "lib", "r", "run"}) {
    if (!flags.has(name)) continue;
    if (!goal.empty())
      fail(ErrorKind::InvalidInput, "-{} and -{} ask for different results; leave out one", goal,
           name);
    goal = name;
  }
  if (!goal.empty()) return goal;
  return flags.hasAny({"dc", "dw"}) ? "c" : "link";
}

/// None for what goes to the linker.
std::optional<Language> languageOf(const fs::path& file, const Flags& flags) {
  if (access(file.c_str(), R_OK) != 0)
    fail(ErrorKind::InvalidInput, "cannot read {}: {}", file.native(), std::strerror(errno));
  const std::string ending = file.extension();
  if (ending == ".o" || ending == ".obj" || ending == ".a" || ending == ".so" ||
      file.filename().native().find(".so.") != std::string::npos)
    return std::nullopt;
  const std::string name = flags.value("x", ending.empty() ? "" : ending.substr(1));
  if (name == "cu") return Language::Cuda;
  if (name == "c") return Language::C;
  if (name == "c++" || name == "cpp" || name == "cc" || name == "cxx" || name == "C")
    return Language::Cpp;
  fail(ErrorKind::InvalidInput,
       "clang cannot tell what {} is: it takes .cu, .cpp and .c files, objects and libraries; "
       "name the language with -x cu",
       file.native());
}

fs::path inOutputFolder(const Flags& flags, const fs::path& name) {
  return fs::path(flags.value("odir")) / name;
}

fs::path unlessInput(const Flags& flags, fs::path output) {
  std::error_code ignored;
  for (const std::string& input : flags.values(inputFlag))
    if (fs::equivalent(input, output, ignored))
      fail(ErrorKind::InvalidInput, "the output would overwrite the input {}", input);
  return output;
}

fs::path outputFor(const Flags& flags, const fs::path& otherwise) {
  return unlessInput(flags, flags.has("o") ? fs::path(flags.value("o"))
                                           : inOutputFolder(flags, otherwise));
}

fs::path withEnding(const fs::path& source, std::string_view ending) {
  return source.filename().replace_extension(ending);
}

std::string forMake(const fs::path& file) {
  std::string text;
  for (const char c : file.native()) {
    if (c == ' ' || c == '#') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

std::string ruleFor(const Flags& flags, const fs::path& target, const Source& source) {
  std::string rule = flags.value("MT", forMake(target)) + " :", phony;
  for (const fs::path& input : source.inputs()) {
    const bool isSource = &input == source.inputs().data();
    rule += (isSource ? " " : " \\\n    ") + forMake(input);
    if (flags.has("MP") && !isSource) phony += '\n' + forMake(input) + ":\n";
  }
  return rule + '\n' + phony;
}

/// The files of -MD and -MMD. Sources that share one, by -MF or by their result, each add a rule.
class RuleFiles {
public:
  void add(const Build& build, const fs::path& result, const Source& source) {
    const Flags& flags = build.flags;
    if (!flags.hasAny({"MD", "MMD"})) return;
    const fs::path file = flags.value("MF", fs::path(result).replace_extension("d").native());
    texts_[unlessInput(flags, file)] += ruleFor(flags, result, source);
    build.workspace.write(file, file == "-" ? std::exchange(texts_[file], {}) : texts_[file]);
  }

private:
  std::map<fs::path, std::string> texts_;
};

/// The goals that print, and so can take several sources.
void print(Build& build, std::string_view goal) {
  const Flags& flags = build.flags;
  std::string text;
  for (const std::string& file : flags.values(inputFlag)) {
    const auto language = languageOf(file, flags);
    if (!language) continue;
    Source source(build, file, *language);
    if (goal == "E") {
      text += source.preprocessed();
    } else {
      source.scan();
      text += ruleFor(flags, inOutputFolder(flags, withEnding(file, "o")), source);
    }
  }
  const fs::path output = flags.has("o") ? outputFor(flags, "") : "-";
  build.workspace.write(
      goal == "M" ? unlessInput(flags, flags.value("MF", output.native())) : output, text);
}

/// The goals that make a file of each source.
void compileEach(Build& build, std::string_view goal) {
  const Flags& flags = build.flags;
  std::vector<std::pair<std::string, Language>> sources;
  for (const std::string& file : flags.values(inputFlag))
    if (const auto language = languageOf(file, flags)) sources.emplace_back(file, *language);
  if (sources.empty()) fail(ErrorKind::InvalidInput, "-{} needs a source file", goal);
  if (flags.has("o") && sources.size() > 1)
    fail(ErrorKind::InvalidInput, "-o names one file, but -{} makes one of each source", goal);
  if (goal == "ptx" && build.options.targets.size() > 1)
    fail(ErrorKind::InvalidInput, "-ptx takes one architecture; for several, use -fatbin");

  RuleFiles rules;
  for (const auto& [file, language] : sources) {
    if (goal != "c" && language != Language::Cuda)
      fail(ErrorKind::InvalidInput, "-{} needs CUDA C++; if {} is that, add -x cu", goal, file);
    Source source(build, file, language);
    const fs::path output = outputFor(flags, withEnding(file, goal == "c" ? "o" : goal));
    if (goal == "c")
      source.writeObject(output);
    else
      build.workspace.write(output,
                            goal == "ptx" ? source.ptx(build.options.targets[0]) : source.fatbin());
    rules.add(build, output, source);
  }
}

/// Gives the inputs in their order, with an object in place of each source.
Command compileAll(Build& build, const fs::path& result) {
  Command files;
  RuleFiles rules;
  for (const std::string& file : build.flags.values(inputFlag)) {
    const auto language = languageOf(file, build.flags);
    files.push_back(language ? build.workspace.file(file, "o").native() : file);
    if (!language) continue;
    Source source(build, file, *language);
    source.writeObject(files.back());
    rules.add(build, result, source);
  }
  return files;
}

Command libraries(const Flags& flags) {
  Command words;
  for (const std::string& folder : flags.values("L")) words.push_back("-L" + folder);
  for (const std::string& name : flags.values("l")) {
    // clang's OpenMP needs its own library, which serves GCC's too.
    if (name == "gomp")
      words.emplace_back("-fopenmp");
    else if (const std::string own = ownLibrary(name); !own.empty())
      words.push_back("-l" + own);
  }
  if (flags.value("cudart") != "none") words.emplace_back("-lcudart");
  return words + Command{"-lrt", "-lpthread", "-ldl"};
}

void link(Build& build, const fs::path& output) {
  const Flags& flags = build.flags;
  const std::string folder = libraryFolder();
  if (folder.find_first_of(":$") != std::string::npos)
    fail(ErrorKind::InvalidInput,
         "a program could not find {}; move Heddle to a path with no ':' or '$'", folder);
  // Unlike a RUNPATH, an RPATH wins over a toolkit in LD_LIBRARY_PATH.
  Command command = {build.clang, "-Qunused-arguments", "-L" + folder, "-Wl,--disable-new-dtags",
                     "-Xlinker",  "-rpath=" + folder};
  if (flags.has("shared")) command.emplace_back("-shared");
  for (const std::string& item : flags.values("Xlinker"))
    for (const std::string& word : toolWords(item)) command += {"-Xlinker", word};
  command += Command{"-Wl,--start-group"} + compileAll(build, output) + build.options.host;
  build.workspace.run(command + libraries(flags) + Command{"-Wl,--end-group", "-o", output});
}

void archive(Build& build, const fs::path& output) {
  Command command = {build.flags.value("arbin", "ar"), "crs"};
  for (const std::string& item : build.flags.values("Xarchive")) command += toolWords(item);
  command += Command{output} + compileAll(build, output);
  if (!build.workspace.isDry()) fs::remove(output);
  build.workspace.run(command);
}

// The host's linker does that work (host_ir.cpp), so an empty object serves.
void linkDeviceCode(Build& build, const fs::path& output) {
  for (const std::string& file : build.flags.values(inputFlag))
    if (languageOf(file, build.flags))
      fail(ErrorKind::InvalidInput, "with clang, -dlink takes only objects; compile {} with -dc",
           file);
  build.workspace.run({build.clang, "-c", "-x", "c", "/dev/null", "-o", output});
}

void describe(const Compiler& clang, const Flags& flags) {
  if (flags.has("V")) {
    // Makefiles look for the release.
    fmt::print("heddle cc, with clang {} ({})\nFor CUDA release 13.0, V13.0.0\n", clang.version,
               clang.path.native());
    return;
  }
  for (const unsigned number : {75, 80, 86, 87, 89, 90})
    fmt::print("{}_{}\n", flags.has("arch-ls") ? "compute" : "sm", number);
}

} // namespace

void compileWithClang(const Compiler& clang, const Flags& flags) {
  if (flags.hasAny({"V", "arch-ls", "code-ls"})) return describe(clang, flags);
  Build build = {clang.path, flags, ClangOptions(flags), Workspace(flags)};
  if (!flags.has(inputFlag))
    fail(ErrorKind::InvalidInput, "`heddle cc` needs a file, as in `heddle cc app.cu -o app`");

  const std::string_view goal = goalOf(flags);
  if (goal == "M" || goal == "E") return print(build, goal);
  if (goal == "c" || goal == "ptx" || goal == "fatbin") return compileEach(build, goal);
  if (goal == "lib") return archive(build, outputFor(flags, "a.a"));
  if (goal == "dlink") return linkDeviceCode(build, outputFor(flags, "a_dlink.o"));
  const fs::path output = outputFor(flags, "a.out");
  if (goal == "r")
    return build.workspace.run(Command{clang.path, "-r", "-o", output} + compileAll(build, output));
  link(build, output);
  if (goal == "run") build.workspace.run(Command{fs::absolute(output)} + flags.values("run-args"));
}

} // namespace heddle::toolchain
