// The functions that the driver gives to kernels: printf and assert.
#include "base/bits.h"
#include "machine/addressing.h"
#include "machine/observer.h"
#include "machine/services/printf_format.h"
#include "machine/services/services.h"
#include "machine/supervisor.h"

#include <fmt/core.h>

namespace heddle::machine {
namespace {

/// Reads one thread's memory through generic addresses. After a fault it reads zeros.
class ThreadMemory : public PrintfArguments {
public:
  ThreadMemory(const Operation& operation, unsigned lane) : operation_(operation), lane_(lane) {}

  bool faulted() const { return faulted_; }
  unsigned argumentsRead() const { return argumentsRead_; }
  void setArguments(uint64_t address) { arguments_ = address; }

  uint64_t next(unsigned bytes) override {
    // With no arguments at all there is no buffer; the GPU prints something all the same.
    if (arguments_ == 0) return 0;
    const unsigned room = std::max(bytes, 4U);
    arguments_ = alignUp(arguments_, room);
    if (BlockObserver* observer = operation_.block.observer)
      observer->prints(operation_.firstThread + lane_, arguments_, bytes);
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes; ++i) value |= uint64_t{byteAt(arguments_ + i)} << 8 * i;
    arguments_ += room;
    ++argumentsRead_;
    return value;
  }

  std::string stringAt(uint64_t address, size_t most = std::string::npos) override {
    std::string text;
    for (uint8_t c = 0; text.size() < most && (c = byteAt(address++)) != 0;)
      text += static_cast<char>(c);
    return text;
  }

private:
  uint8_t byteAt(uint64_t address) {
    if (faulted_) return 0;
    const Location location = locate(operation_.block, operation_.firstThread + lane_,
                                     ir::Space::Generic, address, 1, false);
    if (location.start) return static_cast<uint8_t>(*location.start);
    faulted_ = !refuseAccess(operation_, lane_, ir::Space::Generic, address, 1);
    return 0;
  }

  const Operation& operation_;
  unsigned lane_;
  uint64_t arguments_ = 0;
  unsigned argumentsRead_ = 0;
  bool faulted_ = false;
};

/// Its result is the number of arguments that it used, or -1 with no format.
std::string printfText(const Operation& operation, unsigned lane, ThreadMemory& memory) {
  const uint64_t format = operation.operand(0, lane);
  memory.setArguments(operation.operand(1, lane));
  std::string text = format ? formatPrintf(memory.stringAt(format), memory) : "";
  operation.results[0]->set<uint32_t>(lane, format ? memory.argumentsRead() : ~0U);
  return text;
}

std::string assertionText(const Operation& operation, unsigned lane, ThreadMemory& memory) {
  const Launch& launch = operation.block.grid->launch();
  const Dim3 block = launch.grid.position(operation.block.index);
  const Dim3 thread = launch.block.position(operation.firstThread + lane);
  const auto text = [&](size_t index) { return memory.stringAt(operation.operand(index, lane)); };
  return fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                     text(1), operation.operand(2, lane), text(3), block.x, block.y, block.z,
                     thread.x, thread.y, thread.z, text(0));
}

} // namespace

bool writeText(const Operation& operation) {
  const bool prints = operation.inst.kind<ir::Service>() == ir::Service::Printf;
  std::string text;
  for (LaneMask rest = operation.lanes; rest; rest &= rest - 1) {
    const auto lane = static_cast<unsigned>(std::countr_zero(rest));
    ThreadMemory memory(operation, lane);
    text += (prints ? printfText : assertionText)(operation, lane, memory);
    if (memory.faulted()) return false;
  }
  Supervisor& supervisor = operation.block.grid->equipment().supervisor;
  if (prints)
    supervisor.print(text);
  else
    supervisor.printAssertion(text);
  return true;
}

} // namespace heddle::machine
