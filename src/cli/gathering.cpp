#include "cli/gathering.h"

#include "base/error.h"
#include "cli/launcher.h"
#include "report/rank_text.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <sys/stat.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// For ranks that have yet to start, or that are about to fail in the same way.
constexpr auto patienceWithRanks = 2s;
constexpr auto patienceWithReporter = 60s;
constexpr auto nap = 20ms;

/// mpirun sends SIGCONT, a second later SIGTERM, and a second later SIGKILL.
volatile sig_atomic_t isBeingKilled = 0;

/// Every mark is a folder, since making one is atomic on any file system.
bool mark(const fs::path& path) { return mkdir(path.c_str(), S_IRWXU) == 0; }

bool isThere(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

std::string folderNameOf(const Rank& rank) { return fmt::format(".heddle-v1-{:016x}", rank.job); }

bool isKilling(int waitStatus) {
  return WIFSIGNALED(waitStatus) &&
         (WTERMSIG(waitStatus) == SIGTERM || WTERMSIG(waitStatus) == SIGKILL);
}

/// A rank's script may use Heddle several times, and each time has a folder. The count is kept in
/// one of Open MPI's, which lasts as long as the job.
unsigned countUse(const Rank& rank) {
  const fs::path session = environmentValue("PMIX_SERVER_TMPDIR");
  for (unsigned use = 0; !session.empty(); ++use)
    if (mark(session / fmt::format("{}-{}-{}", folderNameOf(rank), rank.number, use)) ||
        errno != EEXIST)
      return use;
  return 0;
}

size_t hashOf(const Gathering::ReportPaths& reports) {
  std::string paths;
  std::error_code ignored;
  for (const auto& path : reports)
    paths += (path ? fs::absolute(*path, ignored).native() : "") + '\0';
  return std::hash<std::string>()(paths);
}

/// Goes on in a child that mpirun's signals do not reach, so that the report's files are written.
void escapeKilling() {
  const pid_t child = fork();
  if (child == 0) setsid();
  if (child > 0) _exit(endLike(waitFor(child)));
}

std::string endingText(std::optional<int> status, bool several) {
  if (!status) return "had not ended when this report was made";
  if (!WIFSIGNALED(*status)) return fmt::format("exited with status {}", WEXITSTATUS(*status));
  return fmt::format("{} ended by signal {} ({})", several ? "were" : "was", WTERMSIG(*status),
                     strsignal(WTERMSIG(*status)));
}

} // namespace

Gathering::Gathering(const char* variable, const ReportPaths& reports) : rank_(thisRank()) {
  const std::string enclosing = environmentValue(variable);
  // Within a rank's own run, it is only nested.
  if (rank_ && enclosing.find(folderNameOf(*rank_)) != std::string::npos) rank_.reset();
  if (!rank_) {
    own_ = all_ = alone_.emplace(variable).path();
    return;
  }
  isEnclosed_ = !enclosing.empty() && isThere(enclosing);
  fs::path parent = isEnclosed_ ? enclosing : environmentValue(sharedFolderVariable);
  if (parent.empty())
    parent = rank_->countOnHost < rank_->count ? fs::current_path() : systemTemporaryFolder();
  join(fs::absolute(parent), reports);
  setenv(variable, own_.c_str(), 1);
  signal(SIGCONT, [](int) { isBeingKilled = 1; });
}

void Gathering::join(const fs::path& parent, const ReportPaths& reports) {
  all_ =
      parent / fmt::format("{}-{}-{:x}", folderNameOf(*rank_), countUse(*rank_), hashOf(reports));
  own_ = all_ / fmt::format("rank-{}", rank_->number);
  struct stat folder = {};
  const bool isMade = (mark(all_) || errno == EEXIST) && lstat(all_.c_str(), &folder) == 0;
  const bool isOwn = isMade && S_ISDIR(folder.st_mode) && folder.st_uid == geteuid();
  if (!isOwn || !mark(own_))
    fail(ErrorKind::System,
         "cannot gather the ranks' reports in {}: {}; name a folder that all hosts can write in "
         "with `mpirun -x {}=FOLDER`",
         all_.native(), isMade && !isOwn ? "it is not this user's folder" : std::strerror(errno),
         sharedFolderVariable);
}

Gathering::~Gathering() {
  if (!isReporter_) return;
  mark(all_ / "reported");
  if (isEnclosed_) return;
  // Under another name, ranks that are still running cannot add to it, nor claim it again.
  const fs::path spent = all_.native() + "-spent";
  std::error_code ignored;
  fs::remove_all(std::rename(all_.c_str(), spent.c_str()) == 0 ? spent : all_, ignored);
}

Gathering::Endings Gathering::readEndings() const {
  Endings endings;
  std::error_code error;
  for (fs::directory_iterator entry(all_, error), end; !error && entry != end;
       entry.increment(error)) {
    uint32_t rank = 0;
    int status = 0;
    const int parts =
        std::sscanf(entry->path().filename().c_str(), "rank-%u-ended-%d", &rank, &status);
    if (parts == 1) endings.try_emplace(rank);
    if (parts == 2) endings[rank] = status;
  }
  return endings;
}

bool Gathering::hasFailure() const {
  return std::ranges::any_of(endings_, [](auto& each) { return each.second.value_or(0) != 0; });
}

// Were this one to end first, mpirun would kill the reporter.
void Gathering::awaitReport() const {
  const auto deadline = Clock::now() + patienceWithReporter;
  while (isThere(all_) && !isThere(all_ / "reported") && Clock::now() < deadline)
    std::this_thread::sleep_for(nap);
}

bool Gathering::reports(int waitStatus) {
  if (!rank_) return true;
  mark(fmt::format("{}-ended-{}", own_.native(), waitStatus));
  for (const auto deadline = Clock::now() + patienceWithRanks;; std::this_thread::sleep_for(nap)) {
    endings_ = readEndings();
    const auto ended =
        std::ranges::count_if(endings_, [](auto& each) { return each.second.has_value(); });
    if (ended == rank_->count || isThere(all_ / "claimed") || !isThere(all_)) break;
    if (!hasFailure() && ended < std::ssize(endings_)) return false;
    if (isBeingKilled != 0 || isKilling(waitStatus) || Clock::now() > deadline) break;
  }
  isReporter_ = mark(all_ / "claimed");
  if (hasFailure()) isReporter_ ? escapeKilling() : awaitReport();
  return isReporter_;
}

std::vector<std::string> Gathering::notices() const {
  if (!rank_) return {};
  std::map<std::optional<int>, std::set<uint32_t>> byEnding;
  std::set<uint32_t> missing;
  for (uint32_t rank = 0; rank < rank_->count; ++rank) {
    const auto ending = endings_.find(rank);
    if (ending == endings_.end())
      missing.insert(rank);
    else if (ending->second != 0)
      byEnding[ending->second].insert(rank);
  }
  std::vector<std::string> notices;
  notices.reserve(byEnding.size() + 1);
  for (const auto& [status, ranks] : byEnding)
    notices.push_back(report::ranksText(ranks) + ' ' + endingText(status, ranks.size() > 1));
  if (!missing.empty())
    notices.push_back(
        fmt::format("this report lacks {}, which did not come to {}; start every rank through "
                    "heddle, with the same report files, in a "
                    "folder that all hosts share, or name one with `mpirun -x {}=FOLDER`",
                    report::ranksText(missing), all_.parent_path().native(), sharedFolderVariable));
  return notices;
}

int Gathering::waitStatus(int own) const {
  int worst = own;
  for (const auto& [rank, status] : endings_)
    if (status.value_or(0) != 0 && (worst == 0 || (isKilling(worst) && !isKilling(*status))))
      worst = *status;
  return worst;
}

} // namespace heddle::cli
