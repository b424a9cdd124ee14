#include "check/host/message_check.h"

#include "check/gaps.h"
#include "check/host/actor.h"
#include "check/host/misuse.h"
#include "report/host_stack.h"

#include <fmt/format.h>

namespace heddle::check {
namespace {

using report::FindingKind;

void addWhatFits(std::vector<Area>& areas, const Stripe& stripe, Use use, const Region& region) {
  for (uint64_t run = 0, start = stripe.start; run < stripe.count && start < region.end();
       ++run, start += stripe.pitch) {
    const uint64_t begin = std::max(start, region.start),
                   end = std::min(start + stripe.bytes, region.end());
    if (begin < end) areas.push_back({{begin}, {end - begin}, use});
  }
}

void reportStray(Checker& checker, const MessageBounds::Stray& stray, std::string_view call,
                 const report::HostStack& stack) {
  const Region* region = stray.region.get();
  const uint64_t start = stray.stripe.start, span = stray.stripe.span();
  const bool isFreed = region != nullptr && region->freed && region->holds(start, 1);
  const Findings::Key key{isFreed ? "message-after-free" : "message-overrun",
                          {report::hashOf(stack), isWrite(stray.use)}};
  checker.findings.report(key, [&] {
    std::string where = fmt::format("at {:#x}, where nothing is allocated", start);
    if (region != nullptr) where = placeIn(*region, start);
    if (isFreed)
      where += ", which is freed";
    else if (region != nullptr && !region->isPool && region->holds(start, 1))
      where += fmt::format(", which is {} bytes too small", span - (region->end() - start));
    report::Finding finding{
        .kind = isFreed ? FindingKind::UseAfterFree : FindingKind::OutOfBounds,
        .message = fmt::format("{} {} a span of {} bytes {}", call,
                               isWrite(stray.use) ? "may write" : "reads", span, where),
        .locations = {onHost(stack, "by this call")},
        .help = isFreed ? "free it only after its last use"
                        : "check the allocation's size, which is in bytes, and the call's count, "
                          "which is of elements and in a collective is for each rank"};
    if (region != nullptr) region->explain(finding);
    return finding;
  });
}

void reportUnsentValue(Checker& checker, const Region& region, uint64_t address, const Gap& gap,
                       std::string_view call, const report::HostStack& stack) {
  if (gap.taint != 0) {
    checker.undefined.report(gap.taint, gap.severity, fmt::format("is given to {}", call),
                             [&] { return onHost(stack, "sent here"); });
    return;
  }
  if (!checker.settings.uninitialized) return;
  const bool isError = gap.severity == report::Severity::Error && !region.definedness->isScattered;
  checker.findings.report({"message-unwritten", {report::hashOf(stack), isError}}, [&] {
    report::Finding finding{
        .kind = FindingKind::Uninitialized,
        .severity = isError ? report::Severity::Error : report::Severity::Warning,
        .message = fmt::format("{} reads bytes of {} that nothing has written", call,
                               region.description()),
        .locations = {onHost(stack, fmt::format("reads {} unwritten bytes from offset {}",
                                                gap.bytes, address + gap.offset - region.start))},
        .help = "wait for what fills the buffer, and check that it covers every element; if these "
                "bytes are spare, clear them first with cudaMemset"};
    region.explain(finding);
    return finding;
  });
}

// The receiver takes them for written, so this is their last chance, as in a copy to the host.
void checkValues(Checker& checker, const Area& area, std::string_view call,
                 const report::HostStack& stack) {
  const Regions::Pointer region = checker.regions.at(area.rows.start);
  if (!region || !region->definedness) return;
  const Definedness& codes = *region->definedness;
  const uint64_t bytes = area.extent.width;
  for (uint64_t row = 0; row < area.extent.height; ++row) {
    const uint64_t start = area.rows.start + row * area.rows.pitch;
    if (!codes.holds(start, bytes) || areDefined(codes.codesAt(start), bytes)) continue;
    const std::vector<Gap> gaps = findGaps(start, codes.codesAt(start), bytes, codes.palette);
    for (const Gap& gap : gaps) reportUnsentValue(checker, *region, start, gap, call, stack);
    if (!gaps.empty()) return;
  }
}

} // namespace

MessageBounds::MessageBounds(const Lifetimes& lifetimes, const machine::Memory& memory,
                             const MessageBuffer& buffer) {
  for (const Use use : {Use::Read, Use::Write}) {
    for (const Stripe& stripe : use == Use::Read ? buffer.read : buffer.written) {
      const Regions::Pointer region = regionAround(lifetimes, stripe.start);
      const bool isMapped = memory.valid(stripe.start, stripe.span(), isWrite(use));
      const bool isLive = region && !region->freed && !region->isPool;
      // A program may register only a part of its own array.
      const bool isHosts = !memory.inArena(stripe.start);
      if (isHosts || (isLive ? region->holds(stripe.start, stripe.span()) : !region && isMapped)) {
        usable.push_back({{stripe.start, stripe.pitch}, {stripe.bytes, stripe.count}, use});
        continue;
      }
      if (!stray) stray = {stripe, use, region};
      if (isLive) addWhatFits(usable, stripe, use, *region);
    }
  }
}

void checkMessageBounds(Checker& checker, const MessageBounds& bounds, std::string_view call,
                        const report::HostStack& stack) {
  if (bounds.stray && checker.settings.memory) reportStray(checker, *bounds.stray, call, stack);
}

void checkMessageValues(Checker& checker, const MessageBounds& bounds, std::string_view call,
                        const report::HostStack& stack) {
  for (const Area& area : bounds.usable)
    if (area.use == Use::Read) checkValues(checker, area, call, stack);
}

} // namespace heddle::check
