#include "base/settings.h"

#include "base/cache/limit.h"
#include "base/error.h"
#include "base/patterns.h"
#include "base/process.h"
#include "base/ranks.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <string_view>

namespace heddle {
namespace {

constexpr unsigned mostThreads = 4096;
constexpr unsigned mostDevices = 16;
constexpr double longestTimeout = 1e9;

/// An empty variable counts as unset, as `NAME= command` is how shells clear one.
std::optional<std::string_view> lookUp(const char* name) {
  const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe)
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

Tier parseTier(std::string_view text) {
  if (text == "auto") return Tier::Auto;
  if (text == "interpreter") return Tier::Interpreter;
  if (text == "jit") return Tier::Jit;
  fail(ErrorKind::InvalidInput, "{} is '{}'; it takes auto, interpreter or jit", variable::tier,
       text);
}

template <class Number>
Number parseNumber(const char* name, std::string_view text, unsigned least, Number most) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most)
    fail(ErrorKind::InvalidInput, "{} is '{}'; it takes a number from {} to {}", name, text, least,
         most);
  return number;
}

std::chrono::milliseconds parseTimeout(std::string_view text) {
  double seconds = -1;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (parsed.ptr != text.data() + text.size() || !(seconds >= 0 && seconds <= longestTimeout))
    fail(ErrorKind::InvalidInput, "{} is '{}'; it takes seconds, such as 2.5, or 0 for no limit",
         variable::timeout, text);
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

struct Check {
  std::string_view name;
  bool CheckSettings::* isOn;
};
constexpr std::array<Check, 4> checks = {{{"memory", &CheckSettings::memory},
                                          {"uninitialized", &CheckSettings::uninitialized},
                                          {"race", &CheckSettings::race},
                                          {"barrier", &CheckSettings::barrier}}};

CheckSettings parseCheck() {
  CheckSettings settings{.folder = environmentValue(variable::checkFolder)};
  if (const auto only = lookUp(variable::checkOnly)) {
    for (const Check& check : checks) settings.*check.isOn = false;
    for (std::string& name : split(*only, ',')) {
      std::erase(name, ' ');
      const auto* check = std::ranges::find(checks, name, &Check::name);
      if (check == checks.end())
        fail(ErrorKind::InvalidInput,
             "{} has '{}'; it takes memory, uninitialized, race or barrier, with commas between",
             variable::checkOnly, name);
      settings.*check->isOn = true;
    }
  }
  // One to a line, since a C++ name can have commas, colons and spaces.
  settings.kernels = split(environmentValue(variable::checkKernels), '\n');
  std::erase(settings.kernels, "");
  return settings;
}

ProfileSettings parseProfile(const std::string& seenDevice) {
  // One to a line, since a device can be a file.
  ProfileSettings settings{.folder = environmentValue(variable::profileFolder),
                           .devices = split(environmentValue(variable::profileDevices), '\n')};
  std::erase(settings.devices, "");
  if (settings.devices.empty()) settings.devices = {seenDevice};
  return settings;
}

// Threads race with each other, and compiled code orders the warps of a block by itself.
void makeReplayable(Settings& settings) {
  const bool manyThreads = lookUp(variable::threads) && settings.threads > 1;
  if (manyThreads || settings.tier == Tier::Jit)
    fail(ErrorKind::InvalidInput, "{} runs kernels in the interpreter on one thread; leave out {}",
         variable::shuffle,
         manyThreads ? "--threads and HEDDLE_THREADS" : "--tier and HEDDLE_TIER");
  settings.threads = 1;
  settings.tier = Tier::Interpreter;
}

} // namespace

bool CheckSettings::covers(std::string_view mangledKernel) const {
  return kernels.empty() || std::ranges::any_of(kernels, [&](const std::string& pattern) {
           return matchesFunction(pattern, mangledKernel);
         });
}

std::vector<std::string> CheckSettings::names() const {
  std::vector<std::string> chosen;
  for (const Check& check : checks)
    if (this->*check.isOn) chosen.emplace_back(check.name);
  return chosen;
}

Settings Settings::fromEnvironment() {
  cache::chosenLimit(); // A bad one is refused now, and not when something is first compiled.
  Settings settings;
  if (const auto tier = lookUp(variable::tier)) settings.tier = parseTier(*tier);
  const auto threads = lookUp(variable::threads);
  settings.threads =
      threads ? parseNumber(variable::threads, *threads, 1, mostThreads) : shareOfCores();
  if (const auto device = lookUp(variable::device)) settings.device = *device;
  if (const auto count = lookUp(variable::count))
    settings.count = parseNumber(variable::count, *count, 1, mostDevices);
  if (const auto pageable = lookUp(variable::pageable))
    settings.pageable = parseNumber(variable::pageable, *pageable, 0, 1U) != 0;
  if (const auto timeout = lookUp(variable::timeout)) settings.timeout = parseTimeout(*timeout);
  if (const auto folder = lookUp(variable::reportFolder)) settings.reportFolder = *folder;
  if (CheckSettings check = parseCheck(); !check.folder.empty()) settings.check = std::move(check);
  if (lookUp(variable::profileFolder)) settings.profile = parseProfile(settings.device);
  if (const auto seed = lookUp(variable::shuffle)) {
    settings.shuffle = parseNumber(variable::shuffle, *seed, 0, UINT64_MAX);
    makeReplayable(settings);
  }
  return settings;
}

Settings Settings::ofVirtualGpu() {
  Settings settings = fromEnvironment();
  if (lookUp(variable::gpu)) {
    settings.check.reset();
    settings.profile.reset();
  }
  return settings;
}

std::optional<std::filesystem::path> cacheFolder() {
  using std::filesystem::path;
  if (const auto chosen = lookUp(variable::cacheFolder)) return *chosen;
  // The XDG specification says to ignore a relative path.
  if (const auto cache = lookUp("XDG_CACHE_HOME"); cache && cache->starts_with('/'))
    return path(*cache) / "heddle";
  if (const auto home = lookUp("HOME")) return path(*home) / ".cache/heddle";
  return std::nullopt;
}

} // namespace heddle
