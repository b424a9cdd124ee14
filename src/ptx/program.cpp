// Chooses one definition for each shared name: a visible one, else the largest common one, else
// the first weak one.
#include "ptx/program.h"

#include "base/demangle.h"
#include "base/error.h"
#include "ptx/outline.h"

#include <tuple>
#include <utility>

namespace heddle::ptx {
namespace {

template <class Entity> using Symbols = std::unordered_map<std::string_view, Symbol<Entity>>;

/// The declaration that holds the linkage of `name`. For an alias, that is not its definition.
const Function& declarationOf(std::string_view name, FunctionSymbol symbol) {
  return *symbol.module->declaration(name);
}
const Variable& declarationOf(std::string_view /*name*/, VariableSymbol symbol) {
  return *symbol.entity;
}

bool outranks(const Function& a, const Function& /*b*/) { return a.linkage == Linkage::Visible; }

bool outranks(const Variable& a, const Variable& b) {
  if (a.linkage != Linkage::Common) return a.linkage == Linkage::Visible;
  if (b.linkage != Linkage::Common) return b.linkage == Linkage::Weak;
  return std::tuple(a.bytes(), a.alignment) > std::tuple(b.bytes(), b.alignment);
}

template <class Entity>
void offer(Symbols<Entity>& shared, const Entity& declared, Symbol<Entity> symbol) {
  if (declared.linkage == Linkage::Internal || !isDefinition(*symbol.entity)) return;
  const auto [entry, isNew] = shared.try_emplace(declared.name, symbol);
  if (isNew) return;
  const Entity& rival = declarationOf(declared.name, entry->second);
  if (declared.linkage == Linkage::Visible && rival.linkage == Linkage::Visible)
    fail(ErrorKind::InvalidPtx, "{}: {} is already defined, at {}; make one static or .weak",
         symbol.module->place(declared.span.begin), demangle(declared.name),
         entry->second.module->place(rival.span.begin));
  if (outranks(declared, rival)) entry->second = symbol;
}

template <class Entity>
Symbol<Entity> resolve(const Symbols<Entity>& shared, std::string_view name, Symbol<Entity> own) {
  if (!own) return {};
  if (declarationOf(name, own).linkage == Linkage::Internal) return own;
  const auto found = shared.find(name);
  return found == shared.end() ? own : found->second;
}

template <class Entity>
Symbol<Entity> findDefinition(const Symbols<Entity>& shared, std::string_view name,
                              std::span<const std::unique_ptr<Module>> modules,
                              const Entity* (Module::*find)(std::string_view) const) {
  if (const auto found = shared.find(name); found != shared.end()) return found->second;
  for (const auto& module : modules) {
    const Entity* entity = (*module.*find)(name);
    if (entity != nullptr && isDefinition(*entity)) return {module.get(), entity};
  }
  return {};
}

/// Instructions name the space that their module declares, so they would miss a variable that
/// lives in another.
void checkSpaces(const Program& program, const Module& module) {
  for (const Variable& declared : module.variables()) {
    const VariableSymbol defined = program.variable(declared.name, module);
    if (defined->space != declared.space)
      fail(ErrorKind::InvalidPtx, "{}: {} is defined in another state space, at {}",
           module.place(declared.span.begin), demangle(declared.name),
           defined.module->place(defined->span.begin));
  }
}

} // namespace

Program::Program(std::vector<std::unique_ptr<Module>> modules) : modules_(std::move(modules)) {
  for (const auto& module : modules_) {
    for (const Function& declared : module->functions())
      offer(functions_, declared, {module.get(), module->function(declared.name)});
    for (const Variable& declared : module->variables())
      offer(variables_, declared, {module.get(), &declared});
  }
  // With nothing to link to, a constant array defines itself. PoCL passes `constant` arguments in
  // one.
  if (modules_.size() == 1)
    for (const Variable& declared : modules_[0]->variables())
      if (declared.space == Space::Const && !isDefinition(declared) && !declared.extents.empty() &&
          declared.bytes() != 0)
        variables_.try_emplace(declared.name, VariableSymbol{modules_[0].get(), &declared});
  for (const auto& module : modules_) checkSpaces(*this, *module);
}

FunctionSymbol Program::function(std::string_view name, const Module& from) const {
  return resolve(functions_, name, {&from, from.function(name)});
}

VariableSymbol Program::variable(std::string_view name, const Module& from) const {
  return resolve(variables_, name, {&from, from.variable(name)});
}

FunctionSymbol Program::function(std::string_view name) const {
  return findDefinition(functions_, name, modules_, &Module::function);
}

VariableSymbol Program::variable(std::string_view name) const {
  return findDefinition(variables_, name, modules_, &Module::variable);
}

} // namespace heddle::ptx
