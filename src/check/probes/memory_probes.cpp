#include "check/probes/memory_probes.h"

#include "base/bits.h"
#include "ir/async.h"

#include <algorithm>

namespace heddle::check {

using ir::Expr;
using ir::Op;
using ir::Service;
using ir::Space;
using ir::Type;
using ir::Value;

void MemoryProbes::requireDefined(Value value, Decision decision) {
  if (!taints_.mayBeUndefined(value)) return;
  const Expr taint = taints_.taintOf(value);
  placer_.place(placer_.list({.kind = ProbeKind::Use, .decision = decision}), {taint}, 0,
                Placer::Guard{taint, taint.like(0), taint.like(1)});
}

void MemoryProbes::appendAsTheyAre(Results results) {
  std::ranges::copy(results, std::back_inserter(function_.blocks[builder_.block()].body));
}

void MemoryProbes::append(Results results) {
  const ir::Inst& inst = function_[results[0]];
  if (inst.op != Op::Call || inst.kind<Service>() == Service::WideAtomic)
    return appendAccess(results);
  if (inst.kind<Service>() == Service::Matrix) {
    const auto op = inst.optionsAs<ir::MatrixOp>();
    if (op >= ir::MatrixOp::LoadFragment && op <= ir::MatrixOp::StoreRows)
      return appendFragment(results);
  }
  appendCall(results);
}

void MemoryProbes::noteWriteTo(Value address, Space space) {
  if (space > Space::Global || provenance_.objectOf(address)) return;
  const std::optional<FixedRoot> root = provenance_.fixedRootOf(address);
  kernel_.writesAnywhere |= !root;
  if (root && std::ranges::count(kernel_.written, *root) == 0) kernel_.written.push_back(*root);
}

Probe MemoryProbes::describeAccess(Value access) const {
  const ir::Inst& inst = function_[access];
  const ir::Inst& address = function_[inst.operands[0]];
  const bool isWide = inst.op == Op::Call;
  const unsigned elementBytes = bytesOf(function_.elementType(inst));
  const auto isComputed = [&](Value value) { return taints_.isComputed(value); };
  const bool exchanges =
      isWide || (inst.op == Op::Atomic && (inst.kind<ir::AtomicOp>() == ir::AtomicOp::Exchange ||
                                           intent_.assignsBits(inst)));
  const std::optional<uint32_t> object = provenance_.objectOf(inst.operands[0]);
  return {.reads = inst.op != Op::Store,
          .writes = inst.op != Op::Load,
          .space = inst.space,
          .elementBytes = static_cast<uint8_t>(elementBytes),
          .elements = static_cast<uint8_t>(function_.accessBytes(inst) / elementBytes),
          .follows = inst.op == Op::Load && inst.ordered,
          .computed = inst.op == Op::Store
                          ? std::ranges::all_of(std::span(inst.operands).subspan(1), isComputed)
                          : !exchanges,
          .mergesBits = intent_.mergesBits(access),
          .inRecord = intent_.isInRecord(access),
          .scatters = intent_.scatters(access),
          .isWidened =
              (inst.op == Op::Atomic || intent_.seedsSwap(access)) && address.op == Op::And &&
              function_.constantOf(address.operands[1]) == (lowBits(bitsOf(address.type)) & ~3ULL),
          .isSignal = intent_.isSignal(access),
          .observes = (inst.op != Op::Load || inst.ordered) && intent_.isCompared(access),
          .seedsSwap = inst.op == Op::Load && intent_.seedsSwap(access),
          .isQuiet = inst.op == Op::Load && inst.space == Space::Shared && object &&
                     function_.objects[*object].space == Space::Shared &&
                     quiet_.isQuiet(builder_.block(), *object),
          .isRuntime = !kernel_.runtimeOrigins.empty() && kernel_.runtimeOrigins[inst.origin],
          .locking = inst.op == Op::Atomic || kernel_.dialect == Dialect::OpenMp ? Locking::None
                                                                                 : locking_[access],
          .update = covers_.replicas ? updates_[access] : ir::noValue};
}

std::vector<Expr> MemoryProbes::operandsFor(const ir::Inst& access, const Probe& probe) {
  std::vector<Expr> operands{of(access.operands[0]), provenance_.rootOf(access.operands[0])};
  if (!probe.writes || (!covers_.races && !covers_.noteWrites)) return operands;
  const std::span data = std::span(access.operands).last(probe.elements);
  const Expr nothing = builder_.constant(Type::I64, 0);
  for (const Value value : data)
    operands.push_back(covers_.races && !probe.reads ? of(value) : nothing);
  for (const Value value : data) operands.push_back(taints_.taintOf(value));
  for (const Value value : data) operands.push_back(taints_.bitsOf(value));
  return operands;
}

Placer::Guard MemoryProbes::guardWithin(Value address, const Probe& probe, const ir::Object& object,
                                        Expr bytes) {
  const Expr at = of(address);
  const uint64_t start =
      object.offset + (probe.space == Space::Generic ? ir::windowOf(object.space) : 0);
  const Expr length = apply(Op::MaxU, bytes, probe.bytes() - 1) - (probe.bytes() - 1);
  return {at - start, at.like(0), resize(length, at.type())};
}

std::optional<Placer::Guard> MemoryProbes::guardWhileTracking(Value address, const Probe& probe) {
  if (probe.writes || probe.follows) return std::nullopt;
  if (const auto number = provenance_.objectOf(address)) {
    const ir::Object& object = function_.objects[*number];
    if (!probe.isQuiet) return std::nullopt;
    const auto [known, isNew] = written_.try_emplace({builder_.block(), *number});
    if (isNew)
      known->second =
          placer_.place(placer_.list({.kind = ProbeKind::Written, .object = *number}), {}, 1)[0]
              .value;
    return guardWithin(address, probe, object, of(known->second));
  }
  // One warp stands for all in reading a fixed place in constant memory.
  const ir::Inst& sum = function_[address];
  const ir::Inst& symbol = sum.op == Op::Add ? function_[sum.operands[0]] : sum;
  const std::optional<uint64_t> offset =
      sum.op == Op::Add ? function_.constantOf(sum.operands[1]) : 0;
  if (symbol.op != Op::Symbol || !offset || !probe.ordering.constant ||
      *offset >= function_.symbolBytes[symbol.imm] ||
      *offset + probe.bytes() > function_.symbolBytes[symbol.imm])
    return std::nullopt;
  const Expr warp = builder_.special(ir::SpecialRegister::Warp);
  return Placer::Guard{warp, warp.like(1), warp.like(ir::warpSize)};
}

std::optional<Placer::Guard> MemoryProbes::guardFor(Value address, const Probe& probe) {
  const Expr at = of(address);
  if (const auto number = provenance_.objectOf(address)) {
    const ir::Object& object = function_.objects[*number];
    if (probe.space != object.space && probe.space != Space::Generic) return std::nullopt;
    return guardWithin(address, probe, object,
                       object.isDynamic ? builder_.special(ir::SpecialRegister::DynamicSharedBytes)
                                        : builder_.constant(Type::I32, object.bytes));
  }
  const std::optional<FixedRoot> root = provenance_.fixedRootOf(address);
  if (!root || probe.space > Space::Global) return std::nullopt;
  if (const uint64_t bytes = root->isSymbol ? function_.symbolBytes[root->index] : 0;
      bytes >= probe.bytes()) {
    const Expr symbol = provenance_.rootOf(address);
    const ir::Inst& sum = function_[address];
    const bool isIndexed = sum.op == Op::Add && sum.operands[0] == symbol.value;
    return Placer::Guard{isIndexed ? of(sum.operands[1]) : at, isIndexed ? at.like(0) : symbol,
                         at.like(bytes - probe.bytes() + 1)};
  }
  const BoundsRequest request{*root, probe.bytes()};
  const size_t index = std::ranges::find(kernel_.bounds, request) - kernel_.bounds.begin();
  if (index == kernel_.bounds.size()) kernel_.bounds.push_back(request);
  const auto word = [&](size_t which) {
    return builder_.leaf(Op::Param, Type::I64,
                         kernel_.boundsOffset + (2 * index + which) * sizeof(uint64_t));
  };
  return Placer::Guard{at, word(0), word(1)};
}

void MemoryProbes::appendAccess(Results results) {
  const ir::Inst inst = function_[results[0]];
  const Value address = inst.operands[0];
  requireDefined(address, Decision::Address);
  const Probe probe = describeAccess(results[0]);
  if (probe.writes) noteWriteTo(address, inst.space);
  const bool isTracked = (covers_.races && inst.space != Space::Local) || covers_.taints ||
                         (covers_.noteWrites && probe.writes);
  if (inst.space == Space::Param || (!isTracked && !covers_.bounds))
    return appendAsTheyAre(results);

  const uint32_t number = placer_.list(probe);
  const std::vector<Expr> operands = operandsFor(inst, probe);
  if (probe.follows) appendAsTheyAre(results);
  const std::vector<Expr> taints =
      placer_.place(number, operands, covers_.taints && probe.reads ? probe.elements : 0,
                    isTracked ? guardWhileTracking(address, Probe(kernel_.probes[number]))
                              : guardFor(address, probe));
  if (!probe.follows) appendAsTheyAre(results);
  if (probe.reads && probe.writes && covers_.races && (kernel_.acquires || probe.observes)) {
    Probe after = probe;
    after.kind = ProbeKind::Acquire;
    placer_.place(placer_.list(after), {operands[0], operands[1]});
  }

  for (const Value result : results)
    if (taints_.mayBeUndefined(result))
      taints_.defineByBytes(result,
                            taints[function_[result].op == Op::Part ? function_[result].imm : 0]);
}

void MemoryProbes::appendFragment(Results results) {
  const ir::Inst inst = function_[results[0]];
  const auto form = inst.optionsAs<ir::FragmentForm>();
  const bool writes = form.op == ir::MatrixOp::StoreFragment || form.op == ir::MatrixOp::StoreRows;
  const bool hasStride = form.op <= ir::MatrixOp::StoreFragment;
  const Value address = inst.operands[0];
  requireDefined(address, Decision::Address);
  if (writes && hasStride) noteWriteTo(address, Space::Generic);

  Expr least = builder_.constant(Type::I32, writes ? ~0U : 0);
  for (const Value tile : std::span(inst.operands).subspan(hasStride ? 2 : 1))
    least = apply(Op::MinU, least, taints_.taintOf(tile));
  const uint32_t number =
      placer_.list({.kind = ProbeKind::Fragment, .reads = !writes, .writes = writes, .form = form});
  const Expr taint = placer_.place(
      number, {of(address), provenance_.rootOf(address), of(inst.operands[hasStride]), least},
      1)[0];
  appendAsTheyAre(results);
  for (const Value result : results)
    if (taints_.mayBeUndefined(result)) taints_.defineWhole(result, taint);
}

void MemoryProbes::appendCall(Results results) {
  const ir::Inst inst = function_[results[0]];
  const auto service = inst.kind<Service>();
  if (service != Service::Texture && service != Service::Matrix) {
    for (const Value operand : inst.operands) requireDefined(operand, Decision::Operand);
    Expr to = builder_.constant(Type::I64, 0), from = to;
    if (service == Service::Async) {
      const auto form = inst.optionsAs<ir::AsyncForm>();
      kernel_.writesAnywhere |= form.toGlobal;
      if (form.op == ir::AsyncOp::CopyPart || form.op == ir::AsyncOp::CopyBulk) {
        to = provenance_.rootOf(inst.operands[0]);
        from = provenance_.rootOf(inst.operands[form.op == ir::AsyncOp::CopyPart ? 1 : 3]);
      }
    }
    // The machine will tell of what it reads and writes, under the next two numbers.
    placer_.place(ProbeKind::Call, {to, from});
    const bool reduces = service == Service::Async &&
                         inst.optionsAs<ir::AsyncForm>().reduction != ir::Reduction::None;
    placer_.list({.kind = ProbeKind::Call, .reads = true});
    const uint32_t write =
        placer_.list({.kind = ProbeKind::Call, .reads = reduces, .writes = true});
    if (reduces) kernel_.probes[write].ordering.semantics = ir::Semantics::Relaxed;
  }
  appendAsTheyAre(results);
  for (const Value result : results) taints_.follow(result);
}

} // namespace heddle::check
