#include "gpu/check/memory/results.h"

#include "base/bits.h"
#include "base/error.h"
#include "check/transfers.h"
#include "gpu/modules/compiler.h"
#include "gpu/real_driver.h"
#include "report/host_stack.h"

#include <cstring>

namespace heddle::gpu {
namespace {

using abi::wordBytes;
using check::Stretch;

/// A copy with more codes than this fetches a `Summary` of them.
constexpr uint64_t mostFetched = 256 << 10;

struct Summary {
  /// The places where the code changes, in no order: the index of a word, above its code.
  struct Edges {
    uint64_t count;
    std::array<uint64_t, 4096> list;
  } edges;
  std::array<uint8_t, 32 << 10> firstCodes; ///< What is judged if there are too many edges.
};

/// Words past `width` in each `pitch` are between rows, and pass for defined.
constexpr std::string_view edgeFinderPtx = R"(
.version 7.0
.target sm_52
.address_size 64

.func (.reg .u32 code) codeAt(.reg .u64 codes, .reg .u64 index, .reg .u64 pitch, .reg .u64 width) {
  .reg .u64 at;
  .reg .pred p;
  add.u64 at, codes, index;
  ld.global.u8 code, [at];
  setp.eq.u32 p, code, 255;
  @p ret;
  rem.u64 at, index, pitch;
  setp.ge.u64 p, at, width;
  @p mov.u32 code, 255;
  ret;
}

.visible .entry heddleFindEdges(.param .u64 pCodes, .param .u64 pCount, .param .u64 pPitch,
                                .param .u64 pWidth, .param .u64 pEdges, .param .u64 pMost) {
  .reg .u64 codes, count, pitch, width, edges, most, index, step, other, slot;
  .reg .u32 a, b, code, before;
  .reg .pred p;
  ld.param.u64 codes, [pCodes];
  ld.param.u64 count, [pCount];
  ld.param.u64 pitch, [pPitch];
  ld.param.u64 width, [pWidth];
  ld.param.u64 edges, [pEdges];
  ld.param.u64 most, [pMost];
  mov.u32 a, %ntid.x;
  mov.u32 b, %nctaid.x;
  mul.wide.u32 step, a, b;
  mov.u32 b, %ctaid.x;
  mul.wide.u32 index, a, b;
  mov.u32 a, %tid.x;
  cvt.u64.u32 other, a;
  add.u64 index, index, other;
each:
  setp.ge.u64 p, index, count;
  @p ret;
  call (code), codeAt, (codes, index, pitch, width);
  mov.u32 before, 255;
  setp.eq.u64 p, index, 0;
  @p bra compare;
  sub.u64 other, index, 1;
  call (before), codeAt, (codes, other, pitch, width);
compare:
  setp.eq.u32 p, code, before;
  @p bra next;
  atom.global.add.u64 slot, [edges], 1;
  setp.ge.u64 p, slot, most;
  @p ret;
  cvt.u64.u32 other, code;
  mad.lo.u64 other, index, 256, other;
  mad.lo.u64 slot, slot, 8, edges;
  st.global.u64 [slot+8], other;
next:
  add.u64 index, index, step;
  bra each;
}
)";

bool summarise(Workspace& workspace, CUstream stream, uint64_t codes, const Box& box,
               Summary& summary) {
  const std::shared_ptr<Shadow> scratch = workspace.heap.take(sizeof summary.edges);
  if (!scratch || !workspace.edgeFinder) return false;
  const bool hasRows = box.height > 1 && box.pitch != 0 && box.pitch % wordBytes == 0 &&
                       (box.depth == 1 || box.slicePitch % box.pitch == 0);
  uint64_t count = box.words(), pitch = hasRows ? box.pitch / wordBytes : count;
  uint64_t width = hasRows ? ceilDiv(box.start % wordBytes + box.width, wordBytes) : count;
  uint64_t edges = scratch->address, most = summary.edges.list.size();
  std::array<void*, 6> arguments = {&codes, &count, &pitch, &width, &edges, &most};
  constexpr unsigned threads = 256, wordsPerThread = 16, mostBlocks = 2048;
  const auto blocks = static_cast<unsigned>(
      std::min<uint64_t>(ceilDiv(count, uint64_t{threads} * wordsPerThread), mostBlocks));
  return HEDDLE_REAL(cuMemsetD8Async)(edges, 0, sizeof summary.edges.count, stream) ==
             CUDA_SUCCESS &&
         HEDDLE_REAL(cuLaunchKernel)(workspace.edgeFinder, blocks, 1, 1, threads, 1, 1, 0, stream,
                                     arguments.data(), nullptr) == CUDA_SUCCESS &&
         HEDDLE_REAL(cuMemcpyDtoHAsync)(&summary.edges, edges, sizeof summary.edges, stream) ==
             CUDA_SUCCESS &&
         HEDDLE_REAL(cuMemcpyDtoHAsync)(summary.firstCodes.data(), codes, summary.firstCodes.size(),
                                        stream) == CUDA_SUCCESS;
}

// These stretches are in words, from the first that the copy touches.

std::vector<Stretch> stretchesOf(std::span<const uint8_t> codes) {
  std::vector<Stretch> all;
  if (check::areDefined(codes.data(), codes.size())) return all;
  for (uint64_t word = 0; word < codes.size(); ++word) {
    if (codes[word] == abi::defined) continue;
    if (word == 0 || codes[word] != codes[word - 1]) all.push_back({word, 0, codes[word]});
    ++all.back().bytes;
  }
  return all;
}

std::vector<Stretch> stretchesOf(std::span<uint64_t> edges, uint64_t words) {
  std::ranges::sort(edges);
  std::vector<Stretch> all;
  for (size_t i = 0; i < edges.size(); ++i) {
    const uint64_t first = edges[i] >> 8, end = i + 1 < edges.size() ? edges[i + 1] >> 8 : words;
    if (const auto code = static_cast<uint8_t>(edges[i]); code != abi::defined)
      all.push_back({first, end - first, code});
  }
  return all;
}

/// All zeros if it cannot be read.
std::array<uint32_t, 256> readPalette(Workspace& workspace) {
  std::array<uint32_t, 256> taints{};
  const std::optional<Queue> side = workspace.side();
  const std::span<uint8_t> pinned = workspace.takePinned(sizeof taints);
  const InContext inside(workspace.context);
  // If the copy is stuck, its memory is never used again.
  if (!workspace.palette || !side || pinned.empty() ||
      HEDDLE_REAL(cuMemcpyDtoHAsync)(pinned.data(), workspace.palette->address, sizeof taints,
                                     side->stream) != CUDA_SUCCESS ||
      !workspace.awaitSide())
    return taints;
  std::memcpy(taints.data(), pinned.data(), sizeof taints);
  workspace.giveBack(pinned);
  return taints;
}

} // namespace

void Results::prepare(Workspace& workspace, uint64_t codes) {
  if (codes <= mostFetched) return;
  std::call_once(workspace.edgeFinderLoad, [&] {
    const InContext inside(workspace.context);
    try {
      CUfunction function = nullptr;
      require(HEDDLE_REAL(cuModuleGetFunction)(&function, loadOwnModule(edgeFinderPtx),
                                               "heddleFindEdges"),
              "find a kernel");
      workspace.edgeFinder = function;
    } catch (const Error&) {
      workspace.edgeFinder = nullptr; // Each large copy then says that it is not checked.
    }
  });
}

Progress::Ticket Results::fetch(const WorkspacePointer& workspace, const Queue& queue,
                                const Allocation& from, const Box& box) {
  const bool isWhole = box.words() <= mostFetched;
  const uint64_t codes = codeAddress(from, box.start);
  const std::span<uint8_t> fetched = workspace->takePinned(isWhole ? box.words() : sizeof(Summary));
  const TrackedWork work(progress_, queue);
  const bool isQueued =
      !fetched.empty() &&
      (isWhole ? HEDDLE_REAL(cuMemcpyDtoHAsync)(fetched.data(), codes, fetched.size(),
                                                queue.stream) == CUDA_SUCCESS
               : summarise(*workspace, queue.stream, codes, box,
                           *reinterpret_cast<Summary*>(fetched.data())));
  // After a kernel's fault every call fails, and that has its own finding.
  if (!isQueued && HEDDLE_REAL(cuStreamQuery)(queue.stream) <= CUDA_ERROR_NOT_READY)
    checker_.findings.log().notice(
        "for want of memory, some copies to the host were not checked for uninitialised values");
  if (!fetched.empty())
    copies_[queue.id].emplace_back(work.ticket(),
                                   Copy{workspace, from.region, box, from.isScattered, isQueued,
                                        report::captureStack(), fetched});
  return work.ticket();
}

void Results::cancel(Progress::Ticket ticket) {
  for (auto& [stream, copies] : copies_)
    for (auto& [its, copy] : copies)
      if (its == ticket) copy.isWanted = false;
}

void Results::collect() {
  for (auto& [stream, copies] : copies_)
    while (!copies.empty() && progress_.hasEnded(copies.front().first)) {
      const Copy copy = std::move(copies.front().second);
      copies.pop_front();
      if (copy.isWanted) judge(copy);
      copy.workspace->giveBack(copy.fetched);
    }
  std::erase_if(copies_, [](const auto& entry) { return entry.second.empty(); });
}

bool Results::awaits(const Workspace& workspace) const {
  return std::ranges::any_of(copies_, [&](const auto& entry) {
    return entry.second.front().second.workspace.get() == &workspace;
  });
}

void Results::abandon(const Workspace& workspace) {
  std::erase_if(copies_, [&](const auto& entry) {
    return entry.second.front().second.workspace.get() == &workspace;
  });
}

void Results::judge(const Copy& copy) {
  const Box& box = copy.box;
  bool isPartial = false;
  std::vector<Stretch> all;
  if (box.words() <= mostFetched) {
    all = stretchesOf(copy.fetched);
  } else {
    auto& [edges, firstCodes] = *reinterpret_cast<Summary*>(copy.fetched.data());
    isPartial = edges.count > edges.list.size();
    all = isPartial ? stretchesOf(firstCodes)
                    : stretchesOf(std::span(edges.list).first(edges.count), box.words());
    // One that is cut short has the wrong shape.
    if (isPartial && !all.empty() && all.back().offset + all.back().bytes == firstCodes.size())
      all.pop_back();
  }
  if (all.empty()) return;
  for (Stretch& stretch : all) {
    stretch.offset = (box.start / wordBytes + stretch.offset) * wordBytes;
    stretch.bytes *= wordBytes;
  }

  auto& taints = copy.workspace->knownTaints;
  const auto isUnknown = [&](const Stretch& stretch) {
    return stretch.code != abi::neverWritten && taints[stretch.code] == 0;
  };
  if (std::ranges::any_of(all, isUnknown)) taints = readPalette(*copy.workspace);
  std::erase_if(all, isUnknown);

  const auto endOf = [](const Stretch& stretch) { return stretch.offset + stretch.bytes; };
  for (uint64_t index = 0; index < box.height * box.depth; ++index) {
    const uint64_t row =
        box.start + index % box.height * box.pitch + index / box.height * box.slicePitch;
    auto each = std::ranges::upper_bound(all, row, {}, endOf);
    if (each == all.end() || each->offset >= row + box.width) continue;
    const auto next = [&]() -> Stretch {
      if (each == all.end() || each->offset >= row + box.width) return {};
      const Stretch& found = *each++;
      const uint64_t first = std::max(found.offset, row);
      return {first - row, std::min(endOf(found), row + box.width) - first, found.code};
    };
    for (check::Gap gap :
         check::findGaps(row, box.width, next, [&](uint8_t code) { return taints[code]; })) {
      if (gap.taint == 0 && (isPartial || copy.isScattered))
        gap.severity = report::Severity::Warning;
      reportGap(copy, row, gap);
    }
  }
}

void Results::reportGap(const Copy& copy, uint64_t row, const check::Gap& gap) {
  if (gap.taint == 0) {
    if (checker_.settings.uninitialized)
      check::reportUnwritten(checker_, *copy.region, row, gap, copy.call);
  } else if (onTaint_) {
    onTaint_(gap.taint & ~(check::taint::computed | check::taint::alone), gap.severity, copy.call);
  }
}

} // namespace heddle::gpu
