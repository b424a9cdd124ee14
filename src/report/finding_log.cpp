#include "report/finding_log.h"

#include "base/error.h"
#include "base/log.h"
#include "base/ranks.h"
#include "report/finding_file.h"
#include "report/mapped_log.h"

#include <cerrno>
#include <chrono>
#include <deque>
#include <set>

namespace heddle::report {
namespace {

using Count = std::atomic<uint64_t>;
static_assert(sizeof(Count) == sizeof(stored::Record::count) && Count::is_always_lock_free);

/// A fault handler interrupts code that may be about to read `errno`.
struct KeptErrno {
  int value = errno;
  ~KeptErrno() { errno = value; }
};

stored::Header firstHeader() {
  stored::Header header;
  if (const std::optional<Rank> rank = thisRank()) header.rank = rank->number;
  return header;
}

void print(const Finding& finding) {
  std::string text = finding.message;
  for (const Location& location : finding.locations)
    if (!location.lines.empty())
      text += fmt::format("\n  {}:{}: {}", location.lines[0].file, location.lines[0].line,
                          location.label);
  (finding.severity == Severity::Error ? logError : logWarning)(text);
}

} // namespace

struct FindingLog::State {
  struct Kernel {
    uint64_t number;
    Count* launches;
  };

  // The file is made at once, to show that this process used CUDA.
  explicit State(const std::filesystem::path& folder)
      : file(folder, stored::extension, bytesOf(firstHeader())) {
    tryTo([&] { header = reinterpret_cast<stored::Header*>(file.header()); });
  }

  template <class Write> void tryTo(const Write& write) {
    if (failed) return;
    try {
      write();
    } catch (const Error& error) {
      failed = true;
      header->full = 1;
      logWarning(fmt::format("{}; this process's findings will be missing from the report, and "
                             "are printed here in short",
                             error.what()));
    }
  }

  Count& append(stored::RecordKind kind, std::string_view contents) {
    const stored::Record record{.kind = static_cast<uint16_t>(kind),
                                .size = static_cast<uint32_t>(contents.size())};
    std::string bytes = bytesOf(record).append(contents);
    bytes.resize(record.sizeWithContents());
    char* mapped = nullptr;
    tryTo([&] { mapped = file.append(bytes); });
    if (!mapped) mapped = reinterpret_cast<char*>(&spareRecords.emplace_back());
    return *reinterpret_cast<Count*>(mapped + offsetof(stored::Record, count));
  }

  stored::Header spareHeader;
  stored::Header* header = &spareHeader;
  std::mutex mutex;
  MappedLog file;
  bool failed = false;
  std::deque<stored::Record> spareRecords;
  std::set<std::string, std::less<>> notices;
  std::map<std::string, Kernel, std::less<>> kernels;
  std::map<std::string, Count*> unchecked; ///< By the record's contents.
};

FindingLog::FindingLog(const std::filesystem::path& folder)
    : state_(std::make_unique<State>(folder)) {}

FindingLog::~FindingLog() = default;

Count& FindingLog::add(const Finding& finding) {
  const KeptErrno kept;
  return addLogged(toLog(finding));
}

Count& FindingLog::addLogged(const LoggedFinding& logged) {
  const std::string contents = stored::encode(logged);
  const std::lock_guard lock(state_->mutex);
  Count& count = state_->append(stored::RecordKind::Finding, contents);
  if (state_->failed) print(logged.finding);
  return count;
}

bool FindingLog::isOpen(Count& count) {
  char* const start = reinterpret_cast<char*>(&count) - offsetof(stored::Record, count);
  const std::atomic_ref standing(reinterpret_cast<stored::Record*>(start)->standing);
  return static_cast<Standing>(standing.load()) == Standing::Open;
}

void FindingLog::notice(std::string_view text) {
  const KeptErrno kept;
  const std::lock_guard lock(state_->mutex);
  if (!state_->notices.emplace(text).second) return;
  state_->append(stored::RecordKind::Notice, text);
  if (state_->failed) logNote(text);
}

void FindingLog::beginLaunch(std::string_view mangledKernel, uint64_t blocks) {
  const std::lock_guard lock(state_->mutex);
  auto kernel = state_->kernels.find(mangledKernel);
  if (kernel == state_->kernels.end()) {
    const State::Kernel added{state_->kernels.size() + 1,
                              &state_->append(stored::RecordKind::Kernel, mangledKernel)};
    kernel = state_->kernels.emplace(mangledKernel, added).first;
  }
  kernel->second.launches->fetch_add(1, std::memory_order_relaxed);
  stored::Header& header = *state_->header;
  header.kernel = kernel->second.number;
  header.blocks = blocks;
  header.startTime = std::chrono::steady_clock::now().time_since_epoch().count();
  std::atomic_ref(header.endedBlocks).store(0, std::memory_order_relaxed);
}

void FindingLog::endBlocks(uint64_t count) {
  std::atomic_ref(state_->header->endedBlocks).fetch_add(count, std::memory_order_relaxed);
}

void FindingLog::unchecked(std::string_view mangledKernel, std::string_view reason) {
  const std::string contents = fmt::format("{}{}{}", mangledKernel, '\0', reason);
  const std::lock_guard lock(state_->mutex);
  Count*& launches = state_->unchecked[contents];
  if (!launches) launches = &state_->append(stored::RecordKind::Unchecked, contents);
  launches->fetch_add(1, std::memory_order_relaxed);
}

} // namespace heddle::report
