// Reads activity files and adds them up.
#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "report/activity.h"
#include "report/activity_format.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <tuple>

namespace heddle::report {
namespace {

// A process that dies while it appends leaves a short header or row, which has counted nothing yet.
std::vector<Activity> parse(std::string_view bytes, Origin origin) {
  if (bytes.size() < sizeof(format::Header)) return {};
  const auto header = peek<format::Header>(bytes);
  const format::Header known;
  if (header.magic != known.magic) fail(ErrorKind::InvalidInput, "it is damaged");
  if (header.version != known.version) {
    fail(ErrorKind::InvalidInput, "it has version {} and this Heddle reads version {}",
         header.version, known.version);
  }
  if (header.origin != static_cast<uint32_t>(origin)) return {};
  bytes.remove_prefix(sizeof header);

  std::vector<Activity> rows;
  // Years' worth, and low enough that the files' sum does not overflow.
  uint64_t room = uint64_t{1} << 58;
  while (bytes.size() >= sizeof(format::Row)) {
    const auto row = peek<format::Row>(bytes);
    if (row.sizeWithName() > bytes.size()) break;
    if (row.kind > static_cast<uint32_t>(ActivityKind::Memset) ||
        std::max(row.calls, row.nanoseconds) > room) {
      fail(ErrorKind::InvalidInput, "it is damaged");
    }
    room -= std::max(row.calls, row.nanoseconds);
    if (row.calls > 0) {
      rows.push_back({.kind = static_cast<ActivityKind>(row.kind),
                      .name = std::string(bytes.substr(sizeof row, row.nameSize)),
                      .calls = row.calls,
                      .time = std::chrono::nanoseconds(row.nanoseconds),
                      .bytes = row.bytes});
    }
    bytes.remove_prefix(row.sizeWithName());
  }
  return rows;
}

std::vector<Activity> readRows(const std::filesystem::path& file, Origin origin) {
  try {
    const auto bytes = readFile(file);
    if (!bytes) fail(ErrorKind::System, "{}", std::strerror(errno));
    return parse(*bytes, origin);
  } catch (const Error& error) {
    logWarning(fmt::format("the summary leaves out {}: {}", file.native(), error.what()));
    return {};
  }
}

} // namespace

std::vector<Activity> mergeActivity(const std::filesystem::path& folder, Origin origin) {
  std::map<std::pair<ActivityKind, std::string>, Activity> totals;
  std::error_code error;
  for (const std::filesystem::path& file : findLogs(folder, format::extension, error)) {
    for (const Activity& row : readRows(file, origin)) {
      const auto [place, isNew] = totals.try_emplace({row.kind, row.name}, row);
      if (isNew) continue;
      place->second.calls += row.calls;
      place->second.time += row.time;
      place->second.bytes += row.bytes;
    }
  }
  if (error) {
    logWarning(fmt::format("the summary is incomplete: {}: {}", folder.native(), error.message()));
  }

  std::vector<Activity> rows;
  rows.reserve(totals.size());
  for (auto& [key, total] : totals) rows.push_back(std::move(total));
  std::ranges::sort(rows, [](const Activity& a, const Activity& b) {
    return std::tie(b.time, a.kind, a.name) < std::tie(a.time, b.kind, b.name);
  });
  return rows;
}

} // namespace heddle::report
