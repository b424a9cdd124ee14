#include "gpu/profile/counting/twin_text.h"

#include "gpu/profile/counting/device/abi.h"
#include "gpu/profile/counting/instructions.h"
#include "gpu/rewrite/device_code.h"
#include "gpu/rewrite/excerpt.h"
#include "ir/matrix.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace heddle::gpu::counting {
namespace {

using profile::Action;
using profile::Memory;
using When = Anchor::When;

/// With more, pasting their code in would make the assembler take too long.
constexpr size_t mostProbesPasted = 100;

const ptx::Module& library() {
  static const auto* const module = new ptx::Module(
#include "gpu/profile/counting/device/probes.cu.inc"
      , "Heddle's probes");
  return *module;
}

std::string heldName(uint32_t counter) { return fmt::format("%hd_held{}", counter); }

template <class Row> std::string tableOf(std::string_view name, std::vector<Row> rows) {
  rows.emplace_back(); // PTX has no empty array.
  std::vector<uint64_t> words(rows.size() * sizeof(Row) / sizeof(uint64_t));
  std::memcpy(words.data(), rows.data(), rows.size() * sizeof(Row));
  return fmt::format(".global .align 8 .b64 {}[{}] = {{{:#x}}};\n", name, words.size(),
                     fmt::join(words, ", "));
}

/// "f16" and "tf32" end in theirs.
unsigned bitsInElement(const ptx::Instruction& wmma) {
  const std::string_view type = wmma.modifiers.back();
  unsigned bits = 0;
  std::from_chars(type.begin() + type.find_first_of("123468"), type.end(), bits);
  return bits;
}

class Writer {
public:
  Writer(Draft& draft, const profile::Listing& listing, const Origins& origins)
      : draft_(draft), routines_(draft.routines()), listing_(listing), origins_(origins) {}

  uint32_t write(const ProbePlan& plan) {
    held_ = plan.held;
    for (const uint32_t counter : held_)
      routines_[0].prologue(fmt::format(".reg .b64 {0};\nmov.b64 {0}, 0;", heldName(counter)));
    pastes_ = plan.counters.size() + plan.gauges.size() <= mostProbesPasted;
    for (uint32_t counter = 0; counter < plan.counters.size(); ++counter) {
      const Anchor anchor = plan.counters[counter];
      Snippet snippet = open(anchor);
      if (held_.contains(counter)) {
        call(snippet, heldName(counter), "hd_hold", "%hd_in", heldName(counter), counter);
      } else {
        call(snippet, "", "hd_pass", "%hd_in", counter, int{counter < plan.repeatingCounters});
      }
      close(anchor, snippet);
    }
    for (uint32_t gauge = 0; gauge < plan.gauges.size(); ++gauge)
      addGauge(plan.gauges[gauge], gauge);
    for (Routine& routine : routines_) addEnds(routine);
    passToCallees();

    std::vector<Loop> loops;
    loops.reserve(plan.loops.size());
    for (const auto& [counter, issues] : plan.loops) loops.push_back({counter, U32(issues)});
    draft_.reserve(sizeof(Arguments));
    for (const char* ofRehearsals : {"hd_stray", "hd_redirect"}) calls_.require(ofRehearsals);
    draft_.declare(calls_.definitions() + tableOf("hd_sites", sites_) + tableOf("hd_loops", loops));
    return snippets_;
  }

private:
  /// Of a function whose first parameters make a Frame.
  template <class... Args>
  void call(Snippet& snippet, std::string_view result, std::string_view name, const Args&... args) {
    const DeviceCalls::Arguments all{"%hd_added", "%hd_tally", "%hd_place",
                                     fmt::to_string(args)...};
    snippet.addText((pastes_ || name == "hd_hold") && !name.ends_with("_slow")
                        ? calls_.paste(snippet.routine(), result, name, all)
                        : calls_.call(result, name, all));
  }

  Routine& routineOf(Anchor anchor) const {
    return routines_[origins_.positions[anchor.origin].routine];
  }

  static bool isPredicate(const Routine& routine, const ptx::Operand& operand) {
    const ptx::Variable* variable = variableNamed(routine, operand.name);
    return variable != nullptr && variable->type.kind == ptx::Type::Predicate;
  }

  /// Leaves in %hd_n the bytes that a `cp.async` reads.
  static void takeCopySize(Snippet& snippet, const Routine& routine, const ptx::Instruction& copy) {
    const std::string operand = routine.print(copy.operands[3]);
    if (isPredicate(routine, copy.operands[3]))
      snippet.add("selp.b32 %hd_n, 0, {}, {}", copy.operands[2].bits, operand);
    else
      snippet.add("mov.b32 %hd_n, {}", operand);
  }

  Snippet open(Anchor anchor) {
    const Position position = origins_.positions[anchor.origin];
    const ptx::Instruction& instruction = *origins_.instructions[anchor.origin];
    Snippet snippet(routineOf(anchor), snippets_++);
    if (origins_.contexts[position.routine] > 1) {
      snippet.add("setp.eq.u32 %hd_p, %hd_context, {}", position.context);
      snippet.narrow("%hd_p");
    }
    if (anchor.when != When::Always && instruction.guard)
      snippet.narrow(*instruction.guard, anchor.when != When::GuardFails);
    if (anchor.when >= When::CopyIsWhole) {
      takeCopySize(snippet, routineOf(anchor), instruction);
      snippet.add("setp.eq.u32 %hd_p, %hd_n, {}", instruction.operands[2].bits);
      snippet.narrow("%hd_p", anchor.when == When::CopyIsWhole);
    }
    return snippet;
  }

  void close(Anchor anchor, const Snippet& snippet) {
    Routine& routine = routineOf(anchor);
    routine.before(openingOf(routine, origins_.positions[anchor.origin].statement),
                   snippet.finish());
  }

  void addGauge(const Gauge& gauge, uint32_t number) {
    const Routine& routine = routineOf(gauge.anchor);
    const ptx::Instruction& instruction = *origins_.instructions[gauge.anchor.origin];
    const profile::Probe& probe = listing_.probes[gauge.probe];
    const profile::Site& first = listing_.sites[gauge.sites[0]];
    const Address address = addressOf(routine, instruction, first.action == Action::Store);
    Snippet snippet = open(gauge.anchor);
    if (probe.kind == profile::Probe::Kind::BeforeBulkCopy) {
      const bool isKnown =
          address.space == ptx::Space::Global && !hasModifier(instruction, "tensor");
      if (isKnown) snippet.takeAddress(instruction, address);
      call(snippet, "", "hd_bulk_slow", "%hd_in", isKnown ? "%hd_a" : "0",
           isKnown ? routine.print(instruction.operands[2]) : "0", number, gauge.sites[0]);
      return close(gauge.anchor, snippet);
    }
    if (probe.isMasked) {
      snippet.add("setp.ne.u32 %hd_p, %hd_n, 0");
      snippet.narrow("%hd_p");
    }
    snippet.takeAddress(instruction, address);
    if (!address.space) testMemory(snippet, routine, gauge.memory);
    if (first.isFragment) moveToRow(snippet, routine, instruction, gauge, first.bytes);

    constexpr std::array names{"global", "shared", "local", "constant"};
    const std::string name = fmt::format("hd_{}", names.at(static_cast<size_t>(gauge.memory)));
    call(snippet, "%hd_n", name, "%hd_in", "%hd_a", number, gauge.period, int{probe.inLoop});
    snippet.add("setp.ne.u32 %hd_p, %hd_n, 0");
    snippet.onlyIf("%hd_p");
    snippet.add("mov.u64 %hd_b, hd_sites");
    snippet.add("add.u64 %hd_b, %hd_b, {}", sites_.size() * sizeof(Site));
    call(snippet, "", name + "_slow", "%hd_in", "%hd_a", number, gauge.period, "%hd_b",
         gauge.sites.size());
    close(gauge.anchor, snippet);
    for (const uint32_t index : gauge.sites) {
      const profile::Site& site = listing_.sites[index];
      sites_.push_back({site.offset, index, site.bytes, site.lanes,
                        (site.action == Action::Store ? Site::Stores : 0U) |
                            (site.action == Action::Atomic ? Site::IsAtomic : 0U) |
                            (site.movesRows ? Site::MovesRows : 0U)});
    }
  }

  /// Constant memory counts as global through a generic address, and parameters not at all.
  static void testMemory(Snippet& snippet, const Routine& routine, Memory memory) {
    const auto test = [&](std::string_view space, bool wanted) {
      snippet.add("isspacep.{} %hd_p, %hd_a", space);
      snippet.narrow("%hd_p", wanted);
    };
    constexpr unsigned firstWithClusters = 90;
    if (memory != Memory::Local)
      test(routine.symbol.module->target() >= firstWithClusters ? "shared::cluster" : "shared",
           memory == Memory::Shared);
    if (memory != Memory::Shared) test("local", memory == Memory::Local);
    if (memory == Memory::Global) test("param", false);
  }

  /// From the start of a fragment to this lane's part of a tile, in which four lanes share a row.
  static void moveToRow(Snippet& snippet, const Routine& routine, const ptx::Instruction& wmma,
                        const Gauge& gauge, uint32_t bytes) {
    if (gauge.rowStride) {
      snippet.add("mov.u64 %hd_b, {}", static_cast<int64_t>(*gauge.rowStride));
    } else {
      snippet.add("mul.wide.s32 %hd_b, {}, {}", routine.print(wmma.operands.at(2)),
                  bitsInElement(wmma));
      snippet.add("shr.s64 %hd_b, %hd_b, 3");
    }
    snippet.add(".reg .b64 %hd_row");
    snippet.add("mov.u32 %hd_n, %laneid");
    snippet.add("cvt.u64.u32 %hd_row, %hd_n");
    snippet.add("shr.u64 %hd_row, %hd_row, 2");
    snippet.add("add.u64 %hd_row, %hd_row, {}", gauge.firstRow);
    snippet.add("mad.lo.s64 %hd_a, %hd_row, %hd_b, %hd_a");
    snippet.add("and.b32 %hd_n, %hd_n, 3");
    snippet.add("mad.wide.u32 %hd_a, %hd_n, {}, %hd_a", bytes);
  }

  void addEnds(Routine& routine) {
    const bool isKernel = routine.symbol->isKernel;
    routine.prologue(".reg .b32 %hd_tally, %hd_place;\n" +
                     calls_.paste(routine, "%hd_place", "hd_place", {"%hd_added"}) +
                     "mov.u32 %hd_tally, hd_dynamic;\n" +
                     calls_.paste(routine, "%hd_tally", "hd_tally", {"%hd_added", "%hd_tally"}));
    if (isKernel)
      routine.prologue(calls_.paste(routine, "", "hd_begin", {"%hd_added", "%hd_tally"}) +
                       "barrier.sync 0;\n");

    const auto ending = [&](const ptx::Instruction& instruction) {
      Snippet snippet(routine, snippets_++);
      snippet.onlyIfGuardHolds(instruction);
      for (const uint32_t counter : held_)
        call(snippet, "", "hd_release", heldName(counter), counter);
      snippet.add("mov.u64 %hd_a, hd_loops");
      call(snippet, "", "hd_end", "%hd_a");
      snippet.add("exit");
      return snippet.finish();
    };
    forEachInstruction(routine, [&](uint32_t index, const ptx::Instruction& instruction) {
      if (instruction.opcode == "exit" || (isKernel && instruction.opcode == "ret"))
        routine.replace(index, ending(instruction));
    });
    if (isKernel && !routine.body->empty()) routine.after(routine.body->size() - 1, ending({}));
  }

  /// A function is told its callers' group, and which of the IR's copies of it it stands for.
  void passToCallees() {
    for (uint32_t number = 0; number < routines_.size(); ++number) {
      Routine& routine = routines_[number];
      if (!routine.symbol->isKernel) {
        routine.addParameter(".reg .b32 %hd_callers");
        routine.addParameter(".reg .b32 %hd_context");
      }
      routine.prologue("\t.reg .b32 %hd_calling, %hd_callee;\n");
      forEachInstruction(routine, [&](uint32_t index, const ptx::Instruction& instruction) {
        if (instruction.opcode == "call" &&
            draft_.excerpt().callee(calleeOf(instruction), *routine.symbol.module) != nullptr)
          rewriteCall(number, index, instruction);
      });
    }
  }

  void rewriteCall(uint32_t caller, uint32_t index, ptx::Instruction call) {
    Routine& routine = routines_[caller];
    Snippet snippet(routine, snippets_++);
    if (call.guard) snippet.narrow(*call.guard);
    snippet.add("mov.b32 %hd_calling, %hd_in");
    if (const auto known = origins_.calls.find({caller, index}); known != origins_.calls.end()) {
      const std::vector<uint32_t>& contexts = known->second.contexts;
      snippet.add("mov.u32 %hd_callee, {}", contexts[0]);
      for (size_t own = 1; own < contexts.size(); ++own) {
        snippet.add("setp.eq.u32 %hd_p, %hd_context, {}", own);
        snippet.add("selp.b32 %hd_callee, {}, %hd_callee, %hd_p", contexts[own]);
      }
    }
    routine.before(openingOf(routine, index), snippet.finish());
    call.operands.resize(targetOfCall(call) + 2, {.kind = ptx::Operand::List});
    for (const char* name : {"%hd_calling", "%hd_callee"})
      call.operands.back().elements.push_back({.kind = ptx::Operand::Name, .name = name});
    routine.replace(index, routine.print(call));
  }

  Draft& draft_;
  const std::span<Routine> routines_;
  const profile::Listing& listing_;
  const Origins& origins_;
  DeviceCalls calls_{library()};
  bool pastes_ = false;
  std::set<uint32_t> held_;
  std::vector<Site> sites_;
  uint32_t snippets_ = 0;
};

} // namespace

uint32_t addProbes(Draft& draft, const profile::Listing& listing, const Origins& origins,
                   const ProbePlan& plan) {
  return Writer(draft, listing, origins).write(plan);
}

} // namespace heddle::gpu::counting
