// Checks the buffers that a call of MPI sends from and receives into.
#pragma once

#include "base/exchange.h"
#include "check/host/lifetimes.h"
#include "check/host/page_bytes.h"

namespace heddle::check {

/// A buffer's bytes, set against the allocations that there are now.
struct MessageBounds {
  struct Stray {
    Stripe stripe;
    Use use = Use::Read;
    Regions::Pointer region; ///< That it most likely belongs in. It may be null.
  };

  MessageBounds(const Lifetimes& lifetimes, const machine::Memory& memory,
                const MessageBuffer& buffer);

  std::vector<Area> usable;
  std::optional<Stray> stray; ///< The first that is not all there.
};

/// Reports what is not there.
void checkMessageBounds(Checker& checker, const MessageBounds& bounds, std::string_view call,
                        const report::HostStack& stack);
/// Reports what is sent although it was never written.
void checkMessageValues(Checker& checker, const MessageBounds& bounds, std::string_view call,
                        const report::HostStack& stack);

} // namespace heddle::check
