#include "check/probes/directives.h"

#include "ir/graph.h"
#include "isa/openmp_runtime.h"

#include <algorithm>

namespace heddle::check {
namespace {

using ir::Op;

/// GCC puts all of the user's code in one module, and each file of its libraries in another.
class Modules {
public:
  void add(const ptx::Module* module) {
    if (module != nullptr) texts_.push_back(module->text());
  }
  bool hold(const ir::Origin& origin) const {
    return std::ranges::any_of(texts_, [&](std::string_view text) {
      return !std::less()(origin.text.data(), text.data()) &&
             std::less()(origin.text.data(), text.data() + text.size());
    });
  }

private:
  std::vector<std::string_view> texts_;
};

void makeAtomic(ir::Function& function, ir::Inst& access) {
  function.origins[access.origin].ordering.semantics = ir::Semantics::Relaxed;
  access.ordered = true;
}

bool isPlain(const ir::Inst& inst, Op op) {
  return inst.op == op && !inst.ordered && inst.space <= ir::Space::Global;
}

/// An acquire is a plain load and then a fence, and a release may be a fence and then a plain
/// store. The user's `flush` before an assignment looks like the latter, so theirs needs both
/// fences.
void markFencedAccesses(ir::Function& function, const ir::Block& block,
                        const std::vector<bool>& isRuntime) {
  std::vector<ir::Inst*> steps;
  for (const ir::Value value : block.body)
    if (ir::isAccess(function[value].op) || function[value].op == Op::Fence)
      steps.push_back(&function[value]);
  for (size_t i = 0; i < steps.size(); ++i) {
    const bool inRuntime = isRuntime[steps[i]->origin];
    const auto isFence = [&](size_t at) {
      return at < steps.size() && steps[at]->op == Op::Fence &&
             isRuntime[steps[at]->origin] == inRuntime;
    };
    if ((isPlain(*steps[i], Op::Load) && isFence(i + 1)) ||
        (isPlain(*steps[i], Op::Store) && isFence(i - 1) && (inRuntime || isFence(i + 1))))
      makeAtomic(function, *steps[i]);
  }
}

/// A loop that only reads, and yields, is waiting for a flag.
void markPolls(ir::Function& function, ir::Loop loop) {
  if (loop.latch == loop.header || function.terminator(loop.latch - 1).op != Op::Yield) return;
  std::vector<ir::Inst*> loads;
  for (ir::BlockId id = loop.header; id <= loop.latch; ++id)
    for (const ir::Value value : function.blocks[id].body) {
      if (function[value].op == Op::Store || function[value].op == Op::Atomic) return;
      if (isPlain(function[value], Op::Load)) loads.push_back(&function[value]);
    }
  for (ir::Inst* load : loads) makeAtomic(function, *load);
}

} // namespace

Dialect dialectOf(ptx::FunctionSymbol kernel) {
  if (isa::isGccOpenMp(*kernel.module)) return Dialect::OpenMp;
  return kernel->name.find("$_omp_fn$") != std::string_view::npos ? Dialect::OpenAcc
                                                                  : Dialect::Cuda;
}

std::vector<bool> restateDirectives(ir::Function& function, const ptx::Program& program,
                                    ptx::FunctionSymbol kernel) {
  Modules users, locks;
  users.add(kernel.module);
  for (const char* name : {"memcpy", "memmove", "memset"}) users.add(program.function(name).module);
  for (const char* name : {"GOMP_critical_start", "GOMP_atomic_start", "omp_set_lock"})
    locks.add(program.function(name).module);

  std::vector<bool> isRuntime;
  for (ir::Origin& origin : function.origins) {
    isRuntime.push_back(!users.hold(origin));
    // The runtime's count of threads, say, would otherwise put whole teams in order.
    if (isRuntime.back() && !locks.hold(origin)) origin.ordering.scope = ir::Scope::Block;
  }
  for (const ir::Block& block : function.blocks) markFencedAccesses(function, block, isRuntime);
  for (const ir::Loop loop : ir::findLoops(function)) markPolls(function, loop);

  // OpenMP keeps only each warp's stack pointer and leading lane in shared memory.
  if (dialectOf(kernel) == Dialect::OpenMp)
    function.forEach([&](ir::BlockId, ir::Value value) {
      if (ir::isAccess(function[value].op) && function[value].space == ir::Space::Shared)
        isRuntime[function[value].origin] = true;
    });
  return isRuntime;
}

} // namespace heddle::check
