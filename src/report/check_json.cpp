// The report that `--json` writes. Its fields are listed in docs/check.md.
#include "base/demangle.h"
#include "report/check_writers.h"
#include "report/finding_kinds.h"
#include "report/json.h"

#include <sys/wait.h>

namespace heddle::report {
namespace {

void addFrame(Json& object, const Frame& frame) {
  if (frame.hasLine()) {
    object["file"] = frame.source.file;
    object["line"] = frame.source.line;
    if (frame.source.column != 0) object["column"] = frame.source.column;
  }
  if (!frame.function.empty()) object["function"] = frame.function;
  if (frame.module.empty()) return;
  object["module"] = frame.module;
  object["offset"] = frame.offset;
}

Json toJson(const Place& place) {
  const Location& at = place.location;
  Json object = {{"role", place.atFault ? "fault" : "related"}, {"label", at.label}};
  if (place.frame()) addFrame(object, *place.frame());
  if (!at.kernel.empty()) object["kernel"] = at.kernel;
  if (at.block) object["block"] = {at.block->x, at.block->y, at.block->z};
  if (at.thread) object["thread"] = {at.thread->x, at.thread->y, at.thread->z};
  if (at.ptx.line != 0) object["ptx_line"] = at.ptx.line;
  if (!at.instruction.empty()) object["instruction"] = at.instruction;
  Json stack = Json::array();
  for (const Frame& frame : place.frames) addFrame(stack.emplace_back(Json::object()), frame);
  object["stack"] = std::move(stack);
  return object;
}

Json toJson(const Suppression* entry) {
  return {{"file", entry->origin.file}, {"line", entry->origin.line}, {"text", entry->text}};
}

Json toJson(const UncheckedKernel& kernel) {
  return {
      {"kernel", demangle(kernel.name)}, {"reason", kernel.reason}, {"launches", kernel.launches}};
}

Json toJson(const Diagnostic& diagnostic);

template <class T> Json listOf(const std::vector<T>& values) {
  Json list = Json::array();
  for (const T& value : values) list.push_back(toJson(value));
  return list;
}

Json toJson(const Diagnostic& diagnostic) {
  const Finding& finding = diagnostic.finding;
  Json object = {{"kind", infoOf(finding.kind).name},
                 {"rule", finding.rule},
                 {"severity", nameOf(finding.severity)},
                 {"message", finding.message},
                 {"count", diagnostic.count},
                 {"locations", listOf(diagnostic.places)},
                 {"notes", finding.notes},
                 {"help", finding.help}};
  if (!diagnostic.ranks.empty()) object["ranks"] = diagnostic.ranks;
  if (diagnostic.suppressedBy) object["suppressed_by"] = toJson(diagnostic.suppressedBy);
  return object;
}

} // namespace

std::string checkJson(const CheckReport& report, const CheckedRun& run) {
  const bool exited = WIFEXITED(run.waitStatus);
  return textOf({{"version", 1},
                 {"heddle_version", run.heddleVersion},
                 {"command", run.command},
                 {"exit_status", exited ? Json(WEXITSTATUS(run.waitStatus)) : Json()},
                 {"signal", exited ? Json() : Json(WTERMSIG(run.waitStatus))},
                 {"checks", run.settings.names()},
                 // As text, since many readers hold no more than 53 bits of a number.
                 {"shuffle", run.shuffle ? Json(std::to_string(*run.shuffle)) : Json()},
                 {"gpu", run.gpu ? Json(*run.gpu) : Json()},
                 {"processes", report.processes},
                 {"launches", report.launches},
                 {"skipped_launches", report.skippedLaunches},
                 {"unchecked_launches", report.uncheckedLaunches},
                 {"errors", report.count(Severity::Error)},
                 {"warnings", report.count(Severity::Warning)},
                 {"findings", listOf(report.diagnostics)},
                 {"suppressed", listOf(report.suppressed)},
                 {"unused_suppressions", listOf(report.unusedSuppressions)},
                 {"unchecked", listOf(report.unchecked)},
                 {"notices", report.notices}});
}

} // namespace heddle::report
