#include "gpu/check/order/host_watch.h"

#include "base/bits.h"
#include "check/host/instructions.h"
#include "gpu/real_driver.h"
#include "report/host_stack.h"

#include <cerrno>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <utility>

namespace heddle::gpu {
namespace {

using check::pageBytes;
using check::RegionKind;
using machine::HostRights;

/// Closing and opening pages takes time, so only the start of a long range is watched.
constexpr uint64_t mostBytesClosed = 64 << 20;
/// Between two of the program's calls. Each may cost a fault and a mark.
constexpr size_t mostTouches = 16;

thread_local bool isLocked = false;

/// The GPU reaches pinned memory by its physical address, whatever the host's rights.
bool protectPinned(uint64_t start, uint64_t bytes, HostRights rights) {
  constexpr std::array protections{PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
  return mprotect(reinterpret_cast<void*>(start), bytes,
                  protections.at(static_cast<size_t>(rights))) == 0;
}

/// For each of the rights. A key can be less kind to threads other than the one that made it.
const std::array<int, 3>& protectionKeys() {
  static const std::array keys{pkey_alloc(0, PKEY_DISABLE_ACCESS),
                               pkey_alloc(0, PKEY_DISABLE_WRITE), 0};
  return keys;
}

/// The driver holds the GPU to the protection of a managed mapping, and would fault a kernel. A
/// protection key leaves that as it is, and stops the CPU alone.
bool protectManaged(uint64_t start, uint64_t bytes, HostRights rights) {
  return pkey_mprotect(reinterpret_cast<void*>(start), bytes, PROT_READ | PROT_WRITE,
                       protectionKeys().at(static_cast<size_t>(rights))) == 0;
}

const void* objectAt(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

/// The driver makes some copies on the CPU, and this layer reads memory too.
bool isTheProgramsOwn(const HostWatch::Touch& touch) {
  static const void* const driver = objectAt(realSymbol("cuInit"));
  static const void* const layer = objectAt(&mostTouches);
  return std::ranges::none_of(touch.stack, [&](uint64_t frame) {
    const void* object = objectAt(reinterpret_cast<const void*>(frame - 1));
    return object == driver || (object == layer && !touch.isCall);
  });
}

} // namespace

/// A signal's handler may call the C library on a thread that has it.
class HostWatch::Lock {
public:
  explicit Lock(HostWatch& watch) : mutex_(watch.mutex_) {
    isLocked = true;
    mutex_.lock();
  }
  ~Lock() {
    mutex_.unlock();
    isLocked = false;
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

private:
  std::mutex& mutex_;
};

HostWatch& HostWatch::get() {
  static auto* const watch = new HostWatch();
  return *watch;
}

HostWatch::HostWatch() : pinned_(protectPinned), managed_(protectManaged) {
  // A child has no streams to wait for.
  pthread_atfork([] { get().mutex_.lock(); }, [] { get().mutex_.unlock(); },
                 [] {
                   get().pinned_.end();
                   get().managed_.end();
                   get().mutex_.unlock();
                 });
}

bool HostWatch::add(const check::Region& region) {
  if (region.kind != RegionKind::Pinned && region.kind != RegionKind::Managed) return true;
  check::Watch* watch = nullptr;
  if (region.kind == RegionKind::Pinned) watch = &pinned_;
  if (region.kind == RegionKind::Managed && std::ranges::min(protectionKeys()) >= 0)
    watch = &managed_;
  // A call must be known of even if it began before its buffer was closed.
  if (watch != nullptr) check::replaceSystemCalls(*this);

  const Lock lock(*this);
  openPages(region.start, region.end());
  allocations_.erase(allocations_.lower_bound(region.start),
                     allocations_.lower_bound(region.end()));
  allocations_[region.start] = {region.end(), watch};
  lowest_ = std::min(lowest_.load(), region.start / pageBytes * pageBytes);
  highest_ = std::max(highest_.load(), alignUp(region.end(), pageBytes));
  return watch != nullptr;
}

void HostWatch::remove(const check::Region& region) {
  const Lock lock(*this);
  if (allocations_.erase(region.start) != 0) openPages(region.start, region.end());
}

bool HostWatch::has(const check::Region& region) {
  if (region.kind != RegionKind::Pinned && region.kind != RegionKind::Managed) return false;
  const Lock lock(*this);
  const Allocated* allocated = allocatedAt(region.start);
  return allocated != nullptr && allocated->watch != nullptr;
}

const HostWatch::Allocated* HostWatch::allocatedAt(uint64_t address) const {
  const auto next = allocations_.upper_bound(address);
  if (next == allocations_.begin() || std::prev(next)->second.end <= address) return nullptr;
  return &std::prev(next)->second;
}

bool HostWatch::holdsAny(uint64_t start, uint64_t end) const {
  const auto next = allocations_.lower_bound(end);
  return start < end && next != allocations_.begin() && std::prev(next)->second.end > start;
}

void HostWatch::close(uint64_t start, uint64_t end, bool writes, check::Stamp stamp) {
  if (!mayHold(reinterpret_cast<void*>(start))) return;
  std::call_once(trapAdded_, [this] {
    check::addTrap([this](uint64_t address) { return mayHold(reinterpret_cast<void*>(address)); },
                   [this](const check::HostAccess& access) { return trap(access); });
  });
  check::keepTrapsFirst();
  check::replaceSystemCalls(*this);

  const Lock lock(*this);
  const Allocated* allocated = allocatedAt(start);
  if (allocated == nullptr || allocated->watch == nullptr) return;
  check::Claim claim = check::Claim::over(start, end - start, writes);
  if (holdsAny(claim.start, start)) claim.start += pageBytes;
  if (holdsAny(end, claim.end)) claim.end -= pageBytes;
  claim.end = std::min(claim.end, claim.start + mostBytesClosed);
  const auto isInTheWay = [&](const Buffer& buffer) {
    return buffer.start < claim.end && claim.start < buffer.end;
  };
  if (claim.start >= claim.end || std::ranges::any_of(inCalls_, isInTheWay)) return;
  ++closings_;
  allocated->watch->hold(claim);
  allocated->watch->holdUntil(claim, stamp);
  allocated->watch->release(claim);
}

void HostWatch::open(uint64_t start, uint64_t end) {
  if (isIdle()) return;
  const Lock lock(*this);
  openPages(start, end);
}

void HostWatch::openPages(uint64_t start, uint64_t end) {
  const check::Claim pages = check::Claim::over(start, end - start, true);
  for (check::Watch* watch : {&pinned_, &managed_})
    if (watch->catches(pages.start, pages.end - pages.start, true))
      watch->giveUp(pages.start, pages.end);
}

void HostWatch::hostKnows(const check::VectorClock& host) {
  if (isIdle()) return;
  const Lock lock(*this);
  pinned_.hostKnows(host);
  managed_.hostKnows(host);
}

void HostWatch::keep(Touch touch) {
  touches_.push_back(std::move(touch));
  hasTouches_ = true;
  if (touches_.size() < mostTouches) return;
  hasLapsed_ = true;
  openPages(lowest_, highest_);
}

std::vector<HostWatch::Touch> HostWatch::takeTouches() {
  if (!hasTouches_) return {};
  std::vector<Touch> touches;
  {
    const Lock lock(*this);
    hasTouches_ = false;
    touches.swap(touches_);
  }
  std::erase_if(touches,
                [](const Touch& touch) { return touch.bytes == 0 || !isTheProgramsOwn(touch); });
  return touches;
}

bool HostWatch::trap(const check::HostAccess& access) {
  thread_local std::pair<uint64_t, uint64_t> retried;
  const auto instruction = static_cast<uint64_t>(access.context->uc_mcontext.gregs[REG_RIP]);
  if (isLocked || instruction == access.address) return false;
  const unsigned bytes = check::bytesNeeded(instruction, access.address, access.writes);

  const Lock lock(*this);
  // Another thread may just have opened the page. If it faults again, the fault is the program's.
  if (!pinned_.catches(access.address, 1, access.writes) &&
      !managed_.catches(access.address, 1, true))
    return std::exchange(retried, {access.address, closings_}) !=
           std::pair(access.address, closings_);
  openPages(access.address, access.address + 1);
  keep({access.address, bytes, access.writes, access.stack});
  return true;
}

bool HostWatch::mayHold(const void* start) const {
  const auto address = reinterpret_cast<uint64_t>(start);
  return address >= lowest_ && address < highest_;
}

std::shared_ptr<void> HostWatch::bypass(const void* start, size_t bytes) {
  if (isLocked || !mayHold(start)) return nullptr;
  const auto address = reinterpret_cast<uint64_t>(start);
  const Lock lock(*this);
  if (allocatedAt(address) == nullptr) return nullptr;
  const uint64_t end = address + std::min(bytes, highest_ - address);
  const bool wasClosed = pinned_.catches(address, end - address, true) ||
                         managed_.catches(address, end - address, true);
  openPages(address, end);
  const auto buffer = inCalls_.emplace(inCalls_.end(), address, end, wasClosed);
  return {const_cast<void*>(start), [this, buffer](void*) {
            const int before = errno;
            const Lock again(*this);
            inCalls_.erase(buffer);
            errno = before;
          }};
}

void HostWatch::note(const void* start, size_t bytes, check::Use use) {
  const int before = errno;
  Touch touch{reinterpret_cast<uint64_t>(start), bytes, use == check::Use::Write,
              report::captureStack(), true};
  const Lock lock(*this);
  const auto wasClosed = [&](const Buffer& buffer) {
    return buffer.start == touch.start && buffer.wasClosed;
  };
  if (std::ranges::any_of(inCalls_, wasClosed)) keep(std::move(touch));
  errno = before;
}

} // namespace heddle::gpu
