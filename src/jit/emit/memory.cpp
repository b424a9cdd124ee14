// Loads, stores and atomics. Each has a quick way for addresses that pass their check, and leaves
// the rest to the machine, which also reports the faults.
#include "ir/joined_access.h"
#include "jit/emit/addresses.h"
#include "jit/emit/operations.h"
#include "jit/slow_path.h"

namespace heddle::jit {
namespace {

using ir::AtomicOp;
using ir::Op;
using ir::Space;
using Elements = llvm::SmallVector<Value*>;

std::optional<Op> integerOperationOf(AtomicOp op) {
  switch (op) {
  case AtomicOp::Add: return Op::Add;
  case AtomicOp::MinS: return Op::MinS;
  case AtomicOp::MinU: return Op::MinU;
  case AtomicOp::MaxS: return Op::MaxS;
  case AtomicOp::MaxU: return Op::MaxU;
  case AtomicOp::And: return Op::And;
  case AtomicOp::Or: return Op::Or;
  case AtomicOp::Xor: return Op::Xor;
  default: return std::nullopt;
  }
}

class Access {
public:
  Access(Gang& gang, Values& values, ir::Value value)
      : g_(gang), values_(values), value_(value), inst_(gang.plan.function[value]),
        number_(gang.plan.sites.numberOf(value)), site_(gang.plan.sites[number_]),
        address_(inst_.operands[0]), bytes_(site_.bytes),
        element_(gang.typeOf(gang.plan.function.elementType(inst_))) {
    // Fetched here, before any branch, they serve both ways.
    values.held(address_);
    if (site_.form == Site::Form::LinearIndex || site_.form == Site::Form::Indexed) {
      values.held(site_.indexed.base);
      values.held(site_.indexed.index);
    }
    for (const ir::Value operand : llvm::drop_begin(inst_.operands))
      data_.push_back(values.shape(operand).isUniform() ? values.held(operand)
                                                        : values.vector(operand));
  }

  Elements emit() {
    if (inst_.op == Op::Atomic && !hasQuickAtomic()) return byMachine();
    if (inst_.space == Space::Local) return transferLocal();
    if (inst_.space > Space::Global) return transfer(checkedOffset());
    // A vector access could tear the words that other threads poll.
    if (inst_.ordered && !values_.shape(address_).isUniform()) return byMachine();
    return transferGlobal();
  }

private:
  bool hasQuickAtomic() const {
    const auto op = inst_.kind<AtomicOp>();
    if (inst_.space == Space::Shared) return integerOperationOf(op) || op == AtomicOp::FAdd;
    return inst_.space <= Space::Global && integerOperationOf(op) && !g_.plan.isUsed(value_);
  }

  Elements byMachine() {
    for (size_t i = 1; i < inst_.operands.size(); ++i)
      g_.store(values_.vector(inst_.operands[i]), g_.buffer(i));
    g_.returnUnless(
        g_.takeSlowPath(g_.getInt32(siteRequest | number_), passAddresses(g_, values_, site_)));
    Elements results;
    for (size_t i = 0; i < inst_.count && inst_.op != Op::Store; ++i)
      results.push_back(g_.load(g_.vectorOf(element_), g_.buffer(inst_.operands.size() + i)));
    return results;
  }

  Elements transfer(Pointers pointers) {
    pointers.mayBeContiguous =
        !site_.isLinear() && site_.alignment >= 4 && !comesFromMemory(address_);
    pointers.mayOverlap = ir::isJoined(inst_);
    if (inst_.op == Op::Atomic)
      return inst_.space == Space::Shared ? updateShared(pointers) : updateGlobal(pointers);
    if (inst_.op == Op::Load) return readLanes(g_, pointers, element_, inst_.count);
    writeLanes(g_, pointers, data_);
    return {};
  }

  /// Whether an address is made from loaded values that vary, and so is likely to be irregular.
  bool comesFromMemory(ir::Value value, unsigned depth = 0) const {
    const ir::Inst& inst = g_.plan.function[value];
    if (values_.shape(value).linear || depth == 8) return false;
    if (!is(inst.op, ir::Pure) && inst.op != Op::Phi) return true;
    return llvm::any_of(inst.operands,
                        [&](ir::Value operand) { return comesFromMemory(operand, depth + 1); });
  }

  /// Rows of a tile, and the steps of a loop, are more streams than the CPU follows by itself, and
  /// it loses even one while a block works in shared memory. The threads that come next will read
  /// on along each of them.
  void prefetchAhead(const Pointers& pointers) {
    constexpr uint64_t least = 256;
    // A single thread that takes several neighbours in each pass is going along a row by itself.
    if (g_.width == 1 && g_.inLoop && ir::isJoined(inst_))
      return prefetch(g_.at(pointers.base, 2 * least), 1);
    if (!site_.isRow()) return;
    const Dim3 block = g_.plan.block;
    const bool hasRows = block.y * block.z > 1;
    const uint64_t span = site_.stride * g_.width;
    const uint64_t twoRows = 2 * site_.stride * block.x;
    prefetch(g_.at(pointers.base, hasRows || !g_.inLoop ? std::max(twoRows, least) : least), span);
    if (!g_.inLoop || g_.inRelay || hasRows) return;
    // A grid-stride loop will jump again as far as it just did.
    constexpr uint64_t passesAhead = 8;
    Value *last = g_.newVariable(g_.getInt64Ty()),
          *now = g_.CreatePtrToInt(pointers.base, g_.getInt64Ty());
    Value* step = g_.CreateSub(now, g_.CreateLoad(g_.getInt64Ty(), last));
    g_.CreateStore(now, last);
    prefetch(g_.at(pointers.base, g_.CreateMul(step, g_.getInt64(passesAhead))), span);
  }

  void prefetch(Value* start, uint64_t bytes) {
    for (uint64_t line = 0; line < bytes; line += 64)
      g_.CreateIntrinsic(llvm::Intrinsic::prefetch, {g_.getPtrTy()},
                         {g_.at(start, line), g_.getInt32(0), g_.getInt32(3), g_.getInt32(1)});
  }

  /// In one move, and in order.
  Elements transferOrdered(Value* pointer) {
    const unsigned count = 8 * bytes_ / element_->getScalarSizeInBits();
    llvm::Type* whole = llvm::FixedVectorType::get(element_, count);
    Elements results;
    if (inst_.op == Op::Load) {
      Value* all = g_.CreateAlignedLoad(whole, pointer, llvm::Align(bytes_), true);
      g_.CreateFence(llvm::AtomicOrdering::Acquire);
      for (unsigned i = 0; i < count; ++i) results.push_back(g_.CreateExtractElement(all, i));
      return results;
    }
    Value* all = llvm::Constant::getNullValue(whole);
    for (unsigned i = 0; i < count; ++i) {
      const bool varies = data_[i]->getType()->isVectorTy();
      all = g_.CreateInsertElement(
          all, varies ? g_.CreateExtractElement(data_[i], g_.lastLane()) : data_[i], i);
    }
    g_.CreateFence(llvm::AtomicOrdering::Release);
    g_.CreateAlignedStore(all, pointer, llvm::Align(bytes_), true);
    return results;
  }

  /// An index may be negative, or the array not the one that was guessed. Returns the block for
  /// the addresses that fail the full check too.
  llvm::BasicBlock* checkAgain(llvm::BasicBlock* doubtful) {
    llvm::BasicBlock *quick = g_.GetInsertBlock(), *slow = g_.newBlock("slow");
    g_.SetInsertPoint(doubtful);
    g_.branchLikely(checkGlobalAddress(g_, values_, number_).passes, quick, slow);
    g_.SetInsertPoint(quick);
    return slow;
  }

  Elements transferGlobal() {
    const bool isHotIndex = site_.array != ir::noValue && (g_.inLoop || g_.width == 1);
    const CheckedAddress checked =
        (isHotIndex ? checkIndexInArray : checkGlobalAddress)(g_, values_, number_);
    llvm::BasicBlock* slow = checked.passes ? g_.newBlock("slow") : nullptr;
    if (slow) g_.expect(checked.passes, slow);
    if (slow && isHotIndex) slow = checkAgain(slow);
    prefetchAhead(checked.pointers);
    Elements results =
        inst_.ordered ? transferOrdered(checked.pointers.base) : transfer(checked.pointers);
    if (!slow) return results;
    // A generic address that is uniform still reads a different word of local memory in each lane.
    for (Value*& result : results)
      if (inst_.space == Space::Generic && !result->getType()->isVectorTy())
        result = g_.splat(result);
    llvm::BasicBlock *quick = g_.GetInsertBlock(), *done = g_.newBlock();
    g_.CreateBr(done);

    g_.SetInsertPoint(slow);
    Elements others = byMachine();
    for (size_t i = 0; i < results.size(); ++i)
      if (!results[i]->getType()->isVectorTy())
        others[i] = g_.CreateExtractElement(others[i], g_.firstLane());
    slow = g_.GetInsertBlock();
    g_.CreateBr(done);

    g_.SetInsertPoint(done);
    for (size_t i = 0; i < results.size(); ++i)
      results[i] = g_.merge({results[i], quick}, {others[i], slow});
    return results;
  }

  Pointers checkedOffset() {
    const CheckedAddress checked = checkOffset(g_, values_, site_);
    if (!checked.passes) return checked.pointers;
    llvm::BasicBlock* fault = g_.newBlock("fault");
    g_.expect(checked.passes, fault);
    const Gang::InsertPointGuard guard(g_);
    g_.SetInsertPoint(fault);
    g_.reportFault(number_, passAddresses(g_, values_, site_));
    return checked.pointers;
  }

  /// Where each lane has the word, or part of one, that lies `extra` bytes into the access.
  Pointers localPointers(unsigned extra) {
    Value* lanesBefore = g_.CreateAnd(g_.firstThread, ir::warpSize - 1);
    Value* warpsBytes =
        g_.CreateMul(g_.CreateZExt(g_.CreateSub(g_.firstThread, lanesBefore), g_.getInt64Ty()),
                     g_.CreateZExt(g_.special(ir::SpecialRegister::LocalBytes), g_.getInt64Ty()));
    Value* local = g_.blockField(g_.getPtrTy(), offsetof(machine::BlockFrame, local));
    Value* start = g_.at(g_.at(local, warpsBytes), g_.CreateShl(lanesBefore, 2));

    const bool uniform = values_.shape(address_).isUniform();
    Value* offset = uniform ? values_.held(address_) : values_.vector(address_);
    offset = g_.CreateAdd(offset, Gang::like(offset, extra));
    Value* spread =
        g_.CreateMul(g_.CreateLShr(offset, 2), Gang::like(offset, machine::localWordStride));
    if (element_->getScalarSizeInBits() < 32) spread = g_.CreateOr(spread, g_.CreateAnd(offset, 3));
    if (uniform) return {g_.at(start, spread), nullptr, 4};
    return {start, g_.CreateAdd(spread, g_.ramp(g_.getInt32Ty(), 4)), 1};
  }

  Elements transferLocal() {
    checkedOffset();
    const unsigned size = element_->getScalarSizeInBits() / 8;
    llvm::Type* piece = size == 8 ? g_.getInt32Ty() : element_;
    Elements results;
    for (unsigned i = 0; i < bytes_ / size; ++i) {
      const Pointers low = localPointers(i * size),
                     high = size == 8 ? localPointers(i * size + 4) : low;
      if (inst_.op == Op::Store) {
        llvm::Type* pieces = data_[i]->getType()->getWithNewType(piece);
        writeLanes(g_, low, {g_.CreateTrunc(data_[i], pieces)});
        if (size == 8) writeLanes(g_, high, {g_.CreateTrunc(g_.CreateLShr(data_[i], 32), pieces)});
        continue;
      }
      const auto read = [&](const Pointers& from) {
        return g_.CreateZExt(readLanes(g_, from, piece, 1)[0], g_.vectorOf(element_));
      };
      results.push_back(size == 8 ? g_.CreateOr(read(low), g_.CreateShl(read(high), 32))
                                  : read(low));
    }
    return results;
  }

  /// Calls `update(pointer, operand)` for each active lane. Returns what it returns, if anything.
  Elements forEachUpdate(const Pointers& pointers,
                         llvm::function_ref<Value*(Value*, Value*)> update) {
    const bool returns = g_.plan.isUsed(value_);
    forEachPointer(g_, pointers, data_[0], [&](Value* lane, Value* pointer, auto operands) {
      Value* old = update(pointer, operands[0]);
      if (returns) g_.store(old, g_.laneAt(g_.buffer(1), element_, lane));
    });
    if (!returns) return {};
    return {g_.load(g_.vectorOf(element_), g_.buffer(1))};
  }

  /// A block runs on one host thread, so its shared memory needs no lock.
  Elements updateShared(const Pointers& pointers) {
    const Op op = integerOperationOf(inst_.kind<AtomicOp>()).value_or(Op::FAdd);
    return forEachUpdate(pointers, [&](Value* pointer, Value* operand) {
      Value *old = g_.load(element_, pointer),
            *result = emitArithmetic(g_, {op, inst_.type}, {old, operand});
      g_.store(op == Op::FAdd ? emitArithmetic(g_, {Op::Canonical, inst_.type}, {result}) : result,
               pointer);
      return old;
    });
  }

  /// Its result is unused, so lanes with one address can share an update.
  Elements updateGlobal(const Pointers& pointers) {
    using Locked = llvm::AtomicRMWInst;
    constexpr Locked::BinOp operations[] = {Locked::Add,  Locked::Min, Locked::UMin, Locked::Max,
                                            Locked::UMax, Locked::And, Locked::Or,   Locked::Xor};
    const auto update = [&](Value* pointer, Value* operand) -> Value* {
      return g_.CreateAtomicRMW(operations[inst_.imm], pointer, operand, llvm::Align(bytes_),
                                llvm::AtomicOrdering::SequentiallyConsistent);
    };
    if (pointers.index || pointers.scale != 0) return forEachUpdate(pointers, update);
    const auto reduction =
        static_cast<ir::CollectiveKind>(uint64_t(ir::CollectiveKind::Add) + inst_.imm);
    update(pointers.base,
           emitReduction(g_, reduction, values_.vector(inst_.operands[1]), g_.mask()));
    return {};
  }

  Gang& g_;
  Values& values_;
  ir::Value value_;
  const ir::Inst& inst_;
  uint32_t number_;
  const Site& site_;
  ir::Value address_;
  unsigned bytes_;
  llvm::Type* element_;
  Elements data_; ///< The operands after the address.
};

} // namespace

Elements emitAccess(Gang& gang, Values& values, ir::Value access) {
  return Access(gang, values, access).emit();
}

} // namespace heddle::jit
