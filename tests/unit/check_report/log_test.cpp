// A finding's way from a process to the command.
#include "base/files.h"
#include "base/process.h"
#include "report/finding_file.h"
#include "report/finding_log.h"

#include <gmock/gmock.h>

#include <csignal>
#include <sys/resource.h>
#include <unistd.h>

namespace heddle::report {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Log : public testing::Test {
protected:
  std::vector<ProcessLog> read() const { return readProcessLogs(folder.path()); }
  fs::path file() const { return *fs::directory_iterator(folder.path()); }

  TemporaryFolder folder;
};

template <class Body> void inChild(const Body& body) {
  const pid_t child = fork();
  if (child == 0) {
    body();
    raise(SIGKILL);
  }
  waitFor(child);
}

TEST_F(Log, KeepsEveryField) {
  const auto code = reinterpret_cast<uint64_t>(&readProcessLogs);
  FindingLog log(folder.path());
  log.add({.kind = FindingKind::RaceShared,
           .severity = Severity::Warning,
           .rule = "same-value",
           .message = std::string("a\0\xff", 3),
           .locations = {{.label = "reads",
                          .lines = {{"a.cu", 3, 4}, {"b.cu", 5}},
                          .kernel = "k()",
                          .ptx = {"p", 9},
                          .instruction = "ld",
                          .thread = Dim3{4, 5, 6}}},
           .related = {{.stack = {code, 8}}},
           .notes = {"one", ""},
           .help = "fix"}) += 7;

  const LoggedFinding logged = read().at(0).findings.at(0);
  const Finding& finding = logged.finding;
  const Location& at = finding.locations.at(0);
  EXPECT_EQ(logged.count, 7U);
  EXPECT_EQ(std::tie(finding.kind, finding.severity, finding.rule, finding.message, finding.help),
            std::tuple(FindingKind::RaceShared, Severity::Warning, "same-value",
                       std::string("a\0\xff", 3), "fix"));
  EXPECT_EQ(finding.notes, (std::vector<std::string>{"one", ""}));
  EXPECT_EQ(std::tie(at.label, at.lines.at(0).column, at.lines.at(1).file, at.kernel, at.ptx.line,
                     at.instruction),
            std::tuple("reads", 4U, "b.cu", "k()", 9U, "ld"));
  EXPECT_TRUE(!at.block && at.thread == (Dim3{4, 5, 6}));
  EXPECT_EQ(finding.related.at(0).stack, (HostStack{code, 8}));
  ASSERT_EQ(logged.addresses.size(), 1U);
  EXPECT_EQ(logged.addresses.at(code).module, fs::read_symlink("/proc/self/exe"));
  EXPECT_LT(logged.addresses.at(code).offset, fs::file_size("/proc/self/exe"));
}

TEST_F(Log, CountsLastWhileTheFileGrows) {
  FindingLog log(folder.path());
  std::vector<std::atomic<uint64_t>*> counts(3000);
  for (auto& count : counts) count = &log.add({.message = std::string(1001, 'x')});
  for (size_t index = 0; index < counts.size(); ++index) *counts[index] += index + 1;
  const std::vector<LoggedFinding> findings = read().at(0).findings;
  ASSERT_EQ(findings.size(), counts.size());
  for (size_t index = 0; index < counts.size(); ++index)
    ASSERT_EQ(findings[index].count, index + 1);
}

TEST_F(Log, AKilledChildLeavesAFileOfItsOwn) {
  FindingLog log(folder.path());
  log.add({.rule = "parent"}) += 1;
  inChild([&] { log.add({.rule = "child"}) += 2; });
  std::map<std::string, uint64_t> counts;
  for (const ProcessLog& each : read()) {
    ASSERT_EQ(each.findings.size(), 1U);
    counts[each.findings[0].finding.rule] = each.findings[0].count;
  }
  EXPECT_EQ(counts, (std::map<std::string, uint64_t>{{"child", 2}, {"parent", 1}}));
}

TEST_F(Log, TellsOfLaunchesAndNotices) {
  FindingLog log(folder.path());
  for (const char* kernel : {"a", "b", "a"}) {
    log.beginLaunch(kernel, 10);
    log.endBlocks(4);
    log.notice("dropped");
  }
  const ProcessLog found = read().at(0);
  EXPECT_EQ(found.launches, (decltype(found.launches){{"a", 2}, {"b", 1}}));
  EXPECT_EQ(std::tie(found.kernel, found.blocks, found.endedBlocks), std::tuple("a", 10U, 4U));
  EXPECT_EQ(found.notices, std::vector<std::string>{"dropped"});
}

TEST_F(Log, AHalfWrittenRecordIsNotYetAFinding) {
  FindingLog log(folder.path());
  log.add({.rule = "whole"});
  const uintmax_t whole = fs::file_size(file());
  log.add({.rule = "torn"});
  for (uintmax_t size = fs::file_size(file()) - 1; size > 0; --size) {
    fs::resize_file(file(), size);
    const ProcessLog found = read().at(0);
    ASSERT_EQ(found.findings.size(), size >= whole ? 1U : 0U);
    ASSERT_EQ(found.problem, "");
  }
}

TEST_F(Log, DamageIsNeverFatal) {
  FindingLog(folder.path()).add({.rule = "r", .locations = {{.lines = {{"a.cu", 1}}}}});
  const fs::path path = file();
  const std::string sound = readFile(path).value_or("");
  std::vector<std::string> problems;
  for (size_t at = 0; at < sound.size(); ++at) {
    replaceFile(path, std::string(sound).replace(at, 1, "\x7f"));
    problems.push_back(read().at(0).problem);
  }
  EXPECT_THAT(problems.at(0), HasSubstr("damaged"));
  EXPECT_THAT(problems.at(offsetof(stored::Header, version)), HasSubstr("another version"));
}

TEST_F(Log, AFullDiskIsAdmitted) {
  testing::internal::CaptureStderr();
  inChild([&] {
    const rlimit limit = {1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    FindingLog log(folder.path());
    log.add({.message = "fits"});
    log.add({.message = "too much", .help = std::string(2000, 'x')}) += 1;
  });
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("heddle: error: too much"));
  const ProcessLog found = read().at(0);
  EXPECT_EQ(found.findings.size(), 1U);
  EXPECT_THAT(found.problem, HasSubstr("could not write all"));
}

TEST_F(Log, SoIsOneThatWasFullFromTheStart) {
  inChild([&] {
    close(STDERR_FILENO);
    signal(SIGXFSZ, SIG_IGN);
    const rlimit limit = {0, 0};
    setrlimit(RLIMIT_FSIZE, &limit);
    FindingLog(folder.path()).add({.message = "lost"}) += 1;
  });
  EXPECT_THAT(read().at(0).problem, HasSubstr("could not write it"));
}

} // namespace
} // namespace heddle::report
