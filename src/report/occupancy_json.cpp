// The report that `heddle occupancy --json` writes.
#include "base/demangle.h"
#include "report/json.h"
#include "report/occupancy_report.h"
#include "report/profile_figures.h"
#include "report/profile_summary.h"

namespace heddle::report {
namespace {

template <class Value> Json orNull(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json toJson(const ListedKernel& kernel) {
  Json object = {{"name", demangle(kernel.symbol)}, {"symbol", kernel.symbol}};
  if (!kernel.problem.empty()) {
    object["error"] = kernel.problem;
    return object;
  }
  object.update({{"register_source", nameOf(kernel.registers.source)},
                 {"stack_frame_bytes", orNull(kernel.registers.frameBytes)},
                 {"spill_store_bytes", kernel.registers.spillStoreBytes},
                 {"spill_load_bytes", kernel.registers.spillLoadBytes},
                 {"static_shared_bytes", kernel.staticSharedBytes}});
  return object;
}

Json toJson(const OccupancyGain& gain) {
  Json object = Json::object();
  if (gain.threads) object["threads"] = *gain.threads;
  if (gain.registers) object["registers"] = *gain.registers;
  if (gain.sharedBytes) object["shared_bytes"] = *gain.sharedBytes;
  object["occupancy"] = twoDecimals(gain.percent);
  return object;
}

Json toJson(const OccupancyAnswer& answer, const DeviceOccupancy& device) {
  Json object = answer.kernel ? toJson(*answer.kernel) : Json::object();
  if (object.contains("error")) return object;
  const OccupancyProfile& fit = answer.fit;
  object.update({{"threads", answer.threads},
                 {"registers", orNull(answer.registers)},
                 {"shared_bytes", answer.sharedBytes},
                 {"needs_shared_opt_in", answer.needsOptIn},
                 {"occupancy", twoDecimals(fit.theoretical)},
                 {"resident_blocks", fit.blocks},
                 {"resident_warps", fit.warps},
                 {"limiter", fit.limiter},
                 {"blocks_allowed_by",
                  {{"warps", fit.blocksByWarps},
                   {"blocks", device.mostBlocks},
                   {"registers", fit.blocksByRegisters},
                   {"shared_memory", fit.blocksByShared}}},
                 {"best_threads", answer.bestThreads},
                 {"best_occupancy", twoDecimals(answer.bestPercent)},
                 {"changes", Json::array()}});
  for (const OccupancyGain& gain : answer.gains) object["changes"].push_back(toJson(gain));
  if (!answer.cannotRun.empty()) object["cannot_run"] = answer.cannotRun;
  if (answer.waves) {
    object.update({{"grid_blocks", answer.waves->gridBlocks},
                   {"blocks_per_wave", answer.waves->blocksAtOnce},
                   {"waves", twoDecimals(answer.waves->count)},
                   {"last_wave_blocks", answer.waves->tailBlocks}});
  }
  return object;
}

} // namespace

std::string occupancyJson(const OccupancyReport& report) {
  Json devices = Json::array();
  for (const DeviceOccupancy& device : report.devices) {
    Json kernels = Json::array();
    for (const OccupancyAnswer& answer : device.answers) kernels.push_back(toJson(answer, device));
    devices.push_back({{"name", device.name},
                       {"product", device.product},
                       {"multiprocessors", device.multiprocessors},
                       {"max_warps", device.mostWarps},
                       {"kernels", std::move(kernels)}});
  }
  return textOf({{"format", "heddle-occupancy"},
                 {"version", 1},
                 {"heddle_version", report.heddleVersion},
                 {"devices", std::move(devices)}});
}

} // namespace heddle::report
