#include "toolchain/cc/targets.h"

#include "base/error.h"
#include "base/settings.h"
#include "models/model.h"
#include "toolchain/compile.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace heddle::toolchain {
namespace {

/// Whether each target keeps its PTX.
using Targets = std::map<Target, bool>;

Target targetNamed(std::string_view name, std::string_view flag) {
  for (const std::string_view prefix : {"sm_", "compute_", "lto_"}) {
    if (!name.starts_with(prefix)) continue;
    Target target;
    const char* end = std::from_chars(name.begin() + prefix.size(), name.end(), target.number).ptr;
    target.suffix.assign(end, name.end());
    if (target.number != 0 &&
        (target.suffix.empty() || target.suffix == "a" || target.suffix == "f"))
      return target;
  }
  fail(ErrorKind::InvalidInput,
       "'{}' in -{} is no architecture; write one like sm_90 or compute_90", name, flag);
}

void add(Targets& targets, const Target& target, bool keepsPtx) {
  targets[target] = targets[target] || keepsPtx;
}

/// "arch=compute_80,code=[sm_80,compute_80]", where quotes may stand for the brackets.
void addGencode(Targets& targets, std::string text) {
  std::erase_if(text, [](char c) { return c == '"' || c == '\\' || c == '[' || c == ']'; });
  std::optional<Target> target;
  bool keepsPtx = false;
  for (const std::string& part : split(text, ',')) {
    if (part.starts_with("arch="))
      target = targetNamed(part.substr(5), "gencode");
    else
      keepsPtx = keepsPtx || part.starts_with("compute_") || part.starts_with("code=compute_");
  }
  if (!target || text.find("code=") == std::string::npos)
    fail(ErrorKind::InvalidInput, "-gencode {} is not of the form arch=compute_90,code=sm_90",
         text);
  add(targets, *target, keepsPtx);
}

Targets readTargets(const Flags& flags) {
  Targets targets;
  for (const std::string& text : flags.values("gencode")) addGencode(targets, text);
  const std::string arch = flags.value("arch");
  bool keepsPtx = !flags.has("code");
  for (const std::string& codes : flags.values("code"))
    keepsPtx = keepsPtx || codes.find("compute_") != std::string::npos;

  if (arch == "all" || arch == "all-major") {
    // nvcc keeps only the newest PTX. These serve the GPUs before it.
    for (const unsigned number : {75U, 80U, 90U}) add(targets, {number}, false);
  } else if (flags.has("arch")) {
    add(targets, arch == "native" ? nativeTarget() : targetNamed(arch, "arch"), keepsPtx);
  } else if (targets.empty()) {
    add(targets, {oldestTarget}, keepsPtx);
  }
  return targets;
}

} // namespace

Target nativeTarget() {
  return {std::max(models::findModel(Settings::fromEnvironment().device).target(), oldestTarget)};
}

std::vector<Target> requestedTargets(const Flags& flags) {
  std::vector<Target> found;
  for (const auto& [target, keepsPtx] : readTargets(flags)) found.push_back(target);
  return found;
}

std::vector<Target> targetsWithoutPtx(const Flags& flags) {
  std::vector<Target> found;
  for (const auto& [target, keepsPtx] : readTargets(flags))
    if (!keepsPtx) found.push_back(target);
  return found;
}

} // namespace heddle::toolchain
