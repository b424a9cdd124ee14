// A child that is cloned with no exit signal is hidden from `wait`, but only until it calls `exec`.
// So such a child, the keeper, starts the tool as its own and waits for it. Both borrow this
// thread's memory while it is suspended, as after `vfork`, and so make only system calls.
#include "base/unseen_process.h"

#include <fmt/core.h>

#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace heddle {
namespace {

constexpr size_t stackBytes = 128 << 10;

struct Plan {
  char** arguments;
  char** environment;
  const char* log;
  timespec limit;
  char* toolStack;
  pid_t parent;
};

bool diesWithParent(const Plan& plan) {
  return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == plan.parent;
}

int becomeTool(void* argument) {
  const Plan& plan = *static_cast<Plan*>(argument);
  if (!diesWithParent(plan)) return 1;
  // The program's handlers must not run here, between unblocking and `exec`.
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execve(plan.arguments[0], plan.arguments, plan.environment);
  return 1;
}

bool replaceStreams(const char* log) {
  closefrom(STDIN_FILENO);
  return open("/dev/null", O_RDONLY) == STDIN_FILENO &&
         open(log, O_WRONLY | O_CREAT | O_TRUNC, 0600) == STDOUT_FILENO &&
         dup(STDOUT_FILENO) == STDERR_FILENO;
}

Ending keep(Plan& plan) {
  if (!diesWithParent(plan) || !replaceStreams(plan.log)) return Ending::Failed;
  struct sigaction onlyEndings = {};
  onlyEndings.sa_flags = SA_NOCLDSTOP;
  sigaction(SIGCHLD, &onlyEndings, nullptr);
  plan.parent = getpid();
  const pid_t tool = clone(becomeTool, plan.toolStack, CLONE_VM | CLONE_VFORK | SIGCHLD, &plan);
  if (tool < 0) return Ending::Failed;

  sigset_t ended;
  sigemptyset(&ended);
  sigaddset(&ended, SIGCHLD);
  int signal = 0;
  do {
    signal = sigtimedwait(&ended, nullptr, &plan.limit);
  } while (signal < 0 && errno == EINTR);
  if (signal < 0) kill(tool, SIGKILL);
  int status = 1;
  waitpid(tool, &status, 0);
  if (signal < 0) return Ending::TimedOut;
  return status == 0 ? Ending::Succeeded : Ending::Failed;
}

/// The keeper inherits both: it runs no handler of the program's, and is never cancelled.
class Undisturbed {
public:
  Undisturbed() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask_);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState_);
  }
  Undisturbed(const Undisturbed&) = delete;
  Undisturbed& operator=(const Undisturbed&) = delete;
  ~Undisturbed() {
    pthread_setcancelstate(cancelState_, nullptr);
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

private:
  sigset_t mask_{};
  int cancelState_ = 0;
};

} // namespace

Ending runUnseen(const Command& command, const std::filesystem::path& log,
                 std::chrono::milliseconds limit) {
  Command variables{"TMPDIR=" + log.parent_path().native()};
  for (const char* name : {"PATH", "HOME", "LD_LIBRARY_PATH"})
    if (const std::string value = environmentValue(name); !value.empty())
      variables.push_back(fmt::format("{}={}", name, value));
  std::vector<char*> arguments = argumentVector(command), environment = argumentVector(variables);
  std::vector<char> stacks(2 * stackBytes);
  Plan plan{.arguments = arguments.data(),
            .environment = environment.data(),
            .log = log.c_str(),
            .limit = {limit.count() / 1000, limit.count() % 1000 * 1'000'000},
            .toolStack = stacks.data() + stackBytes,
            .parent = getpid()};

  const Undisturbed undisturbed;
  const pid_t keeper =
      clone([](void* argument) { return static_cast<int>(keep(*static_cast<Plan*>(argument))); },
            stacks.data() + stacks.size(), CLONE_VM | CLONE_VFORK, &plan);
  int status = 0;
  if (keeper < 0 || waitpid(keeper, &status, __WALL) != keeper || !WIFEXITED(status))
    return Ending::Failed;
  return static_cast<Ending>(WEXITSTATUS(status));
}

} // namespace heddle
