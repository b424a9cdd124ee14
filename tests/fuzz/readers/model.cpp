#include "models/model.h"

#include "fuzz/readers.h"
#include "models/launch_limits.h"
#include "models/limiter.h"
#include "models/peaks.h"

namespace heddle {

void fuzz::model(std::string_view input) {
  using namespace heddle::models;
  const Model gpu = parseModel("input.gpu", input);
  peaks(gpu);
  for (const BlockNeeds& needs : {BlockNeeds{1}, {256, 40, 4000, 64}, {1024, 255, 100'000, 4096}}) {
    const Occupancy fit = occupancy(gpu, needs);
    limiterOf(gpu, needs);
    wavesOf(gpu, fit, 1000);
    registersForMoreBlocks(gpu, needs);
    sharedBytesForMoreBlocks(gpu, needs);
    objectionTo(gpu, {.grid = {64},
                      .block = {needs.threads},
                      .sharedBytes = needs.sharedBytes,
                      .registersPerThread = needs.registersPerThread,
                      .cluster = {2},
                      .cooperative = true});
  }

  // What `heddle devices` prints for editing must mean the same.
  const auto problem = refusalOf([&] {
    const Model again = parseModel("input.gpu", gpu.text);
    if (again.product != gpu.product || again.attributes != gpu.attributes)
      fail(ErrorKind::InvalidInput, "it describes another GPU");
  });
  if (problem) fail(ErrorKind::Internal, "the model's own text does not read back: {}", *problem);
}

} // namespace heddle
