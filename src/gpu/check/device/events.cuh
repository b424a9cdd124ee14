// Tells the host of each event once, and counts the rest.
#pragma once

#include "gpu/check/device/shadows.cuh"

namespace heddle::gpu::abi {

/// Events of one kind at one site are the same if their `variant` is.
HEDDLE_PROBE void hd_tell_slow(const Launch& launch, Event::What what, U32 site, U32 variant,
                               U32 flags, U64 address, U64 first, U64 second) {
  Tally& tally = *reinterpret_cast<Tally*>(launch.tally);
  const U64 key = U64{(launch.firstSite + site) << 4 | what} << 32 | variant;
  for (U32 index = key * 0x9e37'79b9'7f4a'7c15 >> 40;; ++index) {
    Tally::Slot& slot = tally.table[index % Tally::slots];
    U64 found = *static_cast<volatile U64*>(&slot.key);
    if (found == 0) {
      if (*static_cast<volatile U32*>(&tally.events) > Tally::mostEvents) return;
      found = swapIfZero(&slot.key, key);
    }
    if (found == key) {
      if (what != Event::FirstRead &&
          *static_cast<volatile U32*>(&slot.occurrences) < Tally::mostOccurrences - 1)
        __sync_fetch_and_add(&slot.occurrences, 1);
      return;
    }
    if (found != 0) continue;

    slot.event = __sync_fetch_and_add(&tally.events, 1);
    if (slot.event >= Tally::mostEvents) return;
    Event& event = reinterpret_cast<Event*>(launch.events)[slot.event];
    event = {0,       what,  site,  flags, launch.number, blockInGrid(), threadInBlock(),
             address, first, second};
    __nvvm_membar_sys();
    *static_cast<volatile U32*>(&event.isReady) = 1;
    return;
  }
}

} // namespace heddle::gpu::abi
