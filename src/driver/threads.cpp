#include "driver/threads.h"

#include "base/error.h"
#include "base/signals.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <pthread.h>
#include <system_error>
#include <thread>

namespace heddle::driver {
namespace {

thread_local bool isDriverThread = false;

class SpareThreads {
public:
  void run(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    if (free_ == 0)
      startThread("heddle-spare", [this] { serve(); });
    else
      --free_;
    jobs_.push_back(std::move(work));
    posted_.notify_one();
  }

private:
  void serve() {
    for (std::unique_lock lock(mutex_);; ++free_) {
      posted_.wait(lock, [this] { return !jobs_.empty(); });
      std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> jobs_;
  unsigned free_ = 0; ///< Threads that no job has been posted for.
};

} // namespace

void startThread(const char* name, std::function<void()> work) {
  try {
    const SignalsBlocked blocked;
    std::thread([name, work = std::move(work)] {
      isDriverThread = true;
      pthread_setname_np(pthread_self(), name);
      work();
    }).detach();
  } catch (const std::system_error& error) {
    fail(ErrorKind::System, "cannot start a thread: {}", error.what());
  }
}

void runOnSpareThread(std::function<void()> work) {
  static auto* const threads = new SpareThreads(); // Outlives global destructors.
  threads->run(std::move(work));
}

bool onDriverThread() { return isDriverThread; }

} // namespace heddle::driver
