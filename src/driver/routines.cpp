#include "driver/routines.h"

#include "base/log.h"
#include "check/host/order.h"
#include "check/host/routine_check.h"
#include "driver/current.h"
#include "driver/driver.h"
#include "driver/profiled.h"
#include "driver/threads.h"
#include "machine/float_environment.h"
#include "profile/routine_profile.h"

#include <cstring>
#include <fmt/format.h>

namespace heddle::driver {
namespace {

/// Ends a routine that has been reported.
struct Abandoned : std::exception {};

/// One matrix of a batch.
Operand memberOf(Operand operand, int64_t index) {
  operand.address +=
      static_cast<uint64_t>(index) * operand.shape.batchStride * operand.elementBytes;
  operand.shape = operand.shape.batched(1, 0);
  return operand;
}

/// Under the checker, takes the place of an operand that is not all there, so that the routine can
/// go on: what is missing reads as zeros, and writes to it are lost.
class StandIn {
public:
  StandIn(const Operand& operand, std::byte* real, uint64_t realBytes)
      : bytes_(operand.span().count), real_(real), kept_(operand.writes() ? realBytes : 0) {
    std::copy_n(real, realBytes, bytes_.data());
  }
  std::byte* data() { return bytes_.data(); }
  void copyBack() const { std::copy_n(bytes_.data(), kept_, real_); }

  static constexpr uint64_t mostBytes = uint64_t{1} << 30;

private:
  std::vector<std::byte> bytes_;
  std::byte* real_;
  uint64_t kept_;
};

class Host final : public RoutineHost {
public:
  Host(const Routine& routine, const Place& place, const CallStack& call)
      : routine_(routine), place_(place), call_(call) {
    if (driver_.lifetimes) check_.emplace(*driver_.lifetimes, routine.name, *call);
  }

  std::byte* reach(const Operand& operand) override {
    machine::Memory& memory = driver_.engine.memory();
    const auto [start, bytes] = operand.span();
    if (bytes == 0) return memory.forDevice(operand.address);
    const bool isMapped = memory.valid(start, bytes, operand.writes());
    if (isScattered(operand, isMapped)) {
      for (int64_t index = 0; index < operand.shape.batches; ++index)
        reach(memberOf(operand, index));
      return memory.forDevice(operand.address);
    }

    if (check_) {
      // Zeros in place of an array of pointers are null pointers, which are no second mistake.
      const bool isMadeUp = operand.address == 0 && !standIns_.empty();
      const uint64_t usable = isMadeUp ? 0 : check_->admit(operand, isMapped).count;
      if (usable < bytes && check_->checksMemory()) {
        if (bytes > StandIn::mostBytes) throw Abandoned();
        return standIns_.emplace_back(operand, memory.forDevice(start), usable).data() +
               static_cast<int64_t>(operand.address - start);
      }
    }
    if (operand.address % operand.alignment != 0)
      fault(CUDA_ERROR_MISALIGNED_ADDRESS,
            fmt::format("`{}` is at {:#x}, which is not a multiple of {}", operand.name,
                        operand.address, operand.alignment));
    if (!isMapped)
      fault(CUDA_ERROR_ILLEGAL_ADDRESS,
            fmt::format("`{}` spans {} bytes from {:#x}, which are not all the device's memory; "
                        "`heddle check` shows the call",
                        operand.name, bytes, start));
    if (place_.cursor != nullptr && operand.use != Operand::Use::Workspace) {
      work_.add(operand);
      touches_.push_back({start, start + bytes, operand.writes()});
    }
    return memory.forDevice(operand.address);
  }

  [[noreturn]] void refuseContents(const std::string& complaint) override {
    if (!check_ || !check_->checksMemory()) fault(CUDA_ERROR_ILLEGAL_ADDRESS, complaint);
    // Zeros in place of an operand can be unsound too, but that is no second mistake.
    if (standIns_.empty()) check_->reportContents(complaint);
    throw Abandoned();
  }

  void count(Arithmetic kind, double operations) override {
    work_.operations.at(static_cast<size_t>(kind)) += operations;
  }

  unsigned threads() const override { return driver_.settings.threads; }

  void inParallel(size_t parts, const std::function<void(size_t)>& work) override {
    shareOut(parts, threads(), [&](size_t part) {
      const machine::DefaultFloatEnvironment environment;
      work(part);
    });
  }

  void finish() {
    for (const StandIn& standIn : standIns_) standIn.copyBack();
    if (check_) {
      const std::vector<check::Area> areas = check_->finish();
      if (place_.position != nullptr)
        driver_.order->routine(*place_.position, routine_.name, call_, areas);
    }
    recordRoutine(place_, call_, routine_.name, work_, std::move(touches_));
  }

private:
  /// Whether it is a batch whose stride leads from one allocation to another, over memory that need
  /// not be there.
  bool isScattered(const Operand& operand, bool isMapped) const {
    if (operand.shape.batches < 2 || operand.shape.batchStride == 0 || operand.picks) return false;
    const bool isChecked = check_ && check_->checksMemory();
    if (isMapped && !isChecked) return false;
    const machine::Memory& memory = driver_.engine.memory();
    const Operand::Bytes first = memberOf(operand, 0).span();
    for (int64_t index = 0; index < operand.shape.batches; ++index) {
      const auto [start, bytes] = memberOf(operand, index).span();
      // The routine gets one pointer, so all must be as far from where it sees them.
      if (!memory.valid(start, bytes, operand.writes()) ||
          memory.inArena(start) != memory.inArena(first.start))
        return false;
      if (isChecked && index > 0 && !check_->arePlacedAlike(first.start, start)) return false;
    }
    return true;
  }

  [[noreturn]] void fault(CUresult code, std::string_view complaint) {
    logError(fmt::format("{}: {}", routine_.name, complaint));
    place_.context.setFault(code);
    throw Abandoned();
  }

  const Routine& routine_;
  const Place& place_;
  const CallStack& call_;
  Driver& driver_ = Driver::get();

  std::optional<check::RoutineCheck> check_;
  std::deque<StandIn> standIns_;
  profile::RoutineWork work_;
  std::vector<timeline::Touch> touches_;
};

} // namespace

void runRoutine(const Routine& routine, const Place& place, const CallStack& call) {
  const machine::DefaultFloatEnvironment environment;
  Driver::get().engine.memory().forgetHostMappings();
  Host host(routine, place, call);
  try {
    routine.work(host);
  } catch (const Abandoned&) { // What it has used so far still counts.
  }
  host.finish();
}

} // namespace heddle::driver

int heddleSubmitRoutineV1(CUstream handle, heddle::Routine* routine, bool await) {
  using namespace heddle::driver;
  return guarded([&] {
    const auto stream = streamFor(handle);
    Driver& driver = Driver::get();
    if (await) driver.captures.refuseIfCapturing(*stream, routine->name + ", which waits");
    const bool waits = await || driver.launchesBlock;
    stream->context().submit(*stream,
                             LibraryCall{std::make_shared<heddle::Routine>(std::move(*routine))},
                             waits ? Runner::Caller : Runner::Stream);
  });
}
