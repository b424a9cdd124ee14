// LLVM's PTX gives an inlined instruction only its innermost line, which is often a header's. A
// finding needs the user's line too, so this carries the callers past the back end: each inlined
// place goes in under a line number of its own, and comes out as `.loc` with `inlined_at`.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::toolchain {

class InlinedLines {
public:
  /// Gives the optimised IR with its inlined places numbered.
  std::string number(std::string_view ir);
  /// Gives the PTX of that IR with those numbers spelt out.
  std::string restore(std::string_view ptx) const;

private:
  struct Place {
    uint32_t line = 0, column = 0;
    uint32_t scope = 0, caller = 0; ///< Nodes; 0 is never a caller.
  };

  /// Outermost first, without those that the optimiser has left with no line.
  std::vector<Place> chainOf(uint32_t node) const;

  std::map<uint32_t, Place> places_;
  std::map<uint32_t, uint32_t> fileOfScope_;
  std::map<uint32_t, std::string> paths_;
};

} // namespace heddle::toolchain
