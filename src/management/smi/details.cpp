// `nvidia-smi -q`: one tree, as text or as XML.
#include "base/log.h"
#include "base/spelling.h"
#include "management/smi/answers.h"
#include "management/smi/fields.h"

#include <algorithm>
#include <fmt/format.h>

namespace heddle::management {
namespace {

struct Item {
  std::string_view label, tag;
  std::string value;
  std::string_view section; ///< As -d names it.
  std::vector<Item> parts;
};

using Items = std::vector<Item>;

Items itemsOf(const Gpu& gpu, size_t total) {
  const Fields fields(gpu, total);
  const auto field = [&](std::string_view label, std::string_view tag, std::string_view name,
                         std::string_view section = "") {
    return Item{label, tag, fields[name].text(), section};
  };
  const auto group = [](std::string_view label, std::string_view tag, std::string_view section,
                        Items parts) { return Item{label, tag, "", section, std::move(parts)}; };
  // The clocks never fall.
  const Items clocks = {field("Graphics", "graphics_clock", "clocks.gr"),
                        field("SM", "sm_clock", "clocks.sm"),
                        field("Memory", "mem_clock", "clocks.mem")};
  return {
      field("Product Name", "product_name", "name"),
      {"Product Brand", "product_brand", std::string(gpu.brand().name)},
      {"Product Architecture", "product_architecture", std::string(gpu.architecture().name)},
      field("Display Active", "display_active", "display_active"),
      field("Persistence Mode", "persistence_mode", "persistence_mode"),
      group("MIG Mode", "mig_mode", "",
            {field("Current", "current_mig", "mig.mode.current"),
             field("Pending", "pending_mig", "mig.mode.pending")}),
      field("Serial Number", "serial", "serial"),
      field("GPU UUID", "uuid", "uuid"),
      field("Minor Number", "minor_number", "index"),
      {"MultiGPU Board", "multigpu_board", gpu.sharesBoard() ? "Yes" : "No"},
      group("PCI", "pci", "",
            {field("Bus", "pci_bus", "pci.bus"), field("Device", "pci_device", "pci.device"),
             field("Domain", "pci_domain", "pci.domain"),
             field("Bus Id", "pci_bus_id", "pci.bus_id")}),
      field("Fan Speed", "fan_speed", "fan.speed"),
      field("Performance State", "performance_state", "pstate", "performance"),
      group("FB Memory Usage", "fb_memory_usage", "memory",
            {field("Total", "total", "memory.total"),
             field("Reserved", "reserved", "memory.reserved"), field("Used", "used", "memory.used"),
             field("Free", "free", "memory.free")}),
      field("Compute Mode", "compute_mode", "compute_mode", "compute"),
      group("Utilization", "utilization", "utilization",
            {field("GPU", "gpu_util", "utilization.gpu"),
             field("Memory", "memory_util", "utilization.memory")}),
      group("ECC Mode", "ecc_mode", "ecc",
            {field("Current", "current_ecc", "ecc.mode.current"),
             field("Pending", "pending_ecc", "ecc.mode.pending")}),
      group("Temperature", "temperature", "temperature",
            {field("GPU Current Temp", "gpu_temp", "temperature.gpu")}),
      group("GPU Power Readings", "gpu_power_readings", "power",
            {field("Power Draw", "power_draw", "power.draw"),
             field("Current Power Limit", "current_power_limit", "power.limit")}),
      group("Clocks", "clocks", "clock", clocks),
      group("Max Clocks", "max_clocks", "clock", clocks),
      {"Processes", "processes", "None", "pids"},
  };
}

void keepSections(Items& items, const std::vector<std::string>& sections) {
  for (const std::string& section : sections)
    if (section.empty() || std::ranges::count(items, lowerCase(section), &Item::section) == 0)
      throw Failure(Failure::BadArgument,
                    fmt::format("a virtual GPU has no section '{}' to display; see "
                                "`nvidia-smi --help`",
                                section));
  std::erase_if(items, [&](const Item& item) {
    return !sections.empty() && std::ranges::count(sections, item.section, lowerCase) == 0;
  });
}

std::string asText(const Items& items, size_t indent) {
  constexpr size_t colon = 42;
  std::string text;
  for (const Item& item : items) {
    const std::string label = std::string(indent, ' ').append(item.label);
    text += item.parts.empty() ? fmt::format("{:<{}}: {}\n", label, colon, printable(item.value))
                               : label + '\n' + asText(item.parts, indent + 4);
  }
  return text;
}

std::string escaped(std::string_view value) {
  std::string text;
  for (const char c : printable(value))
    text += c == '<' || c == '>' || c == '&' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  return text;
}

std::string asXml(const Items& items, size_t depth) {
  const std::string indent(depth, '\t');
  std::string text;
  for (const Item& item : items)
    text += fmt::format("{0}<{1}>{2}</{1}>\n", indent, item.tag,
                        item.parts.empty() ? escaped(item.value)
                                           : '\n' + asXml(item.parts, depth + 1) + indent);
  return text;
}

} // namespace

std::string detailsOf(const Selection& selection, const Request& request) {
  const Items head = {
      {"Timestamp", "timestamp", timeNow("%a %b %e %H:%M:%S %Y")},
      {"Driver Version", "driver_version", std::string(driverVersion)},
      {"CUDA Version", "cuda_version", cudaVersionText()},
      request.units ? Item{"Attached Units", "attached_units", "0"}
                    : Item{"Attached GPUs", "attached_gpus", std::to_string(selection.total)}};
  std::string text = request.xml ? asXml(head, 1) : asText(head, 0);
  for (const Gpu& gpu : selection.gpus) {
    if (request.units) break;
    Items items = itemsOf(gpu, selection.total);
    keepSections(items, request.sections);
    text += request.xml
                ? fmt::format("\t<gpu id=\"{}\">\n{}\t</gpu>\n", gpu.busId(), asXml(items, 2))
                : fmt::format("GPU {}\n{}\n", gpu.busId(), asText(items, 4));
  }
  if (!request.xml) return "\n==============NVSMI LOG==============\n\n" + text;
  return "<?xml version=\"1.0\" ?>\n<nvidia_smi_log>\n" + text + "</nvidia_smi_log>\n";
}

} // namespace heddle::management
