#include "isa/scopes.h"

#include "isa/errors.h"

#include <charconv>

namespace heddle::isa {

void Scopes::bind(std::string_view name, const Binding& binding) {
  if (!scopes_.back().bindings.try_emplace(name, binding).second)
    fail(ErrorKind::InvalidPtx, "`{}` is declared twice", name);
}

void Scopes::declareRegisters(const ptx::Variable& declaration) {
  Scope& scope = scopes_.back();
  (declaration.range ? scope.ranges : scope.singles)[declaration.name] = &declaration;
}

const ptx::Variable* Scopes::declarationOf(const Scope& scope, std::string_view name) {
  if (const auto single = scope.singles.find(name); single != scope.singles.end())
    return single->second;
  // The range's own name may end in a digit: `%f1<4>` declares %f10 to %f13.
  for (size_t split = name.find_last_not_of("0123456789") + 1; split < name.size(); ++split) {
    const auto range = scope.ranges.find(name.substr(0, split));
    uint32_t index = ~0U;
    std::from_chars(name.data() + split, name.data() + name.size(), index);
    if (range != scope.ranges.end() && index < range->second->range) return range->second;
  }
  return nullptr;
}

const Binding* Scopes::find(std::string_view name) {
  for (size_t depth = scopes_.size(); depth-- > 0;) {
    Scope& scope = scopes_[depth];
    if (const auto found = scope.bindings.find(name); found != scope.bindings.end())
      return &found->second;
    if (const ptx::Variable* declaration = declarationOf(scope, name)) {
      const Cells cells = makeCells(function_, *declaration);
      registerCells_.insert(registerCells_.end(), cells.begin(), cells.end());
      return &scope.bindings.emplace(name, Register{cells}).first->second;
    }
  }
  return nullptr;
}

} // namespace heddle::isa
