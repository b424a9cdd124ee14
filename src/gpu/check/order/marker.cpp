#include "gpu/check/order/marker.h"

#include "gpu/modules/compiler.h"
#include "gpu/real_driver.h"

#include <algorithm>

namespace heddle::gpu {
namespace {

constexpr uint64_t ringEntries = 2048;
constexpr unsigned blockThreads = 256;
constexpr uint64_t mostBlocks = 1024;

static_assert(sizeof(Marker::Sighting) == 32 && sizeof(abi::Turn::unordered) == 128 &&
                  abi::record::tagShift == 54 && abi::record::bytesShift == 48 &&
                  abi::record::Weak == 0 && abi::wordBytes == 4,
              "the kernel below relies on these");

// A thread takes a word of a row at a time. It exchanges the word's record in `own`, and judges
// what it finds there if `writes` is set, and the word's record in `other` in any case. `told` lets
// each mark tell of each other operation's reads or writes once.
constexpr std::string_view kernelText = R"(
.version 6.0
.target sm_60
.address_size 64

.global .align 4 .u32 told[2048];
.global .align 8 .u64 sighted;

.visible .entry heddle_mark(
  .param .u64 own, .param .u64 other, .param .u64 start, .param .u64 width, .param .u64 height,
  .param .u64 pitch, .param .u64 slicePitch, .param .u64 rowWords, .param .u64 words,
  .param .u64 ring, .param .u32 writes, .param .u32 tag, .param .u32 turn,
  .param .align 4 .b8 unordered[128])
{
  .reg .pred %p;
  .reg .u32 %a, %b, %tag, %turn, %theirTag, %theyWrite, %writes, %round;
  .reg .u64 %i, %step, %x, %y, %row, %first, %word, %mask, %found, %next, %entry;

  ld.param.u32 %writes, [writes];
  ld.param.u32 %tag, [tag];
  ld.param.u32 %turn, [turn];
  mov.u32 %a, %ntid.x;
  mov.u32 %b, %nctaid.x;
  mul.wide.u32 %step, %a, %b;
  mov.u32 %b, %ctaid.x;
  mul.lo.u32 %a, %a, %b;
  mov.u32 %b, %tid.x;
  add.u32 %a, %a, %b;
  cvt.u64.u32 %i, %a;

WORD:
  ld.param.u64 %x, [words];
  setp.ge.u64 %p, %i, %x;
  @%p ret;
  ld.param.u64 %first, [start];
  ld.param.u64 %x, [rowWords];
  mov.u64 %word, %i;
  setp.lt.u64 %p, %i, %x;
  @%p bra ROW;
  div.u64 %row, %i, %x;
  mul.lo.u64 %x, %row, %x;
  sub.u64 %word, %i, %x;
  ld.param.u64 %x, [height];
  div.u64 %y, %row, %x;
  mul.lo.u64 %x, %y, %x;
  sub.u64 %row, %row, %x;
  ld.param.u64 %x, [slicePitch];
  mad.lo.u64 %first, %y, %x, %first;
  ld.param.u64 %x, [pitch];
  mad.lo.u64 %first, %row, %x, %first;
ROW:
  and.b64 %x, %first, -4;
  mad.lo.u64 %word, %word, 4, %x;
  ld.param.u64 %y, [width];
  add.u64 %y, %first, %y;
  setp.ge.u64 %p, %word, %y;
  @%p bra NEXT;
  sub.u64 %y, %y, %word;
  min.u64 %y, %y, 4;
  max.u64 %x, %first, %word;
  sub.u64 %x, %x, %word;
  cvt.u32.u64 %a, %x;
  cvt.u32.u64 %b, %y;
  shl.b64 %x, 0x1000000000000, %a;
  shl.b64 %y, 0x1000000000000, %b;
  sub.u64 %mask, %y, %x;

  cvt.u64.u32 %y, %tag;
  shl.b64 %y, %y, 54;
  or.b64 %y, %y, %mask;
  ld.param.u64 %x, [own];
  mad.lo.u64 %x, %word, 2, %x;
  atom.global.exch.b64 %found, [%x], %y;
  ld.param.u64 %x, [other];
  mad.lo.u64 %x, %word, 2, %x;
  ld.volatile.global.u64 %next, [%x];
  mov.u32 %round, 0;
  mov.u32 %theyWrite, 1;
  setp.eq.u32 %p, %writes, 0;
  @%p mov.u32 %round, 1;
  @%p mov.u64 %found, %next;

JUDGE:
  and.b64 %x, %found, %mask;
  setp.eq.u64 %p, %x, 0;
  @%p bra JUDGED;
  and.b64 %found, %found, 0xfff0ffffffffffff;
  or.b64 %found, %found, %x;
  shr.u64 %x, %found, 54;
  cvt.u32.u64 %theirTag, %x;
  setp.eq.u32 %p, %theirTag, %tag;
  @%p bra JUDGED;
  shr.u64 %x, %x, 5;
  mov.u64 %y, unordered;
  mad.lo.u64 %x, %x, 4, %y;
  ld.param.u32 %a, [%x];
  and.b32 %b, %theirTag, 31;
  shr.u32 %a, %a, %b;
  and.b32 %a, %a, 1;
  setp.eq.u32 %p, %a, 0;
  @%p bra JUDGED;
  mad.lo.u32 %a, %theirTag, 2, %theyWrite;
  mov.u64 %y, told;
  mad.wide.u32 %x, %a, 4, %y;
  ld.volatile.global.u32 %a, [%x];
  setp.eq.u32 %p, %a, %turn;
  @%p bra JUDGED;
  atom.global.exch.b32 %a, [%x], %turn;
  setp.eq.u32 %p, %a, %turn;
  @%p bra JUDGED;
  atom.global.add.u64 %y, [sighted], 1;
  and.b64 %x, %y, 2047;
  ld.param.u64 %entry, [ring];
  mad.lo.u64 %entry, %x, 32, %entry;
  st.volatile.global.u64 [%entry+24], 0;
  membar.sys;
  st.volatile.global.u64 [%entry], %word;
  st.volatile.global.u64 [%entry+8], %found;
  st.volatile.global.u32 [%entry+16], %turn;
  st.volatile.global.u32 [%entry+20], %theyWrite;
  membar.sys;
  add.u64 %y, %y, 1;
  st.volatile.global.u64 [%entry+24], %y;
JUDGED:
  setp.ne.u32 %p, %round, 0;
  @%p bra NEXT;
  mov.u32 %round, 1;
  mov.u32 %theyWrite, 0;
  mov.u64 %found, %next;
  bra JUDGE;
NEXT:
  add.u64 %i, %i, %step;
  bra WORD;
}
)";

} // namespace

void Marker::enqueue(const std::shared_ptr<Shadow>& cells, const Queue* queue,
                     const std::function<CUresult(CUstream)>& work) {
  if (queue != nullptr) {
    join(*queue);
    return require(work(queue->stream), "queue work on the records of races");
  }
  if (stream_ == nullptr)
    require(HEDDLE_REAL(cuStreamCreate)(&stream_, CU_STREAM_NON_BLOCKING), "create a stream");
  if (end_ == nullptr)
    require(HEDDLE_REAL(cuEventCreate)(&end_, CU_EVENT_DISABLE_TIMING), "create an event");
  if (std::ranges::count(held_, cells) == 0) held_.push_back(cells);
  joined_.clear();
  require(work(stream_), "queue work on the records of races");
  require(HEDDLE_REAL(cuEventRecord)(end_, stream_), "record an event");
}

bool Marker::isIdle() {
  if (!held_.empty() && HEDDLE_REAL(cuEventQuery)(end_) != CUDA_ERROR_NOT_READY) held_.clear();
  return held_.empty();
}

void Marker::join(const Queue& queue) {
  if (isIdle() || joined_.contains(queue.id)) return;
  require(HEDDLE_REAL(cuStreamWaitEvent)(queue.stream, end_, 0), "wait for an event");
  joined_.insert(queue.id);
}

void Marker::clear(const std::shared_ptr<Shadow>& cells, const Queue* queue) {
  enqueue(cells, queue, [&](CUstream stream) {
    return HEDDLE_REAL(cuMemsetD32Async)(cells->address, 0, cells->bytes / 4, stream);
  });
}

void Marker::load() {
  if (kernel_ == nullptr)
    require(HEDDLE_REAL(cuModuleGetFunction)(&kernel_, loadOwnModule(kernelText), "heddle_mark"),
            "load a kernel");
  void* ring = nullptr;
  require(
      HEDDLE_REAL(cuMemHostAlloc)(&ring, ringEntries * sizeof(Sighting), CU_MEMHOSTALLOC_DEVICEMAP),
      "allocate pinned memory");
  require(HEDDLE_REAL(cuMemHostGetDevicePointer)(&sightingsOnDevice_, ring, 0),
          "map pinned memory");
  sightings_ = static_cast<Sighting*>(ring);
  std::uninitialized_value_construct_n(sightings_, ringEntries);
}

void Marker::mark(const Mark& mark, const Queue* queue) {
  if (!isLoaded()) load();
  Span span = mark.span;
  abi::Turn turn = mark.turn;
  // A word's record is then at twice its address from either.
  const uint64_t bias = mark.extent.start / abi::wordBytes * sizeof(uint64_t);
  uint64_t own = mark.extent.reads - bias, other = mark.extent.writes - bias;
  if (mark.writes) std::swap(own, other);
  uint64_t rowWords = (span.width + 2) / abi::wordBytes + 1;
  uint64_t words = rowWords * span.height * span.depth;
  uint32_t writes = mark.writes ? 1 : 0;
  std::array<void*, 14> arguments{
      &own,        &other,           &span.start,  &span.width,    &span.height,
      &span.pitch, &span.slicePitch, &rowWords,    &words,         &sightingsOnDevice_,
      &writes,     &turn.tag,        &turn.number, &turn.unordered};
  const auto blocks = static_cast<unsigned>(std::min(words / blockThreads + 1, mostBlocks));
  enqueue(mark.cells, queue, [&](CUstream stream) {
    return HEDDLE_REAL(cuLaunchKernel)(kernel_, blocks, 1, 1, blockThreads, 1, 1, 0, stream,
                                       arguments.data(), nullptr);
  });
}

// If the ring has been overrun, what it lost is skipped.
std::optional<Marker::Sighting> Marker::nextSighting() {
  while (isLoaded()) {
    Sighting& entry = sightings_[taken_ % ringEntries];
    const std::atomic_ref sequence(entry.sequence);
    const uint64_t found = sequence.load();
    if (found <= taken_) break;
    const Sighting sighting = entry;
    std::atomic_thread_fence(std::memory_order_acquire);
    if (found == ++taken_ && sequence.load() == found) return sighting;
  }
  return std::nullopt;
}

} // namespace heddle::gpu
