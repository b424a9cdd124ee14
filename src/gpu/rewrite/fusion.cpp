// The rule is that of ir/passes/fuse_multiply_adds.cpp, for registers that may be written more than
// once.
#include "gpu/rewrite/fusion.h"

#include "gpu/rewrite/excerpt.h"
#include "gpu/rewrite/instruction.h"
#include "ptx/assembly.h"

#include <algorithm>

namespace heddle::gpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

bool leavesRoundingOpen(const Instruction& instruction) {
  return instruction.operands.size() == 3 &&
         hasAny(instruction, {"f32", "f64", "f16", "f16x2", "bf16", "bf16x2", "f32x2"}) &&
         !hasAny(instruction, {"rn", "rz", "rm", "rp"});
}

/// Empty unless it can be fused.
std::string_view typeToFuse(const Instruction& instruction) {
  if (instruction.guard || !leavesRoundingOpen(instruction) || hasAny(instruction, {"f16", "bf16"}))
    return {};
  if (hasModifier(instruction, "f64")) return "f64";
  return hasModifier(instruction, "f32") ? "f32" : "";
}

/// Beside branches, the assembler makes some instructions into calls or loops.
bool endsAssemblersBlock(const Instruction& instruction) {
  if (isAny(instruction, {"div", "rem", "sqrt", "rcp"}))
    return hasAny(instruction, {"rn", "rz", "rm", "rp", "u64", "s64"});
  return isAny(instruction, {"bra", "brx", "call", "ret", "exit", "trap", "membar", "fence"}) ||
         (instruction.guard && isAny(instruction, {"ld", "st", "atom", "red"}));
}

class Finder {
public:
  explicit Finder(const ptx::Body& body) {
    std::set<std::string_view> targets;
    for (const ptx::Statement& statement : body) {
      const auto* branch = std::get_if<Instruction>(&statement);
      if (branch != nullptr && branch->opcode == "bra" && !branch->operands.empty())
        targets.insert(branch->operands[0].name);
      if (const auto* table = std::get_if<ptx::Targets>(&statement))
        targets.insert(table->targets.begin(), table->targets.end());
    }
    for (const ptx::Statement& statement : body) {
      if (const auto* instruction = std::get_if<Instruction>(&statement)) read(*instruction);
      const auto* label = std::get_if<ptx::Label>(&statement);
      if (label != nullptr && targets.contains(label->name)) endBlock();
      followScopes(statement);
    }
    endBlock();
  }

  Fusions result() const {
    Fusions fusions;
    for (const Use& use : uses_) {
      const Product& product = products_[use.product];
      if (product.isNeeded ||
          (product.outlivesBlock && readFromOtherBlocks_.contains(product.mul->operands[0].name)))
        continue;
      const uint32_t at = product.mul->span.begin;
      if (fusions.sums.try_emplace(use.sum, Fusions::Sum{at, use.operand}).second)
        fusions.products[at] = typeToFuse(*product.mul);
    }
    return fusions;
  }

private:
  struct Product {
    const Instruction* mul = nullptr;
    bool isNeeded = false; ///< By more than the sums of its block.
    bool outlivesBlock = false;
  };
  struct Use {
    uint32_t sum;
    size_t operand, product;
  };
  struct Scope {
    size_t firstProduct = 0;
    bool declares = false;
  };

  void read(const Instruction& instruction) {
    const std::string_view type = typeToFuse(instruction);
    const bool isSum = !type.empty() && isAny(instruction, {"add", "sub"});
    for (size_t index = 0; index < instruction.operands.size(); ++index) {
      const Operand& operand = instruction.operands[index];
      if (index == 0 && operand.kind != Operand::Address && !instruction.guard) continue;
      forEachName(operand, [&](const Operand& name) {
        if (!written_.contains(name.name)) readFromOtherBlocks_.insert(name.name);
        const auto live = live_.find(name.name);
        if (live == live_.end()) return;
        Product& product = products_[live->second];
        product.isNeeded |= !isSum;
        if (isSum && type == typeToFuse(*product.mul) &&
            hasModifier(instruction, "ftz") == hasModifier(*product.mul, "ftz"))
          uses_.push_back({instruction.span.begin, index, live->second});
      });
    }
    if (!instruction.operands.empty() && instruction.operands[0].kind != Operand::Address)
      forEachName(instruction.operands[0], [&](const Operand& name) {
        written_.insert(name.name);
        live_.erase(name.name);
      });
    if (instruction.opcode == "mul" && !type.empty() && !hasModifier(instruction, "sat") &&
        isPlainRegister(instruction.operands[0])) {
      live_[instruction.operands[0].name] = products_.size();
      products_.push_back({&instruction});
    }
    if (endsAssemblersBlock(instruction)) endBlock();
  }

  /// A part of a vector shares its name with the others.
  static bool isPlainRegister(const Operand& operand) {
    return operand.kind == Operand::Name && operand.component.empty();
  }

  /// After a scope with registers of its own, a name may mean another.
  void followScopes(const ptx::Statement& statement) {
    if (std::holds_alternative<ptx::ScopeBegin>(statement)) scopes_.push_back({products_.size()});
    if (scopes_.empty()) return;
    scopes_.back().declares |= std::holds_alternative<ptx::Variable>(statement);
    if (!std::holds_alternative<ptx::ScopeEnd>(statement)) return;
    for (const auto& [name, product] : live_)
      products_[product].isNeeded |=
          scopes_.back().declares && product >= scopes_.back().firstProduct;
    scopes_.pop_back();
  }

  void endBlock() {
    for (const auto& [name, product] : live_) products_[product].outlivesBlock = true;
    live_.clear();
    written_.clear();
  }

  std::vector<Product> products_;
  std::vector<Use> uses_;
  std::vector<Scope> scopes_;
  std::map<std::string_view, size_t> live_; ///< The registers that hold products of this block.
  std::set<std::string_view> written_, readFromOtherBlocks_;
};

} // namespace

Fusions fusionsIn(ptx::FunctionSymbol routine) {
  const ptx::Body& body = routine.module->body(*routine.entity);
  if (std::ranges::none_of(routine.module->assembly()->flags, [](const std::string& flag) {
        return flag == "--fmad=false" || flag == "--device-debug" || flag == "--opt-level=0";
      }))
    return Finder(body).result();

  // The driver's compiler has no such option.
  Fusions fusions;
  for (const ptx::Statement& statement : body) {
    const auto* mul = std::get_if<Instruction>(&statement);
    if (mul != nullptr && mul->opcode == "mul" && leavesRoundingOpen(*mul))
      fusions.apart.insert(mul->span.begin);
  }
  return fusions;
}

} // namespace heddle::gpu
