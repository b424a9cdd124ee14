// The `heddle` program.
#include "base/error.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/executable.h"
#include "cli/installation.h"
#include "cli/launcher.h"
#include "cli/supervisor.h"
#include "loader/names.h"
#include "toolchain/cc/cc.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace heddle::cli {
namespace {

int execute(const ShowText& request) {
  std::fputs(request.text.c_str(), stdout);
  return 0;
}

} // namespace

int start(const Command& words) {
  leaveEnclosingRun(words);
  watchChildren();
  // Its flags are nvcc's, which follow other rules. Some tools need a compiler in one word.
  if (loader::fileName(words[0]) == "heddle-cc")
    return toolchain::runCc({words.begin() + 1, words.end()});
  if (words.size() > 1 && words[1] == "cc")
    return toolchain::runCc({words.begin() + 2, words.end()});
  const Request request = parseArguments(adoptLaunchersSettings({words.begin() + 1, words.end()}));
  const int status = std::visit([](const auto& options) { return execute(options); }, request);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    fail(ErrorKind::System, "cannot write the output: {}", std::strerror(errno));
  }
  return status;
}

} // namespace heddle::cli

int main(int count, char** words) {
  try {
    return heddle::cli::start({words, words + count});
  } catch (const heddle::cli::CannotExecute& error) {
    heddle::logError(error.what());
    return error.status();
  } catch (const std::bad_alloc&) {
    heddle::logError("this machine has too little memory for that");
    return heddle::loader::failureStatus;
  } catch (const std::exception& error) {
    heddle::logError(error.what());
    return heddle::loader::failureStatus;
  }
}
