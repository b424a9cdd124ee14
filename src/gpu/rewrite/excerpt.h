// The part of a program that one kernel uses, and what each piece of it is called in a draft.
#pragma once

#include "gpu/rewrite/fusion.h"
#include "gpu/rewrite/instruction.h"

#include <map>
#include <set>
#include <string>

namespace heddle::gpu {

class Excerpt {
public:
  /// Throws Error{Unsupported} for a kernel that cannot leave its module.
  Excerpt(const ptx::Program& program, ptx::FunctionSymbol kernel);

  /// A register that a routine sets as it starts, to an address in a variable in global memory.
  struct Pointer {
    size_t global = 0; ///< Its place in `globals`.
    uint64_t offset = 0;

    std::string name() const;
    auto operator<=>(const Pointer&) const = default;
  };

  struct Part {
    ptx::FunctionSymbol symbol;
    std::set<Pointer> pointers;
    std::vector<size_t> callees;
    bool readsDynamicSize = false;
    Fusions fusions;
  };

  std::vector<Part> parts; ///< The kernel is first.
  /// What the driver supplies: vprintf and its like.
  std::vector<ptx::FunctionSymbol> externals;
  std::vector<ptx::VariableSymbol> variables;
  std::vector<ptx::VariableSymbol> globals; ///< Those of `variables` that are in global memory.

  const Part& partOf(const ptx::Function* function) const { return parts[places_.at(function)]; }
  /// The function that a call in `from` goes to. Null unless it is one of the parts.
  const ptx::Function* callee(std::string_view name, const ptx::Module& from) const;
  const std::string& nameOf(const void* entity) const { return names_.at(entity); }
  /// Whether the draft declares it outside all routines, or has a register in its place.
  bool isOutside(const ptx::Variable& variable) const { return names_.contains(&variable); }

  /// What an operand of `from` becomes, with its offset. Empty if it stays as it is.
  std::optional<std::string> substitute(const ptx::Operand& name, const ptx::Module& from) const;

  bool recurses() const;
  /// Whether the stack's depth is known only as it runs.
  bool hasOpenStack() const { return allocatesOnStack_ || recurses(); }

private:
  class Reader;

  size_t add(ptx::FunctionSymbol function);
  void add(ptx::VariableSymbol variable, bool isOutside);
  void christen(const void* entity, std::string_view name, bool keepsName);

  const ptx::Program& program_;
  std::map<const ptx::Function*, size_t> places_;
  std::map<const ptx::Variable*, size_t> globalPlaces_;
  std::set<const ptx::Variable*> seen_;
  std::map<const void*, std::string> names_;
  std::set<std::string_view> taken_;
  /// What a body declares can hide what its module does. By where in the text the name is used.
  std::map<const char*, const ptx::Variable*> declaredInBody_;
  bool allocatesOnStack_ = false;
};

} // namespace heddle::gpu
