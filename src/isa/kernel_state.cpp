#include "isa/kernel_state.h"

#include "base/bits.h"
#include "base/demangle.h"
#include "isa/errors.h"
#include "isa/function_pointers.h"
#include "isa/grid_group.h"
#include "isa/ordering.h"
#include "isa/origin.h"

namespace heddle::isa {
namespace {

/// Far more than any GPU has; the driver holds a launch to the model's own limit.
constexpr uint64_t mostSharedBytes = 16 << 20;

} // namespace

KernelState::KernelState(const ptx::Program& linked, bool forTool)
    : program(linked), annotates(forTool) {
  function.addBlock();
}

void KernelState::beginInstruction(const ptx::Module& module, const ptx::Instruction& instruction,
                                   uint32_t call) {
  ir::Origin origin = originOf(module, instruction, annotates);
  const ir::Origin& outer = function.origins[call];
  if (call != 0 && &module == &gridGroupModule()) {
    // The user knows nothing of that text, only of the call.
    const std::string_view text = origin.text;
    origin = outer;
    origin.text = text;
  } else if (annotates) {
    if (outer.source.number != 0) origin.callers.push_back(outer.source);
    origin.callers.insert(origin.callers.end(), outer.callers.begin(), outer.callers.end());
  }
  if (annotates) origin.ordering = orderingOf(instruction);
  function.origins.push_back(std::move(origin));
  setOrigin(static_cast<uint32_t>(function.origins.size() - 1));
}

void KernelState::note(ir::NoteKind kind, std::initializer_list<ir::Expr> operands) {
  if (annotates) builder.append(ir::Op::Note, ir::Type::Void, operands, uint64_t(kind));
}

ir::Expr KernelState::within(ir::Expr address, const void* key, const ir::Object& object) {
  if (!annotates) return address;
  const auto [entry, isNew] =
      objectNumbers_.try_emplace({key, object.offset}, function.objects.size());
  if (isNew) function.objects.push_back(object);
  return apply(ir::Op::Within, address, entry->second);
}

void KernelState::setOrigin(uint32_t origin) { builder.setOrigin(origin_ = origin); }

ir::Expr KernelState::globalAddress(ptx::VariableSymbol variable) {
  if (variable->linkage == ptx::Linkage::Extern &&
      program.variable(variable->name).entity != variable.entity)
    invalid("no module defines the variable {}; link the file that does, with -rdc=true",
            demangle(variable->name));
  const auto [entry, isNew] = symbolIndices_.try_emplace(variable.entity, symbols.size());
  if (isNew) {
    symbols.push_back(variable);
    function.symbolBytes.push_back(variable->bytes());
  }
  return builder.leaf(ir::Op::Symbol, ir::Type::I64, entry->second);
}

ir::Expr KernelState::sharedOffset(const ptx::Variable& variable) {
  if (variable.linkage == ptx::Linkage::Extern) {
    dynamicSharedAlignment_ = std::max(dynamicSharedAlignment_, variable.alignment);
    const ir::Expr placeholder = builder.constant(ir::Type::I32, 0) + 0;
    dynamicSharedUses_.push_back(placeholder.value);
    return within(placeholder, &variable, {.isDynamic = true, .name = std::string(variable.name)});
  }
  const auto [entry, isNew] = sharedOffsets_.try_emplace(&variable);
  if (isNew) {
    const uint64_t offset = alignUp(ir::sharedStart + function.sharedBytes, variable.alignment);
    if (offset > mostSharedBytes || variable.bytes() > mostSharedBytes - offset)
      invalid("{} does not fit in shared memory", demangle(variable.name));
    entry->second = static_cast<uint32_t>(offset);
    function.sharedBytes = static_cast<uint32_t>(offset + variable.bytes() - ir::sharedStart);
  }
  return within(builder.constant(ir::Type::I32, entry->second), &variable,
                {.offset = entry->second,
                 .bytes = static_cast<uint32_t>(variable.bytes()),
                 .name = std::string(variable.name)});
}

void KernelState::placeDynamicShared() {
  if (dynamicSharedUses_.empty()) return;
  const uint64_t offset = alignUp(ir::sharedStart + function.sharedBytes, dynamicSharedAlignment_);
  function.sharedBytes = static_cast<uint32_t>(offset - ir::sharedStart);
  const ir::Value constant = function.constant(ir::Type::I32, offset);
  for (const ir::Value use : dynamicSharedUses_) function[use].operands[0] = constant;
  for (ir::Object& object : function.objects)
    if (object.isDynamic) object.offset = static_cast<uint32_t>(offset);
}

const std::vector<ptx::FunctionSymbol>& KernelState::indirectTargets() {
  if (openMp) return openMp->indirectTargets();
  if (!indirectTargets_) indirectTargets_ = addressTakenFunctions(program);
  return *indirectTargets_;
}

} // namespace heddle::isa
