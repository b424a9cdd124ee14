// `heddle claim`, with which a test runner inside `heddle check` asks what its last test did wrong.
#include "cli/commands.h"
#include "cli/symboliser.h"
#include "cli/tool.h"
#include "report/check_writers.h"
#include "report/terms.h"

#include <fmt/core.h>

namespace heddle::cli {

int execute(const ClaimOptions& options) {
  using report::Standing;
  const report::Terms terms = report::findTerms(options.folder);
  std::vector<report::ProcessLog> logs = report::readProcessLogs(options.folder);
  for (report::ProcessLog& log : logs)
    std::erase_if(log.findings, [](const auto& each) { return each.standing != Standing::Open; });

  Symboliser symboliser;
  report::PlaceFinder finder(
      [&](const report::CodeAddress& at) { return symboliser.framesAt(at); });
  const report::CheckReport found = mergeFindings(logs, {}, terms.suppressions, finder);
  const bool isClaimed = !options.passOver && found.fails(terms.failOnWarnings);
  if (isClaimed) fmt::print("{}", findingsText(found, {.folder = terms.workingFolder}, false));
  for (const report::ProcessLog& log : logs)
    setStanding(log, isClaimed ? Standing::Claimed : Standing::PassedOver);
  return isClaimed ? findingsStatus : 0;
}

} // namespace heddle::cli
