#include "jit/plan.h"

#include "base/bits.h"
#include "ir/member_masks.h"
#include "ir/passes.h"
#include "jit/relays.h"
#include "machine/frames.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace heddle::jit {

using ir::BlockId;
using ir::Op;

Plan::Plan(ir::Function prepared, Dim3 blockSize, const Target& target)
    : block(blockSize), width(chooseWidth(prepared, block, target)),
      function(ir::specialised(std::move(prepared), block, width)), shapes(function, block, width),
      sites(function, shapes, width), shiftsAddresses(target.shiftsAddresses),
      uses_(function.useCounts()) {
  const ir::Shapes acrossBlock(function, block, ir::Shapes::wholeBlock);
  findSuspensions();
  findRegions(acrossBlock);
  chooseHomes(acrossBlock);
  if (scheduling_ == Scheduling::InStep) {
    const std::vector<Relay> relays = findRelays(*this);
    for (Region& region : regions_) {
      std::ranges::copy_if(relays, std::back_inserter(region.relays), [&](const Relay& relay) {
        return std::ranges::binary_search(region.blocks, relay.loop.header);
      });
      if (region.relays.empty() && block.y * block.z == 1) findGuard(region, acrossBlock);
    }
  }
  layOutFrame();
}

uint32_t Plan::bytesOf(ir::Value value) const {
  if (isMask(value)) return sizeof(machine::LaneMask);
  return ir::bytesOf(function[value].type) * (keepsOneCopy(value) ? 1 : width);
}

unsigned Plan::gangs() const { return static_cast<unsigned>(ceilDiv(block.volume(), width)); }

std::vector<bool> Plan::blocksAfter(std::vector<BlockId> sources, bool crossesSuspensions) const {
  std::vector<bool> after(function.blocks.size());
  const auto reach = [&](const std::vector<BlockId>& nexts) {
    for (const BlockId next : nexts) {
      if (!after[next]) sources.push_back(next);
      after[next] = true;
    }
  };
  while (!sources.empty()) {
    const BlockId id = sources.back();
    sources.pop_back();
    if (crossesSuspensions || !suspends_[id]) reach(function.blocks[id].successors);
    reach(shapes.divergence().waiting(id));
  }
  return after;
}

void Plan::findSuspensions() {
  const size_t count = function.blocks.size();
  const ir::Divergence& divergence = shapes.divergence();
  std::vector<BlockId> scatters, thins;
  std::vector<bool> parts(count);
  for (BlockId id = 0; id < count; ++id) {
    const Op op = function.terminator(id).op;
    parts[id] = ir::mayPartAt(function, shapes, block, id) ||
                (is(op, ir::Suspends) && !divergence.onlyExitsWait(function, id));
    if (parts[id]) scatters.push_back(id);
    if (parts[id] || ((op == Op::Exit || is(op, ir::Suspends)) && !divergence.converged(id)))
      thins.push_back(id);
  }
  // Once part of a warp has suspended, the parts may run at different times from there on.
  const std::vector<bool> scattered = blocksAfter(scatters, true),
                          thinned = blocksAfter(thins, true);

  full_.resize(count);
  suspends_.resize(count);
  for (BlockId id = 0; id < count; ++id) {
    const bool together = !parts[id] && !scattered[id];
    full_[id] = divergence.converged(id) && !thinned[id] && block.volume() % width == 0;
    const ir::Inst& terminator = function.terminator(id);
    suspends_[id] =
        is(terminator.op, ir::Suspends) && !(terminator.op == Op::Collective && together);
    if (!suspends_[id]) continue;
    resumePoints_.push_back(id + 1);
    if (!together || terminator.op != Op::Barrier || !isPlainBarrier(function, terminator))
      scheduling_ = Scheduling::Machine;
  }
}

void Plan::findRegions(const ir::Shapes& acrossBlock) {
  Region whole{resumePoints_, std::vector<BlockId>(function.blocks.size())};
  whole.entries.push_back(0);
  std::iota(whole.blocks.begin(), whole.blocks.end(), 0);
  regions_ = {whole};
  if (scheduling_ == Scheduling::Machine) return;

  const ir::Divergence& divergence = acrossBlock.divergence();
  // Threads that wait while others exit go on to their barriers without them.
  std::vector<BlockId> leftBehind;
  for (const BlockId id : whole.blocks)
    if (function.terminator(id).op == Op::Exit)
      std::ranges::copy(divergence.waiting(id), std::back_inserter(leftBehind));
  std::vector<bool> thinned = blocksAfter(leftBehind, true);
  for (const BlockId id : leftBehind) thinned[id] = true;
  for (const BlockId point : resumePoints_)
    if (!divergence.converged(point - 1) || thinned[point - 1]) return;

  // A block that several regions reach is compiled for each.
  std::vector<Region> regions;
  size_t total = 0, once = 0;
  std::ranges::sort(whole.entries);
  for (const BlockId entry : whole.entries) {
    const std::vector<bool> reached = blocksAfter({entry}, false);
    Region& region = regions.emplace_back(Region{{entry}});
    std::ranges::copy_if(whole.blocks, std::back_inserter(region.blocks),
                         [&](BlockId id) { return reached[id] || id == entry; });
    for (const BlockId id : region.blocks) total += function.blocks[id].body.size();
  }
  for (const ir::Block& each : function.blocks) once += each.body.size();
  constexpr size_t allowance = 200;
  if (total > once * 3 / 2 + allowance) return;
  regions_ = std::move(regions);
  scheduling_ = Scheduling::InStep;
}

/// Whether a few operations make `value` from the leaves.
bool Plan::isCheap(ir::Value value, int& budget) const {
  const ir::Inst& inst = function[value];
  if (is(inst.op, ir::Leaf)) return true;
  const bool isSlow = inst.op >= Op::MulHighS && inst.op <= Op::RemU;
  if (!is(inst.op, ir::Pure) || ir::infoOf(inst.op).signature >= ir::Signature::Float1 || isSlow)
    return false;
  budget -= shapes[value].linear ? 1 : 6;
  return budget >= 0 && std::ranges::all_of(inst.operands, [&](ir::Value operand) {
           return isCheap(operand, budget);
         });
}

void Plan::chooseHomes(const ir::Shapes& acrossBlock) {
  homes_.resize(function.insts.size(), Home::Block);
  for (BlockId id = 0; id < function.blocks.size(); ++id)
    for (const ir::Value value : shapes.liveAt(id)) homes_[value] = Home::Variable;
  for (const BlockId point : resumePoints_)
    for (const ir::Value value : shapes.liveAt(point)) {
      int budget = 16;
      const bool isCommon = scheduling_ == Scheduling::InStep && acrossBlock[value].isUniform() &&
                            shapes[value].isUniform();
      if (isCheap(value, budget))
        homes_[value] = Home::Recomputed;
      else
        homes_[value] = isCommon ? Home::Carried : Home::Frame;
    }
}

bool Plan::leavesNoTrace(BlockId id) const {
  const auto isQuiet = [&](ir::Value value) {
    const Op op = function[value].op;
    return (is(op, ir::Pure) || op == Op::Phi ||
            (is(op, ir::Terminator) && op != Op::Trap && op != Op::Collective)) &&
           homes_[value] != Home::Frame;
  };
  return std::ranges::all_of(function.blocks[id].phis, isQuiet) &&
         std::ranges::all_of(function.blocks[id].body, isQuiet);
}

void Plan::findGuard(Region& region, const ir::Shapes& acrossBlock) const {
  const auto isThreadIndex = [&](ir::Value value) {
    return function[value].op == Op::Special &&
           function[value].kind<ir::SpecialRegister>() == ir::SpecialRegister::ThreadX;
  };
  // Whether the first threads are those for which a comparison is true, or false.
  const auto holdsForFirst = [&](const ir::Inst& test) -> std::optional<bool> {
    if (ir::infoOf(test.op).signature != ir::Signature::Compare) return std::nullopt;
    const bool indexIsFirst = isThreadIndex(test.operands[0]);
    const ir::Value bound = test.operands[indexIsFirst];
    if (!isThreadIndex(test.operands[!indexIsFirst]) || !acrossBlock[bound].isUniform())
      return std::nullopt;
    if (test.op != Op::Eq && test.op != Op::Ne) return indexIsFirst;
    return function.constantOf(bound) == 0U ? std::optional(test.op == Op::Eq) : std::nullopt;
  };

  Region guarded = region;
  std::vector<bool> seen(function.blocks.size());
  for (std::vector<BlockId> work = region.entries; !work.empty();) {
    const BlockId id = work.back();
    work.pop_back();
    if (seen[id]) continue;
    seen[id] = true;
    if (!leavesNoTrace(id)) return;
    if (suspends_[id]) continue;
    const ir::Inst& inst = function.terminator(id);
    std::vector<BlockId> nexts = function.blocks[id].successors;
    const auto polarity =
        inst.op == Op::Branch ? holdsForFirst(function[inst.operands[0]]) : std::nullopt;
    if (polarity && guarded.guard == ir::noBlock && !blocksAfter({id}, false)[id]) {
      guarded.guard = id;
      guarded.worksIfTrue = *polarity;
      nexts = {nexts[*polarity]};
    }
    work.insert(work.end(), nexts.begin(), nexts.end());
  }
  region = guarded;
}

void Plan::layOutFrame() {
  std::vector<ir::Value> kept;
  for (ir::Value value = 0; value < homes_.size(); ++value)
    if (homes_[value] == Home::Frame) kept.push_back(value);
  std::ranges::sort(kept, {}, [&](ir::Value value) { return std::pair(bytesOf(value), value); });

  offsets_.resize(function.insts.size());
  uint64_t end = scheduling_ == Scheduling::Sweeping ? sizeof(machine::Group) : 0;
  uint32_t alignment = alignof(uint64_t);
  constexpr uint32_t line = 64;
  for (const ir::Value value : kept) {
    const uint32_t own = std::min(bytesOf(value), line);
    offsets_[value] = static_cast<uint32_t>(alignUp(end, own));
    end = offsets_[value] + bytesOf(value);
    alignment = std::max(alignment, own);
  }
  uint32_t aside = 0;
  for (const Region& region : regions_)
    for (const Relay& relay : region.relays) aside = std::max(aside, relay.bytes);
  if (aside != 0) {
    relayOffset_ = static_cast<uint32_t>(alignUp(end, alignment = line));
    end = relayOffset_ + aside + sizeof(BlockId);
  }
  frameBytes_ = static_cast<uint32_t>(alignUp(end, alignment));
}

} // namespace heddle::jit
