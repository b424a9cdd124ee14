#include "gpu/profile/launch_outcome.h"

#include "gpu/modules/device.h"
#include "gpu/profile/counting/card_model.h"
#include "gpu/real_driver.h"
#include "models/limiter.h"

#include <fmt/core.h>

namespace heddle::gpu {

report::KernelProfile outlineOf(const Launch& launch, const Kernel& kernel) {
  const models::Model& model = counting::CardModel::of(kernel.context.device).model;
  const auto own = [&](CUfunction_attribute which) -> uint32_t {
    return attributeOf(kernel.function, which);
  };
  const models::BlockNeeds needs{
      static_cast<uint32_t>(launch.block.volume()), own(CU_FUNC_ATTRIBUTE_NUM_REGS),
      own(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + launch.dynamicSharedBytes};
  const models::Occupancy fits = models::occupancy(model, needs);
  return {
      .symbol = kernel.name,
      .grid = launch.grid,
      .block = launch.block,
      .sharedBytes = static_cast<uint32_t>(needs.sharedBytes),
      .registers = {.registers = needs.registersPerThread, .source = report::RegisterSource::Cubin},
      .occupancy = {.blocks = fits.blocks,
                    .warps = fits.warps,
                    .theoretical = 100 * fits.fraction,
                    .limiter = std::string(models::nameOf(models::limiterOf(model, needs))),
                    .blocksByWarps = fits.blocksByWarps,
                    .blocksByRegisters = fits.blocksByRegisters,
                    .blocksByShared = fits.blocksByShared,
                    .waves = models::wavesOf(model, fits, launch.grid.volume())}};
}

void LaunchOutcome::writeTo(profile::timeline::Recorder& recorder) {
  const Counted& counted = counting->take();
  report::KernelProfile figures = counted.grid ? counted.grid->profiles.front() : outline;
  std::vector<profile::timeline::Touch> touches;
  if (!counted.grid) {
    figures.uncounted = counted.whyNone;
  } else if (!figures.cannotRun.empty()) {
    outline.uncounted = "the model of the GPU could not run it: " + figures.cannotRun;
    figures = outline;
  } else {
    for (const profile::Reach& reach : counted.grid->reaches)
      touches.push_back({reach.first, reach.last + 1, reach.writes});
  }
  // The time of a kernel with probes says little of the original's.
  reading.isOriginal = counted.whyReplaced.empty();
  if (!reading.isOriginal)
    figures.notes.push_back(fmt::format(
        "only a copy with counters ran, so {}: {}",
        figures.uncounted.empty() ? "its time is predicted and not measured" : "it has no time",
        counted.whyReplaced));
  recorder.outcome(point, reading, &figures, std::move(touches));
}

} // namespace heddle::gpu
