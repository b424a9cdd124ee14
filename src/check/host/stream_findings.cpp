#include "check/host/stream_findings.h"

#include <fmt/format.h>

namespace heddle::check {
namespace {

using StreamKind = StreamFacts::Kind;
using enum ActorKind;

constexpr uint64_t largestFlag = 64;
constexpr std::string_view streamsRule = "between-streams", hostRule = "host-and-device",
                           flagRule = "copied-flag", earlyRule = "before-allocation",
                           freeRule = "unordered-free";

/// In the order in which the program asked for them.
struct Pair {
  explicit Pair(const Overlap& overlap) : first(overlap.recorded), second(overlap.arriving) {
    const auto rank = [](const Party& party) {
      const Actor& actor = *party.actor;
      return std::tuple(actor.kind == Host, actor.submission, !isWrite(party.use), actor.callHash);
    };
    if (rank(second) < rank(first)) std::swap(first, second);
  }

  const Party* find(ActorKind kind) const {
    if (first.actor->kind == kind) return &first;
    return second.actor->kind == kind ? &second : nullptr;
  }
  const Party& besides(const Party* party) const { return party == &first ? second : first; }
  bool inOneGraph() const {
    return second.actor->stream && first.actor->submission == second.actor->submission;
  }

  Party first, second;
};

std::string_view ruleOf(const Overlap& overlap) {
  const Pair pair(overlap);
  if (pair.find(Free) != nullptr) return freeRule;
  if (pair.find(Allocate) != nullptr) return earlyRule;
  if (isSignal(overlap)) return flagRule;
  return pair.find(Host) != nullptr ? hostRule : streamsRule;
}

/// Only MPI's calls are of a library and in no stream.
bool isOfMpi(const Actor& actor) { return actor.kind == Library && !actor.stream; }

std::string nameOf(const StreamFacts& stream) {
  if (stream.kind == StreamKind::Legacy) return "the default stream";
  if (stream.kind == StreamKind::PerThread) return "a thread's own default stream";
  return fmt::format("{}stream {}", stream.kind == StreamKind::NonBlocking ? "non-blocking " : "",
                     stream.number);
}

/// The device's heap, like the driver's own memory, passes from kernel to kernel unseen.
bool isTheProgramsOwn(const Region* region) {
  return region != nullptr && region->kind != RegionKind::Heap &&
         (region->kind != RegionKind::Device || !region->allocatedAt.stack.empty());
}

class Writer {
public:
  Writer(const Checker& checker, const Overlap& overlap)
      : checker_(checker), pair_(overlap), rule_(ruleOf(overlap)) {}

  report::Finding write(const Region* region, uint64_t address) {
    finding_.kind =
        rule_ == freeRule ? report::FindingKind::UseAfterFree : report::FindingKind::RaceStream;
    if (rule_ == flagRule || mayBeMadeSynchronous(region))
      finding_.severity = report::Severity::Warning;
    finding_.message = message();
    finding_.help = help();
    if (region != nullptr)
      finding_.notes.push_back(fmt::format("they meet at byte {} of {}", address - region->start,
                                           region->description()));
    // What used freed memory is the fault, and so comes first.
    const Party* const free = pair_.find(Free);
    const Party& lead = free != nullptr ? pair_.besides(free) : pair_.first;
    place(lead);
    place(pair_.besides(&lead));
    if (region != nullptr && rule_ != earlyRule) region->explain(finding_);
    explainOrder();
    return std::move(finding_);
  }

private:
  /// An MPI that knows CUDA may wait for these, though not on every path that a message can take.
  bool mayBeMadeSynchronous(const Region* region) const {
    const Actor& first = *pair_.first.actor;
    return isOfMpi(*pair_.second.actor) && (first.kind == Copy || first.kind == Fill) &&
           isWrite(pair_.first.use) && first.stream->kind <= StreamKind::PerThread &&
           region != nullptr && region->kind == RegionKind::Device;
  }

  std::string nounOf(const Party& party) const {
    constexpr std::string_view nouns[] = {
        "a kernel",       "a copy",         "a memset", "a stream's write of a value",
        "a library call", "the allocation", "the free", "a host function",
        "the host"};
    if (party.site != 0) return fmt::format("`{}`", kernelOf(party));
    if (party.actor->kind == Library) return party.actor->routine;
    return std::string(nouns[static_cast<size_t>(party.actor->kind)]);
  }

  /// For one that has been mentioned.
  std::string theNounOf(const Party& party) const {
    const std::string noun = nounOf(party);
    return noun.starts_with("a ") ? "the" + noun.substr(1) : noun;
  }

  /// Without its parameters.
  std::string kernelOf(const Party& party) const {
    const std::string name = checker_.sites[party.site].kernel;
    size_t end = name.size();
    for (int depth = 0; name.ends_with(')') && end > 0;) {
      depth += static_cast<int>(name[--end] == ')');
      if (name[end] == '(' && --depth == 0) break;
    }
    return name.substr(0, end);
  }

  std::string where(const Party& party) const {
    if (!party.actor->stream) return "";
    return pair_.inOneGraph() ? " in a graph" : " in " + nameOf(*party.actor->stream);
  }

  std::string subject(const Party& party) const { return nounOf(party) + where(party); }
  static std::string_view verb(const Party& party) {
    return isWrite(party.use) ? "writes" : "reads";
  }

  std::string message() const {
    const auto& [first, second] = pair_;
    if (rule_ == freeRule || rule_ == earlyRule) {
      const Party* const edge = pair_.find(rule_ == freeRule ? Free : Allocate);
      const Party& user = pair_.besides(edge);
      return fmt::format("{} {} memory that may {}{}", subject(user), verb(user),
                         rule_ == freeRule ? "already have been freed" : "not yet be allocated",
                         where(*edge));
    }
    if (rule_ == flagRule)
      return fmt::format("{} and {} pass a flag, with nothing else to order them", subject(first),
                         subject(second));
    return fmt::format("{} {} memory that {} may still be {}", subject(second), verb(second),
                       subject(first), isWrite(first.use) ? "writing" : "reading");
  }

  void place(const Party& party) {
    const Actor& actor = *party.actor;
    report::Location call;
    call.stack = *actor.call;
    report::Location& location =
        finding_.locations.emplace_back(party.site != 0 ? checker_.sites[party.site] : call);
    if (actor.kind == Allocate || actor.kind == Free)
      location.label = (actor.kind == Free ? "freed here" : "allocated here") + where(party);
    else
      location.label = fmt::format("{} {} it here", subject(party), verb(party));
    if (party.site != 0) {
      call.label = fmt::format("{} is launched here", nounOf(party));
      finding_.related.push_back(std::move(call));
    }
    if (party.mixed)
      finding_.notes.push_back(
          fmt::format("the call that is shown{} stands for several that used this page; an earlier "
                      "one may be at fault",
                      where(party)));
  }

  bool hasStream(StreamKind kind) const {
    const auto isIn = [&](const Party& party) {
      return party.actor->stream && party.actor->stream->kind == kind;
    };
    return isIn(pair_.first) || isIn(pair_.second);
  }

  void explainOrder() {
    if (pair_.inOneGraph()) return;
    for (const Party* party : {&pair_.first, &pair_.second}) {
      const auto& stream = party->actor->stream;
      if (!stream || !stream->createdAt) continue;
      report::Location& created = finding_.related.emplace_back();
      created.stack = *stream->createdAt;
      created.label = nameOf(*stream) + " is created here";
    }
    const Actor& first = *pair_.first.actor;
    if (hasStream(StreamKind::Legacy) && hasStream(StreamKind::NonBlocking))
      finding_.notes.emplace_back("the default stream, which cudaMemcpy and cudaMemset use too, "
                                  "neither waits for a non-blocking stream nor holds one back");
    if ((first.kind == Copy || first.kind == Fill) && first.stream->kind <= StreamKind::PerThread &&
        rule_ == streamsRule)
      finding_.notes.emplace_back("cudaMemset, and cudaMemcpy to the device from pageable or "
                                  "device memory, may return before they are done");
    if (rule_ == freeRule && pair_.find(Free)->actor->stream == nullptr)
      finding_.notes.emplace_back("cudaFree waits for nothing if cudaMallocAsync gave the memory");
  }

  std::string help() const {
    const auto& [first, second] = pair_;
    if (rule_ == flagRule)
      return "if the copy or memset is not meant as a signal, order the two with an event or "
             "cudaStreamSynchronize; races around this kernel are not checked until then";
    if (pair_.inOneGraph())
      return "add an edge between the two nodes; in a capture, record an event after one and have "
             "the other's stream wait for it";
    const Party* before = &first;
    if (rule_ == freeRule) before = &pair_.besides(pair_.find(Free));
    if (rule_ == earlyRule) before = pair_.find(Allocate);
    const Party& after = pair_.besides(before);
    if (isOfMpi(*before->actor))
      return fmt::format("complete {} first, with MPI_Wait or MPI_Test", nounOf(*before));
    if (!before->actor->stream) return "free the memory only once the host has done with it";
    const std::string stream = nameOf(*before->actor->stream);
    if (!after.actor->stream)
      return fmt::format(
          "wait for {} first: call cudaStreamSynchronize on {}, cudaEventSynchronize "
          "on an event recorded after it, or cudaDeviceSynchronize",
          theNounOf(*before), stream);
    return fmt::format("put both in one stream; or call cudaEventRecord in {} after {}, and "
                       "cudaStreamWaitEvent in {} before {}; or call cudaStreamSynchronize on {} "
                       "between them",
                       stream, theNounOf(*before), nameOf(*after.actor->stream), theNounOf(after),
                       stream);
  }

  const Checker& checker_;
  const Pair pair_;
  const std::string_view rule_;
  report::Finding finding_;
};

} // namespace

bool isSignal(const Overlap& overlap) {
  const auto couldBeFlag = [](const Party& party) {
    const Actor& actor = *party.actor;
    if (actor.kind == Allocate || actor.kind == Free || actor.kind == Library) return false;
    return actor.kind == Kernel ? isStrong(party.use) : actor.bytes <= largestFlag;
  };
  const auto& [a, b, address] = overlap;
  return couldBeFlag(a) && couldBeFlag(b) && (isStrong(a.use) || isStrong(b.use)) &&
         a.actor->kind != b.actor->kind;
}

bool isRace(const Overlap& overlap) {
  const auto& [a, b, address] = overlap;
  return !isSignal(overlap) && !(isStrong(a.use) && isStrong(b.use)) &&
         !(a.actor->onHost() && b.actor->onHost());
}

Findings::Key keyOf(const Overlap& overlap) {
  const auto placeOf = [](const Party& party) {
    return party.site != 0 ? uint64_t{party.site} : party.actor->callHash;
  };
  const uint64_t a = placeOf(overlap.arriving), b = placeOf(overlap.recorded);
  return {ruleOf(overlap), {std::min(a, b), std::max(a, b)}};
}

void reportOverlap(Checker& checker, const Overlap& overlap, uint64_t occurrences) {
  const Findings::Key key = keyOf(overlap);
  if (!(key.rule == freeRule ? checker.settings.memory : checker.settings.race)) return;
  const ActorKind a = overlap.arriving.actor->kind, b = overlap.recorded.actor->kind;
  if (key.rule == flagRule && a != Copy && a != Fill && b != Copy && b != Fill) return;
  const Regions::Pointer region = checker.regions.at(overlap.address);
  if (a == Kernel && b == Kernel && !isTheProgramsOwn(region.get())) return;
  checker.findings.report(
      key, [&] { return Writer(checker, overlap).write(region.get(), overlap.address); },
      occurrences);
}

} // namespace heddle::check
