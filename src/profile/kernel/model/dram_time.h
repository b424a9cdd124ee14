// How long DRAM takes over a mix of reads and writes.
#pragma once

#include "models/performance.h"

#include <algorithm>

namespace heddle::profile {

/// As many bytes as can be paired go at the rate of a copy, and the rest at their own.
/// `unpairedRead` is further reading that no write can hide.
inline double dramNanoseconds(const models::Dram& dram, double read, double written,
                              double unpairedRead = 0) {
  const auto at = [](double bytes, double rate) { return rate > 0 ? bytes / rate : 0; };
  const double paired = std::min(read, written);
  return at(2 * paired, dram.copy) + at(written - paired, dram.write) +
         at(read - paired + unpairedRead, dram.read);
}

} // namespace heddle::profile
