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
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/// glibc's other name for `clone`. ThreadSanitizer takes that one for a fork, and in the borrowed
/// memory would leave the program with no signals.
extern "C" int plainClone(int (*)(void*), void* stack, int flags, void* argument, ...) noexcept
    asm("__clone");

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

/// Not by `sigaction`: ThreadSanitizer's keeps the program's handlers in the borrowed memory.
void restoreDefault(int signal, unsigned long flags = 0) {
  const struct {
    sighandler_t handler;
    unsigned long flags, restorer, mask;
  } action{SIG_DFL, flags, 0, 0};
  syscall(SYS_rt_sigaction, signal, &action, nullptr, sizeof action.mask);
}

int becomeTool(void* argument) {
  const Plan& plan = *static_cast<Plan*>(argument);
  if (!diesWithParent(plan)) return 1;
  // The program's handlers must not run here, between unblocking and `exec`.
  for (int number = 1; number < NSIG; ++number) restoreDefault(number);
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
  restoreDefault(SIGCHLD, SA_NOCLDSTOP);
  plan.parent = getpid();
  const pid_t tool =
      plainClone(becomeTool, plan.toolStack, CLONE_VM | CLONE_VFORK | SIGCHLD, &plan);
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
  const pid_t keeper = plainClone(
      [](void* argument) { return static_cast<int>(keep(*static_cast<Plan*>(argument))); },
      stacks.data() + stacks.size(), CLONE_VM | CLONE_VFORK, &plan);
  int status = 0;
  if (keeper < 0 || waitpid(keeper, &status, __WALL) != keeper || !WIFEXITED(status))
    return Ending::Failed;
  return static_cast<Ending>(WEXITSTATUS(status));
}

} // namespace heddle
