#include "toolchain/cc/workspace.h"

#include "base/error.h"
#include "base/output_file.h"
#include "toolchain/cc/tools.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace heddle::toolchain {

namespace fs = std::filesystem;

Workspace::Workspace(const Flags& flags)
    : dry_(flags.has("dryrun")), verbose_(dry_ || flags.has("v")) {
  if (flags.hasAny({"keep", "save-temps"}))
    folder_ = flags.value("keep-dir", ".");
  else if (flags.has("objtemp"))
    folder_ = temporary_.emplace(fs::absolute(flags.value("o", "a.out")).parent_path()).path();
  else
    folder_ = temporary_.emplace().path();
}

fs::path Workspace::file(const fs::path& source, std::string_view ending) {
  const std::string stem = source.stem();
  std::string name = fmt::format("{}.{}", stem, ending);
  for (int n = 2; std::ranges::count(names_, name) != 0; ++n)
    name = fmt::format("{}-{}.{}", stem, n, ending);
  return folder_ / names_.emplace_back(name);
}

void Workspace::run(const Command& command) const {
  if (verbose_) showStep(command);
  if (!dry_) runStep(command);
}

ToolResult Workspace::attempt(const Command& command) const {
  if (verbose_) showStep(command);
  return dry_ ? ToolResult{.succeeded = true} : runTool(command);
}

std::string Workspace::read(const fs::path& file) const {
  if (dry_) return "";
  auto contents = readFile(file);
  if (!contents) fail(ErrorKind::System, "cannot read {}: {}", file.native(), std::strerror(errno));
  return std::move(*contents);
}

void Workspace::write(const fs::path& file, std::string_view contents) const {
  std::fflush(stdout);
  if (!dry_) OutputFile(file).write(contents);
}

} // namespace heddle::toolchain
