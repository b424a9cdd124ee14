#include "profile/log/log_file.h"

#include "base/files.h"
#include "base/log.h"
#include "profile/log/encoding.h"
#include "report/archive.h"

#include <atomic>
#include <cerrno>
#include <cstring>
#include <sys/mman.h>

namespace heddle::profile::timeline {
namespace {

constexpr size_t pageBytes = 4096;

struct Header {
  std::array<char, 8> magic = {"HeddleP"};
  uint32_t version = 3;
  uint32_t full = 0;  ///< Set once a record could not be written.
  uint64_t bytes = 0; ///< Of whole records.
};

std::string pageOf(std::string bytes) {
  bytes.resize(pageBytes);
  return bytes;
}

} // namespace

LogWriter::LogWriter(const std::filesystem::path& folder)
    : file_(folder, logExtension, pageOf(report::bytesOf(Header()))) {}

void LogWriter::append(Record record) {
  if (failed_) return;
  encoded_.clear();
  encode(record, encoded_);
  try {
    if (header_ == nullptr) header_ = file_.header();
    write(encoded_);
    std::atomic_ref(reinterpret_cast<Header*>(header_)->bytes)
        .store(written_, std::memory_order_release);
  } catch (const Error& error) {
    failed_ = true;
    if (header_ != nullptr) reinterpret_cast<Header*>(header_)->full = 1;
    logWarning(fmt::format("{}; the profile will be incomplete", error.what()));
  }
}

// System calls are made for each page, and not for each record.
void LogWriter::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t used = written_ % pageBytes;
    if (used == 0) {
      if (page_ != nullptr) madvise(page_, pageBytes, MADV_DONTNEED);
      page_ = file_.append(pageOf({}));
    }
    const size_t count = bytes.copy(page_ + used, pageBytes - used);
    bytes.remove_prefix(count);
    written_ += count;
  }
}

void readLog(const std::filesystem::path& file, const std::function<void(Record&)>& take) {
  const auto contents = readFile(file);
  if (!contents) fail(ErrorKind::System, "{}", std::strerror(errno));
  if (contents->size() < pageBytes) fail(ErrorKind::System, "the process could not write it");
  const auto header = report::peek<Header>(*contents);
  const Header known;
  if (header.magic != known.magic) report::failAsDamaged();
  if (header.version != known.version)
    fail(ErrorKind::InvalidInput, "another version of Heddle wrote it, in format {} and not {}",
         header.version, known.version);
  for (auto bytes = std::string_view(*contents).substr(pageBytes, header.bytes); !bytes.empty();) {
    Record record = decodeRecord(bytes);
    take(record);
  }
  if (header.bytes > contents->size() - pageBytes) report::failAsDamaged();
  if (header.full != 0) fail(ErrorKind::System, "the process could not write all of it");
}

} // namespace heddle::profile::timeline
