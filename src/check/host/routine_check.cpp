#include "check/host/routine_check.h"

#include "check/definedness.h"
#include "check/host/misuse.h"
#include "report/host_stack.h"

#include <fmt/format.h>

namespace heddle::check {
namespace {

using report::FindingKind;

std::string_view verbFor(const Operand& operand) { return operand.writes() ? "writes" : "reads"; }

std::string describe(const Shape& shape) {
  std::string text = fmt::format("{} x {} elements with a leading dimension of {}", shape.rows,
                                 shape.columns, shape.leading);
  if (shape.columns == 1)
    text = fmt::format("{} elements", shape.rows);
  else if (shape.rows == 1)
    text = fmt::format("{} elements, {} apart", shape.columns, shape.leading);
  if (shape.batches == 1) return text;
  return fmt::format("{} batches, {} apart, of {}", shape.batches, shape.batchStride, text);
}

/// The elements that it uses. Picks come from indices that may be wild, and are cut to the span.
std::vector<Area> areasOf(const Operand& operand) {
  const Use use = operand.writes() ? Use::Write : Use::Read;
  const Shape& shape = operand.shape;
  const uint64_t size = operand.elementBytes;
  if (!operand.picks && !shape.stripe && shape.batches == 1 && shape.leading != shape.rows)
    return {{{operand.address, shape.leading * size},
             {shape.rows * size, static_cast<uint64_t>(shape.columns)},
             use}};

  std::vector<Shape::Run> runs;
  if (operand.picks)
    runs = operand.picks();
  else
    shape.forEachRun([&](Shape::Run run) { runs.push_back(run); });
  std::ranges::sort(runs, {}, &Shape::Run::first);

  std::vector<Area> areas;
  const Shape::Run span = shape.span();
  for (int64_t done = span.first; const auto [first, count] : runs) {
    const int64_t begin = std::max(first, done),
                  end = std::min(first + count, span.first + span.count);
    if (begin >= end) continue;
    const Operand::Bytes bytes = operand.bytesOf({begin, end - begin});
    if (begin == done && !areas.empty())
      areas.back().extent.width += bytes.count;
    else
      areas.push_back({{bytes.start}, {bytes.count}, use});
    done = end;
  }
  return areas;
}

} // namespace

RoutineCheck::RoutineCheck(Lifetimes& lifetimes, std::string_view routine,
                           const report::HostStack& call)
    : lifetimes_(lifetimes), checker_(lifetimes.checker()), routine_(routine), call_(call),
      isCovered_(checker_.settings.covers(routine)) {
  checker_.findings.log().beginLaunch(routine, 0);
}

Operand::Bytes RoutineCheck::admit(const Operand& operand, bool isMapped) {
  const Operand::Bytes span = operand.span();
  if (operand.address % operand.alignment != 0) {
    reportMisaligned(operand);
    return {span.start, 0};
  }

  const Regions::Pointer region = regionAround(lifetimes_, span.start);
  const bool isLive = region && !region->freed && !region->isPool;
  if (isLive ? !region->holds(span.start, span.count) : region || !isMapped) {
    reportStray(operand, region.get());
    if (!isLive || !region->holds(span.start, 1)) return {span.start, 0};
    // What fits counts as a result, or each later use would be a finding too.
    const uint64_t fitting = region->end() - span.start;
    if (operand.writes()) results_.push_back({{span.start}, {fitting}});
    return {span.start, fitting};
  }

  const std::vector<Area> areas = areasOf(operand);
  if (isCovered_ && region && operand.needsValues()) checkValues(operand, areas, *region);
  if (isCovered_) used_.insert(used_.end(), areas.begin(), areas.end());
  if (operand.writes() && operand.use != Operand::Use::Workspace)
    results_.insert(results_.end(), areas.begin(), areas.end());
  return span;
}

bool RoutineCheck::arePlacedAlike(uint64_t one, uint64_t other) const {
  const Regions::Pointer first = checker_.regions.at(one), second = checker_.regions.at(other);
  return first && second && first != second && one - first->start == other - second->start;
}

std::vector<Area> RoutineCheck::finish() {
  for (const Area& area : results_) noteWritten(checker_, area.rows, area.extent);
  return std::move(used_);
}

void RoutineCheck::complain(std::string_view rule, std::string_view operand, const Region* region,
                            const std::function<report::Finding()>& describe) {
  const Findings::Key key{rule, {report::hashOf(call_), std::hash<std::string_view>()(operand)}};
  checker_.findings.report(key, [&] {
    report::Finding finding = describe();
    finding.locations = {onHost(call_, "by this call")};
    if (region != nullptr) region->explain(finding);
    return finding;
  });
}

void RoutineCheck::reportStray(const Operand& operand, const Region* region) {
  if (!checksMemory()) return;
  const auto [start, bytes] = operand.span();
  const auto say = [&](FindingKind kind, std::string_view rule, const std::string& where,
                       std::string_view help) {
    complain(rule, operand.name, region, [&] {
      return report::Finding{
          .kind = kind,
          .message = fmt::format("{} {} `{}` {}", routine_, verbFor(operand), operand.name, where),
          .notes = {fmt::format("the arguments make `{}` {}, which span {} bytes", operand.name,
                                describe(operand.shape), bytes)},
          .help = std::string(help)};
    });
  };
  if (region != nullptr && region->freed && region->holds(start, 1))
    return say(FindingKind::UseAfterFree, "operand-after-free",
               fmt::format("in {}, which is freed", region->description()),
               "free it only after its last use");
  if (region == nullptr && operand.address != 0 && !lifetimes_.space().holds(start))
    return say(FindingKind::HostPointer, "operand-on-host",
               fmt::format("at {:#x}, which is the host's memory", start),
               "pass memory from cudaMalloc or cudaMallocManaged; for a scalar, check the handle's "
               "pointer mode");
  std::string where = fmt::format("at {:#x}, where nothing is allocated", start);
  if (region != nullptr) where = placeIn(*region, start);
  if (region != nullptr && !region->isPool && region->holds(start, 1))
    where += fmt::format(", which is {} bytes too small", bytes - (region->end() - start));
  say(FindingKind::OutOfBounds, "operand-overrun", where,
      "check the allocation's size, which is in bytes, and the call's sizes and strides; dense "
      "matrices are stored by columns unless the call says otherwise");
}

void RoutineCheck::reportMisaligned(const Operand& operand) {
  if (!checksMemory()) return;
  complain("operand-misaligned", operand.name, checker_.regions.at(operand.address).get(), [&] {
    return report::Finding{
        .kind = FindingKind::Misaligned,
        .message = fmt::format("{} {} `{}` at {:#x}, which is not a multiple of {}", routine_,
                               verbFor(operand), operand.name, operand.address, operand.alignment),
        .help = "start it on a multiple of its element's size"};
  });
}

void RoutineCheck::reportContents(const std::string& complaint) {
  if (!checksMemory()) return;
  complain("operand-contents", "", nullptr, [&] {
    return report::Finding{.kind = FindingKind::OutOfBounds,
                           .message = fmt::format("{}: {}", routine_, complaint),
                           .help = "check the indices, and whether they count from 0 or from 1"};
  });
}

void RoutineCheck::checkValues(const Operand& operand, std::span<const Area> areas,
                               const Region& region) {
  const Definedness* codes = region.definedness.get();
  if (codes == nullptr) return;
  uint64_t unwritten = 0, first = 0;
  uint8_t stored = defined; // The code of the first undefined value that a kernel stored.
  const auto inspect = [&](uint64_t start, uint64_t count) {
    if (areDefined(codes->codesAt(start), count)) return;
    for (uint64_t address = start; address < start + count; ++address) {
      const uint8_t code = *codes->codesAt(address);
      if (code == neverWritten && unwritten++ == 0) first = address;
      if (code != neverWritten && stored == defined) stored = code;
    }
  };
  for (const Area& area : areas)
    for (uint64_t row = 0; row < area.extent.height; ++row)
      inspect(area.rows.start + row * area.rows.pitch, area.extent.width);

  if (stored != defined)
    checker_.undefined.report(
        codes->palette.taintOf(stored), report::Severity::Error,
        fmt::format("is given to {}", routine_),
        [&] { return onHost(call_, fmt::format("read here, in `{}`", operand.name)); });
  if (unwritten == 0 || !checker_.settings.uninitialized) return;
  complain("operand-unwritten", operand.name, &region, [&] {
    return report::Finding{
        .kind = FindingKind::Uninitialized,
        .message = fmt::format("{} reads `{}`, of which {} bytes have never been written", routine_,
                               operand.name, unwritten),
        .notes = {fmt::format("the first is {}", placeIn(region, first)),
                  fmt::format("the arguments make `{}` {}", operand.name, describe(operand.shape))},
        .help = operand.writes()
                    ? "the call reads this before it writes it: fill it first, or make beta zero "
                      "if there is one"
                    : "fill all of it first; check the size of the copy, which is in bytes"};
  });
}

} // namespace heddle::check
