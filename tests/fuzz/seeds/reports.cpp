#include "base/files.h"
#include "fuzz/seeds.h"
#include "profile/log/encoding.h"
#include "profile/log/log_file.h"
#include "report/activity.h"
#include "report/finding_file.h"
#include "report/terms.h"

namespace heddle::fuzz {
namespace {

using namespace heddle::report;
using namespace heddle::profile::timeline;

/// The one file that `write` leaves in a folder.
template <class Write> std::string fileOf(const Write& write) {
  const TemporaryFolder folder;
  write(folder.path());
  return readFile(std::filesystem::directory_iterator(folder.path())->path()).value_or("");
}

std::string findings() {
  std::string bytes = bytesOf(stored::Header{.kernel = 1, .blocks = 4, .rank = 1});
  const auto add = [&](stored::RecordKind kind, const std::string& contents) {
    bytes += bytesOf(
        stored::Record{static_cast<uint16_t>(kind), 0, static_cast<uint32_t>(contents.size()), 3});
    bytes += contents;
    bytes.resize(alignUp(bytes.size(), 8));
  };
  const Location device{"reads", {{"a.cu", 3, 5}}, "k()", {"a.ptx", 9}, "ld", Dim3{1}, Dim3{2}};
  const Finding race{.kind = FindingKind::RaceGlobal,
                     .rule = "rule",
                     .message = "wrong",
                     .locations = {device, device},
                     .related = {{.label = "allocated", .stack = {7}}},
                     .notes = {"note"},
                     .help = "help"};
  add(stored::RecordKind::Kernel, "_Z1kv");
  add(stored::RecordKind::Finding, stored::encode({race, {{7, {"app", 1, 20}}}}));
  add(stored::RecordKind::Notice, "notice");
  add(stored::RecordKind::Unchecked, std::string("k") + '\0' + "no PTX");
  return bytes;
}

std::string figures() {
  KernelProfile kernel{.symbol = "_Z1kv",
                       .block = {256},
                       .occupancy = {.blocks = 8, .theoretical = 100, .limiter = "warps"},
                       .lines = {{.at = {"a.cu", 3}, .us = 5, .global = WarpPicture{true, 4, 3}}},
                       .us = 10,
                       .bottleneck = "DRAM",
                       .utilisations = {{"DRAM", 90}},
                       .advice = {{"uncoalesced", {"a.cu", 3}, "slow", "fix", 2}}};
  kernel.counters[Counter::GlobalLoadSectors] = 64;
  std::string bytes;
  encode(kernel, bytes);
  return bytes;
}

/// Laid out as readers/report.cpp takes it.
std::string profileLog(bool onGpu, char writer) {
  const std::vector<Touch> managed = {{4096, 8192, true}};
  const std::vector<Record> records = {
      record::Process{.devices = {"h100"}, .onGpu = onGpu, .job = 1, .rank = 0},
      record::Site{{7}, {{7, {"app", 1, 20}}}},
      record::Figures{figures()},
      record::Name{false, 1, "stream"},
      record::Host{.kind = Kind::Manage, .touches = managed},
      record::Host{.kind = Kind::PushRange, .text = "range"},
      record::Call{1, 0, 1, 0, 4096},
      record::Work{.kind = Kind::Copy,
                   .touches = {{1, 4097}, {9000, 13096, true}},
                   .transfer = Transfer{{.pageable = true}, {0}, 4096},
                   .point = 3,
                   .call = 1,
                   .site = 1,
                   .after = {1}},
      record::Join{2, {3}},
      record::Call{4, 0, 1},
      record::Work{.touches = managed, .figures = {0}, .point = 6, .call = 4, .after = {2, 4}},
      record::Join{5, {6}},
      record::Outcome{6, {1, 0, 10, 20}, managed, {0}},
      record::Host{.after = {5}},
      record::Host{.kind = Kind::HostUse, .touches = managed},
      record::Host{.kind = Kind::PopRange},
      record::Notice{{static_cast<char>(writer * 2 + (onGpu ? 1 : 0))}}};
  std::string bytes = fileOf([&](const std::filesystem::path& folder) {
    LogWriter log(folder);
    for (const Record& each : records) log.append(each);
  });
  bytes.erase(24, 4096 - 24);
  return bytes.substr(0, 24 + peek<uint64_t>(std::string_view(bytes).substr(16)));
}

} // namespace

std::vector<std::string> reportSeeds() {
  return {findings(),
          profileLog(false, 0),
          profileLog(true, 1),
          profileLog(false, 2),
          profileLog(false, 3),
          fileOf([](const std::filesystem::path& folder) {
            ActivityRecorder totals(folder);
            totals.record(ActivityKind::Kernel, "_Z1kv", std::chrono::seconds(1));
            totals.record(ActivityKind::Memset, "", std::chrono::seconds(2), 4096);
          }),
          fileOf([](const std::filesystem::path& folder) {
            leaveTerms(folder, {"/", true, parseSuppressions("version 1\n* file a.cu:12", "s")});
          })};
}

} // namespace heddle::fuzz
