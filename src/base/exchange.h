// What Heddle's layer over MPI asks of Heddle's driver under `check` and `profile`, when the host
// cannot touch the device's memory. A change of meaning takes a new version in the name.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// `count` runs of bytes, `pitch` apart.
struct Stripe {
  uint64_t start = 0, bytes = 0, count = 1, pitch = 0;

  uint64_t span() const { return (count - 1) * pitch + bytes; }
};

/// A pointer that a call is given, and the bytes that the call's other arguments make it mean.
struct MessageBuffer {
  uint64_t address = 0;
  std::vector<Stripe> read, written;
};

/// The use that one call of MPI makes of CUDA's memory. A persistent request's starts many times.
class Exchange {
public:
  virtual ~Exchange() = default;

  /// The address to give MPI in place of the buffer's. It serves as long as this object.
  virtual uint64_t add(MessageBuffer buffer) = 0;
  /// Unless it is `awaited`, the program goes on before it finishes.
  virtual void start(bool awaited) = 0;
  /// `arrived` is null if all was written that could be.
  virtual void finish(const std::vector<Stripe>* arrived) = 0;
  /// For one whose end will not be seen, and whose addresses must therefore serve for good.
  virtual void detach() = 0;
};

/// Safe to use from several threads.
class ExchangeHost {
public:
  virtual ~ExchangeHost() = default;

  /// Whether a buffer there needs an Exchange.
  virtual bool watches(uint64_t address) = 0;
  /// Whether MPI would fault there without one.
  virtual bool isClosed(uint64_t address) = 0;
  virtual std::unique_ptr<Exchange> open(std::string call) = 0;

  // The rest is for the timeline, on the calling thread.
  virtual bool isProfiled() = 0;
  virtual void enter(std::string_view call) = 0;
  virtual void leave() = 0;
  /// In any of the job's ranks, `await` ends once every `post` of its key has been reached.
  virtual void post(uint64_t key) = 0;
  virtual void await(uint64_t key) = 0;
};

} // namespace heddle

/// It does not start the driver.
extern "C" [[gnu::visibility("default")]] heddle::ExchangeHost* heddleExchangeHostV1();
