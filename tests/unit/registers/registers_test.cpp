#include "base/files.h"
#include "base/unseen_process.h"
#include "machine/register_limit.h"
#include "profile/assembler/kernel_text.h"
#include "ptx/assembly.h"
#include "ptx/image.h"

#include <gmock/gmock.h>

#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>
#include <thread>

namespace heddle::profile {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class UnseenProcess : public testing::Test {
protected:
  Ending run(const std::string& script, std::chrono::milliseconds limit = 10min) {
    return runUnseen({"/bin/sh", "-c", script}, folder.path() / "log", limit);
  }
  std::string said() const { return readFile(folder.path() / "log").value_or(""); }

  TemporaryFolder folder;
};

TEST_F(UnseenProcess, GivesTheOutputAndTheEnding) {
  EXPECT_EQ(run("echo out; echo error >&2"), Ending::Succeeded);
  EXPECT_EQ(said(), "out\nerror\n");
  EXPECT_EQ(run("exit 3"), Ending::Failed);
  EXPECT_EQ(run("kill -9 $$"), Ending::Failed);
  EXPECT_EQ(run("exec sleep 1000", 20ms), Ending::TimedOut);
  EXPECT_EQ(runUnseen({folder.path() / "missing"}, folder.path() / "log", 10min), Ending::Failed);
}

TEST_F(UnseenProcess, TheProgramHearsOfNoChild) {
  static std::atomic<int> signals, reaped;
  std::signal(SIGCHLD, [](int) { ++signals; });
  {
    const std::jthread reaper([](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(100us))
        if (waitpid(-1, nullptr, WNOHANG) != -1) ++reaped;
    });
    EXPECT_EQ(run("sleep 0.05"), Ending::Succeeded);
  }
  EXPECT_EQ(signals, 0);
  EXPECT_EQ(reaped, 0);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);

  std::signal(SIGCHLD, SIG_IGN); // Which would make the kernel discard an ordinary child's status.
  EXPECT_EQ(run("exit 0"), Ending::Succeeded);
  EXPECT_EQ(run("exit 1"), Ending::Failed);
  std::signal(SIGCHLD, SIG_DFL);
}

TEST_F(UnseenProcess, TheProgramKeepsItsHandlers) {
  static std::atomic<int> signals;
  std::signal(SIGUSR1, [](int) { ++signals; });
  EXPECT_EQ(run("exit 0"), Ending::Succeeded);
  std::raise(SIGUSR1);
  EXPECT_EQ(signals, 1);
  std::signal(SIGUSR1, SIG_DFL);
}

TEST_F(UnseenProcess, TheToolGetsNeitherTheLoaderNorTheProgramsFiles) {
  setenv("LD_AUDIT", "loader.so", 1);
  const int file = open("/dev/null", O_RDONLY);
  EXPECT_EQ(run(fmt::format("echo \"[$LD_AUDIT]\"; test ! -e /proc/$$/fd/{}", file)),
            Ending::Succeeded);
  EXPECT_EQ(said(), "[]\n");
  EXPECT_EQ(close(file), 0);
  unsetenv("LD_AUDIT");
}

std::shared_ptr<const ptx::Program> programOf(const std::string& declarations,
                                              std::optional<uint32_t> maxRegisters = {}) {
  const std::string text =
      "// .target sm_50\n.version 8.0\n.target sm_90a\n.address_size 64\n" + declarations;
  return ptx::loadProgram(
      {.data = text.data(), .size = text.size(), .name = "test", .maxRegisters = maxRegisters}, 90);
}

TEST(KernelText, HasOnlyTheFunctionsThatTheKernelCanReach) {
  const auto program = programOf(R"(
    .func deep() { ret; }
    .func called() { call deep; ret; }
    .func in_table() { ret; }
    .func only_in_a_comment() { ret; }
    .global .u64 table[1] = {in_table};
    .entry other() { call only_in_a_comment; ret; }
    .entry wanted() { call called; /* only_in_a_comment */ ret; })");
  const std::string text = textFor(program->function("wanted"));
  for (const char* kept : {"deep()", "called()", "in_table()", "table[1]", "wanted()"})
    EXPECT_THAT(text, HasSubstr(kept));
  for (const char* dropped : {"other()", "only_in_a_comment()"})
    EXPECT_THAT(text, Not(HasSubstr(dropped)));
  EXPECT_EQ(targetIn(text), "sm_90a");
}

TEST(Assembly, TakesOnlyTheOptionsThatBearOnRegisters) {
  const ptx::Assembly assembly("-v  -maxrregcount=40 -o out.cubin -O1 --fmad false -g ");
  EXPECT_EQ(assembly.maxRegisters, 40U);
  EXPECT_THAT(assembly.flags, ElementsAre("--opt-level=1", "--fmad=false", "--device-debug"));
  EXPECT_EQ(ptx::Assembly("--maxrregcount 72").maxRegisters, 72U);
  EXPECT_EQ(ptx::Assembly("-maxrregcount").maxRegisters, std::nullopt);
}

TEST(RegisterLimit, FollowsBoundsThenTheFlag) {
  const auto limit = [](const std::string& directives, std::optional<uint32_t> flag = {},
                        uint32_t threads = 1) {
    const auto program = programOf(".entry k() " + directives + " { ret; }", flag);
    return machine::registerLimit(program->function("k"), models::findModel("h100"), threads);
  };
  EXPECT_EQ(limit(""), 255U);
  EXPECT_EQ(limit("", {}, 1024), 64U);
  EXPECT_EQ(limit("", 40), 40U);
  EXPECT_EQ(limit(".maxnreg 56", 40), 56U);
  EXPECT_EQ(limit(".maxntid 128", 40), 255U);
  EXPECT_EQ(limit(".reqntid 32, 12"), 168U);
  EXPECT_EQ(limit(".maxntid 256 .minnctapersm 6"), 40U);
  EXPECT_EQ(limit(".maxntid 512 .minnctapersm 9"), 128U);
}

} // namespace
} // namespace heddle::profile
