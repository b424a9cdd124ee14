// --query-gpu and --query-compute-apps.
#include "base/log.h"
#include "base/process.h"
#include "base/spelling.h"
#include "management/smi/answers.h"
#include "management/smi/fields.h"

#include <fmt/format.h>
#include <map>

namespace heddle::management {
namespace {

/// A model's file may have any text for the product's name.
std::string asCell(std::string_view value) {
  std::string text = printable(value);
  if (text.find_first_of(",\"") == std::string::npos) return text;
  return fmt::format("\"{}\"", fmt::join(split(text, '"'), "\"\""));
}

std::string lineOf(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = asCell(cell);
  return fmt::format("{}\n", fmt::join(cells, ", "));
}

std::string headingOf(const Field& field) {
  return field.unit.empty() ? std::string(field.name)
                            : fmt::format("{} [{}]", field.name, field.unit);
}

} // namespace

std::string gpusAsCsv(const Selection& selection, const Request& request) {
  std::string text;
  for (const Gpu& gpu : selection.gpus) {
    const Fields fields(gpu, selection.total);
    std::vector<std::string> headings, cells;
    for (const std::string& name : request.fields) {
      const Field& field = fields[name];
      headings.push_back(headingOf(field));
      cells.push_back(request.noUnits || !field.value ? field.value.value_or("[N/A]")
                                                      : field.text());
    }
    if (text.empty() && !request.noHeader) text = lineOf(headings);
    text += lineOf(cells);
  }
  return text;
}

std::string processesAsCsv(const Request& request) {
  const std::map<std::string, std::string> known = {{"timestamp", "timestamp"},
                                                    {"gpu_name", "gpu_name"},
                                                    {"gpu_bus_id", "gpu_bus_id"},
                                                    {"gpu_serial", "gpu_serial"},
                                                    {"gpu_uuid", "gpu_uuid"},
                                                    {"pid", "pid"},
                                                    {"name", "process_name"},
                                                    {"process_name", "process_name"},
                                                    {"used_memory", "used_gpu_memory [MiB]"},
                                                    {"used_gpu_memory", "used_gpu_memory [MiB]"}};
  std::vector<std::string> headings;
  for (const std::string& name : request.fields) {
    const auto heading = known.find(lowerCase(name));
    if (heading == known.end())
      throw Failure(Failure::BadArgument,
                    fmt::format("Field \"{}\" is not a valid field to query.", name));
    headings.push_back(heading->second);
  }
  return request.noHeader ? "" : lineOf(headings);
}

} // namespace heddle::management
