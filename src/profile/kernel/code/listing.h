// A kernel as the GPU is taken to run it: its instructions, how they depend on each other, and the
// places where they use memory. It is made once, whatever the device and the launch.
#pragma once

#include "ir/tallies.h"
#include "profile/kernel/code/costs.h"
#include "report/kernel_profile.h"

#include <ranges>
#include <utility>

namespace heddle::profile {

constexpr uint32_t none = ~0U;

enum class Memory : uint8_t { Global, Shared, Local, Constant };
enum class Action : uint8_t { Load, Store, Atomic };

/// One request that an instruction can make. With a generic address it has a site in each memory.
struct Site {
  uint32_t instruction = 0;
  Memory memory = Memory::Global;
  Action action = Action::Load;
  uint32_t bytes = 0;        ///< For each lane.
  uint32_t elementBytes = 0; ///< Less, where accesses are merged.
  int64_t offset = 0;        ///< From its probe's address.
  uint32_t lanes = ~0U;      ///< Those whose addresses count.

  bool isReadOnly = false;  ///< The compiler knows that no store changes what it reads.
  bool bypassesL1 = false;  ///< It asks for what other multiprocessors have written.
  bool isAsync = false;     ///< Only a later wait waits for it.
  bool movesRows = false;   ///< Each lane names a row for the whole warp, as in `ldmatrix`.
  bool isFragment = false;  ///< Part of a matrix, whose layout the instruction fixes.
  bool isInvariant = false; ///< It is in a loop that does not change its address.
  bool needsLoop = false;   ///< An atomic that shared memory does by compare-and-swap.
  bool isIncrement =
      false; ///< An atomic that only adds 1, which shared memory does for many lanes at once.
  bool swaps = false;        ///< An exchange or a compare-and-swap, as a lock uses.
  bool isCombinable = false; ///< An atomic that a warp adds up first if its address is uniform.
};

struct Instruction {
  enum class Kind : uint8_t {
    Plain,
    Merge,   ///< A phi, which costs nothing.
    Ordered, ///< No access moves across it.
    Drain,   ///< It waits for every asynchronous copy.
  };

  Kind kind = Kind::Plain;
  ir::BlockId block = 0;
  uint32_t line = 0;
  uint32_t origin = 0; ///< In the function that was listed.
  Cost cost;
  std::vector<uint32_t> inputs; ///< Those that come later come round a loop.
  uint32_t firstSite = 0, endSite = 0;
  bool isBarrier = false, usesTexture = false, writesSurface = false;
  uint32_t sleepNanoseconds = 0;
  /// Double precision between a widening and a narrowing of floats, or one of those conversions.
  bool isNeedlesslyDouble = false;

  auto sites() const { return std::views::iota(firstSite, endSite); }
};

struct BasicBlock {
  uint32_t first = 0, end = 0; ///< Its instructions.
  /// Itself, or the block before it if it is so short that every warp runs it under a predicate.
  ir::BlockId issuedWith = 0;
  ir::BlockId dominator = 0;
  ir::BlockId loop = none;  ///< The header of the innermost one that holds it.
  uint32_t branch = none;   ///< The instruction that ends it, if that is a real branch.
  uint32_t loopExit = none; ///< Of a header: the last branch that leaves its loop.
  bool isLatch = false;
  bool spins = false; ///< Of a header: its loop asks one question until the answer changes.
  /// Of a loop that the assembler unrolls further: the passes whose loads it starts together.
  uint32_t overlapped = 1;
  float issues = 0;

  auto instructions() const { return std::views::iota(first, end); }
};

/// What a Probe's number stands for.
struct Probe {
  enum class Kind : uint8_t { Passes, Pattern, Texture, BeforeBulkCopy, AfterBulkCopy };

  Kind kind = Kind::Passes;
  ir::TallyForm tally;
  ir::Space space = ir::Space::Generic; ///< Of a pattern's address.
  std::vector<uint32_t> sites;
  bool inLoop = false;
  bool isMasked = false; ///< A pattern with a second operand, which is zero in lanes to leave out.
};

struct Listing {
  std::vector<Instruction> instructions;
  std::vector<BasicBlock> blocks;
  std::vector<Site> sites;
  std::vector<Probe> probes;
  std::vector<report::CodeLine> lines; ///< The first is where the kernel starts.
  uint32_t patternWords = 0;           ///< What all the PatternTallies take.
  /// Whether what it does can depend on the order in which blocks run.
  bool seesOrder = false;
  bool hasQueue = false;    ///< A loop uses the result of a global atomic, as to take more work.
  bool followsData = false; ///< What it loads can steer a branch or an address.

  bool callsRuntime = false; ///< It prints, allocates or launches, at a cost that is not modelled.

  const Instruction& instructionOf(const Site& site) const {
    return instructions[site.instruction];
  }
};

/// Takes an annotated function, and leaves it with the listing's probes in place of annotations.
Listing listAndInstrument(ir::Function& function);

} // namespace heddle::profile
