// The lane rules of ops.inc as LLVM instructions. No lane, active or not, may ever be undefined.
#include "base/bits.h"
#include "ir/lane_rules.h"
#include "jit/emit/operations.h"

#include <llvm/IR/IntrinsicsX86.h>

namespace heddle::jit {
namespace {

using ir::Op;
using ir::Rounding;
using llvm::CmpInst;
namespace Intrinsic = llvm::Intrinsic;

class Arithmetic {
public:
  Arithmetic(Gang& gang, const ir::Inst& inst, llvm::ArrayRef<Value*> operands)
      : g_(gang), inst_(inst), operands_(operands), a_(operands.front()), b_(operands.back()),
        type_(b_->getType()->getWithNewBitWidth(ir::bitsOf(inst.type))),
        bits_(a_->getType()->getScalarSizeInBits()) {}

  Value* emit() {
    if (ir::infoOf(inst_.op).signature < ir::Signature::Float1) return onIntegers();
    Value* result = inst_.rounding == Rounding::Nearest ? onFloats() : directed();
    return result ? g_.CreateBitCast(result, type_) : nullptr;
  }

private:
  Value* onIntegers() {
    switch (inst_.op) {
    case Op::Add: return g_.CreateAdd(a_, b_);
    case Op::Sub: return g_.CreateSub(a_, b_);
    case Op::Mul: return g_.CreateMul(a_, b_);
    case Op::MulHighS: return mulHigh(true);
    case Op::MulHighU: return mulHigh(false);
    case Op::DivS: return divide(true, false);
    case Op::DivU: return divide(false, false);
    case Op::RemS: return divide(true, true);
    case Op::RemU: return divide(false, true);
    case Op::MinS: return g_.CreateSelect(g_.CreateICmpSLT(a_, b_), a_, b_);
    case Op::MinU: return g_.CreateSelect(g_.CreateICmpULT(a_, b_), a_, b_);
    case Op::MaxS: return g_.CreateSelect(g_.CreateICmpSGT(a_, b_), a_, b_);
    case Op::MaxU: return g_.CreateSelect(g_.CreateICmpUGT(a_, b_), a_, b_);
    case Op::And: return g_.CreateAnd(a_, b_);
    case Op::Or: return g_.CreateOr(a_, b_);
    case Op::Xor: return g_.CreateXor(a_, b_);
    case Op::Shl: return g_.CreateSelect(countFits(), g_.CreateShl(a_, b_), number(0));
    case Op::ShrU: return g_.CreateSelect(countFits(), g_.CreateLShr(a_, b_), number(0));
    case Op::ShrS: return g_.CreateAShr(a_, g_.CreateSelect(countFits(), b_, number(bits_ - 1)));
    case Op::PopCount: return g_.CreateUnaryIntrinsic(Intrinsic::ctpop, a_);
    case Op::LeadingZeros: return g_.CreateBinaryIntrinsic(Intrinsic::ctlz, a_, g_.getFalse());
    case Op::ReverseBits: return g_.CreateUnaryIntrinsic(Intrinsic::bitreverse, a_);
    case Op::Eq: return g_.CreateICmpEQ(a_, b_);
    case Op::Ne: return g_.CreateICmpNE(a_, b_);
    case Op::LtS: return g_.CreateICmpSLT(a_, b_);
    case Op::LeS: return g_.CreateICmpSLE(a_, b_);
    case Op::LtU: return g_.CreateICmpULT(a_, b_);
    case Op::LeU: return g_.CreateICmpULE(a_, b_);
    case Op::Select: return g_.CreateSelect(a_, operands_[1], b_);
    case Op::ZeroExtend:
    case Op::Truncate: return g_.CreateZExtOrTrunc(a_, type_);
    case Op::SignExtend: return g_.CreateSExt(a_, type_);
    case Op::Pack:
      return g_.CreateOr(g_.CreateZExt(a_, type_), g_.CreateShl(g_.CreateZExt(b_, type_), 32));
    case Op::High: return g_.CreateTrunc(g_.CreateLShr(a_, 32), type_);
    default: return nullptr;
    }
  }

  Value* number(uint64_t bits) const { return Gang::like(a_, bits); }
  Value* countFits() { return g_.CreateICmpULT(b_, number(bits_)); }

  Value* mulHigh(bool isSigned) {
    if (bits_ == 64 && type_->isVectorTy()) return nullptr;
    llvm::Type* wide = type_->getWithNewBitWidth(2 * bits_);
    Value* product =
        g_.CreateMul(g_.CreateIntCast(a_, wide, isSigned), g_.CreateIntCast(b_, wide, isSigned));
    return g_.CreateTrunc(g_.CreateLShr(product, bits_), type_);
  }

  Value* divide(bool isSigned, bool remainder) {
    const bool isVector = type_->isVectorTy();
    if (bits_ == 64 && isVector) return nullptr;
    Value* byZero = g_.CreateIsNull(b_);
    // The most negative number over -1 would trap.
    Value* negates = isSigned ? g_.CreateICmpEQ(b_, number(~0ULL)) : Gang::like(byZero, 0);
    Value* divisor = g_.CreateSelect(g_.CreateOr(byZero, negates), number(1), b_);
    Value* quotient = nullptr;
    if (isVector && !llvm::isa<llvm::Constant>(divisor)) {
      // No CPU divides vectors of integers, but doubles are exact for these.
      llvm::Type* doubles = g_.vectorOf(g_.getDoubleTy());
      const auto widen = isSigned ? llvm::Instruction::SIToFP : llvm::Instruction::UIToFP;
      const auto narrow = isSigned ? llvm::Instruction::FPToSI : llvm::Instruction::FPToUI;
      Value* ratio =
          g_.CreateFDiv(g_.CreateCast(widen, a_, doubles), g_.CreateCast(widen, divisor, doubles));
      quotient = g_.CreateCast(narrow, ratio, type_);
    } else {
      quotient = isSigned ? g_.CreateSDiv(a_, divisor) : g_.CreateUDiv(a_, divisor);
    }
    Value* result = remainder ? g_.CreateSub(a_, g_.CreateMul(quotient, divisor))
                              : g_.CreateSelect(negates, g_.CreateNeg(a_), quotient);
    return g_.CreateSelect(byZero, number(~0ULL), result);
  }

  llvm::Type* floatsLike(llvm::Type* integers) {
    return integers->getWithNewType(integers->getScalarSizeInBits() == 32 ? g_.getFloatTy()
                                                                          : g_.getDoubleTy());
  }

  Value* real(size_t index) {
    return g_.CreateBitCast(operands_[index], floatsLike(operands_[index]->getType()));
  }

  Value* onFloats() {
    const uint64_t sign = uint64_t{1} << (bits_ - 1);
    switch (inst_.op) {
    case Op::FAdd: return g_.CreateFAdd(real(0), real(1));
    case Op::FSub: return g_.CreateFSub(real(0), real(1));
    case Op::FMul: return g_.CreateFMul(real(0), real(1));
    case Op::FDiv: return g_.CreateFDiv(real(0), real(1));
    case Op::Fma:
      return g_.CreateIntrinsic(Intrinsic::fma, {floatsLike(type_)}, {real(0), real(1), real(2)});
    case Op::FSqrt: return g_.CreateUnaryIntrinsic(Intrinsic::sqrt, real(0));
    case Op::FNeg: return g_.CreateFNeg(real(0));
    case Op::FAbs: return g_.CreateUnaryIntrinsic(Intrinsic::fabs, real(0));
    case Op::FMin: return extremum(CmpInst::FCMP_OLT, g_.CreateOr(a_, b_));
    case Op::FMax: return extremum(CmpInst::FCMP_OGT, g_.CreateAnd(a_, b_));
    case Op::FRound: return g_.CreateUnaryIntrinsic(Intrinsic::nearbyint, real(0));
    case Op::Flush: {
      Value* exponent = g_.CreateAnd(a_, number(sign - (uint64_t{1} << (bits_ == 32 ? 23 : 52))));
      return g_.CreateSelect(g_.CreateIsNull(exponent), g_.CreateAnd(a_, number(sign)), a_);
    }
    case Op::Canonical: return bits_ == 32 ? unlessNan(real(0), ir::canonicalNanBits) : a_;
    case Op::FEq: return g_.CreateFCmpOEQ(real(0), real(1));
    case Op::FNe: return g_.CreateFCmpONE(real(0), real(1));
    case Op::FLt: return g_.CreateFCmpOLT(real(0), real(1));
    case Op::FLe: return g_.CreateFCmpOLE(real(0), real(1));
    case Op::FUnordered: return g_.CreateFCmpUNO(real(0), real(1));
    case Op::FToS: return toInteger(true);
    case Op::FToU: return toInteger(false);
    case Op::SToF: return g_.CreateSIToFP(a_, floatsLike(type_));
    case Op::UToF: return g_.CreateUIToFP(a_, floatsLike(type_));
    case Op::FResize: return g_.CreateFPCast(real(0), floatsLike(type_));
    case Op::FToBFloat: return bits_ == 32 ? toBFloat() : nullptr;
    case Op::FToHalf:
      if (bits_ != 32 || !g_.target.convertsHalves) return nullptr;
      return unlessNan(g_.CreateBitCast(g_.CreateFPTrunc(real(0), halves()), type_), 0x7fff);
    case Op::HalfToF:
      if (!g_.target.convertsHalves) return nullptr;
      // The fence keeps LLVM from working in halves, for which it calls the C library.
      return g_.CreateArithmeticFence(
          g_.CreateFPExt(g_.CreateBitCast(a_, halves()), floatsLike(type_)), floatsLike(type_));
    default: return nullptr;
    }
  }

  llvm::Type* halves() { return type_->getWithNewType(g_.getHalfTy()); }

  /// `nan` where the first operand is one.
  Value* unlessNan(Value* result, uint64_t nan) {
    Value* bits = Gang::like(g_.CreateBitCast(result, type_), nan);
    return g_.CreateSelect(g_.CreateFCmpUNO(real(0), real(0)),
                           g_.CreateBitCast(bits, result->getType()), result);
  }

  /// Equal operands are joined bit by bit, which picks the right one of two zeros. That must not be
  /// left to the other comparison: LLVM may make it an instruction that returns either.
  Value* extremum(CmpInst::Predicate better, Value* joined) {
    Value* wins =
        g_.CreateOr(g_.CreateFCmp(better, real(0), real(1)), g_.CreateFCmpUNO(real(1), real(1)));
    return g_.CreateSelect(g_.CreateFCmpOEQ(real(0), real(1)), joined,
                           g_.CreateSelect(wins, a_, b_));
  }

  /// LLVM's saturating conversions are not vectorised.
  Value* toInteger(bool isSigned) {
    const unsigned digits = ir::bitsOf(inst_.type) - isSigned;
    const double beyond = std::ldexp(1.0, static_cast<int>(digits));
    Value* x = real(0);
    const auto constant = [&](double value) { return llvm::ConstantFP::get(x->getType(), value); };
    Value* least = constant(isSigned ? -beyond : 0);
    Value* held = g_.CreateSelect(g_.CreateFCmpOLT(x, least), least, x);
    held = g_.CreateSelect(g_.CreateFCmpOLT(x, constant(beyond)), held, constant(0));
    Value* result = isSigned ? g_.CreateFPToSI(held, type_) : g_.CreateFPToUI(held, type_);
    return g_.CreateSelect(g_.CreateFCmpOGE(x, constant(beyond)),
                           Gang::like(result, lowBits(digits)), result);
  }

  Value* toBFloat() {
    Value* half = g_.CreateAdd(g_.CreateAnd(g_.CreateLShr(a_, 16), 1), number(0x7fff));
    return unlessNan(g_.CreateTrunc(g_.CreateLShr(g_.CreateAdd(a_, half), 16), type_), 0x7fff);
  }

  /// The directed roundings that ordinary code has: to an integer, and the one in `expf`.
  Value* directed() {
    const auto mode = static_cast<size_t>(inst_.rounding) - 1;
    constexpr Intrinsic::ID wholes[] = {Intrinsic::trunc, Intrinsic::floor, Intrinsic::ceil};
    if (inst_.op == Op::FRound) return g_.CreateUnaryIntrinsic(wholes[mode], real(0));
    if (inst_.op != Op::Fma || bits_ != 32) return nullptr;
    constexpr unsigned lanes = 16, embedded[] = {11, 9, 10};
    if (!g_.target.hasMaskRegisters || !type_->isVectorTy() || g_.width < lanes)
      return llvm::isa<llvm::Constant>(b_) ? fmaNearConstant() : fmaByDoubles();
    llvm::SmallVector<Value*> parts;
    for (unsigned first = 0; first < g_.width; first += lanes)
      parts.push_back(
          g_.CreateIntrinsic(Intrinsic::x86_avx512_vfmadd_ps_512, {},
                             {g_.slice(real(0), first, lanes), g_.slice(real(1), first, lanes),
                              g_.slice(real(2), first, lanes), g_.getInt32(embedded[mode])}));
    return g_.concatenate(parts);
  }

  /// `expf` adds a large constant to round a product. The sum is then so near it that their
  /// difference is exact, and a second fma gives the sign of what was lost.
  Value* fmaNearConstant() {
    const auto fma = [&](Value* a, Value* c) {
      return g_.CreateIntrinsic(Intrinsic::fma, {a->getType()}, {a, real(1), c});
    };
    const auto size = [&](Value* x) { return g_.CreateUnaryIntrinsic(Intrinsic::fabs, x); };
    Value *nearest = fma(real(0), real(2)), *gap = g_.CreateFSub(real(2), nearest);
    Value* isFar = g_.CreateFCmpUGE(g_.CreateFAdd(size(gap), size(gap)), size(real(2)));
    const auto lost = [&](Value* a, Value* c) {
      return g_.CreateLShr(g_.CreateBitCast(fma(a, c), type_), 31);
    };
    Value* below = lost(real(0), gap);
    Value* above = lost(g_.CreateFNeg(real(0)), g_.CreateFSub(nearest, real(2)));
    Value* negative = g_.CreateIsNeg(b_);
    Value* outward = g_.CreateSelect(negative, below, above);
    Value* inward = g_.CreateNeg(g_.CreateSelect(negative, above, below));
    Value* goesOut = inst_.rounding == Rounding::Down ? negative : g_.CreateNot(negative);
    Value* step =
        inst_.rounding == Rounding::Zero ? inward : g_.CreateSelect(goesOut, outward, inward);
    Value* quick = g_.CreateAdd(g_.CreateBitCast(nearest, type_), step);

    llvm::BasicBlock *far = g_.newBlock("far"), *before = g_.GetInsertBlock(),
                     *done = g_.newBlock();
    g_.branchLikely(g_.CreateNot(type_->isVectorTy() ? g_.anyActive(isFar) : isFar), done, far);
    g_.SetInsertPoint(far);
    Value* exact = fmaByDoubles();
    g_.CreateBr(done);
    g_.SetInsertPoint(done);
    return g_.merge({quick, before}, {exact, far});
  }

  /// Rounds to nearest, finds which side the exact result is on, and steps that way if need be.
  Value* fmaByDoubles() {
    llvm::Type* doubles = type_->getWithNewType(g_.getDoubleTy());
    const auto wide = [&](Value* x) { return g_.CreateFPExt(x, doubles); };
    Value *product = g_.CreateFMul(wide(real(0)), wide(real(1))), *addend = wide(real(2));
    Value* sum = g_.CreateFAdd(product, addend);
    Value* added = g_.CreateFSub(sum, product);
    Value* lost = g_.CreateFAdd(g_.CreateFSub(product, g_.CreateFSub(sum, added)),
                                g_.CreateFSub(addend, added));
    Value* nearest = g_.CreateFPTrunc(sum, floatsLike(type_));
    Value* excess = g_.CreateFAdd(g_.CreateFSub(sum, wide(nearest)), lost);

    Value* zero = llvm::ConstantFP::get(doubles, 0.0);
    Value *above = g_.CreateFCmpOGT(excess, zero), *below = g_.CreateFCmpOLT(excess, zero);
    Value* bits = g_.CreateBitCast(nearest, type_);
    Value* negative = g_.CreateIsNeg(bits);
    Value* down = g_.CreateSelect(negative, number(1), number(~0ULL));
    if (inst_.rounding == Rounding::Up)
      return g_.CreateSelect(above, g_.CreateSub(bits, down), bits);
    if (inst_.rounding == Rounding::Zero)
      return g_.CreateAdd(bits, g_.CreateSExt(g_.CreateSelect(negative, above, below), type_));
    // Rounding down, a sum is zero only as -0 unless both terms are +0.
    Value* signs = g_.CreateAnd(g_.CreateOr(g_.CreateXor(a_, operands_[1]), b_), 0x80000000);
    return g_.CreateSelect(g_.CreateFCmpOEQ(sum, zero), signs,
                           g_.CreateSelect(below, g_.CreateAdd(bits, down), bits));
  }

  Gang& g_;
  const ir::Inst& inst_;
  llvm::ArrayRef<Value*> operands_;
  Value *a_, *b_;    ///< The first operand and the last.
  llvm::Type* type_; ///< Of the result.
  unsigned bits_;    ///< Of the first operand.
};

} // namespace

Value* emitArithmetic(Gang& gang, const ir::Inst& inst, llvm::ArrayRef<Value*> operands) {
  return Arithmetic(gang, inst, operands).emit();
}

} // namespace heddle::jit
