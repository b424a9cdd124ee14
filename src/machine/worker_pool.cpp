#include "machine/worker_pool.h"

#include "base/signals.h"
#include "machine/float_environment.h"

#include <pthread.h>
#include <system_error>

namespace heddle::machine {

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::share(size_t helpers, const std::function<void()>& work) {
  if (helpers == 0) return work();
  Job job{work, helpers};
  std::unique_lock lock(mutex_);
  if (threads_.size() < helpers) grow(helpers);
  jobs_.push_back(&job);
  lock.unlock();
  posted_.notify_all();
  work();
  lock.lock();
  std::erase(jobs_, &job);
  finished_.wait(lock, [&] { return job.working == 0; });
}

void WorkerPool::grow(size_t count) {
  const SignalsBlocked blocked;
  try {
    while (threads_.size() < count) threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): fewer threads will do.
  }
}

void WorkerPool::serve() {
  pthread_setname_np(pthread_self(), "heddle-worker");
  const DefaultFloatEnvironment environment;
  std::unique_lock lock(mutex_);
  while (true) {
    posted_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
    if (closing_) return;
    Job& job = *jobs_.front();
    if (--job.wanted == 0) jobs_.erase(jobs_.begin());
    ++job.working;
    lock.unlock();
    job.work();
    lock.lock();
    if (--job.working == 0) finished_.notify_all();
  }
}

} // namespace heddle::machine
