#include "toolchain/cc/tools.h"

#include "base/error.h"
#include "base/log.h"
#include "toolchain/cc/flags.h"
#include "toolchain/compilers.h"

#include <cstdio>
#include <cstring>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace heddle::toolchain {

void runStep(const Command& command) {
  std::fflush(stdout);
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, command[0].c_str(), nullptr, nullptr,
                                     argumentVector(command).data(), environ))
    fail(ErrorKind::System, "cannot run {}: {}", command[0], std::strerror(error));
  const int status = waitFor(child);
  if (WIFSIGNALED(status)) {
    logError(fmt::format("{} died: {}", command[0], strsignal(WTERMSIG(status))));
    throw ToolFailed(128 + WTERMSIG(status));
  }
  if (status != 0) throw ToolFailed(WEXITSTATUS(status));
}

void showStep(const Command& command) {
  std::string line = "#$";
  for (const std::string& word : command) line += ' ' + shellQuoted(word);
  writeToStderr(line + '\n');
}

std::string ownLibrary(const std::string& name) {
  if (name == "culibos" || name == "cudadevrt") return "";
  const std::string shared = name.substr(0, name.find("_static"));
  return std::filesystem::exists(libraryFolder() / fmt::format("lib{}.so", shared)) ? shared : name;
}

} // namespace heddle::toolchain
