// The calls that start persistent requests, and that complete requests of any kind.
#include "mpi/wrappers.h"

#include <algorithm>
#include <utility>

namespace heddle::mpi {
namespace {

struct Pending {
  Request request;
  Traffic traffic;
  bool isPersistent;
};
using Pointer = std::shared_ptr<Pending>;

/// Open MPI gives one handle to all that it completes at once, so a handle may have several.
class Requests {
public:
  static Requests& get() {
    static auto* const requests = new Requests();
    return *requests;
  }

  void add(const Pointer& pending) {
    const std::lock_guard lock(mutex_);
    pending_.emplace(pending->request, pending);
  }

  /// Look before the call: once it has freed the handle, another thread may be given that.
  std::vector<Pointer> find(Request request) {
    const std::lock_guard lock(mutex_);
    std::vector<Pointer> found;
    for (auto [each, end] = pending_.equal_range(request); each != end; ++each)
      found.push_back(each->second);
    return found;
  }

  /// False if it has been removed already.
  bool remove(const Pointer& pending) {
    const std::lock_guard lock(mutex_);
    const auto [first, end] = pending_.equal_range(pending->request);
    const auto found = std::find_if(first, end, [&](auto& each) { return each.second == pending; });
    if (found == end) return false;
    pending_.erase(found);
    return true;
  }

private:
  std::mutex mutex_;
  std::unordered_multimap<Request, Pointer> pending_;
};

/// A call that may complete some of a list of requests. Its next argument is for their statuses.
class Completion {
public:
  Completion(Call& call, const Request* requests, int count, int statuses) : call_(call) {
    if (requests != nullptr && count > 0) requests_.assign(requests, requests + count);
    for (Request request : requests_)
      if (!pending_.contains(request)) pending_[request] = Requests::get().find(request);
    if (call.following() == 0) {
      own_.resize(std::max(statuses, 0));
      call.following() = reinterpret_cast<Word>(own_.data());
    }
    result_ = call.make();
  }

  int result() const { return result_; }
  /// Whether the call has said which are complete.
  bool answered() const { return result_ == success || result_ == errorInStatus; }

  /// `place` is that of its status.
  void complete(int index, int place, bool freesIt = true) {
    if (static_cast<size_t>(index) >= requests_.size()) return;
    const Status& status = reinterpret_cast<const Status*>(call_.following())[place];
    if (result_ == errorInStatus && status.error == errorPending) return;
    for (const Pointer& pending : std::exchange(pending_[requests_[index]], {})) {
      if (freesIt && !pending->isPersistent && !Requests::get().remove(pending)) continue;
      if (!shown_ && pending->traffic.isActive()) shown_.emplace(call_.name());
      pending->traffic.finish(answered() ? &status : nullptr);
    }
  }

private:
  Call& call_;
  std::vector<Request> requests_;
  std::unordered_map<Request, std::vector<Pointer>> pending_;
  std::vector<Status> own_;
  int result_ = success;
  std::optional<OnTimeline> shown_; ///< A program may poll a million times for nothing.
};

// A wait that fails, as for a message that is too long, has still ended.
int waitForOne(Call& call, const Request* request) {
  Completion completion(call, request, 1, 1);
  completion.complete(0, 0);
  return completion.result();
}

template <bool freesIt> int testOne(Call& call, const Request* request, const int* done) {
  Completion completion(call, request, 1, 1);
  if (completion.answered() && *done != 0) completion.complete(0, 0, freesIt);
  return completion.result();
}

int peek(Call& call, Request request, const int* done) {
  return testOne<false>(call, &request, done);
}

int testAll(Call& call, int count, const Request* requests, const int* done) {
  Completion completion(call, requests, count, count);
  if (completion.answered() && *done != 0)
    for (int index = 0; index < count; ++index) completion.complete(index, index);
  return completion.result();
}

int waitForAll(Call& call, int count, const Request* requests) {
  const int done = 1;
  return testAll(call, count, requests, &done);
}

// The index is `undefined` if there is none.
int waitForAny(Call& call, int count, const Request* requests, const int* index) {
  Completion completion(call, requests, count, 1);
  if (completion.answered()) completion.complete(*index, 0);
  return completion.result();
}

int testAny(Call& call, int count, const Request* requests, const int* index, int* /*done*/) {
  return waitForAny(call, count, requests, index);
}

int completeSome(Call& call, int count, const Request* requests, const int* doneCount,
                 const int* indices) {
  Completion completion(call, requests, count, count);
  for (int place = 0; completion.answered() && place < *doneCount; ++place)
    completion.complete(indices[place], place);
  return completion.result();
}

int startAll(Call& call, int count, const Request* requests) {
  const OnTimeline shown(call.name());
  for (int index = 0; requests != nullptr && index < count; ++index)
    for (const Pointer& pending : Requests::get().find(requests[index]))
      if (pending->isPersistent) pending->traffic.start(false);
  return call.make();
}

int startOne(Call& call, const Request* request) { return startAll(call, 1, request); }

int freeRequest(Call& call, const Request* request) {
  if (request != nullptr)
    for (const Pointer& pending : Requests::get().find(*request))
      if (Requests::get().remove(pending) && pending->traffic.isActive()) pending->traffic.detach();
  return call.make();
}

} // namespace

void keepRequest(Request request, Traffic traffic, bool isPersistent) {
  Requests::get().add(std::make_shared<Pending>(request, std::move(traffic), isPersistent));
}

std::span<const Wrapper> requestWrappers() {
  static constexpr Wrapper all[] = {
      wrap<waitForOne>("Wait"),         wrap<waitForAll>("Waitall"),
      wrap<waitForAny>("Waitany"),      wrap<completeSome>("Waitsome"),
      wrap<testOne<true>>("Test"),      wrap<testAll>("Testall"),
      wrap<testAny>("Testany"),         wrap<completeSome>("Testsome"),
      wrap<peek>("Request_get_status"), wrap<startOne>("Start"),
      wrap<startAll>("Startall"),       wrap<freeRequest>("Request_free"),
  };
  return all;
}

} // namespace heddle::mpi
