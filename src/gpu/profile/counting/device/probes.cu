// The functions that a counting twin calls. clang compiles them to PTX as Heddle is built. Those
// whose names end in `_slow` are never pasted in.
#include "gpu/profile/counting/device/meter.cuh"
#include "gpu/profile/counting/device/patterns.cuh"

namespace heddle::gpu::counting {
namespace {

/// For a warp in a block that is not sampled, whose pattern is where it is first looked for.
/// False if the pass is any other.
template <Memory memory, class Address>
HEDDLE_INLINE bool countUsual(const Frame& frame, Warp warp, Address address, U32 gauge, U32 period,
                              bool repeats) {
  const Arguments& launch = frame.launch;
  constexpr bool isTraced = memory == Memory::Global || memory == Memory::Local;
  if ((isTraced && frame.sample() != 0) | (memory == Memory::Global && gauge >= launch.tallyBounds))
    return false;

  const Address first = warp.fromLeader(address), base = first & -Address{period};
  const auto offset = I32(address - base);
  const U32 hash = hashOf(warp, offset, U32(first - base));
  const U64 held = *global<U64>(slotFor(launch, gauge, hash, 0));
  const bool isKnown = (held >> 32 == hash) & (U32(held) < beingWritten);
  if (!warp.all(isKnown & (base + offset == address))) return false;
  const auto& pattern = global<Pattern>(launch.patterns)[U32(held)];
  const I32 least = pattern.least, most = pattern.most;
  if (!warp.all((pattern.offsets.of[lane()] == offset) & (pattern.lanes == warp.lanes)))
    return false;

  if (warp.leads()) {
    frame.addPattern(U32(held), repeats);
    if constexpr (memory == Memory::Global) frame.coverAlike(gauge, base + least, base + most);
  }
  return true;
}

template <Memory memory, class Address>
HEDDLE_INLINE void countAny(const Frame& frame, Warp warp, Address address, U32 gauge, U32 period,
                            U64 sites, U32 count) {
  const Address first = warp.fromLeader(address), base = first & -Address{period};
  const auto offset = I32(address - base);
  U32 pattern = noPattern;
  if (sizeof(Address) == sizeof offset || warp.all(base + offset == address))
    pattern = findPattern(frame.launch, warp, gauge, offset, U32(first - base));
  if constexpr (memory == Memory::Global) frame.cover(warp, gauge, address, address);
  if constexpr (memory == Memory::Global || memory == Memory::Local)
    if (frame.sample() != 0) recordStep(frame, warp, gauge, pattern, base, offset);

  if (pattern != noPattern) {
    if (warp.leads()) frame.addPattern(pattern);
  } else {
    Meter<memory, Address> meter(warp, address);
    for (U32 i = 0; i < count; ++i) meter.count(frame, global<Site>(sites)[i]);
  }
}

/// A whole warp has quicker collectives, as the assembler need not test their mask.
template <class Body> HEDDLE_INLINE auto withWarp(U32 lanes, Body body) {
  return lanes == ~0U ? body(Warp{~0U}) : body(Warp{lanes});
}

} // namespace

/// `dynamic` is the start of dynamic shared memory.
HEDDLE_PROBE U32 hd_tally(const Arguments& launch, U32 dynamic) { return dynamic + launch.tallyAt; }

HEDDLE_PROBE U32 hd_place(const Arguments& launch) {
  const U64 block = blockInGrid(), inDeep = block - launch.deep.first,
            inWide = block - launch.wide.first;
  U32 sample = inWide < launch.wide.blocks ? 1 + launch.deep.blocks + U32(inWide) : 0;
  if (inDeep < launch.deep.blocks * launch.deep.stride &&
      U32(inDeep) % U32(launch.deep.stride) == 0)
    sample = 1 + U32(inDeep) / U32(launch.deep.stride);
  return sample << Frame::sampleShift | (U32(block) & launch.sumsMask) << Frame::sumsShift |
         threadInBlock() / warpLanes;
}

/// A barrier follows it.
HEDDLE_PROBE void hd_begin(const Arguments& launch, U32 tally) {
#pragma nounroll
  for (U32 at = threadInBlock() * 8; at < launch.tallyBytes; at += threadsInBlock() * 8)
    *shared<U64>(tally + at) = 0;
}

HEDDLE_PROBE void hd_hand_over_slow(const Arguments& launch, U32 tally, U32 place, U32 lanes,
                                    U64 loops) {
  fenceBlock();
  Frame{launch, tally, place}.handOver({lanes}, loops);
}

HEDDLE_PROBE void hd_end(const Arguments& launch, U32 tally, U32 place, U64 loops) {
  if (launch.tallyBytes == 0) return;
  const Warp warp = Warp::active();
  fenceBlock();
  warp.rejoin();
  const U32 before = warp.leads() ? addShared(tally, warp.size()) : 0;
  if (warp.ballot(warp.leads() && before + warp.size() == threadsInBlock()) != 0)
    hd_hand_over_slow(launch, tally, place, warp.lanes, loops);
}

HEDDLE_PROBE void hd_pass(const Arguments& launch, U32 tally, U32 place, U32 lanes, U32 counter,
                          U32 repeats) {
  const Frame frame{launch, tally, place};
  const Warp warp{lanes};
  const U32 first = counter * (launch.warps + 1);
  if (!warp.leads()) return;
  frame.add(first + frame.warp(), 1, repeats);
  if (lanes != ~0U) frame.add(first + launch.warps, warpLanes - warp.size(), repeats);
}

/// Counts a pass in a register, which has the thread's own above those in which it led its warp.
HEDDLE_PROBE U64 hd_hold(const Arguments& launch, U32 tally, U32 place, U32 lanes, U64 held,
                         U32 counter) {
  // The sum of a warp's must fit in a word.
  constexpr U32 mostHeld = 1 << 26;
  const U32 own = U32(held >> 32) + 1, led = U32(held) + Warp{lanes}.leads();
  if (own < mostHeld) [[likely]]
    return U64{own} << 32 | led;
  const Frame frame{launch, tally, place};
  frame.addToSums(counter * (launch.warps + 1) + frame.warp(), led);
  frame.addToSums(counter * (launch.warps + 1) + launch.warps, own);
  return 0;
}

HEDDLE_PROBE void hd_release(const Arguments& launch, U32 tally, U32 place, U64 held, U32 counter) {
  const Frame frame{launch, tally, place};
  const U32 first = counter * (launch.warps + 1), led = held;
  U32 own = held >> 32;
  const Warp warp = Warp::active();
  if (warp.lanes == ~0U) {
    for (U32 distance = warpLanes / 2; distance != 0; distance /= 2)
      own += __nvvm_shfl_sync_bfly_i32(~0U, own, distance, warpLanes - 1);
    if (lane() != 0) own = 0;
  }
  if (led != 0) frame.add(first + frame.warp(), led);
  if (own != 0) frame.add(first + launch.warps, own);
}

// The first gives the lanes if it leaves the pass to the second, and otherwise zero.
#define HEDDLE_GAUGE(name, memory, Address)                                                        \
  HEDDLE_PROBE U32 hd_##name(const Arguments& launch, U32 tally, U32 place, U32 lanes,             \
                             U64 address, U32 gauge, U32 period, U32 repeats) {                    \
    return withWarp(lanes, [&](Warp warp) __attribute__((always_inline)) {                         \
      return countUsual<memory>({launch, tally, place}, warp, Address(address), gauge, period,     \
                                repeats)                                                           \
                 ? 0                                                                               \
                 : lanes;                                                                          \
    });                                                                                            \
  }                                                                                                \
  HEDDLE_PROBE void hd_##name##_slow(const Arguments& launch, U32 tally, U32 place, U32 lanes,     \
                                     U64 address, U32 gauge, U32 period, U64 sites, U32 count) {   \
    withWarp(lanes, [&](Warp warp) __attribute__((always_inline)) {                                \
      countAny<memory>({launch, tally, place}, warp, Address(address), gauge, period, sites,       \
                       count);                                                                     \
    });                                                                                            \
  }

HEDDLE_GAUGE(global, Memory::Global, U64)
HEDDLE_GAUGE(shared, Memory::Shared, U32)
HEDDLE_GAUGE(local, Memory::Local, U32)
HEDDLE_GAUGE(constant, Memory::Constant, U32)

/// Each lane copies `bytes` of its own. They are zero where only a descriptor has them.
HEDDLE_PROBE void hd_bulk_slow(const Arguments& launch, U32 tally, U32 place, U32 lanes,
                               U64 address, U32 bytes, U32 gauge, U32 site) {
  const Frame frame{launch, tally, place};
  const Warp warp{lanes};
  const U32 cells = launch.siteCell + site * FieldCount;
  const U64 last = address + bytes - 1;
  if (warp.leads()) frame.add(cells + Requests, 1);
  if (bytes != 0) {
    const auto sectors = U32(last / sectorBytes - address / sectorBytes + 1);
    frame.add(cells + Bytes, bytes);
    frame.add(cells + Units, sectors);
    frame.add(cells + LeastUnits, sectors);
    frame.add(cells + Lines, U32(last / lineBytes - address / lineBytes + 1));
  }
  frame.cover(warp, gauge, bytes != 0 ? address : ~U64{0}, bytes != 0 ? last : 0);
}

/// Where a rehearsal finds what is at `address`: in a copy, or else there.
HEDDLE_PROBE U64 hd_redirect(const Arguments& launch, U64 address) {
  U64 distance = 0;
#pragma nounroll
  for (const Copy* copy = launch.copies; copy != launch.copies + launch.copyCount; ++copy)
    distance |= address - copy->start < copy->bytes ? copy->distance : 0;
  return address + distance;
}

HEDDLE_PROBE void hd_stray(const Arguments& launch) { global<Totals>(launch.totals)->strayed = 1; }

} // namespace heddle::gpu::counting
