#include "check/findings.h"

namespace heddle::check {

std::atomic<uint64_t>& Findings::report(const Key& key,
                                        const std::function<report::Finding()>& describe,
                                        uint64_t occurrences) {
  const std::lock_guard lock(mutex_);
  std::atomic<uint64_t>*& count = counts_[key];
  if (count == nullptr || !report::FindingLog::isOpen(*count)) {
    report::Finding finding = describe();
    finding.rule = key.rule;
    count = &log_.add(finding);
  }
  count->fetch_add(occurrences, std::memory_order_relaxed);
  return *count;
}

} // namespace heddle::check
