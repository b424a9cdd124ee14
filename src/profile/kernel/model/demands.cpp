#include "profile/kernel/model/demands.h"

#include "profile/kernel/model/dram_time.h"

#include <algorithm>

namespace heddle::profile {
namespace {

/// A part that a GPU lacks costs nothing: no kernel that needs it gets this far.
double over(double amount, double rate) { return rate > 0 ? amount / rate : 0; }

class Demands {
public:
  explicit Demands(const Workload& work)
      : work_(work), gpu_(work.gpu->performance), gigahertz_(work.gpu->clockKilohertz / 1e6) {}

  std::vector<Demand> find() {
    std::vector<Demand> demands;
    for (const Instruction& instruction : work_.listing->instructions) {
      Demand& demand = demands.emplace_back();
      addPipes(demand, instruction);
      for (const uint32_t site : instruction.sites()) addSite(demand, site);
    }
    const double bytes = dramRead_ + dramWritten_ + scatteredExcess_;
    for (Demand& demand : demands) demand[Resource::Dram] *= over(dramCycles(), bytes);
    demands[0][Resource::BlockLaunch] =
        cycles(static_cast<double>(work_.placement.blocks), gpu_.launch.blockRate / 1e3);
    return demands;
  }

private:
  /// At a rate in 10^9 a second.
  double cycles(double amount, double rate) const { return over(amount, rate) * gigahertz_; }

  void addPipes(Demand& demand, const Instruction& instruction) {
    const Cost cost = work_.costOf(instruction);
    const BlockLoad& block = work_.blocks[instruction.block];
    const models::Units& units = gpu_.units;
    const auto on = [&](Pipe pipe, double lanes) {
      return over(block.issued * cost.pipes[pipe] * ir::warpSize, lanes);
    };
    const double issues = block.issued * cost.issues;
    const double spills = issues * (work_.spillLoads + work_.spillStores);
    demand[Resource::Issue] = over(issues + spills, units.issue);
    demand[Resource::Fp32] = on(Pipe::Fp32, units.fp32);
    demand[Resource::Fp64] = on(Pipe::Fp64, units.fp64);
    demand[Resource::Fp16] = on(Pipe::Fp16, units.fp16 > 0 ? units.fp16 : units.conversion);
    demand[Resource::Integer] = on(Pipe::Integer, units.integer);
    demand[Resource::IntegerMultiply] = on(Pipe::IntegerMultiply, units.integerMultiply);
    demand[Resource::Special] =
        on(Pipe::Special, units.special) + on(Pipe::Conversion, units.conversion);
    demand[Resource::Tensor] =
        on(Pipe::Tensor, units.tensor) + on(Pipe::Warpgroup, units.tensorWarpgroup);
    demand[Resource::Texture] = on(Pipe::Texture, units.texture);
    if (instruction.isBarrier) demand[Resource::Barriers] = block.passes * barrierCycles(gpu_);
    demand[Resource::SharedMemory] = on(Pipe::Shuffle, units.shuffle);

    demand[Resource::L1] = spills * gpu_.shared.wavefrontCycles;
    addWrites(demand, issues * work_.spillStores * lineBytes / sectorBytes,
              issues * work_.spillStores, 0);
    if (!instruction.usesTexture) return;
    const double bytes = block.passes * work_.textureDramBytes;
    if (instruction.writesSurface) {
      addWrites(demand, bytes / sectorBytes, bytes / lineBytes, 0);
      return addDram(demand, {.dramWritten = bytes}, 0, Action::Store);
    }
    addReads(demand, bytes / sectorBytes, bytes / lineBytes);
    addDram(demand, {.dramRead = bytes}, 0, Action::Load);
  }

  void addSite(Demand& demand, uint32_t number) {
    const Site& site = work_.listing->sites[number];
    const SiteLoad& load = work_.sites[number];
    if (load.requests == 0) return;
    // Constant memory serves one address at a time, and a uniform one twice as fast.
    if (load.memory == Memory::Constant)
      demand[Resource::Constant] += (2 * load.units - load.requests) * gpu_.shared.wavefrontCycles;
    if (load.memory == Memory::Shared) demand[Resource::SharedMemory] += sharedCycles(site, load);
    if (load.memory == Memory::Constant || load.memory == Memory::Shared) return;

    const Flow flow = work_.flowOf(number);
    demand[Resource::L1] += l1CyclesOf(load, gpu_);
    if (site.action == Action::Load) addReads(demand, flow.l2Sectors, flow.l2Lines);
    if (site.action == Action::Store)
      addWrites(demand, load.units, load.lines, load.partialSectors);
    if (site.action == Action::Atomic) addAtomics(demand, site, load);
    addDram(demand, flow, load.shares.scattered, site.action);
  }

  /// The assembler has a warp add up its operands first if it can see that they go to one address.
  static double repeatsOf(const Site& site, const SiteLoad& load) {
    return site.isCombinable && load.bytes == load.requests * site.bytes ? 0 : load.repeats;
  }

  double sharedCycles(const Site& site, const SiteLoad& load) const {
    if (site.action != Action::Atomic) return load.units * gpu_.shared.wavefrontCycles;
    if (site.needsLoop) {
      // Each pass loads, adds and swaps; and where lanes share addresses, other warps do too.
      constexpr double stepsInPass = 4, passesAtOnce = 2.5;
      return load.units * stepsInPass * gpu_.atomics.sharedCycles +
             load.repeats * gpu_.atomics.sharedLoopCycles / passesAtOnce;
    }
    constexpr unsigned countsIncrementsFrom = 80;
    const bool countsLanes = site.isIncrement && work_.gpu->target() >= countsIncrementsFrom;
    const double spared = load.repeats - (countsLanes ? 0 : repeatsOf(site, load));
    return std::max(load.units - spared, load.requests) * gpu_.atomics.sharedCycles;
  }

  void addReads(Demand& demand, double sectors, double lines) const {
    const models::Caches& caches = gpu_.caches;
    demand[Resource::Port] += std::max(over(sectors * sectorBytes, caches.portReadBytes), lines);
    demand[Resource::L2] += std::max(cycles(sectors * sectorBytes, caches.l2Read),
                                     cycles(lines, caches.l2ScatteredReads));
  }

  /// Sectors that are written in part need a mask, which goes ahead of each line's.
  void addWrites(Demand& demand, double sectors, double lines, double partial) const {
    const models::Caches& caches = gpu_.caches;
    const double masks = std::min(lines, partial);
    demand[Resource::Port] += over((sectors + masks) * sectorBytes, caches.portWriteBytes);
    demand[Resource::L2] += std::max({cycles(sectors * sectorBytes, caches.l2Write),
                                      cycles(lines, caches.l2ScatteredWrites),
                                      cycles(sectors + masks, 2 * caches.l2PartialWrites)});
  }

  void addAtomics(Demand& demand, const Site& site, const SiteLoad& load) const {
    const models::Atomics& atomics = gpu_.atomics;
    const double repeats = repeatsOf(site, load);
    // A sector is sent again for each lane that repeats an address in it.
    const double operations = load.units + repeats * std::min(load.units / load.requests, 2.0);
    demand[Resource::Port] += over(operations * sectorBytes, gpu_.caches.portWriteBytes);
    demand[Resource::L2] += std::max(cycles(load.lines + repeats, atomics.scattered),
                                     cycles(operations * sectorBytes, gpu_.caches.l2Write));
    demand[Resource::HotAtomics] +=
        operations *
        std::max(load.shares.hottestStripe * atomics.sectorCycles,
                 site.isCombinable ? 0 : load.shares.hottestSector * atomics.laneCycles);
  }

  /// In bytes for now, as the rate depends on the whole kernel's mix.
  void addDram(Demand& demand, const Flow& flow, double scattered, Action action) {
    const double slowdown = std::max(over(gpu_.dram.read, gpu_.dram.scattered), 1.0);
    const double granules = static_cast<double>(gpu_.dram.granuleBytes) / sectorBytes;
    const double excess =
        scattered * (flow.dramRead * (slowdown - 1) +
                     flow.dramWritten * (slowdown * (action == Action::Store ? granules : 1) - 1));
    demand[Resource::Dram] += flow.dramRead + flow.dramWritten + excess;
    dramRead_ += flow.dramRead;
    dramWritten_ += flow.dramWritten;
    scatteredExcess_ += excess;
  }

  /// L2 starts full of what earlier work wrote, which goes to DRAM as the kernel's data comes in.
  double dramCycles() const {
    const double displaced =
        std::min(dramRead_ + dramWritten_, static_cast<double>(gpu_.caches.l2Bytes));
    return gigahertz_ * dramNanoseconds(gpu_.dram, dramRead_, std::max(dramWritten_, displaced),
                                        scatteredExcess_);
  }

  const Workload& work_;
  const models::Performance& gpu_;
  const double gigahertz_;
  double dramRead_ = 0, dramWritten_ = 0, scatteredExcess_ = 0;
};

} // namespace

std::string_view nameOf(Resource resource) {
  constexpr ByEnum<Resource, std::string_view> names{
      {"instruction issue", "FP32 pipe", "FP64 pipe", "FP16 pipe", "integer pipe",
       "integer multiplier", "special functions", "tensor cores", "texture units", "constant cache",
       "barriers", "shared memory", "L1", "link to L2", "L2", "DRAM", "atomics", "block launch"}};
  return names[resource];
}

std::vector<Demand> findDemands(const Workload& work) { return Demands(work).find(); }

} // namespace heddle::profile
