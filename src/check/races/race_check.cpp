#include "check/races/race_check.h"

#include "machine/addressing.h"

#include <cstring>

namespace heddle::check {

using record::allBytes;

/// One word of an access.
struct RaceCheck::Word {
  const Span& span;
  Cells cells;
  uint64_t address;
  Record record;
  bool changesNothing;
  /// It changes nothing, and races with the write of that value. Then its other races are that
  /// write's too.
  bool repeats = false;
};

namespace {

/// The bytes of a word that each of an access's threads has.
unsigned shareOf(const Probe& probe) {
  return probe.kind == ProbeKind::Access ? std::min(probe.bytes(), 4U) : 4;
}

/// Whether all that would race with `earlier` would race with `later`, which comes after it.
bool supersedes(const Probe& later, const Probe& earlier) {
  if (earlier.writes && !later.writes) return false;
  return !later.isStrong() ||
         (earlier.isStrong() && earlier.ordering.scope >= later.ordering.scope &&
          earlier.isVolatile() <= later.isVolatile());
}

} // namespace

uint32_t RaceCheck::threadOf(Record record, unsigned byte) const {
  const auto first = static_cast<uint32_t>(record >> record::threadShift);
  return (first + byte / shareOf(probeOf(record))) & lowBits(record::threadBits);
}

Moment RaceCheck::stampOf(Record record, unsigned byte) const {
  return {format_.blockOf(record), threadOf(record, byte), format_.timeOf(record),
          probeOf(record).ordering.completion};
}

Nearness RaceCheck::nearnessOf(const Moment& stamp, uint32_t thread) const {
  if (stamp.block == reporter_.block())
    return stamp.thread / warpSize == thread / warpSize ? Nearness::Warp : Nearness::Block;
  const auto isIt = [&](const machine::BlockFrame* peer) { return peer->index == stamp.block; };
  return std::ranges::any_of(reporter_.frame().cluster, isIt) ? Nearness::Cluster : Nearness::Grid;
}

Record RaceCheck::recordOf(uint32_t number) const {
  return format_.of(causality_.now(), reporter_.block(), number) |
         (grid_.kernel.probes[number].isPlain() ? 0 : record::special);
}

/// A part lies within a page, and its cells start at its first word.
template <class Visit> void RaceCheck::forEachPart(const Span& span, bool notesUse, Visit visit) {
  const Target& target = span.target;
  if (target.space == ir::Space::Shared) {
    if (target.hasCells)
      visit(span, target.shadow->cellsAt(span.address & lowBits(ir::clusterRankShift)));
    return;
  }
  for (uint64_t done = 0; done < span.bytes;) {
    const uint64_t offset = (span.address + done) % pageBytes,
                   bytes = std::min(span.bytes - done, pageBytes - offset);
    ShadowPage& page = grid_.shadow.pageOf(span.address + done);
    if (notesUse) page.note(span.probe.use(), offset, bytes, span.probe.site);
    if (target.hasCells) {
      const std::lock_guard lock(page);
      visit(span.part(done, bytes), page.cells() + offset / 4);
    }
    done += bytes;
  }
}

void RaceCheck::access(const Span& span, const std::byte* data) {
  if (causality_.now() >= format_.endOfTime()) return grid_.noticeEndOfTime();
  forEachPart(span, true, [&](const Span& part, Cells cells) {
    accessPart(part, cells, data ? data + (part.address - span.address) : nullptr);
  });
}

std::optional<QuickAccess> RaceCheck::quickAccessFor(uint32_t number) const {
  const Probe& probe = grid_.kernel.probes[number];
  const bool isAtomic = probe.reads && probe.writes && !probe.isAsync();
  if (shareOf(probe) < 4 || (!probe.isPlain() && !isAtomic) ||
      causality_.now() >= format_.endOfTime())
    return std::nullopt;
  Record kindMask = record::special;
  if (isAtomic)
    kindMask =
        format_.probeMask() | (probe.ordering.scope == ir::Scope::Device ? 0 : format_.blockMask());
  return QuickAccess{recordOf(number) | allBytes, format_.blockMask(),
                     format_.at(causality_.blockTime()), kindMask};
}

bool RaceCheck::recordQuickly(const Span& span, Cells cells) const {
  const std::optional<QuickAccess> access = quickAccessFor(span.number);
  if (!access || (span.address | span.bytes) % 4 != 0) return false;
  const QuickAccess::Words words{cells, span.bytes / 4, span.thread, span.threadShift - 2};
  return machine::withWideVectors([&] {
    return span.probe.reads ? access->tryToRecord<true>(words) : access->tryToRecord<false>(words);
  });
}

void RaceCheck::accessPart(const Span& span, Cells cells, const std::byte* data) {
  std::byte* memory =
      data ? machine::locate(reporter_.frame(), 0, ir::Space::Generic, span.address, span.bytes)
                 .start
           : nullptr;
  // Of threads that share a word, the first and the last are all that its cells would keep.
  bool isQuick = true;
  for (unsigned i = 0; isQuick && i < span.sharers; i += std::max(span.sharers - 1, 1U))
    isQuick = recordQuickly(span.ofSharer(i), cells);
  for (unsigned i = 0; !isQuick && i < span.sharers; ++i)
    accessWords(span.ofSharer(i), cells, data, memory);
  // The store itself comes too late for a write on another core that wants to know its value.
  if (memory && !span.probe.isStrong()) std::memcpy(memory, data, span.bytes);
}

void RaceCheck::accessWords(const Span& span, Cells cells, const std::byte* data,
                            const std::byte* memory) {
  const Record common = recordOf(span.number);
  const unsigned share = shareOf(span.probe);
  for (uint64_t done = 0; done < span.bytes; cells = cells + 1) {
    const uint64_t address = span.address + done, first = address % 4,
                   bytes = std::min(span.bytes - done, 4 - first);
    const uint64_t thread = span.thread + (done >> span.threadShift) - first / share;
    const auto own = static_cast<Record>(lowBits(static_cast<unsigned>(bytes)) << first |
                                         (thread << record::threadShift & record::threadMask));
    Word word{span, cells, address - first,
              common | own | (bytes < 4 || share < 4 ? record::special : 0),
              memory && std::memcmp(memory + done, data + done, bytes) == 0};
    accessWord(word);
    done += bytes;
  }
}

bool RaceCheck::compare(Word& word, Record earlier) {
  const Probe &before = probeOf(earlier), &own = word.span.probe;
  const unsigned step = std::min(shareOf(before), shareOf(own));
  bool precedes = true;
  for (auto bytes = static_cast<unsigned>(earlier & word.record & allBytes); bytes != 0;) {
    const unsigned byte = std::countr_zero(bytes);
    bytes &= ~0U << (byte / step + 1) * step;
    const Moment stamp = stampOf(earlier, byte);
    const uint32_t thread = threadOf(word.record, byte);
    const bool isOrdered = causality_.precedes(stamp, thread);
    // A strong access needs no fence to see what has been released to it.
    const bool seen = !isOrdered && causality_.hasSeen(stamp, thread);
    precedes &= isOrdered || (seen && before.isStrong() && own.isStrong());
    if (!before.writes && !own.writes) continue;
    if (isOrdered &&
        (before.locking == Locking::None || causality_.precedesByBarriers(stamp, thread)))
      continue;

    const Nearness nearness = nearnessOf(stamp, thread);
    // Lanes that store together have not yet changed the memory.
    const bool storesTogether =
        &before == &own && own.isVolatile() && word.span.isUniform && nearness == Nearness::Warp;
    word.repeats |=
        !isOrdered && before.writes && !before.reads && (word.changesNothing || storesTogether);
    const bool readsRepeat =
        !own.writes && (earlier & record::repeats) != 0 && nearness == Nearness::Warp;
    const Conflict conflict{before,
                            own,
                            stamp,
                            thread,
                            nearness,
                            word.address + byte,
                            word.span.target,
                            word.repeats || readsRepeat,
                            seen,
                            causality_.hasHeard(stamp, thread),
                            grid_.kernel.dialect};
    const Verdict verdict = isOrdered ? judgeInLock(conflict) : judge(conflict, grid_.kernel);
    if (verdict != Verdict::Allowed) reportConflict(reporter_, conflict, verdict);
  }
  return precedes;
}

void RaceCheck::accessWord(Word& word) {
  const Probe& own = word.span.probe;
  std::array<Record, Cells::planes> records{};
  for (unsigned plane = 0; plane < Cells::planes; ++plane)
    if (word.cells.uses(plane)) records[plane] = *word.cells.plane(plane);
  const std::array<Record, Cells::planes> before = records;

  for (Record& earlier : records) {
    if ((earlier & word.record & allBytes) == 0) continue;
    const bool precedes = compare(word, earlier);
    if ((precedes || (own.writes && !own.isStrong())) && supersedes(own, probeOf(earlier))) {
      earlier = (earlier & ~(word.record & allBytes)) | record::special;
      if ((earlier & allBytes) == 0) earlier = 0;
    }
  }
  if (word.repeats) word.record |= record::repeats;
  keep(word, records);
  for (unsigned plane = 0; plane < Cells::planes; ++plane)
    if (records[plane] != before[plane]) *word.cells.planeToWrite(plane) = records[plane];
}

void RaceCheck::keep(const Word& word, std::array<Record, Cells::planes>& records) const {
  const Probe& own = word.span.probe;
  const std::span choices = std::span(records).subspan(own.writes && !own.isStrong() ? 0 : 1);
  const auto isNeighbour = [&](Record other) { return ((other ^ word.record) & ~allBytes) == 0; };
  if (const auto neighbour = std::ranges::find_if(choices, isNeighbour); neighbour != choices.end())
    *neighbour |= word.record;
  else if (const auto empty = std::ranges::find(choices, 0); empty != choices.end())
    *empty = word.record;
  else if (const unsigned plane = victimFor(word, records); plane < Cells::planes)
    records[plane] = word.record;
}

/// Keeps accesses of different kinds, and of one kind those whose threads are furthest apart.
unsigned RaceCheck::victimFor(const Word& word,
                              const std::array<Record, Cells::planes>& records) const {
  const auto isAlike = [&](Record a, Record b) {
    return probeOf(a).use() == probeOf(b).use() && ((a ^ b) & allBytes) == 0;
  };
  for (const unsigned plane : {1, 2})
    if (format_.blockOf(records[plane]) == reporter_.block() &&
        format_.timeOf(records[plane]) < causality_.blockTime() && !probeOf(records[plane]).writes)
      return plane;
  if (!isAlike(word.record, records[1])) return 2;
  if (!isAlike(word.record, records[2])) return 1;
  const auto distance = [&](Record record) {
    return (record ^ records[1]) & (format_.blockMask() | record::threadMask);
  };
  return distance(word.record) >= distance(records[2]) ? 2 : Cells::planes;
}

// This only takes records away. Another core may record its atomic before this thread's and yet do
// it after, so the order of the records says nothing.
void RaceCheck::observe(const Span& span) {
  forEachPart(span.ofSharer(span.sharers - 1), false, [&](const Span& part, Cells cells) {
    for (uint64_t word = 0; word < ceilDiv(part.address % 4 + part.bytes, uint64_t{4}); ++word)
      for (unsigned plane = 1; plane < Cells::planes; ++plane) {
        const Record earlier = cells.uses(plane) ? cells.plane(plane)[word] : 0;
        if (earlier == 0 || !probeOf(earlier).writes || !probeOf(earlier).isStrong()) continue;
        const Moment stamp = stampOf(earlier, std::countr_zero(static_cast<unsigned>(earlier)));
        const auto thread = static_cast<uint32_t>(part.thread + (4 * word >> part.threadShift));
        if (stamp.block != reporter_.block() || stamp.thread != thread)
          cells.planeToWrite(plane)[word] = 0;
      }
  });
}

} // namespace heddle::check
