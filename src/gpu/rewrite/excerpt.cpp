#include "gpu/rewrite/excerpt.h"

#include "base/demangle.h"
#include "base/error.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace heddle::gpu {
namespace {

using ptx::Operand;

constexpr std::string_view dynamicSize = "%dynamic_smem_size";

void requireSupplied(std::string_view name) {
  constexpr auto supplied = std::to_array<std::string_view>(
      {"vprintf", "malloc", "free", "__assertfail", "__cuda_syscall_aligned_malloc"});
  if (std::ranges::find(supplied, name) != supplied.end()) return;
  if (name.starts_with("__cudaCDP") || name.starts_with("cuda"))
    fail(ErrorKind::Unsupported, "it uses the device runtime ({})", name);
  fail(ErrorKind::Unsupported, "it calls {}, which has no PTX", demangle(name));
}

bool isReserved(std::string_view name) {
  return name.starts_with("hd_") || name.starts_with("%hd_") || name.starts_with("$hd_");
}

} // namespace

/// Finds what the names in one body mean.
class Excerpt::Reader {
public:
  Reader(Excerpt& excerpt, ptx::FunctionSymbol function)
      : excerpt_(excerpt), module_(*function.module), part_{function} {}

  Part read() {
    scopes_.emplace_back();
    for (const ptx::Variable& result : part_.symbol->results) declare(result);
    for (const ptx::Variable& parameter : part_.symbol->parameters) declare(parameter);
    const ptx::Body& body = module_.body(*part_.symbol.entity);
    for (const ptx::Statement& statement : body)
      if (const auto* label = std::get_if<ptx::Label>(&statement)) labels_.insert(label->name);
    for (const ptx::Statement& statement : body) {
      if (const auto* instruction = std::get_if<ptx::Instruction>(&statement)) read(*instruction);
      if (const auto* variable = std::get_if<ptx::Variable>(&statement)) declare(*variable);
      if (std::holds_alternative<ptx::ScopeBegin>(statement)) scopes_.emplace_back();
      if (std::holds_alternative<ptx::ScopeEnd>(statement)) scopes_.pop_back();
    }
    part_.fusions = fusionsIn(part_.symbol);
    return std::move(part_);
  }

private:
  void declare(const ptx::Variable& variable) { scopes_.back()[variable.name] = &variable; }

  const ptx::Variable* declared(std::string_view name) const {
    for (const auto& scope : std::views::reverse(scopes_))
      if (const auto found = scope.find(name); found != scope.end()) return found->second;
    return nullptr;
  }

  void read(const ptx::Instruction& instruction) {
    const std::string_view opcode = instruction.opcode;
    if ((opcode == "shfl" || opcode == "vote") && !hasModifier(instruction, "sync"))
      fail(ErrorKind::Unsupported, "it has a {} without .sync; build it for sm_70 or later",
           opcode);
    excerpt_.allocatesOnStack_ |= opcode == "alloca";
    for (size_t index = 0; index < instruction.operands.size(); ++index) {
      const Operand& operand = instruction.operands[index];
      if (opcode == "call" && index == targetOfCall(instruction)) {
        call(operand.name);
      } else {
        forEachName(operand, [&](const Operand& name) { use(name); });
      }
    }
  }

  void call(std::string_view name) {
    const ptx::FunctionSymbol callee = excerpt_.program_.function(name, module_);
    if (!callee || declared(name) != nullptr)
      fail(ErrorKind::Unsupported, "it calls a virtual function, or one through a pointer");
    if (callee->isDefined()) return part_.callees.push_back(excerpt_.add(callee));
    requireSupplied(callee->name);
    if (excerpt_.taken_.insert(callee->name).second) excerpt_.externals.push_back(callee);
  }

  void use(const Operand& operand) {
    part_.readsDynamicSize |= operand.name == dynamicSize;
    if (const ptx::Variable* own = declared(operand.name)) {
      const bool isStatic = own->space == ptx::Space::Global || own->space == ptx::Space::Const;
      if (isStatic || module_.variable(operand.name) != nullptr)
        excerpt_.declaredInBody_[operand.name.data()] = own;
      if (own->space != ptx::Space::Reg && own->space != ptx::Space::Param)
        use({&module_, own}, isStatic, operand);
    } else if (labels_.contains(operand.name)) {
      if (module_.variable(operand.name) != nullptr)
        excerpt_.declaredInBody_[operand.name.data()] = nullptr;
    } else if (const auto variable = excerpt_.program_.variable(operand.name, module_)) {
      use(variable, true, operand);
    } else if (const ptx::Function* function = module_.function(operand.name)) {
      if (function->isKernel) fail(ErrorKind::Unsupported, "it launches other kernels");
      fail(ErrorKind::Unsupported, "it takes the address of {}", demangle(operand.name));
    }
  }

  void use(ptx::VariableSymbol variable, bool isOutside, const Operand& operand) {
    if (variable->type.kind == ptx::Type::Opaque)
      fail(ErrorKind::Unsupported, "it uses the texture or surface reference {}; use an object",
           demangle(variable->name));
    excerpt_.add(variable, isOutside);
    if (variable->space != ptx::Space::Global) return;
    if (operand.kind == Operand::Element)
      fail(ErrorKind::Unsupported, "its PTX indexes {} by a register", demangle(variable->name));
    const size_t global = excerpt_.globalPlaces_.at(variable.entity);
    part_.pointers.insert({{global, 0}, {global, operand.bits}});
  }

  Excerpt& excerpt_;
  const ptx::Module& module_;
  Part part_;
  std::vector<std::unordered_map<std::string_view, const ptx::Variable*>> scopes_;
  std::set<std::string_view> labels_;
};

std::string Excerpt::Pointer::name() const {
  return offset == 0 ? fmt::format("%hd_global{}", global)
                     : fmt::format("%hd_global{}_{:x}", global, offset);
}

Excerpt::Excerpt(const ptx::Program& program, ptx::FunctionSymbol kernel) : program_(program) {
  add(kernel);
  // NOLINTNEXTLINE(modernize-loop-convert): reading a part adds its callees.
  for (size_t index = 0; index < parts.size(); ++index) {
    Part part = Reader(*this, parts[index].symbol).read();
    parts[index] = std::move(part);
  }
}

size_t Excerpt::add(ptx::FunctionSymbol function) {
  const auto [place, isNew] = places_.try_emplace(function.entity, parts.size());
  if (isNew) {
    parts.push_back({function});
    christen(function.entity, function->name, true);
  }
  return place->second;
}

void Excerpt::add(ptx::VariableSymbol variable, bool isOutside) {
  if (!seen_.insert(variable.entity).second) return;
  variables.push_back(variable);
  if (variable->space == ptx::Space::Global) {
    globalPlaces_[variable.entity] = globals.size();
    globals.push_back(variable);
  }
  if (isOutside)
    christen(variable.entity, variable->name,
             variable.module->variable(variable->name) == variable.entity);
}

void Excerpt::christen(const void* entity, std::string_view name, bool keepsName) {
  keepsName = keepsName && !isReserved(name) && taken_.insert(name).second;
  names_[entity] = keepsName ? std::string(name) : fmt::format("hd_renamed{}", names_.size());
}

const ptx::Function* Excerpt::callee(std::string_view name, const ptx::Module& from) const {
  const ptx::Function* function = program_.function(name, from).entity;
  return places_.contains(function) ? function : nullptr;
}

std::optional<std::string> Excerpt::substitute(const Operand& name, const ptx::Module& from) const {
  if (name.name == dynamicSize) return "%hd_dynamic_size";
  const auto own = declaredInBody_.find(name.name.data());
  const ptx::Variable* variable =
      own != declaredInBody_.end() ? own->second : program_.variable(name.name, from).entity;
  if (variable == nullptr || !isOutside(*variable)) return std::nullopt;
  if (const auto global = globalPlaces_.find(variable); global != globalPlaces_.end())
    return Pointer{global->second, name.bits}.name();
  const std::string& renamed = nameOf(variable);
  if (renamed == name.name) return std::nullopt;
  return name.bits == 0 ? renamed : fmt::format("{}+{}", renamed, static_cast<int64_t>(name.bits));
}

bool Excerpt::recurses() const {
  // Parts are taken away once nothing that is left calls them. A cycle stays.
  std::vector<size_t> callers(parts.size());
  for (const Part& part : parts)
    for (const size_t callee : part.callees) ++callers[callee];
  std::vector<size_t> gone{0};
  for (size_t next = 0; next < gone.size(); ++next)
    for (const size_t callee : parts[gone[next]].callees)
      if (--callers[callee] == 0) gone.push_back(callee);
  return gone.size() != parts.size();
}

} // namespace heddle::gpu
