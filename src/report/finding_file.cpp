#include "report/finding_file.h"

#include "base/error.h"
#include "base/files.h"
#include "report/archive.h"
#include "report/mapped_log.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

namespace heddle::report {

static void fields(Archive& pass, SourceLine& line) { pass(line.file, line.line, line.column); }

void fields(Archive& pass, Location& at) {
  pass(at.label, at.lines, at.kernel, at.ptx, at.instruction, at.block, at.thread, at.stack);
}

void fields(Archive& pass, Finding& finding) {
  pass(finding.kind, finding.severity, finding.rule, finding.message, finding.locations,
       finding.related, finding.notes, finding.help);
  if (finding.kind > FindingKind::Fault || finding.severity > Severity::Warning) failAsDamaged();
}

namespace {

void readRecord(const stored::Record& record, uint64_t offset, std::string_view contents,
                ProcessLog& log) {
  if (record.kind > static_cast<uint16_t>(stored::RecordKind::Unchecked) ||
      record.standing > static_cast<uint16_t>(Standing::Claimed))
    failAsDamaged();
  switch (static_cast<stored::RecordKind>(record.kind)) {
  case stored::RecordKind::Notice: log.notices.emplace_back(contents); break;
  case stored::RecordKind::Kernel: log.launches.emplace_back(contents, record.count); break;
  case stored::RecordKind::Unchecked: {
    const size_t end = contents.find('\0');
    if (end == std::string_view::npos) failAsDamaged();
    log.unchecked.push_back({std::string(contents.substr(0, end)),
                             std::string(contents.substr(end + 1)), record.count});
    break;
  }
  case stored::RecordKind::Finding:
    // The process may have died before it counted the first. Only a failed call is ever taken back.
    LoggedFinding logged{.count = std::max<uint64_t>(record.count, 1),
                         .standing = static_cast<Standing>(record.standing),
                         .offset = offset};
    Archive{contents}(logged.finding, logged.addresses);
    if (record.count > 0 || logged.finding.kind != FindingKind::Api)
      log.findings.push_back(std::move(logged));
  }
}

// A process that is appending, or died while it did, leaves a short header or record.
void parse(std::string_view bytes, ProcessLog& log) {
  // On a full disk it could make the file, but has no header in which to say so.
  if (bytes.empty()) fail(ErrorKind::System, "the process could not write it");
  if (bytes.size() < sizeof(stored::Header)) return;
  const size_t total = bytes.size();
  const auto header = peek<stored::Header>(bytes);
  const stored::Header known;
  if (header.magic != known.magic) failAsDamaged();
  if (header.version != known.version)
    fail(ErrorKind::InvalidInput, "another version of Heddle wrote it, in format {} and not {}",
         header.version, known.version);
  if (header.rank >= 0) log.rank = header.rank;
  for (bytes.remove_prefix(sizeof header); bytes.size() >= sizeof(stored::Record);) {
    const auto record = peek<stored::Record>(bytes);
    if (record.sizeWithContents() > bytes.size()) break;
    readRecord(record, total - bytes.size(), bytes.substr(sizeof record, record.size), log);
    bytes.remove_prefix(record.sizeWithContents());
  }
  if (header.kernel - 1 < log.launches.size()) log.kernel = log.launches[header.kernel - 1].first;
  log.blocks = header.blocks;
  log.endedBlocks = std::min(header.endedBlocks, header.blocks);
  log.startTime = header.startTime;
  if (header.full) fail(ErrorKind::System, "the process could not write all of it");
}

} // namespace

LoggedFinding toLog(const Finding& finding) {
  std::vector<uint64_t> addresses;
  for (const auto* list : {&finding.locations, &finding.related})
    for (const Location& location : *list)
      addresses.insert(addresses.end(), location.stack.begin(), location.stack.end());
  return {finding, findModules(addresses)};
}

std::string stored::encode(LoggedFinding finding) {
  std::string bytes;
  Archive{bytes}(finding.finding, finding.addresses);
  return bytes;
}

std::vector<ProcessLog> readProcessLogs(const std::filesystem::path& folder) {
  const auto describe = [](const std::filesystem::path& path, std::string_view reason) {
    return fmt::format("findings may be missing from {}: {}", path.native(), reason);
  };
  std::vector<ProcessLog> logs;
  std::error_code error;
  for (const std::filesystem::path& file : findLogs(folder, stored::extension, error)) {
    ProcessLog& log = logs.emplace_back();
    log.file = file;
    log.isOfReplays = file.parent_path().filename() == stored::replayFolder;
    try {
      const auto bytes = readFile(file);
      if (!bytes) fail(ErrorKind::System, "{}", std::strerror(errno));
      parse(*bytes, log);
    } catch (const Error& failure) {
      log.problem = describe(file, failure.what());
    }
  }
  if (error) logs.push_back({.problem = describe(folder, error.message())});
  return logs;
}

// The process sees the change through its mapping of the file.
void setStanding(const ProcessLog& log, Standing standing) {
  if (log.findings.empty()) return;
  const auto value = static_cast<uint16_t>(standing);
  const int descriptor = open(log.file.c_str(), O_WRONLY | O_CLOEXEC);
  const bool written =
      descriptor >= 0 && std::ranges::all_of(log.findings, [&](const LoggedFinding& logged) {
        const auto at = static_cast<off_t>(logged.offset + offsetof(stored::Record, standing));
        return pwrite(descriptor, &value, sizeof value, at) == sizeof value;
      });
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (!written)
    fail(ErrorKind::System, "cannot write {}: {}", log.file.native(), std::strerror(error));
}

} // namespace heddle::report
