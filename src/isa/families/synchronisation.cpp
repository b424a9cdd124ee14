// Barriers, and the instructions that exchange values within a warp.
#include "isa/opcodes.h"

namespace heddle::isa {
namespace {

using ir::BarrierKind;
using ir::CollectiveKind;
using ir::Expr;
using ir::Op;
using ir::Type;

Expr collective(CollectiveKind kind, Expr members, Expr value) {
  return members.builder->suspend(Op::Collective, Type::I32, {members, value}, uint64_t(kind));
}

Expr ballot(Expr members, Expr predicate) {
  return collective(CollectiveKind::Ballot, members, predicate);
}

/// The members that have not exited.
Expr participants(Expr members) { return ballot(members, members.builder->constant(Type::I1, 1)); }

Expr activeMask(Instruction& in) { return in.builder().append(Op::ActiveMask, Type::I32); }

/// The last operand of a `.sync` form; the forms from before Volta take the lanes that are there.
Expr takeMembers(Instruction& in) {
  return in.take("sync") ? in.source(in.operandCount() - 1, u32Type) : activeMask(in);
}

Expr laneOf(Instruction& in) { return in.builder().special(ir::SpecialRegister::Lane); }

void barrierReduction(Instruction& in) {
  const ptx::Type type = in.takeType();
  const bool all = type == predicateType && in.take("and");
  if (!all && !in.take(type == predicateType ? "or" : "popc"))
    invalid("expected .popc, .and or .or");
  const Expr id = in.source(1, u32Type),
             predicate = in.source(in.operandCount() - 1, predicateType);
  const Expr threads = in.operandCount() == 4 ? in.source(2, u32Type) : id.like(0);
  const Expr count =
      in.builder().suspend(Op::Barrier, Type::I32, {id, threads, all ? ~predicate : predicate},
                           uint64_t(BarrierKind::Count));
  if (type != predicateType) return in.result(count);
  in.result(all ? count == 0 : count != 0);
}

void barrier(Instruction& in) {
  if (in.take("cluster")) {
    in.take("aligned");
    in.takeAny({"release", "relaxed", "acquire"});
    const auto kind =
        in.require<BarrierKind>(".arrive or .wait", {{"arrive", BarrierKind::ClusterArrive},
                                                     {"wait", BarrierKind::ClusterWait}});
    in.builder().suspend(Op::Barrier, Type::Void, {}, uint64_t(kind));
    return;
  }
  if (in.take("warp")) {
    in.builder().suspend(Op::Collective, Type::Void, {takeMembers(in)},
                         uint64_t(CollectiveKind::Sync));
    return;
  }
  in.take("cta");
  in.take("aligned");
  if (in.take("red")) return barrierReduction(in);
  const auto kind = in.require<BarrierKind>(
      ".sync, .arrive or .red", {{"sync", BarrierKind::Sync}, {"arrive", BarrierKind::Arrive}});
  const Expr id = in.source(0, u32Type);
  const bool counted = kind == BarrierKind::Arrive || in.operandCount() > 1;
  in.builder().suspend(Op::Barrier, Type::Void, {id, counted ? in.source(1, u32Type) : id.like(0)},
                       uint64_t(kind));
}

void shfl(Instruction& in) {
  const Expr value = in.source(1, in.takeType());
  const Expr lane = laneOf(in), b = in.source(2, u32Type) & 31, c = in.source(3, u32Type);
  const Expr segment = c >> 8 & 31, first = lane & segment;
  const Expr bound = first | (c & 31 & ~segment);
  const bool up = in.take("up");
  const Expr wanted =
      up ? lane - b
         : in.require<Expr>(
               "a mode", {{"down", lane + b}, {"bfly", lane ^ b}, {"idx", first | (b & ~segment)}});
  const Expr inRange = up ? apply(Op::LeS, bound, wanted) : wanted <= bound;
  const Expr shuffled = in.builder().suspend(
      Op::Collective, Type::I32, {takeMembers(in), value, select(inRange, wanted, lane)},
      uint64_t(CollectiveKind::Shuffle));
  in.writePair(in.operand(0), shuffled, inRange);
}

void vote(Instruction& in) {
  in.takeType();
  const Expr members = takeMembers(in), predicate = in.source(1, predicateType);
  if (in.take("ballot")) return in.result(ballot(members, predicate));
  if (in.take("any")) return in.result(ballot(members, predicate) != 0);
  const bool orNone = in.require<bool>("a mode", {{"all", false}, {"uni", true}});
  const Expr all = ballot(members, ~predicate) == 0;
  in.result(orNone ? all | (ballot(members, predicate) == 0) : all);
}

void match(Instruction& in) {
  const Expr members = takeMembers(in);
  const bool all = in.require<bool>(".any or .all", {{"any", false}, {"all", true}});
  const Expr equal = collective(CollectiveKind::Match, members, in.source(1, in.takeType()));
  if (!all) return in.result(equal);
  const Expr unanimous = equal == participants(members);
  in.writePair(in.operand(0), select(unanimous, equal, 0), unanimous);
}

void redux(Instruction& in) {
  const ptx::Type type = in.takeType();
  const auto kind = in.require<CollectiveKind>(
      "an operation", {{"add", CollectiveKind::Add},
                       {"min", isSigned(type) ? CollectiveKind::MinS : CollectiveKind::MinU},
                       {"max", isSigned(type) ? CollectiveKind::MaxS : CollectiveKind::MaxU},
                       {"and", CollectiveKind::And},
                       {"or", CollectiveKind::Or},
                       {"xor", CollectiveKind::Xor}});
  in.result(collective(kind, takeMembers(in), in.source(1, u32Type)));
}

/// Reduces integers that sort as the floats do, with NaN at whichever end it must win or lose.
void reduxFloat(Instruction& in) {
  if (!in.take("f32")) invalid("`redux` takes no float but f32");
  const bool least = in.require<bool>(".min or .max", {{"min", true}, {"max", false}});
  constexpr uint64_t magnitude = 0x7fffffff;
  const auto ordered = [](Expr bits) { return bits ^ (apply(Op::ShrS, bits, 31) & magnitude); };
  const Expr value = in.source(1, f32Type) & (in.take("abs") ? magnitude : ~0U);
  const Expr nanKey = value.like(in.take("NaN") == least ? magnitude + 1 : magnitude);
  const Expr key = collective(least ? CollectiveKind::MinS : CollectiveKind::MaxS, takeMembers(in),
                              select(apply(Op::FUnordered, value, value), nanKey, ordered(value)));
  in.result(select(key == nanKey, key.like(magnitude), ordered(key)));
}

void elect(Instruction& in) {
  const Expr present = participants(takeMembers(in));
  const Expr leader = apply(Op::PopCount, (present & -present) - 1);
  in.writePair(in.operand(0), leader, leader == laneOf(in));
}

void activemask(Instruction& in) {
  in.takeType();
  in.result(activeMask(in));
}

/// Other threads get their turn, however short the sleep. A GPU's is of about a millisecond at
/// most.
void nanosleep(Instruction& in) {
  ir::Builder& builder = in.builder();
  const auto now = [&] { return builder.append(Op::Clock, Type::I64, {}, 1); };
  const Expr end = now() + resize(apply(Op::MinU, in.source(0, in.takeType()), 1 << 20), Type::I64);
  builder.suspend(Op::Yield, Type::Void, {}, 0);
  const ir::BlockId asleep = builder.function().addBlock(), awake = builder.function().addBlock();
  builder.jump(asleep);
  builder.moveTo(asleep);
  builder.branch(now() < end, asleep, awake);
  builder.moveTo(awake);
}

constexpr Opcode opcodes[] = {
    {"bar", barrier},
    {"barrier", barrier},
    {"shfl", shfl},
    {"vote", vote},
    {"match", match},
    {"redux", redux, Opcode::Integer},
    {"redux", reduxFloat, Opcode::Float},
    {"elect", elect},
    {"activemask", activemask},
    {"nanosleep", nanosleep},
};

} // namespace

std::span<const Opcode> synchronisationOpcodes() { return opcodes; }

} // namespace heddle::isa
