// A report of `heddle check` for people, for scripts and for code scanners.
#pragma once

#include "report/check_report.h"

namespace heddle::report {

/// The findings that no test runner has claimed, with their source lines.
std::string findingsText(const CheckReport& report, const CheckedRun& run, bool colour);

/// The same, then a summary.
std::string checkText(const CheckReport& report, const CheckedRun& run, bool colour);

/// "a.cu:12: error[leak]: MESSAGE", for a finding in a run that is still going on.
std::string briefText(const Diagnostic& diagnostic, const CheckedRun& run);

std::string checkJson(const CheckReport& report, const CheckedRun& run);

/// SARIF 2.1.0.
std::string checkSarif(const CheckReport& report, const CheckedRun& run);

} // namespace heddle::report
