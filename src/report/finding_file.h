// The file in which a process leaves its findings: a header, then records, each followed by its
// contents and padding. The byte order is the host's, since the file lasts for one run.
#pragma once

#include "base/bits.h"
#include "report/code_address.h"
#include "report/finding.h"

#include <array>
#include <filesystem>
#include <string_view>

namespace heddle::report {

class Archive;
void fields(Archive& pass, Location& at);
void fields(Archive& pass, Finding& finding);

/// A test runner takes findings as the program goes, to show each with its test. The next
/// occurrence of one that is no longer open is logged afresh.
enum class Standing : uint8_t { Open, PassedOver, Claimed };

struct LoggedFinding {
  Finding finding;
  std::map<uint64_t, CodeAddress> addresses; ///< Of its stacks.
  uint64_t count = 0;
  Standing standing = Standing::Open;
  uint64_t offset = 0; ///< Of its record.
};

/// With the modules of this process that its stacks run through.
LoggedFinding toLog(const Finding& finding);

/// A kernel that ran on a real GPU with no checks.
struct UncheckedKernel {
  std::string name, reason; ///< The name is mangled.
  uint64_t launches = 0;
};

/// What one process has said so far.
struct ProcessLog {
  std::filesystem::path file;
  std::vector<LoggedFinding> findings;
  std::vector<std::string> notices;
  std::vector<std::pair<std::string, uint64_t>> launches; ///< By mangled kernel.
  std::vector<UncheckedKernel> unchecked;
  std::optional<uint32_t> rank; ///< In an MPI job.
  std::string problem;          ///< Why findings are missing, if any are.
  bool isOfReplays = false;     ///< The command wrote it, and not one of the program's processes.

  // The latest launch.
  std::string kernel;
  uint64_t blocks = 0, endedBlocks = 0;
  int64_t startTime = 0;
};

/// Of every process that wrote into `folder` or a folder inside it. They may still be running.
std::vector<ProcessLog> readProcessLogs(const std::filesystem::path& folder);

/// Gives this standing to all of the log's findings, in its file. Throws Error{System}.
void setStanding(const ProcessLog& log, Standing standing);

namespace stored {

constexpr std::string_view extension = ".findings";
constexpr std::string_view replayFolder = "replays";

struct Header {
  std::array<char, 8> magic = {"HeddleF"};
  uint32_t version = 2;
  uint32_t full = 0; ///< Set once a record could not be written.
  // The latest launch.
  uint64_t kernel = 0; ///< Counts the kernel records from 1.
  uint64_t blocks = 0, endedBlocks = 0;
  int64_t startTime = 0; ///< On the steady clock.

  int64_t rank = -1; ///< In an MPI job.
};

enum class RecordKind : uint8_t { Finding, Notice, Kernel, Unchecked };

struct Record {
  uint16_t kind = 0, standing = 0;
  uint32_t size = 0;
  uint64_t count = 0;

  uint64_t sizeWithContents() const { return sizeof(Record) + alignUp(size, alignof(Record)); }
};

static_assert(sizeof(Header) % alignof(Record) == 0);

/// The contents of a finding's record.
std::string encode(LoggedFinding finding);

} // namespace stored
} // namespace heddle::report
