#include "gpu/check/kernels/outfit.h"

#include "gpu/modules/device.h"
#include "gpu/real_driver.h"

#include <cstring>
#include <fmt/format.h>

namespace heddle::gpu {
namespace {

bool isLive(const Allocations::Pointer& allocation) {
  return allocation && !allocation->region->freed;
}

template <class Value> void append(std::vector<std::byte>& bytes, const Value& value) {
  std::ranges::copy(std::as_bytes(std::span(&value, 1)), std::back_inserter(bytes));
}

} // namespace

/// A pointer that is loaded may lead to any of the program's, even one that the kernel never names.
void Outfitter::listVariables(const Launched& launched, const CheckedKernel::Form& form) {
  const Kernel& kernel = *launched.kernel;
  for (const ptx::VariableSymbol variable : form.variables)
    if (variable->space == ptx::Space::Global && variable->bytes() != 0)
      allocations_.variable(kernel.context, variable, form.twin->addressOf(variable));
  if (form.probed->unrooted.widest == 0) return;
  for (const auto& module : kernel.program->modules())
    for (const ptx::Variable& variable : module->variables()) {
      const bool isInMemory =
          variable.space == ptx::Space::Global || variable.space == ptx::Space::Const;
      if (!isInMemory || variable.bytes() == 0) continue;
      const ptx::VariableSymbol symbol{module.get(), &variable};
      if (const uint64_t address = kernel.addressOf(symbol))
        allocations_.variable(kernel.context, symbol, address);
      else
        hasUnlistedMemory_ = true;
    }
}

Outfitter::Found Outfitter::find(const Root& root, std::span<const std::byte> arguments, Twin& twin,
                                 bool hostIsUsable) {
  if (root.kind == Root::Variable) {
    const uint64_t address = twin.addressOf(root.variable);
    return {address, allocations_.at(address)};
  }
  Found found;
  unsigned pointers = 0;
  for (const uint32_t offset : root.offsets) {
    uint64_t value = 0;
    if (offset + sizeof value <= arguments.size())
      std::memcpy(&value, &arguments[offset], sizeof value);
    // Under WSL the device's addresses are no higher than this.
    if (value >> 32 == 0 || static_cast<int64_t>(value) < 0) continue;
    Allocations::Pointer allocation = allocations_.at(value);
    if (!allocation) allocation = allocations_.at(value - 1);
    if (!allocation && value <= abi::leastPointer) continue;
    ++pointers;
    found = {value, allocation};
  }
  if (pointers != 1) return {};
  if (found.allocation) return found;

  // It may be a pointer to an array with a lower bound. The likely one will do for the quick test.
  const check::Regions::Pointer near = checker_.regions.near(found.pointer, 255);
  if (near) return {0, allocations_.at(near->start)};
  return {hostIsUsable || hasUnlistedMemory_ ? 0 : abi::nowhere};
}

void Outfitter::giveBlockShadows(abi::Launch& header, const Launched& launched, Outfit& outfit) {
  constexpr uint64_t mostBytes = uint64_t{2} << 30;
  const uint64_t blocks = std::min(launched.grid.volume(), mostBytes / header.blockShadowBytes);
  const std::shared_ptr<Shadow> shadows =
      allocations_.makeShadow(blocks * header.blockShadowBytes, "the checks of shared memory");
  if (!shadows) return;
  header.blockShadows = shadows->address;
  header.shadowedBlocks = blocks;
  outfit.held.push_back(shadows);
  if (blocks < launched.grid.volume())
    checker_.findings.log().notice(fmt::format(
        "{} uses so much shared memory that only its first {} blocks were checked there for races "
        "and uninitialised values",
        launched.probed->facts.kernel, blocks));
}

Outfitter::Outfit Outfitter::outfit(const Launch& launch, std::span<const std::byte> arguments,
                                    const CheckedKernel::Choice& choice, Station& station,
                                    Launched& launched) {
  const CheckedKernel::Form& form = *choice.form;
  const ProbedKernel& probed = *form.probed;
  const check::Coverage& covers = probed.facts.covers;
  const Context& context = launch.queue.context;
  const bool hostIsUsable =
      attributeOf(context.device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0;
  hasUnlistedMemory_ |= probed.usesHeap || probed.makesUnlistedAddresses;
  listVariables(launched, form);
  if (probed.unfollowed.writesGlobal || probed.unrooted.writesUnseen) allocations_.noteUnseenWork();

  std::vector<Found> found;
  std::map<Allocations::Pointer, bool> writes;
  const auto use = [&](const Allocations::Pointer& allocation, const ProbedKernel::FixedRoot& by) {
    if (!isLive(allocation) || by.widest == 0) return;
    writes[allocation] |= by.writes;
    allocation->isScattered |= by.scatters;
  };
  for (const ProbedKernel::FixedRoot& each : probed.roots) {
    const auto& [pointer, allocation] =
        found.emplace_back(find(each.root, arguments, *form.twin, hostIsUsable));
    use(allocation, each);
    if (!each.writesUnseen) continue;
    // One that is not at an allocation's start may be meant for another.
    if (allocation && pointer == allocation->region->start)
      allocations_.noteUnseenWriter(pointer);
    else
      allocations_.noteUnseenWork();
  }
  const bool roams = probed.unrooted.widest != 0;
  if (roams)
    for (const auto& [start, allocation] : allocations_.all())
      if (allocation->context == context) use(allocation, probed.unrooted);

  Outfit outfit;
  std::vector<Order::Use> uses;
  uses.reserve(writes.size());
  for (const auto& [allocation, isWritten] : writes) uses.push_back({allocation, isWritten});
  const auto siteOf = [first = form.firstSite](uint64_t record) {
    return first +
           static_cast<check::SiteId>(record >> abi::record::siteShift) % abi::record::sites;
  };
  const bool passesFlags = probed.facts.acquires || probed.facts.signals || probed.facts.polls;

  abi::Launch header{.number = launched.number,
                     .palette = covers.taints ? allocations_.paletteOf(context) : 0,
                     .firstSite = form.firstSite,
                     .dynamicBytes = launch.dynamicSharedBytes,
                     .sharedWords = choice.sharedWords,
                     .blockShadowBytes = choice.blockShadowBytes};
  // A cooperative launch has a workspace of the driver's.
  const bool mayStray =
      hasUnlistedMemory_ || hasUnseenWork_ || hostIsUsable || launch.isCooperative();
  header.flags = (covers.bounds ? uint32_t{abi::Launch::ChecksBounds} : 0) |
                 (covers.unwritten ? uint32_t{abi::Launch::ChecksUnwritten} : 0) |
                 (mayStray ? uint32_t{abi::Launch::MayStray} : 0);
  if (probed.hasBlockShadow() && choice.extraSharedBytes == 0)
    giveBlockShadows(header, launched, outfit);
  header.turn = order_.beginKernel(launch.queue, uses, {siteOf, passesFlags, launched.call});
  launched.turn = header.turn.number;
  if (order_.hasStreams()) header.flags |= abi::Launch::HasStreams;
  uint32_t widest = probed.unrooted.widest;
  for (const ProbedKernel::FixedRoot& each : probed.roots) widest = std::max(widest, each.widest);
  outfit.held.push_back(station.equip(header, roams && covers.races ? &order_ : nullptr, widest));

  append(outfit.added, header);
  for (size_t i = 0; i < found.size(); ++i) {
    abi::Root root{.pointer = found[i].pointer};
    if (isLive(found[i].allocation))
      root.extent = fitFor(order_.extentFor({found[i].allocation}), probed.roots[i].widest);
    append(outfit.added, root);
  }
  for (const Order::Use& each : uses) {
    outfit.memory.push_back(each.allocation);
    outfit.held.insert(outfit.held.end(), {each.allocation->codes, each.allocation->cells});
  }
  return outfit;
}

} // namespace heddle::gpu
