#include "gpu/check/kernels/instrument.h"

#include "base/bits.h"
#include "base/demangle.h"
#include "gpu/check/kernels/barrier_probes.h"
#include "gpu/check/kernels/segments.h"
#include "gpu/check/kernels/wide_accesses.h"
#include "isa/ordering.h"

namespace heddle::gpu {
namespace {

using ptx::Instruction;

const ptx::Module& library() {
  static const auto* const module = new ptx::Module(
#include "gpu/check/device/probes.cu.inc"
      , "Heddle's probes");
  return *module;
}

/// What the placing of probes depends on.
class Survey {
public:
  Survey(Draft& draft, ProbedKernel& kernel) : kernel_(kernel) {
    for (const ptx::VariableSymbol variable : draft.variables()) note(*variable.entity);
    for (const Routine& routine : draft.routines())
      for (const ptx::Statement& statement : *routine.body) {
        if (const auto* variable = std::get_if<ptx::Variable>(&statement)) note(*variable);
        if (const auto* instruction = std::get_if<Instruction>(&statement)) note(*instruction);
      }

    const check::Coverage& covers = kernel.facts.covers;
    const bool hasShared = kernel.sharedReach != 0;
    kernel.form.hasWarpTime &= covers.races;
    kernel.unfollowed.hidesRaces |= hasShared && !kernel.knowsAllShared;
    kernel.sharedHasRecords = hasShared && covers.races && kernel.knowsAllShared;
    kernel.sharedHasCodes =
        hasShared && covers.taints && kernel.knowsAllShared && !kernel.unfollowed.writesShared;
    kernel.comparesBarriers = covers.barriers && alignedBarriers_ > 1;
  }

  bool isLarge() const { return words_ > 128; }

private:
  void note(const ptx::Variable& variable) {
    if (variable.space == ptx::Space::Shared && shared_.insert(&variable).second)
      kernel_.sharedReach += variable.bytes() + std::max(variable.alignment, 16U);
  }

  void note(const Instruction& instruction) {
    Unfollowed unfollowed = unfollowedIn(instruction);
    // The probes of a wide store tell which allocation it is to.
    unfollowed.writesGlobal &= wideAccessOf(instruction).ends.empty();
    kernel_.unfollowed |= unfollowed;
    for (const Access& access : accessesOf(instruction))
      if (access.space != ptx::Space::Const) words_ += ceilDiv(access.bytes(), abi::wordBytes);
    kernel_.form.hasEpochs |= isBlockBarrier(instruction);
    kernel_.form.hasWarpTime |= isWarpBarrier(instruction);
    alignedBarriers_ += isBlockBarrier(instruction) && isa::orderingOf(instruction).aligned;
    kernel_.makesUnlistedAddresses |=
        instruction.opcode == "cvta" &&
        (hasModifier(instruction, "param") || hasModifier(instruction, "const"));
    kernel_.knowsAllShared &= instruction.opcode != "mapa";
    for (const ptx::Operand& operand : instruction.operands) {
      kernel_.usesHeap |= operand.name == "malloc" || operand.name == "__nv_aligned_device_malloc";
      kernel_.knowsAllShared &= !operand.name.starts_with("%reserved_smem");
    }
  }

  ProbedKernel& kernel_;
  std::set<const ptx::Variable*> shared_;
  size_t words_ = 0; ///< That its instructions access.
  size_t alignedBarriers_ = 0;
};

class Instrumenter {
public:
  Instrumenter(Placing& placing, const ptx::Program& program, Routine& routine, bool hasCalls)
      : program_(program), placer_(placing, program, routine),
        barriers_(placer_, taints_, hasCalls) {}

  void run() {
    const Registers& registers = placer_.registers;
    for (size_t statement = 0; statement < registers.statements();) {
      size_t end = statement + 1;
      if (!registers.instruction(statement)) {
        statement = end;
        continue;
      }
      const Segment segment =
          placer_.isCompact() || accessesOf(placer_.instruction(statement)).empty()
              ? Segment{}
              : segmentFrom(statement, registers, memory_);
      if (segment.body.empty()) {
        emit(statement, false);
      } else {
        emit(segment);
        end = segment.end;
      }
      for (; statement < end; ++statement) placer_.routine.replace(statement, placer_.take());
    }
  }

private:
  void emit(const Segment& segment) {
    for (const size_t statement : segment.hoisted) emit(statement, false);
    placer_.emit("mov.pred %hd_astray, 0;");
    for (const Neighbours& neighbours : segment.tests) memory_.test(neighbours);
    const std::string careful = placer_.newLabel(), done = placer_.newLabel();
    placer_.emit("@%hd_astray bra {};", careful);
    for (const size_t statement : segment.body) emit(statement, true);
    placer_.emit("bra {};\n{}:", done, careful);
    for (const size_t statement : segment.body) emit(statement, false);
    placer_.emit("{}:", done);
  }

  bool callsRoutine(const Instruction& call) const {
    if (call.opcode != "call") return false;

    const ptx::FunctionSymbol function =
        program_.function(calleeOf(call), *placer_.routine.symbol.module);
    return function && function->isDefined();
  }

  void emit(size_t statement, bool isTested) {
    const Instruction& instruction = placer_.instruction(statement);
    const bool isAccess = !accessesOf(instruction).empty();
    if (instruction.guard && placer_.registers.effectsOf(statement).writes.empty())
      taints_.requireDefined(statement, *instruction.guard, check::Decision::Branch);
    if (instruction.opcode == "brx")
      taints_.requireDefined(statement, instruction.operands[0], check::Decision::Branch);

    if (isAccess) {
      isTested ? memory_.emitTested(statement) : memory_.emitCarefully(statement);
    } else if (isBlockBarrier(instruction)) {
      barriers_.emitBarrier(statement);
    } else if (membersOf(instruction)) {
      barriers_.emitWarpOperation(statement);
    } else if (callsRoutine(instruction)) {
      taints_.follow(statement);
      barriers_.emitCall(statement);
    } else {
      memory_.checkWide(statement);
      taints_.follow(statement);
      placer_.emit("{}", placer_.routine.print(instruction));
    }
    pointers_.follow(statement);
  }

  const ptx::Program& program_;
  Placer placer_;
  Taints taints_{placer_};
  Pointers pointers_{placer_};
  BarrierProbes barriers_;
  MemoryProbes memory_{placer_, taints_, pointers_};
};

} // namespace

ProbedKernel instrument(Draft& draft, const ptx::Program& program, check::Coverage covers,
                        bool fitsInShared) {
  const ptx::FunctionSymbol entry = draft.routines().front().symbol;
  ProbedKernel kernel;
  kernel.facts.kernel = demangle(entry->name);
  kernel.facts.covers = covers;
  kernel.form.shadows = fitsInShared ? abi::Form::InShared : abi::Form::InGlobal;
  const Intents intents(program, entry, kernel.facts);
  Placing placing{kernel, intents, Survey(draft, kernel).isLarge(), DeviceCalls(library())};
  for (Routine& routine : draft.routines())
    Instrumenter(placing, program, routine, draft.routines().size() > 1).run();
  draft.declare(placing.calls.definitions());
  draft.reserve(sizeof(abi::Launch) + kernel.roots.size() * sizeof(abi::Root));
  return kernel;
}

} // namespace heddle::gpu
