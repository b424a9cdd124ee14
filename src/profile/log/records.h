// What a process writes down for `heddle profile`: what it did, and what had to wait for what. It
// has no times but each piece of work's own, as they are laid out later for each GPU model.
#pragma once

#include "profile/log/cursor.h"
#include "report/code_address.h"
#include "report/finding.h"

#include <variant>

namespace heddle::profile::timeline {

enum class Kind : uint8_t {
  // On the host.
  Call,    ///< Queues work.
  Staging, ///< Moves pageable memory to a buffer of the driver's, after the call.
  Wait,
  PushRange,
  PopRange,
  StartRange,
  EndRange,
  Mark,
  Post,   ///< Lets other ranks of an MPI job go on.
  Await,  ///< Of all the posts with its key, in any rank.
  Manage, ///< Allocates managed memory.
  Free,
  HostUse, ///< Of managed memory.
  SetReadMostly,
  UnsetReadMostly,
  SetHostPreferred,
  UnsetHostPreferred,
  // In a stream.
  Join,    ///< Nothing but the end of what it waits for.
  Event,   ///< One that is timed.
  Foreign, ///< A host function, or a wait for a word: what it depends on cannot be seen.
  Kernel,
  Copy,
  Fill,
  Prefetch,
  Migration, ///< Of the managed memory that a kernel uses. It is inferred, and never logged.
};

/// A range of addresses, of which not every byte need be used.
struct Touch {
  uint64_t start = 0, end = 0;
  bool writes = false;
};

/// One side of a transfer.
struct Side {
  static constexpr int16_t host = -1;

  int16_t gpu = host;
  bool pageable = false, managed = false;

  bool onHost() const { return gpu == host; }
};

/// Of a copy, a fill or a prefetch. Its touches are a copy's source, and then the destination.
struct Transfer {
  Side from, to;
  uint64_t bytes = 0;
  bool direct = false;         ///< Between GPUs, of which one may use the other's memory.
  bool changesNothing = false; ///< The destination held the same bytes.

  bool crossesHostLink() const { return from.onHost() != to.onHost(); }
};

/// When a piece of work ran on a real GPU.
struct Reading {
  uint64_t clock = 0; ///< Only the times of one clock can be compared.
  double startUs = 0, endUs = 0;
  double countedUs = 0;   ///< The end of the pass that counted it, or else its own.
  bool isOriginal = true; ///< False if that pass ran in its place.

  double us() const { return endUs - startUs; }
};

namespace record {

/// The first of a log.
struct Process {
  uint64_t startTicks = 0, id = 0, loggedAt = 0; ///< They put processes in order.
  std::vector<std::string> devices;
  bool onGpu = false;
  uint64_t job = 0; ///< These two are of an MPI job.
  std::optional<uint32_t> rank;
};

/// Where a call was made. They count from 1.
struct Site {
  report::HostStack stack;
  std::map<uint64_t, report::CodeAddress> addresses;
};

/// An encoded report::KernelProfile. They count from 0.
struct Figures {
  std::string bytes;
};

struct Notice {
  std::string text;
};

struct Name {
  bool ofThread = false;
  uint64_t key = 0; ///< The system's id of a thread, or the driver's of a stream.
  std::string text;
};

/// Its work ends at the next point.
struct Call {
  Point point = 0;
  uint32_t thread = 0;
  uint64_t stream = 0;
  int16_t gpu = 0;
  uint64_t stagedBytes = 0;
};

/// Anything else that a thread of the host does.
struct Host {
  Kind kind = Kind::Wait;
  std::vector<Point> after;
  std::vector<Touch> touches;
  uint64_t range = 0; ///< NVTX's id of one that is started and ended, or the key of a post.
  std::string domain, text;
  uint32_t thread = 0;
};

/// Written behind all that it waits for: when it runs or, for a real GPU, when it is queued.
struct Work {
  Kind kind = Kind::Kernel;
  std::vector<Touch> touches;
  std::optional<Transfer> transfer;
  std::vector<uint32_t> figures; ///< A kernel's, for each device.
  Point point = 0, call = 0;
  uint32_t rank = 0, site = 0;
  std::vector<Point> after;
  bool awaitsOutcome = false; ///< If none follows, the work is not known to have run.
};

struct Join {
  Point point = 0;
  std::vector<Point> after;
};

/// What is known of work on a real GPU only once it has ended.
struct Outcome {
  Point point = 0;
  Reading reading;
  std::vector<Touch> touches; ///< These two are a kernel's.
  std::vector<uint32_t> figures;
};

} // namespace record

using Record =
    std::variant<record::Process, record::Site, record::Figures, record::Notice, record::Name,
                 record::Call, record::Host, record::Work, record::Join, record::Outcome>;

} // namespace heddle::profile::timeline
