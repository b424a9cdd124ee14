#include "profile/assembler/ptxas.h"

#include "base/cache/store.h"
#include "base/files.h"
#include "base/settings.h"
#include "base/toolkit.h"
#include "base/unseen_process.h"
#include "profile/assembler/kernel_text.h"
#include "ptx/cubin.h"

#include <algorithm>
#include <charconv>
#include <dlfcn.h>
#include <set>
#include <sstream>
#include <utility>

namespace heddle::profile {
namespace {

namespace fs = std::filesystem;
using report::RegisterSource;
using report::RegisterUse;

constexpr const char* ptxasVariable = "HEDDLE_PTXAS";
constexpr std::chrono::seconds timeLimit(120);

/// Where `scripts/setup nvcc` puts one. This code is either in bin/heddle or in
/// lib/heddle/libcuda.so.1.
fs::path ownToolkit() {
  Dl_info file{};
  std::error_code ignored;
  if (dladdr(reinterpret_cast<void*>(&ownToolkit), &file) == 0) return {};
  const fs::path folder = fs::path(file.dli_fname).parent_path();
  if (folder.filename() == "heddle") return folder.parent_path().parent_path() / "cuda";
  return fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() / "cuda";
}

uint32_t leadingNumber(std::string_view text) {
  uint32_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

/// 90 of "sm_90a".
unsigned numberOf(std::string_view target) {
  return leadingNumber(target.substr(target.find('_') + 1));
}

/// 1180 of "1180 bytes spill stores".
uint32_t numberBefore(std::string_view text, std::string_view words) {
  const size_t end = text.find(words);
  if (end == std::string_view::npos) return 0;
  return leadingNumber(text.substr(text.substr(0, end).find_last_not_of("0123456789") + 1));
}

class Assembler {
public:
  Assembler(fs::path ptxas, const AssemblyJob& job) : ptxas_(std::move(ptxas)), job_(job) {}

  RegisterUse assemble() {
    const std::string own(targetIn(job_.text));
    const unsigned ownNumber = numberOf(own);
    // sm_90a has instructions that sm_90 lacks.
    const std::string wanted = ownNumber == job_.target && own.starts_with("sm_")
                                   ? own
                                   : fmt::format("sm_{}", job_.target);
    if (const auto use = attempt(wanted)) return *use;

    std::optional<RegisterUse> use;
    const unsigned nearest = nearestKnown();
    if (nearest != job_.target) use = attempt(fmt::format("sm_{}", nearest));
    if (!use && ownNumber > nearest) use = attempt(own);
    if (!use) fail(ErrorKind::InvalidPtx, "{} said: {}", ptxas_.native(), complaint());
    use->source = RegisterSource::Estimate;
    return *use;
  }

private:
  bool run(Command arguments) {
    arguments.insert(arguments.begin(), ptxas_);
    const fs::path log = folder_.path() / "log";
    const Ending ending = runUnseen(arguments, log, timeLimit);
    if (ending == Ending::TimedOut)
      fail(ErrorKind::System, "{} took more than {} s", ptxas_.native(), timeLimit.count());
    said_ = readFile(log).value_or("");
    return ending == Ending::Succeeded;
  }

  /// The oldest architecture that is no older than the target, else the newest.
  unsigned nearestKnown() {
    const std::string before = said_;
    run({"--help"});
    const std::string help = std::exchange(said_, before);
    constexpr std::string_view lead = "'sm_";
    std::set<unsigned> known;
    for (size_t at = help.find(lead); at != std::string::npos; at = help.find(lead, at + 1))
      known.insert(leadingNumber(std::string_view(help).substr(at + lead.size())));
    if (known.empty()) return job_.target;
    const auto found = known.lower_bound(job_.target);
    return found != known.end() ? *found : *known.rbegin();
  }

  std::optional<RegisterUse> attempt(const std::string& architecture) {
    // PTX for a newer GPU is refused for its label alone, though most of it suits any.
    std::string text = job_.text;
    const std::string_view own = targetIn(text);
    if (numberOf(own) > numberOf(architecture) || own.ends_with('a') || own.ends_with('f'))
      text.replace(own.data() - text.data(), own.size(), architecture);
    const fs::path input = folder_.path() / "kernel.ptx", output = folder_.path() / "kernel.cubin";
    replaceFile(input, text);

    Command arguments{"--verbose", "--gpu-name=" + architecture, "--entry=" + job_.kernel};
    arguments.insert(arguments.end(), job_.flags.begin(), job_.flags.end());
    arguments.insert(arguments.end(), {"-o", output, input});
    if (run(arguments)) return results(output, RegisterSource::Ptxas);
    if (said_.find("Unresolved extern") == std::string::npos) return std::nullopt;
    arguments.emplace_back("--compile-only");
    return run(arguments) ? results(output, RegisterSource::Estimate) : std::nullopt;
  }

  /// A cubin does not give the bytes of spills.
  std::optional<RegisterUse> results(const fs::path& output, RegisterSource source) const {
    const std::string cubin = readFile(output).value_or("");
    const auto kernels = ptx::kernelsIn({cubin.data(), cubin.size(), "the output of ptxas"});
    const auto found = kernels.find(job_.kernel);
    const size_t properties = said_.find(fmt::format("properties for {}\n", job_.kernel));
    if (found == kernels.end() || properties == std::string::npos) return std::nullopt;
    const std::string_view figures = std::string_view(said_).substr(properties);
    return RegisterUse{.registers = found->second.registers,
                       .spillStoreBytes = numberBefore(figures, " bytes spill stores"),
                       .spillLoadBytes = numberBefore(figures, " bytes spill loads"),
                       .frameBytes = found->second.frameBytes,
                       .source = source};
  }

  /// The first error, less its place in a file that the user will never see.
  std::string complaint() const {
    for (const std::string& line : split(said_, '\n')) {
      const size_t found = std::min(line.find("error "), line.find("fatal "));
      const size_t colon = line.find(": ", found);
      if (colon != std::string::npos) return line.substr(colon + 2);
    }
    return "nothing of use";
  }

  fs::path ptxas_;
  const AssemblyJob& job_;
  TemporaryFolder folder_;
  std::string said_;
};

// An assembler is known by its file, so that an answer from the cache starts no process.
std::string keyFor(const fs::path& ptxas, const AssemblyJob& job) {
  std::error_code ignored;
  std::string recipe = fmt::format("{} {} {} {} {}", ptxas.native(), fs::file_size(ptxas, ignored),
                                   fs::last_write_time(ptxas, ignored).time_since_epoch().count(),
                                   job.target, job.kernel);
  for (const std::string& flag : job.flags) recipe += ' ' + flag;
  return recipe + ' ' + cache::digest(job.text);
}

std::optional<RegisterUse> parseEntry(const std::string& text) {
  std::istringstream entry(text);
  entry.imbue(std::locale::classic());
  RegisterUse use;
  std::string source;
  entry >> use.registers >> use.spillStoreBytes >> use.spillLoadBytes >> use.frameBytes.emplace() >>
      source;
  if (!entry || use.registers == 0 || (source != "ptxas" && source != "estimate"))
    return std::nullopt;
  if (source == "ptxas") use.source = RegisterSource::Ptxas;
  return use;
}

std::string entryOf(const RegisterUse& use) {
  return fmt::format("{} {} {} {} {}\n", use.registers, use.spillStoreBytes, use.spillLoadBytes,
                     use.frameBytes.value_or(0),
                     use.source == RegisterSource::Ptxas ? "ptxas" : "estimate");
}

} // namespace

std::vector<fs::path> ptxasCandidates() {
  if (const std::string chosen = environmentValue(ptxasVariable); !chosen.empty()) {
    if (chosen == "none") return {};
    if (isExecutableFile(chosen)) return {fs::absolute(chosen)};
    fail(ErrorKind::InvalidInput, "{} must be the path of ptxas, or `none`, and {} is no program",
         ptxasVariable, chosen);
  }
  std::vector<fs::path> candidates;
  const auto consider = [&](const fs::path& file) {
    if (isExecutableFile(file) && std::ranges::count(candidates, file) == 0)
      candidates.push_back(file);
  };
  const fs::path own = ownToolkit();
  for (const fs::path& nvcc : toolkitPrograms("nvcc", own)) consider(nvcc.parent_path() / "ptxas");
  for (const fs::path& ptxas : toolkitPrograms("ptxas", own)) consider(ptxas);
  return candidates;
}

RegisterUse assemble(const fs::path& ptxas, const AssemblyJob& job) {
  const cache::Store store(cacheFolder(), cache::registers);
  const std::string key = keyFor(ptxas, job);
  if (const auto known = parseEntry(store.find(key).value_or(""))) return *known;
  const RegisterUse use = Assembler(ptxas, job).assemble();
  store.keep(key, entryOf(use));
  return use;
}

} // namespace heddle::profile
