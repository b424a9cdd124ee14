#include "management/smi/fields.h"

#include "base/spelling.h"
#include "management/smi/request.h"

#include <array>
#include <ctime>
#include <fmt/format.h>

namespace heddle::management {
namespace {

std::string mebibytes(uint64_t bytes) { return std::to_string(bytes >> 20); }
std::string megahertz(uint32_t kilohertz) { return std::to_string(kilohertz / 1000); }
std::string enabled(bool on) { return on ? "Enabled" : "Disabled"; }

std::string timestamp() {
  using namespace std::chrono_literals;
  const auto sinceEpoch = std::chrono::system_clock::now().time_since_epoch();
  return fmt::format("{}.{:03}", timeNow("%Y/%m/%d %H:%M:%S"), sinceEpoch / 1ms % 1000);
}

} // namespace

std::string timeNow(const char* format) {
  const time_t now = time(nullptr);
  tm parts{};
  std::array<char, 64> text{};
  strftime(text.data(), text.size(), format, localtime_r(&now, &parts));
  return text.data();
}

std::string cudaVersionText() {
  return fmt::format("{}.{}", cudaVersion() / 1000, cudaVersion() % 1000 / 10);
}

std::string Field::text() const {
  return value ? fmt::format("{}{}{}", *value, unit.empty() ? "" : " ", unit) : "N/A";
}

// This process has GPUs of its own, like any other, so they are idle.
Fields::Fields(const Gpu& gpu, size_t count) {
  const models::Model& model = gpu.model;
  const uint64_t free = gpu.use().freeBytes;
  const std::string clock = megahertz(model.clockKilohertz),
                    memoryClock = megahertz(model.memoryKilohertz);
  fields_ = {
      {"timestamp", "", "", timestamp()},
      {"driver_version", "", "", std::string(driverVersion)},
      {"count", "", "", std::to_string(count)},
      {"index", "", "", std::to_string(gpu.index)},
      {"name", "gpu_name", "", gpu.name()},
      {"uuid", "gpu_uuid", "", gpu.uuid()},
      {"serial", "gpu_serial"},
      {"compute_cap", "", "", fmt::format("{}.{}", model.major, model.minor)},
      {"compute_mode", "", "", std::string(gpu.computeMode().name)},
      {"pci.bus_id", "gpu_bus_id", "", gpu.busId()},
      {"pci.domain", "", "", "0x0000"},
      {"pci.bus", "", "", fmt::format("0x{:02X}", gpu.bus())},
      {"pci.device", "", "", "0x00"},
      {"pci.device_id"},
      {"pci.sub_device_id"},
      {"pcie.link.gen.current"},
      {"pcie.link.gen.max"},
      {"pcie.link.width.current"},
      {"pcie.link.width.max"},
      {"display_mode", "", "", enabled(false)},
      {"display_active", "", "", enabled(false)},
      {"persistence_mode", "", "", enabled(false)},
      {"accounting.mode", "", "", enabled(false)},
      {"driver_model.current"},
      {"driver_model.pending"},
      {"vbios_version"},
      {"mig.mode.current"},
      {"mig.mode.pending"},
      {"ecc.mode.current", "", "", enabled(gpu.hasEcc())},
      {"ecc.mode.pending", "", "", enabled(gpu.hasEcc())},
      {"ecc.errors.corrected.volatile.total"},
      {"ecc.errors.uncorrected.volatile.total"},
      {"memory.total", "", "MiB", mebibytes(model.memoryBytes)},
      {"memory.reserved", "", "MiB", std::to_string((model.memoryBytes >> 20) - (free >> 20))},
      {"memory.used", "", "MiB", "0"},
      {"memory.free", "", "MiB", mebibytes(free)},
      {"utilization.gpu", "", "%", "0"},
      {"utilization.memory", "", "%", "0"},
      {"utilization.encoder", "", "%"},
      {"utilization.decoder", "", "%"},
      {"pstate", "", "", "P0"},
      {"clocks_event_reasons.active", "clocks_throttle_reasons.active", "", "0x0000000000000000"},
      {"clocks.current.graphics", "clocks.gr", "MHz", clock},
      {"clocks.current.sm", "clocks.sm", "MHz", clock},
      {"clocks.current.memory", "clocks.mem", "MHz", memoryClock},
      {"clocks.current.video", "clocks.video", "MHz"},
      {"clocks.applications.graphics", "clocks.applications.gr", "MHz", clock},
      {"clocks.applications.memory", "clocks.applications.mem", "MHz", memoryClock},
      {"clocks.max.graphics", "clocks.max.gr", "MHz", clock},
      {"clocks.max.sm", "", "MHz", clock},
      {"clocks.max.memory", "clocks.max.mem", "MHz", memoryClock},
      {"fan.speed", "", "%"},
      {"temperature.gpu"},
      {"temperature.memory"},
      {"power.management"},
      {"power.draw", "", "W"},
      {"power.draw.average", "", "W"},
      {"power.draw.instant", "", "W"},
      {"power.limit", "", "W"},
      {"enforced.power.limit", "", "W"},
      {"power.default_limit", "", "W"},
      {"power.min_limit", "", "W"},
      {"power.max_limit", "", "W"},
  };
}

const Field& Fields::operator[](std::string_view name) const {
  const std::string wanted = lowerCase(name);
  std::vector<std::string> known;
  for (const Field& field : fields_) {
    if (field.name == wanted || (field.alias == wanted && !wanted.empty())) return field;
    known.emplace_back(field.name);
  }
  // Scripts look for these words, and then try another name.
  throw Failure(Failure::BadArgument,
                fmt::format("Field \"{}\" is not a valid field to query. --help-query-gpu lists "
                            "those of a virtual GPU{}",
                            name, suggestion(wanted, known)));
}

} // namespace heddle::management
