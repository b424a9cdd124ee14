#include "isa/families/addresses.h"

namespace heddle::isa {

using ir::Expr;
using ir::Space;
using ir::Type;
using ptx::Operand;

NamedSpace takeSpace(Instruction& in) {
  if (in.take("shared::cluster")) return {.inCluster = true};
  // A device function's parameter is on its stack once its address has been taken.
  const Space parameters = in.activation().isKernel() ? Space::Param : Space::Local;
  return {in.takeOne<Space>({{"global", Space::Global},
                             {"const", Space::Global},
                             {"shared", Space::Shared},
                             {"shared::cta", Space::Shared},
                             {"local", Space::Local},
                             {"param", parameters},
                             {"param::func", Space::Local},
                             {"param::entry", Space::Param}})
              .value_or(Space::Generic)};
}

void takeScope(Instruction& in) { in.takeAny({"cta", "cluster", "gpu", "sys"}); }

void takeCacheHints(Instruction& in) {
  in.takeAny({"ca", "cg", "cs", "lu", "wb", "wt"});
  in.take("nc");
  in.takeAny({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last",
              "L1::no_allocate"});
  in.takeAny({"L2::evict_normal", "L2::evict_first", "L2::evict_last"});
  in.takeAny({"L2::64B", "L2::128B", "L2::256B"});
  if (in.take("L2::cache_hint")) in.operand(in.operandCount() - 1);
}

size_t takeVectorLength(Instruction& in) {
  return in.takeOne<size_t>({{"v2", 2}, {"v4", 4}, {"v8", 8}}).value_or(1);
}

const Operand& addressOperand(Instruction& in, size_t index) {
  const Operand& operand = in.operand(index);
  if (operand.kind == Operand::Element) return operand;
  if (operand.kind != Operand::Address || operand.elements.size() != 1)
    invalid("expected an address in brackets");
  if (!operand.component.empty()) unsupported("a `.{}` address", operand.component);
  return operand;
}

Place placeOf(Instruction& in, const Operand& address, NamedSpace named) {
  const Operand& base = address.elements[0];
  const Space space = named.inCluster ? Space::Shared : named.space;
  const auto checked = [&](const Place& place, std::string_view name) {
    if (space != Space::Generic && space != place.space)
      invalid("`{}` is not in the instruction's state space", name);
    return place;
  };
  if (address.kind == Operand::Element) return checked(in.placeOfElement(address), address.name);
  const auto held = in.registerType(base);
  if (const auto variable =
          held || base.kind != Operand::Name ? std::nullopt : in.placeOf(base.name))
    return checked({variable->space, variable->address + (base.bits + address.bits)}, base.name);
  const Expr start = in.read(base, held == Type::I32 ? u32Type : u64Type);
  const Place place{space,
                    resize(start, space <= Space::Global ? Type::I64 : Type::I32) + address.bits};
  return named.inCluster ? Place{Space::Generic, genericAddress(place)} : place;
}

Expr genericAddress(const Place& place) {
  if (place.space <= Space::Global) return place.address;
  return resize(place.address, Type::I64) + ir::windowOf(place.space);
}

} // namespace heddle::isa
