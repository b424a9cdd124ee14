#include "machine/collectives.h"

#include <algorithm>

namespace heddle::machine {
namespace {

using ir::CollectiveKind;

uint32_t combine(CollectiveKind kind, uint32_t a, uint32_t b) {
  const bool lessSigned = static_cast<int32_t>(a) < static_cast<int32_t>(b);
  switch (kind) {
  case CollectiveKind::MinS: return lessSigned ? a : b;
  case CollectiveKind::MaxS: return lessSigned ? b : a;
  case CollectiveKind::MinU: return std::min(a, b);
  case CollectiveKind::MaxU: return std::max(a, b);
  case CollectiveKind::And: return a & b;
  case CollectiveKind::Or: return a | b;
  case CollectiveKind::Xor: return a ^ b;
  default: return a + b;
  }
}

uint32_t resultAmong(CollectiveKind kind, const uint64_t* values, LaneMask members, unsigned lane) {
  uint32_t result = 0;
  bool first = true;
  forEachLane(members, [&](unsigned other) {
    const auto value = static_cast<uint32_t>(values[other]);
    if (kind == CollectiveKind::Ballot)
      result |= value << other;
    else if (kind == CollectiveKind::Match)
      result |= uint32_t{values[other] == values[lane]} << other;
    else
      result = first ? value : combine(kind, result, value);
    first = false;
  });
  return result;
}

} // namespace

void exchange(CollectiveKind kind, const CollectiveOperands& operands, LaneMask present,
              uint32_t* results) {
  if (kind == CollectiveKind::Sync) return;
  unsigned previous = warpSize;
  forEachLane(present, [&](unsigned lane) {
    if (kind == CollectiveKind::Shuffle) {
      const uint64_t source = operands.sources[lane] % warpSize;
      results[lane] = present >> source & 1 ? static_cast<uint32_t>(operands.values[source]) : 0;
    } else if (kind != CollectiveKind::Match && previous < warpSize &&
               operands.members[lane] == operands.members[previous]) {
      results[lane] = results[previous];
    } else {
      const auto members = static_cast<LaneMask>(operands.members[lane]) & present;
      results[lane] = resultAmong(kind, operands.values, members, lane);
    }
    previous = lane;
  });
}

LaneMask agreeingLanes(const CollectiveOperands& operands, LaneMask present, LaneMask live) {
  LaneMask agreeing = 0;
  for (LaneMask rest = present; rest;) {
    const uint64_t members = operands.members[std::countr_zero(rest)];
    LaneMask team = rest & -rest;
    forEachLane(static_cast<LaneMask>(members) & present, [&](unsigned lane) {
      team |= LaneMask{operands.members[lane] == members} << lane;
    });
    if ((members & live & ~team) == 0) agreeing |= team;
    rest &= ~team;
  }
  return agreeing;
}

LaneMask satisfiedLanes(const CollectiveOperands& operands, LaneMask present, LaneMask live) {
  // Leaving one lane out may leave another without a member.
  for (LaneMask before = 0; before != present;) {
    before = present;
    forEachLane(before, [&](unsigned lane) {
      if (operands.members[lane] & live & ~before) present &= ~(LaneMask{1} << lane);
    });
  }
  return present;
}

} // namespace heddle::machine
