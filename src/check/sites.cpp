#include "check/sites.h"

#include <algorithm>
#include <tuple>

namespace heddle::check {

bool Sites::Order::operator()(const report::Location& one, const report::Location& other) const {
  const auto ofLine = [](const report::SourceLine& at) {
    return std::tie(at.line, at.column, at.file);
  };
  const auto ofInstruction = [&](const report::Location& at) {
    return std::tuple_cat(ofLine(at.ptx), std::tie(at.instruction, at.kernel));
  };
  if (ofInstruction(one) != ofInstruction(other)) return ofInstruction(one) < ofInstruction(other);
  return std::ranges::lexicographical_compare(one.lines, other.lines, std::less(), ofLine, ofLine);
}

SiteId Sites::add(report::Location location) {
  const std::lock_guard lock(mutex_);
  byNumber_.push_back(&*locations_.insert(std::move(location)).first);
  return static_cast<SiteId>(byNumber_.size());
}

report::Location Sites::operator[](SiteId site) const {
  const std::lock_guard lock(mutex_);
  return *byNumber_.at(site - 1);
}

} // namespace heddle::check
