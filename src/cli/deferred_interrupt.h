// Lets Ctrl-C end a compiler first and `heddle` after it, so that temporary files are removed.
#pragma once

#include <csignal>

namespace heddle::cli {

/// A SIGINT that comes while this lives ends the process when this does.
class DeferredInterrupt {
public:
  DeferredInterrupt() : before_(std::signal(SIGINT, SIG_IGN)) {
    if (before_ != SIG_IGN) std::signal(SIGINT, [](int) { hasCome = 1; });
  }
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt() {
    std::signal(SIGINT, before_);
    if (hasCome != 0) std::raise(SIGINT);
  }

private:
  static inline volatile std::sig_atomic_t hasCome = 0;
  sighandler_t before_;
};

} // namespace heddle::cli
