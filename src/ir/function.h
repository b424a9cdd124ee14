// A kernel in the IR: one control-flow graph in SSA form that describes a single thread. Calls have
// been inlined or turned into jumps, so there is nothing else to run.
#pragma once

#include "ir/annotations.h"

#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

namespace heddle::ir {

/// The index of an instruction, which also names its result.
using Value = uint32_t;
using BlockId = uint32_t;
using VariableId = uint32_t;

constexpr Value noValue = ~0U;
constexpr BlockId noBlock = ~0U;

/// The PTX instruction that an operation came from. The views point into its module.
struct Origin {
  struct Line {
    std::string_view file;
    uint32_t number = 0, column = 0; ///< 0 if unknown.
    bool operator==(const Line&) const = default;
  };
  std::string_view text;
  Line ptx, source;
  Line caller; ///< Where `source` was inlined; else the same.

  // Annotations.
  std::vector<Line> callers; ///< Every call that leads to `source`, the innermost first.
  Ordering ordering;
};

struct Inst {
  Op op = Op::Const;
  Type type = Type::Void;
  std::vector<Value> operands;
  uint64_t imm = 0;
  Rounding rounding = Rounding::Nearest;
  bool fusable = false; ///< A multiplication or addition that may become part of an Fma.
  Space space = Space::Generic;
  uint8_t count = 1;    ///< Results of a Load, Call or Probe, all of one type.
  bool ordered = false; ///< A volatile, relaxed, acquiring or releasing access; a Call that polls.
  uint32_t origin = 0;
  /// Of a Call, a small structure that its service defines. For an access, see joined_access.h.
  uint64_t options = 0;

  template <class Kind> Kind kind() const { return static_cast<Kind>(imm); }
  template <class Options> Options optionsAs() const {
    Options unpacked;
    std::memcpy(static_cast<void*>(&unpacked), &options, sizeof unpacked);
    return unpacked;
  }
};

template <class Options> uint64_t packOptions(const Options& options) {
  // Padding would make equal kernels look different to the cache.
  static_assert(sizeof options <= 8 && std::has_unique_object_representations_v<Options>);
  uint64_t packed = 0;
  std::memcpy(&packed, &options, sizeof options);
  return packed;
}

struct Block {
  std::vector<Value> phis;
  std::vector<Value> body; ///< Ends with the terminator.
  std::vector<BlockId> successors, predecessors;
};

/// After `orderBlocks`, a block's index is its priority: of the blocks where a warp's lanes wait,
/// the first runs. Later passes delete blocks but never reorder them.
class Function {
public:
  std::vector<Inst> insts;   ///< Includes instructions that passes have dropped from their blocks.
  std::vector<Block> blocks; ///< The first is the entry.
  std::vector<Type> variables;
  std::vector<Origin> origins{Origin{}};
  std::vector<uint64_t> symbolBytes; ///< The size of the variable that each Symbol points to.

  std::vector<Object> objects;
  uint32_t sharedBytes = 0; ///< Static shared memory, with the padding before the dynamic part.
  uint32_t localBytes = 0;  ///< Local memory that the kernel needs before any call takes a frame.
  bool usesStack = false;   ///< Whether it needs more, by an amount known only at run time.

  Inst& operator[](Value value) { return insts[value]; }
  const Inst& operator[](Value value) const { return insts[value]; }

  /// Adds an instruction that is in no block yet. References to others do not survive this.
  Value add(Inst inst);
  BlockId addBlock();
  VariableId addVariable(Type type);

  /// Equal leaves are one value.
  Value leaf(Op op, Type type, uint64_t imm);
  Value constant(Type type, uint64_t bits);
  std::optional<uint64_t> constantOf(Value value) const;

  const Inst& terminator(BlockId block) const { return insts[blocks[block].body.back()]; }

  /// The instruction whose operands a value of block `home` is made from: its own, or for a
  /// Received the terminator before it.
  const Inst& makerOf(Value value, BlockId home) const {
    return insts[value].op == Op::Received ? terminator(home - 1) : insts[value];
  }

  /// Whether a block of an ordered function ends in the Jump back to the start of a loop.
  bool isLatch(BlockId block) const {
    return blocks[block].successors.size() == 1 && blocks[block].successors[0] <= block;
  }

  /// Calls `visit(block, value)` for every phi and instruction, in order.
  template <class Visit> void forEach(Visit visit) const {
    for (BlockId id = 0; id < blocks.size(); ++id) {
      for (const Value value : blocks[id].phis) visit(id, value);
      for (const Value value : blocks[id].body) visit(id, value);
    }
  }

  /// The block of each value; noBlock for leaves.
  std::vector<BlockId> homes() const;
  std::vector<uint32_t> useCounts() const;

  /// Of a Load, Store or Atomic.
  Type elementType(const Inst& access) const;
  unsigned accessBytes(const Inst& access) const;

private:
  std::map<std::tuple<Op, Type, uint64_t>, Value> leaves_;
};

} // namespace heddle::ir
