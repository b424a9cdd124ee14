#include "jit/sites.h"

#include "base/bits.h"
#include "ir/joined_access.h"

#include <bit>
#include <set>
#include <utility>

namespace heddle::jit {

namespace {

/// The one pointer that is given to the kernel and that an address adds multiples of `alignment`
/// to. `noValue` if there is no such thing.
ir::Value arrayOf(const ir::Function& function, const ir::Shapes& shapes, ir::Value address,
                  unsigned alignment) {
  using ir::Op;
  ir::Value array = ir::noValue;
  std::set<ir::Value> seen;
  for (std::vector work{address}; !work.empty();) {
    const ir::Value value = work.back();
    work.pop_back();
    if (!seen.insert(value).second) continue;
    const ir::Inst& inst = function[value];
    if (inst.op == Op::Add || inst.op == Op::Sub || inst.op == Op::Phi) {
      work.insert(work.end(), inst.operands.begin(), inst.operands.end());
    } else if (inst.op == Op::Param || inst.op == Op::Symbol) {
      if (std::exchange(array, value) != ir::noValue) return ir::noValue;
    } else if (lowBits(shapes[value].laneZeros()) < alignment - 1) {
      return ir::noValue;
    }
  }
  return array;
}

} // namespace

Site Site::of(const ir::Function& function, const ir::Shapes& shapes, ir::Value access,
              unsigned width) {
  const ir::Inst& inst = function[access];
  const unsigned bytes = function.accessBytes(inst), alignment = ir::alignmentOf(function, inst);
  const ir::Shape& shape = shapes[inst.operands[0]];
  // Narrow elements are gathered as words.
  const uint64_t reach = inst.op == ir::Op::Load ? alignUp(bytes, 4) : bytes;
  const auto linear = [&](Form form, uint64_t stride, ir::IndexedAddress indexed = {}) {
    const bool gathers = stride != 0 && stride != bytes && stride != alignment;
    const uint64_t span = stride * (width - 1) + (gathers ? reach : bytes);
    return Site{access, form, bytes, stride, indexed, alignment, span, alignment};
  };
  // Beyond this, a strided access is better checked lane by lane.
  const auto isModest = [&](uint64_t stride) {
    return stride <= 1 << 20 && stride % alignment == 0;
  };

  if (shape.isUniform()) {
    Site site = linear(Form::Linear, 0);
    if (inst.space == ir::Space::Global)
      site.array = arrayOf(function, shapes, inst.operands[0], alignment);
    const ir::Inst& sum = function[inst.operands[0]];
    site.countsElements = sum.op == ir::Op::Add && sum.operands[0] == site.array;
    return site;
  }
  // Only shared memory has a margin for the inactive lanes of a vector.
  if (shape.linear && inst.space <= ir::Space::Shared && isModest(shape.stride))
    return linear(Form::Linear, shape.stride);
  const auto indexed = ir::matchIndexedAddress(function, inst.operands[0]);
  if (inst.space <= ir::Space::Global && indexed && shapes[indexed->base].isUniform() &&
      isModest(indexed->scale)) {
    const ir::Shape& index = shapes[indexed->index];
    const uint64_t stride = static_cast<uint64_t>(index.stride) * indexed->scale;
    if (index.linear && index.stride >= 0 && indexed->scale != 0 && isModest(stride))
      return linear(Form::LinearIndex, stride, *indexed);
    if (std::has_single_bit(indexed->scale))
      return {access, Form::Indexed, bytes, 0, *indexed, indexed->scale, reach, alignment};
  }
  return {access, Form::Scattered, bytes, 0, {}, alignment, reach, alignment};
}

Sites::Sites(const ir::Function& function, const ir::Shapes& shapes, unsigned width) {
  function.forEach([&](ir::BlockId, ir::Value value) {
    if (!ir::isAccess(function[value].op)) return;
    numbers_[value] = static_cast<uint32_t>(sites_.size());
    const Site& site = sites_.emplace_back(Site::of(function, shapes, value, width));
    scatters_ +=
        function[value].op != ir::Op::Load && (!site.isLinear() || site.stride > site.bytes);
  });
}

size_t Sites::windowBytes() const { return alignUp(sites_.size() * sizeof(Window), 64); }

} // namespace heddle::jit
