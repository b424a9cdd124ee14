// The bytes that a datatype names. A column of a matrix must not be taken for the rows between.
#pragma once

#include "base/exchange.h"
#include "mpi/handle_cache.h"
#include "mpi/open_mpi.h"

namespace heddle::mpi {

/// From its lowest byte to past its highest, as offsets from the buffer.
struct Reach {
  explicit Reach(Type type);
  Aint begin = 0, end = 0;
};

class Layout {
public:
  /// Throws Error.
  explicit Layout(Type type);

  uint64_t size() const { return size_; }
  Aint extent() const { return extent_; }

  /// Adds the bytes of `count` elements from `address`.
  void addStripes(std::vector<Stripe>& stripes, uint64_t address, int64_t count) const;

private:
  struct Run {
    Aint offset = 0;
    uint64_t bytes = 0;
  };

  void findRuns(Type type, Reach reach);

  uint64_t size_ = 0;
  Aint extent_ = 0;
  std::vector<Run> runs_;
};

using Layouts = HandleCache<Type, Layout>;

} // namespace heddle::mpi
