#include "report/rank_text.h"

#include <fmt/format.h>
#include <vector>

namespace heddle::report {

std::string ranksText(const std::set<uint32_t>& ranks) {
  constexpr size_t mostRuns = 12;
  std::vector<std::string> runs;
  for (auto next = ranks.begin(); next != ranks.end();) {
    if (runs.size() == mostRuns) {
      runs.push_back(fmt::format("{} more", std::distance(next, ranks.end())));
      break;
    }
    const uint32_t first = *next++;
    uint32_t last = first;
    if (ranks.contains(first + 2))
      while (next != ranks.end() && *next == last + 1) last = *next++;
    runs.push_back(last == first ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  const std::string last = runs.back();
  runs.pop_back();
  return fmt::format("rank{} {}{}{}", ranks.size() > 1 ? "s" : "", fmt::join(runs, ", "),
                     runs.empty() ? "" : " and ", last);
}

} // namespace heddle::report
