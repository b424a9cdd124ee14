// Findings as a compiler writes them.
#include "base/demangle.h"
#include "base/patterns.h"
#include "report/check_writers.h"
#include "report/finding_kinds.h"
#include "report/glyphs.h"
#include "report/rank_text.h"
#include "report/source_excerpt.h"
#include "report/terminal_text.h"
#include "report/units.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace heddle::report {
namespace {

constexpr size_t widestName = 100, mostCallers = 3;

std::string describe(const Frame& frame, const CheckedRun& run) {
  if (frame.hasLine())
    return fmt::format("{}:{}", shownPath(frame.source.file, run.folder), frame.source.line);
  const std::string module = visible(std::filesystem::path(frame.module).filename().native());
  std::string address = fmt::format("{}+{:#x}", module, frame.offset);
  if (frame.function.empty()) return address;
  return fmt::format("{} ({})", visible(plainName(frame.function), widestName), address);
}

/// Empty if nothing is known.
std::string describe(const Place& place, const CheckedRun& run) {
  const Location& at = place.location;
  if (place.line() || at.kernel.empty()) return place.frame() ? describe(*place.frame(), run) : "";
  const std::string kernel = "kernel " + visible(plainName(at.kernel), widestName);
  return at.ptx.line == 0 ? kernel : fmt::format("{}, PTX line {}", kernel, at.ptx.line);
}

class TextWriter {
public:
  TextWriter(const CheckedRun& run, bool colour) : run_(run), out_(colour) {}

  void write(const Diagnostic& diagnostic) {
    const Finding& finding = diagnostic.finding;
    accent_ = finding.severity == Severity::Error ? style::red : style::yellow;
    uint32_t lastLine = 0;
    for (const Place& place : diagnostic.places) lastLine = std::max(lastLine, numberOf(place));
    out_.heading(accent_, fmt::format("{}[{}]", nameOf(finding.severity), diagnostic.code()),
                 finding.message, lastLine);
    writePlaces(diagnostic.places);
    writeNotes(diagnostic);
    out_.append("\n");
  }

  std::string take() { return out_.take(); }

private:
  using Places = std::vector<const Place*>;

  static uint32_t numberOf(const Place& place) {
    return place.line() ? place.line()->line : place.location.ptx.line;
  }

  /// A related place with nothing to quote.
  static bool isOnlyNoted(const Place& place) {
    return !place.atFault && !place.line() && place.location.instruction.empty();
  }

  /// The places of one file go together, in the order of their lines.
  void writePlaces(const std::vector<Place>& places) {
    std::vector<Places> groups;
    for (const Place& place : places) {
      if (isOnlyNoted(place)) continue;
      const auto group = std::ranges::find_if(groups, [&](const Places& others) {
        const Place& other = *others[0];
        return place.line() && other.line() ? place.line()->file == other.line()->file
                                            : place.identity() == other.identity();
      });
      (group == groups.end() ? groups.emplace_back() : *group).push_back(&place);
    }
    for (const Places& group : groups) {
      std::string where = describe(*group[0], run_);
      if (const SourceLine* line = group[0]->line(); line && line->column != 0)
        where += fmt::format(":{}", line->column);
      if (!where.empty()) out_.row("", &group == groups.data() ? "-->" : ":::", where);
      out_.row("", " |");
      std::map<uint32_t, Places> lines;
      for (const Place* place : group) lines[numberOf(*place)].push_back(place);
      uint32_t next = lines.begin()->first;
      for (const auto& [number, here] : lines) {
        if (number != next) out_.append(out_.paint(style::blue, "...") + '\n');
        writeLine(number, here);
        next = number + 1;
      }
      out_.row("", " |");
    }
  }

  void writeLine(uint32_t number, const Places& places) {
    const SourceLine* line = places[0]->line();
    const std::string* source = line ? sources_.find(*line) : &places[0]->location.instruction;
    std::vector<uint32_t> columns;
    for (const Place* place : places) columns.push_back(line ? place->line()->column : 0);
    const bool shown = source != nullptr && !source->empty();
    const Excerpt excerpt = excerptOf(shown ? *source : "", columns);
    if (shown || line)
      out_.row(number ? std::to_string(number) : "", " |",
               shown ? excerpt.text : "(source not found)");

    for (size_t index = 0; index < places.size(); ++index) {
      const Place& place = *places[index];
      const auto [start, width] = excerpt.underlines[index];
      std::string mark(width, place.atFault ? '^' : '-');
      if (!place.location.label.empty()) mark += ' ' + visible(place.location.label);
      out_.row("", " |",
               std::string(start, ' ') + out_.paint(place.atFault ? accent_ : style::blue, mark) +
                   callersOf(place));
    }
  }

  /// " (called from line 9, from main.cu:20)"; empty if none of the user's code calls it.
  std::string callersOf(const Place& place) const {
    std::vector<std::string> callers;
    const Frame* callee = place.frame();
    for (size_t index = place.chosen + 1; index < place.frames.size(); ++index) {
      const Frame& caller = place.frames[index];
      if (!caller.isUsers || describe(caller, run_) == describe(*callee, run_)) continue;
      const bool isNear = caller.hasLine() && caller.source.file == callee->source.file;
      callers.push_back(isNear ? fmt::format("line {}", caller.source.line)
                               : describe(caller, run_));
      callee = &caller;
    }
    if (callers.empty()) return "";
    const bool more = callers.size() > mostCallers;
    if (more) callers.resize(mostCallers);
    return fmt::format(" (called from {}{})", fmt::join(callers, ", from "), more ? ", ..." : "");
  }

  void writeNotes(const Diagnostic& diagnostic) {
    std::vector<std::string> notes, kernels;
    const auto add = [](std::vector<std::string>& list, const std::string& text) {
      if (!text.empty() && std::ranges::count(list, text) == 0) list.push_back(text);
    };
    for (const Place& place : diagnostic.places)
      if (place.atFault) add(kernels, visible(place.location.kernel, widestName));
    std::string seen = diagnostic.count > 1 ? "seen " + counted(diagnostic.count, "time") : "";
    if (!diagnostic.ranks.empty())
      seen += (seen.empty() ? "on " : ", on ") + ranksText(diagnostic.ranks);
    if (!kernels.empty())
      seen = fmt::format("in kernel{} `{}`{}{}", kernels.size() > 1 ? "s" : "",
                         fmt::join(kernels, "` and `"), seen.empty() ? "" : "; ", seen);
    add(notes, seen);
    for (const std::string& note : diagnostic.finding.notes) add(notes, note);
    for (const Place& place : diagnostic.places)
      if (const std::string where = describe(place, run_); isOnlyNoted(place) && !where.empty())
        add(notes, fmt::format("{}: {}{}", visible(place.location.label), where, callersOf(place)));
    for (const Place& place : diagnostic.places) {
      if (place.line()) continue;
      if (!place.location.kernel.empty() && place.location.ptx.line != 0)
        add(notes, "compile with -lineinfo to see the kernel's source lines");
      else if (place.frame() && place.frame()->isUsers)
        add(notes, "compile with -g to see the host's source lines");
    }
    for (const std::string& note : notes) out_.footnote("note", note);
    if (!diagnostic.finding.help.empty()) out_.footnote("help", diagnostic.finding.help);
  }

  const CheckedRun& run_;
  TerminalText out_;
  SourceFiles sources_;
  std::string_view accent_;
};

std::string describe(const Suppression& entry) {
  return fmt::format("{}:{} ({})", entry.origin.file, entry.origin.line, entry.text);
}

std::vector<std::string> closingNotes(const CheckReport& report, const CheckedRun& run) {
  std::map<const Suppression*, uint64_t> uses;
  for (const Diagnostic& diagnostic : report.suppressed) ++uses[diagnostic.suppressedBy];
  std::vector<std::string> notes;
  notes.reserve(uses.size() + report.unusedSuppressions.size() + 1);
  for (const auto& [entry, count] : uses)
    notes.push_back(fmt::format("{} suppressed {}", describe(*entry), counted(count, "finding")));
  for (const Suppression* entry : report.unusedSuppressions)
    notes.push_back(describe(*entry) + " matched nothing");
  if (const size_t claimed = std::ranges::count(report.diagnostics, true, &Diagnostic::isClaimed))
    notes.push_back(fmt::format("{} went to the tests' own reports", counted(claimed, "finding")));
  if (run.waitStatus != 0) notes.push_back(failureText(run.waitStatus));
  return notes;
}

/// A framework launches hundreds of such kernels, so only a few of each reason are named.
std::string uncheckedText(std::span<const UncheckedKernel> kernels) {
  constexpr size_t mostReasons = 8, mostNamed = 3;
  std::string text;
  for (size_t reasons = 0; !kernels.empty() && reasons < mostReasons; ++reasons) {
    const std::string& reason = kernels[0].reason;
    const auto group = kernels.first(std::ranges::count(kernels, reason, &UncheckedKernel::reason));
    kernels = kernels.subspan(group.size());
    text += fmt::format("heddle: warning: {} ran unchecked: {}\n", counted(group.size(), "kernel"),
                        visible(reason));
    for (const UncheckedKernel& kernel : group.first(std::min(group.size(), mostNamed)))
      text += fmt::format("  {} ({})\n", visible(plainName(demangle(kernel.name)), widestName),
                          counted(kernel.launches, "launch", "launches"));
    if (group.size() > mostNamed)
      text += fmt::format("  and {} more, which --json lists\n", group.size() - mostNamed);
  }
  if (!kernels.empty())
    text += fmt::format("heddle: warning: {} ran unchecked for other reasons, which --json lists\n",
                        counted(kernels.size(), "kernel"));
  return text;
}

std::string summary(const CheckReport& report, const CheckedRun& run) {
  if (report.processes == 0) return "warning: nothing was checked, since no process used CUDA";
  const size_t errors = report.count(Severity::Error), warnings = report.count(Severity::Warning);
  std::string text = errors > 0 ? counted(errors, "error") : "no errors";
  if (warnings > 0) text += " and " + counted(warnings, "warning");
  text += " in " + counted(report.launches, "launch", "launches");
  if (!report.ranks.empty() && report.ranks.size() == report.processes)
    text += " by " + ranksText(report.ranks);
  else if (report.processes > 1)
    text += " by " + counted(report.processes, "process", "processes");
  if (run.gpu) text += " on " + visible(*run.gpu);
  if (report.uncheckedLaunches > 0)
    text += fmt::format("; {} unchecked", counted(report.uncheckedLaunches, "launch", "launches"));
  if (!report.suppressed.empty()) text += fmt::format("; {} suppressed", report.suppressed.size());
  if (report.skippedLaunches > 0)
    text += "; --kernel left out " + counted(report.skippedLaunches, "launch", "launches");
  if (run.settings.names() != CheckSettings().names())
    text += fmt::format("; checked only {}", fmt::join(run.settings.names(), ", "));
  if (run.shuffle) text += fmt::format("; --shuffle {}", *run.shuffle);
  return text;
}

} // namespace

std::string findingsText(const CheckReport& report, const CheckedRun& run, bool colour) {
  TextWriter writer(run, colour);
  for (const Diagnostic& diagnostic : report.diagnostics)
    if (!diagnostic.isClaimed) writer.write(diagnostic);
  return writer.take();
}

std::string checkText(const CheckReport& report, const CheckedRun& run, bool colour) {
  std::string text = findingsText(report, run, colour);
  // The program's last line may be unfinished.
  if (!text.empty()) text.insert(0, "\n");
  text += uncheckedText(report.unchecked);
  for (const std::string& notice : report.notices)
    text += fmt::format("heddle: warning: {}\n", visible(notice));
  for (const std::string& note : closingNotes(report, run))
    text += fmt::format("heddle: note: {}\n", visible(note));
  return text + fmt::format("heddle: {}\n", summary(report, run));
}

std::string briefText(const Diagnostic& diagnostic, const CheckedRun& run) {
  const std::string where = diagnostic.places.empty() ? "" : describe(diagnostic.places[0], run);
  return fmt::format("{}{}{}[{}]: {}", where, where.empty() ? "" : ": ",
                     nameOf(diagnostic.finding.severity), visible(diagnostic.code()),
                     visible(diagnostic.finding.message));
}

} // namespace heddle::report
