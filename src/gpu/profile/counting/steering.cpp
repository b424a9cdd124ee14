#include "gpu/profile/counting/steering.h"

#include "ir/async.h"
#include "ir/graph.h"
#include "ir/matrix.h"
#include "ir/texture.h"

#include <algorithm>

namespace heddle::gpu::counting {
namespace {

using ir::Op;
using ir::Service;
using ir::Space;
using ir::Value;

/// A read or a write by one operation.
struct Use {
  Value by = ir::noValue;
  Space space = Space::Generic;
  Value address = ir::noValue; ///< None if it is in a descriptor.
  bool writes = false;

  bool mayBeIn(Space other) const { return space == other || space == Space::Generic; }
};

bool calls(const ir::Inst& inst, Service service) {
  return inst.op == Op::Call && inst.kind<Service>() == service;
}

void addCopy(std::vector<Use>& uses, Value value, const ir::Inst& call) {
  const auto form = call.optionsAs<ir::AsyncForm>();
  if (form.op == ir::AsyncOp::Arrive || form.op == ir::AsyncOp::ChangeField) return;
  Value inGlobal = ir::noValue;
  if (form.op == ir::AsyncOp::CopyPart) inGlobal = call.operands[1];
  if (form.op == ir::AsyncOp::CopyBulk) inGlobal = call.operands[form.toGlobal ? 0 : 3];
  uses.push_back({value, Space::Global, inGlobal, form.toGlobal});
  if (!form.toGlobal) uses.push_back({value, Space::Shared, ir::noValue, true});
}

std::vector<Use> usesIn(const ir::Function& function) {
  std::vector<Use> uses;
  function.forEach([&](ir::BlockId, Value value) {
    const ir::Inst& inst = function[value];
    const auto add = [&](Space space, bool writes) {
      uses.push_back({value, space, inst.operands[0], writes});
    };
    // An mbarrier says when data has come, and holds none.
    const ir::Ordering ordering = function.origins[inst.origin].ordering;
    if (ir::isAccess(inst.op) && (ordering.onMbarrier || ordering.constant)) return;
    const bool isAtomic = inst.op == Op::Atomic || calls(inst, Service::WideAtomic);
    if (isAtomic || inst.op == Op::Load) add(inst.space, false);
    if (isAtomic || inst.op == Op::Store) add(inst.space, true);
    if (calls(inst, Service::Async)) addCopy(uses, value, inst);
    if (!calls(inst, Service::Matrix)) return;
    using enum ir::MatrixOp;
    const auto op = inst.optionsAs<ir::MatrixOp>();
    if (op == LoadFragment || op == StoreFragment) add(Space::Generic, op == StoreFragment);
    if (op == LoadRows || op == StoreRows || op == MultiplyWarpgroup)
      add(Space::Shared, op == StoreRows);
  });
  return uses;
}

/// How many of an operation's first operands decide where threads go or what they touch.
size_t steeringOperands(const ir::Inst& inst) {
  if (inst.op == Op::Branch || inst.op == Op::Collective || ir::isAccess(inst.op) ||
      calls(inst, Service::WideAtomic) || calls(inst, Service::Texture))
    return 1;
  if (inst.op == Op::Barrier) return std::min<size_t>(inst.operands.size(), 2);
  if (calls(inst, Service::Async)) return inst.operands.size();
  return calls(inst, Service::Matrix) ? ir::placeOperands(inst.optionsAs<ir::MatrixOp>()) : 0;
}

/// A value that goes through shared or local memory is taken to come from any write there.
std::vector<bool> findSlice(const ir::Function& function, const std::vector<Use>& uses) {
  const std::vector<ir::BlockId> homes = function.homes();
  std::vector<bool> slice(function.insts.size());
  const auto add = [&](Value start) {
    for (std::vector<Value> work{start}; !work.empty();) {
      const Value value = work.back();
      work.pop_back();
      if (slice[value]) continue;
      slice[value] = true;
      const ir::Inst& inst = function.makerOf(value, homes[value]);
      work.insert(work.end(), inst.operands.begin(), inst.operands.end());
    }
  };
  function.forEach([&](ir::BlockId, Value value) {
    const ir::Inst& inst = function[value];
    for (size_t i = 0; i < steeringOperands(inst); ++i) add(inst.operands[i]);
    // A surface can trap on its coordinates.
    if (calls(inst, Service::Texture) &&
        inst.optionsAs<ir::TextureOptions>().action == ir::TextureAction::Load)
      std::ranges::for_each(inst.operands, add);
  });
  for (const Space space : {Space::Shared, Space::Local, Space::Shared})
    if (std::ranges::any_of(uses, [&](const Use& use) {
          return !use.writes && use.mayBeIn(space) && slice[use.by];
        }))
      for (const Use& use : uses)
        if (use.writes && use.mayBeIn(space)) add(use.by);
  return slice;
}

bool isOffset(uint64_t constant) {
  const auto isNear = [&](uint64_t place) {
    return constant - place + ir::windowBytes < 2 * ir::windowBytes;
  };
  return isNear(0) || std::ranges::any_of(
                          std::array{Space::Shared, Space::Local, Space::Param}, [&](Space space) {
                            return isNear(ir::windowOf(space)) || isNear(-ir::windowOf(space));
                          });
}

Roots rootsOf(const ir::Function& function, std::vector<Value> work) {
  Roots roots;
  std::vector<bool> seen(function.insts.size());
  while (!work.empty()) {
    const Value value = work.back();
    work.pop_back();
    roots.hasUnknown |= value == ir::noValue;
    if (value == ir::noValue || seen[value] || function[value].type != ir::Type::I64) continue;
    seen[value] = true;
    const ir::Inst& inst = function[value];
    switch (inst.op) {
    case Op::Param: roots.parameters.insert(inst.imm); break;
    case Op::Symbol: roots.symbols.insert(inst.imm); break;
    case Op::Const: roots.hasUnknown |= !isOffset(inst.imm); break;
    case Op::Sub: work.push_back(inst.operands[0]); break;
    case Op::Shl: roots.hasUnknown |= function.constantOf(inst.operands[1]) >= 32U; [[fallthrough]];
    case Op::Mul:
      // A product is an index, unless it ends the rounding of a pointer.
      if (const Op inner = function[inst.operands[0]].op; inner == Op::ShrU || inner == Op::DivU)
        work.push_back(inst.operands[0]);
      break;
    default:
      if (inst.op == Op::Phi || (is(inst.op, ir::Pure) && inst.op != Op::Pack))
        work.insert(work.end(), inst.operands.begin(), inst.operands.end());
      else
        roots.hasUnknown = true;
    }
  }
  return roots;
}

/// A loop that retries an atomic, or takes work with one, gets on by itself.
bool waitsForWrites(const ir::Function& function, const std::vector<Use>& steering) {
  const std::vector<ir::BlockId> homes = function.homes();
  return std::ranges::any_of(ir::findLoops(function), [&](ir::Loop loop) {
    const ir::Inst& last = function.terminator(loop.latch - 1);
    return last.op == Op::Yield && std::ranges::any_of(steering, [&](const Use& use) {
             return loop.contains(homes[use.by]) &&
                    (last.kind<ir::YieldKind>() == ir::YieldKind::Spin ||
                     (function[use.by].op == Op::Load && function[use.by].ordered));
           });
  });
}

std::string objectionTo(const ir::Function& function, const std::vector<bool>& slice,
                        bool readsGlobal) {
  std::string objection;
  bool readsSurface = false, writesSurface = false;
  function.forEach([&](ir::BlockId, Value value) {
    const ir::Inst& inst = function[value];
    const profile::Mnemonic mnemonic(is(inst.op, ir::Pure) ? ""
                                                           : function.origins[inst.origin].text);
    if (calls(inst, Service::Runtime)) objection = "it uses the heap or the device runtime";
    if (mnemonic.is({"tensormap"})) objection = "it changes a tensor map";
    // The host may then change its inputs before the stream has moved on.
    if (readsGlobal && mnemonic.has("sys") && mnemonic.is({"membar", "fence", "st"}))
      objection = "it signals to the host or to another GPU";
    readsSurface |= slice[value] && mnemonic.is({"suld"});
    writesSurface |= mnemonic.is({"sust", "sured"});
  });
  return readsSurface && writesSurface ? "it is steered by a surface, and writes one" : objection;
}

} // namespace

Steering::Steering(const ir::Function& function, const profile::Listing& listing)
    : followsData(listing.followsData) {
  const std::vector<Use> uses = usesIn(function);
  const std::vector<bool> slice = findSlice(function, uses);
  for (Value value = 0; value < slice.size(); ++value) {
    const ir::Inst& inst = function[value];
    if (!slice[value]) continue;
    followsData |= ir::isAccess(inst.op) || inst.op == Op::Call;
    if (inst.op == Op::Param) parameters.emplace_back(inst.imm, ir::bytesOf(inst.type));
  }

  std::vector<Value> read, readOnly, written;
  std::vector<Use> steering;
  for (const Use& use : uses) {
    if (!use.mayBeIn(Space::Global)) continue;
    const profile::Mnemonic mnemonic(function.origins[function[use.by].origin].text);
    copiesInBulk |= mnemonic.has("bulk");
    if (use.writes) written.push_back(use.address);
    if (use.writes || !slice[use.by]) continue;
    (mnemonic.has("nc") ? readOnly : read).push_back(use.address);
    if (use.space == Space::Global || !rootsOf(function, {use.address}).empty())
      steering.push_back(use);
  }
  // What is read past the coherent cache must not be written, which serves where nothing is known.
  const bool readsUnknown = rootsOf(function, read).hasUnknown;
  read.insert(read.end(), readOnly.begin(), readOnly.end());
  reads = rootsOf(function, read);
  reads.hasUnknown = readsUnknown;
  writes = rootsOf(function, written);

  waits = waitsForWrites(function, steering);
  whyNoRehearsal = waits ? "it waits for writes to global memory"
                         : objectionTo(function, slice, !steering.empty());
}

} // namespace heddle::gpu::counting
