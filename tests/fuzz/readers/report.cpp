#include "base/files.h"
#include "fuzz/readers.h"
#include "profile/read_profile.h"
#include "report/check_writers.h"
#include "report/profile_html.h"
#include "report/profile_writers.h"
#include "report/summary.h"
#include "report/terms.h"

#include <fstream>

namespace heddle {
namespace {

using namespace heddle::report;
namespace fs = std::filesystem;

/// A folder that holds one file, for as long as this lives.
class Folder {
public:
  Folder(std::string_view name, std::string_view contents) : file_(path() / name) {
    std::ofstream(file_, std::ios::binary) << contents;
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::remove(file_.c_str()); }

  static const fs::path& path() {
    static const TemporaryFolder folder;
    return folder.path();
  }

private:
  fs::path file_;
};

PlaceFinder placeFinder() {
  return PlaceFinder([](const CodeAddress& at) {
    return std::vector<Frame>{{{"a.cu", static_cast<uint32_t>(at.offset)}, "f()", at.module}};
  });
}

void readFindings(std::string_view input) {
  const Folder folder("1.findings", input);
  const std::vector<ProcessLog> logs = readProcessLogs(Folder::path());
  PlaceFinder places = placeFinder();
  const CheckReport report = mergeFindings(logs, {}, {}, places);
  const CheckedRun run{.command = {"./app"}};
  checkText(report, run, false);
  checkJson(report, run);
  checkSarif(report, run);
  if (!logs[0].problem.empty()) fail(ErrorKind::InvalidInput, "{}", logs[0].problem);
}

/// The input lacks the padding after the header, which would soak up most mutations. Its last byte
/// chooses a writer, and whether a real GPU ran the program.
void readProfileLog(std::string_view input) {
  constexpr size_t headerBytes = 24, pageBytes = 4096;
  std::string bytes(input);
  if (bytes.size() >= headerBytes) bytes.insert(headerBytes, pageBytes - headerBytes, '\0');
  const auto choice = static_cast<uint8_t>(input.back());
  const Folder folder("1.profile", bytes);
  PlaceFinder places = placeFinder();
  const Profile profile = profile::readProfile({.folder = Folder::path(), .devices = {"h100"}},
                                               places, choice % 2 != 0 ? "GPU" : "");
  switch (choice / 2 % 4) {
  case 0: profileText(profile, {.details = true}); break;
  case 1: profileJson(profile, std::nullopt); break;
  case 2: profileTrace(profile); break;
  default: profileHtml(profile);
  }
  for (const std::string& notice : profile.notices)
    if (notice.starts_with("the profile lacks some")) fail(ErrorKind::InvalidInput, "{}", notice);
}

/// Compares it, both ways, with a run in which every figure is doubled.
void readBaseline(std::string_view input) {
  const Baseline one = parseBaseline(input, "input");
  Baseline other = one;
  const auto raise = [](Totals& totals) {
    for (auto& [key, value] : totals.values) value *= 2;
  };
  for (BaselineDevice& device : other.devices)
    for (auto* works : {&device.kernels, &device.transfers})
      for (BaselineWork& work : *works) {
        raise(work.totals);
        for (BaselineLine& line : work.lines) raise(line.totals);
      }
  comparisonText(compare(one, other, "input", 5), "/", false);
  comparisonText(compare(other, one, "input", 5), "/", false);
}

void readTerms(std::string_view input) {
  const Folder folder("terms", input);
  const Place place{.frames = {{{"a.cu", 12}, "f()"}}};
  for (const Suppression& entry : findTerms(Folder::path()).suppressions)
    entry.matches({}, {&place, 1});
}

} // namespace

void fuzz::report(std::string_view input) {
  if (input.starts_with("HeddleF")) return readFindings(input);
  if (input.starts_with("HeddleP")) return readProfileLog(input);
  if (input.starts_with("Heddle's")) return readTerms(input);
  if (!input.starts_with("HeddleA")) return readBaseline(input);
  const Folder folder("1.activity", input);
  summaryTable(mergeActivity(Folder::path()));
}

} // namespace heddle
