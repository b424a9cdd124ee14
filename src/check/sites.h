// Numbers for the instructions of every kernel that has been checked.
#pragma once

#include "report/finding.h"

#include <deque>
#include <mutex>
#include <set>

namespace heddle::check {

/// Never zero.
using SiteId = uint32_t;

/// Safe to use from several threads.
class Sites {
public:
  SiteId add(report::Location location);
  /// It has no label and no thread.
  report::Location operator[](SiteId site) const;

private:
  struct Order {
    bool operator()(const report::Location& one, const report::Location& other) const;
  };

  mutable std::mutex mutex_;
  /// They outlast their modules, so one that is loaded again and again must share them.
  std::set<report::Location, Order> locations_;
  std::deque<const report::Location*> byNumber_;
};

} // namespace heddle::check
