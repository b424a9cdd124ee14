#include "profile/log/encoding.h"

#include "report/archive.h"

#include <algorithm>
#include <cmath>

// A structured binding stops compiling when a member is added, so none can be left out.
#define FIELDS(Type, ...)                                                                          \
  static void fields(report::Archive& pass,                                                        \
                     Type& value) /* NOLINT(bugprone-macro-parentheses) */ {                       \
    auto& [__VA_ARGS__] = value;                                                                   \
    pass(__VA_ARGS__);                                                                             \
  }

namespace heddle::report {

FIELDS(CodeLine, file, line, column, ptx)
FIELDS(Advice, rule, at, message, fix, gainUs)
FIELDS(Counters, values)
FIELDS(WarpPicture, writes, bytes, lanes, offsets, cost, leastCost)
FIELDS(LineProfile, at, counters, us, global, shared)
FIELDS(RegisterUse, registers, spillStoreBytes, spillLoadBytes, frameBytes, source)
FIELDS(OccupancyProfile, blocks, warps, theoretical, achieved, limiter, blocksByWarps,
       blocksByRegisters, blocksByShared, waves)
FIELDS(Utilisation, name, percent)
FIELDS(KernelProfile, symbol, grid, block, sharedBytes, cannotRun, registers, occupancy, counters,
       lines, us, launchUs, bottleneck, utilisations, advice, notes, uncounted, isLibraryCall)

} // namespace heddle::report

namespace heddle::profile::timeline {

FIELDS(Touch, start, end, writes)
FIELDS(Side, gpu, pageable, managed)
FIELDS(Transfer, from, to, bytes, direct, changesNothing)
FIELDS(Reading, clock, startUs, endUs, countedUs, isOriginal)

namespace record {

FIELDS(Process, startTicks, id, loggedAt, devices, onGpu, job, rank)
FIELDS(Site, stack, addresses)
FIELDS(Figures, bytes)
FIELDS(Notice, text)
FIELDS(Name, ofThread, key, text)
FIELDS(Call, point, thread, stream, gpu, stagedBytes)
FIELDS(Host, kind, after, touches, range, domain, text, thread)
FIELDS(Work, kind, touches, transfer, figures, point, call, rank, site, after, awaitsOutcome)
FIELDS(Join, point, after)
FIELDS(Outcome, point, reading, touches, figures)

} // namespace record

namespace {

template <size_t Index = 0> Record emptyRecord(size_t index) {
  if constexpr (Index == std::variant_size_v<Record>)
    report::failAsDamaged();
  else
    return index == Index ? Record(std::in_place_index<Index>) : emptyRecord<Index + 1>(index);
}

/// Reports sort by these figures, and turn them into integers.
bool isSound(const report::KernelProfile& profile) {
  const auto fits = [](double figure) { return std::abs(figure) < 1e15; };
  const report::OccupancyProfile& occupancy = profile.occupancy;
  return profile.registers.source <= report::RegisterSource::Estimate &&
         std::ranges::all_of(std::array{profile.us, profile.launchUs, occupancy.theoretical,
                                        occupancy.achieved, occupancy.waves},
                             fits) &&
         std::ranges::all_of(profile.lines, fits, &report::LineProfile::us) &&
         std::ranges::all_of(profile.utilisations, fits, &report::Utilisation::percent) &&
         std::ranges::all_of(profile.advice, fits, &report::Advice::gainUs);
}

} // namespace

void encode(Record& record, std::string& bytes) {
  auto index = static_cast<uint8_t>(record.index());
  std::visit([&](auto& contents) { report::Archive{bytes}(index, contents); }, record);
}

void encode(report::KernelProfile& profile, std::string& bytes) { report::Archive{bytes}(profile); }

Record decodeRecord(std::string_view& bytes) {
  report::Archive archive(bytes);
  uint8_t index = 0;
  archive(index);
  Record record = emptyRecord(index);
  std::visit(archive, record);
  bytes = archive.rest();
  return record;
}

report::KernelProfile decodeProfile(std::string_view bytes) {
  report::KernelProfile profile;
  report::Archive{bytes}(profile);
  if (!isSound(profile)) report::failAsDamaged();
  return profile;
}

} // namespace heddle::profile::timeline
