// Checks one run of a library's routine by the operands that it declares.
#pragma once

#include "base/operands.h"
#include "check/checker.h"
#include "check/host/lifetimes.h"
#include "check/host/page_bytes.h"

#include <span>

namespace heddle::check {

class RoutineCheck {
public:
  /// To `--kernel` and in the summary, it is a launch of a kernel with the routine's name.
  RoutineCheck(Lifetimes& lifetimes, std::string_view routine, const report::HostStack& call);

  /// If not, a bad operand is left to fault.
  bool checksMemory() const { return isCovered_ && checker_.settings.memory; }

  /// Reports what is wrong with an operand, and gives the bytes of its span that may be used.
  /// `isMapped` says whether the device could use them all without a fault.
  Operand::Bytes admit(const Operand& operand, bool isMapped);
  /// Whether two addresses are equally far into different allocations. A stride from one to the
  /// other was then meant, where any other that leaves its allocation is an overrun.
  bool arePlacedAlike(uint64_t one, uint64_t other) const;
  void reportContents(const std::string& complaint);

  /// Marks the results as written, and gives all that was used.
  std::vector<Area> finish();

private:
  void reportStray(const Operand& operand, const Region* region);
  void reportMisaligned(const Operand& operand);
  void checkValues(const Operand& operand, std::span<const Area> areas, const Region& region);
  void complain(std::string_view rule, std::string_view operand, const Region* region,
                const std::function<report::Finding()>& describe);

  Lifetimes& lifetimes_;
  Checker& checker_;
  std::string_view routine_;
  const report::HostStack& call_;
  const bool isCovered_;
  std::vector<Area> used_, results_;
};

} // namespace heddle::check
