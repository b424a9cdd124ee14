// The report that `--sarif` writes, in version 2.1.0 of the OASIS format for code scanners.
#include "base/demangle.h"
#include "report/check_writers.h"
#include "report/finding_kinds.h"
#include "report/json.h"
#include "report/rank_text.h"
#include "report/terminal_text.h"
#include "report/units.h"

#include <algorithm>
#include <fmt/core.h>
#include <sys/wait.h>

namespace heddle::report {
namespace {

constexpr const char* root = "SRCROOT";

std::string percentEncoded(std::string_view path) {
  std::string uri;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) || std::string_view("/-._~").find(c) != std::string_view::npos)
      uri += c;
    else
      uri += fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// In a message, braces make placeholders and "[text](target)" a link.
Json message(std::string_view plain) {
  std::string text;
  for (const char c : plain) {
    if (c == '(' && text.ends_with(']')) text += ' ';
    if (c == '{' || c == '}') text += c;
    text += c;
  }
  return {{"text", text}};
}

Json artifact(const std::string& file, const CheckedRun& run) {
  const std::string relative = file.starts_with('/') ? pathInside(file, run.folder) : file;
  if (relative.empty()) return {{"uri", "file://" + percentEncoded(file)}};
  return {{"uri", percentEncoded(relative)}, {"uriBaseId", root}};
}

// Columns are left out: SARIF counts characters, and a compiler's are bytes, if they are right.
Json locationOf(const Frame* frame, const std::string& kernel, const CheckedRun& run) {
  Json location = Json::object();
  if (frame && frame->hasLine())
    location["physicalLocation"] = {{"artifactLocation", artifact(frame->source.file, run)},
                                    {"region", {{"startLine", frame->source.line}}}};
  const std::string& function = frame && kernel.empty() ? frame->function : kernel;
  if (!function.empty())
    location["logicalLocations"].push_back(
        {{"fullyQualifiedName", function}, {"kind", "function"}});
  return location;
}

/// The first place is the result's location. The others are related ones, even those at fault,
/// since viewers show only one.
void addPlaces(Json& result, const Diagnostic& diagnostic, const CheckedRun& run) {
  for (size_t index = 0; index < diagnostic.places.size(); ++index) {
    const Place& place = diagnostic.places[index];
    Json location = locationOf(place.frame(), place.location.kernel, run);
    location["id"] = index;
    if (!place.location.label.empty()) location["message"] = message(place.location.label);
    result[index == 0 ? "locations" : "relatedLocations"].push_back(std::move(location));

    if (place.frames.size() < 2) continue;
    Json stack = {{"message", message(place.location.label)}};
    for (const Frame& frame : place.frames) {
      Json entry = {{"location", locationOf(&frame, "", run)}};
      if (!frame.module.empty()) entry["module"] = frame.module;
      stack["frames"].push_back(std::move(entry));
    }
    Json& stacks = result["stacks"];
    if (std::find(stacks.begin(), stacks.end(), stack) == stacks.end()) stacks.push_back(stack);
  }
}

Json resultOf(const Diagnostic& diagnostic, const CheckedRun& run) {
  const Finding& finding = diagnostic.finding;
  std::string text = finding.message;
  for (const std::string& note : finding.notes) text += "\nnote: " + note;
  if (!diagnostic.ranks.empty()) text += "\nnote: on " + ranksText(diagnostic.ranks);
  if (!finding.help.empty()) text += "\nhelp: " + finding.help;
  Json result = {{"ruleId", infoOf(finding.kind).name},
                 {"ruleIndex", static_cast<int>(finding.kind)},
                 {"level", nameOf(finding.severity)},
                 {"message", message(text)},
                 {"occurrenceCount", std::min<uint64_t>(diagnostic.count, INT32_MAX)},
                 {"properties", {{"rule", finding.rule}}},
                 {"suppressions", Json::array()}};
  if (!diagnostic.ranks.empty()) result["properties"]["ranks"] = diagnostic.ranks;
  addPlaces(result, diagnostic, run);
  if (const Suppression* entry = diagnostic.suppressedBy)
    result["suppressions"].push_back(
        {{"kind", "external"},
         {"justification",
          fmt::format("{}:{}: {}", entry->origin.file, entry->origin.line, entry->text)}});
  return result;
}

Json toolOf(const CheckedRun& run) {
  Json driver = {{"name", "Heddle"}, {"version", run.heddleVersion}};
  for (const KindInfo& kind : findingKinds)
    driver["rules"].push_back({{"id", kind.name}, {"shortDescription", message(kind.description)}});
  return {{"driver", driver}};
}

Json invocationOf(const CheckReport& report, const CheckedRun& run) {
  Json invocation = {{"executionSuccessful", report.complete}};
  std::vector<std::string> notices = report.notices;
  if (run.gpu) invocation["properties"] = {{"gpu", *run.gpu}};
  for (const UncheckedKernel& kernel : report.unchecked)
    notices.push_back(fmt::format("{} of `{}` ran unchecked: {}",
                                  counted(kernel.launches, "launch", "launches"),
                                  demangle(kernel.name), kernel.reason));
  if (report.processes == 0)
    notices.emplace_back("nothing was checked, since no process used CUDA");
  if (WIFSIGNALED(run.waitStatus))
    notices.push_back(fmt::format("the command was ended by signal {}", WTERMSIG(run.waitStatus)));
  for (const std::string& notice : notices)
    invocation["toolExecutionNotifications"].push_back(
        {{"level", "warning"}, {"message", message(notice)}});
  return invocation;
}

} // namespace

std::string checkSarif(const CheckReport& report, const CheckedRun& run) {
  Json results = Json::array();
  for (const auto* list : {&report.diagnostics, &report.suppressed})
    for (const Diagnostic& diagnostic : *list) results.push_back(resultOf(diagnostic, run));
  const std::string folder = "file://" + percentEncoded((run.folder / "").native());
  const Json only = {{"tool", toolOf(run)},
                     {"invocations", Json::array({invocationOf(report, run)})},
                     {"originalUriBaseIds", {{root, {{"uri", folder}}}}},
                     {"results", results}};
  return textOf({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Json::array({only})}});
}

} // namespace heddle::report
