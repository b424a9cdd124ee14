#include "report/baseline.h"

#include "base/error.h"
#include "base/input_limits.h"
#include "base/text.h"
#include "report/profile_writers.h"

#include <nlohmann/json.hpp>

namespace heddle::report {
namespace {

/// The writers' kind keeps its keys in order, and so searches them all for each that it adds.
using Json = nlohmann::json;

template <class T> T valueOr(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? T() : found->get<T>();
}

const Json::array_t& listAt(const Json& object, const char* key) {
  return object.at(key).get_ref<const Json::array_t&>();
}

Totals readTotals(const Json& object) {
  Totals totals;
  totals.values["total_us"] = object.at("total_us");
  for (const char* key : {"count", "cannot_run_count", "uncounted_count", "bytes"})
    if (object.contains(key)) totals.values[key] = object[key];
  if (object.contains("counters"))
    for (const auto& [key, value] : object["counters"].get_ref<const Json::object_t&>())
      totals.values[key] = value;
  return totals;
}

BaselineLine readLine(const Json& line) {
  const char* number = line.contains("ptx_line") ? "ptx_line" : "line";
  return {.at = {.file = valueOr<std::string>(line, "file"),
                 .line = valueOr<uint32_t>(line, number),
                 .ptx = valueOr<std::string>(line, "instruction")},
          .source = valueOr<std::string>(line, "source"),
          .totals = readTotals(line)};
}

std::vector<BaselineWork> readWorks(const Json::array_t& list, const char* nameKey) {
  std::vector<BaselineWork> works;
  for (const Json& entry : list) {
    BaselineWork& work = works.emplace_back();
    work.name = entry.at(nameKey);
    work.totals = readTotals(entry);
    work.registerSource = valueOr<std::string>(entry, "register_source");
    for (const Json& line : listAt(entry, "lines")) work.lines.push_back(readLine(line));
  }
  return works;
}

BaselineDevice readDevice(const Json& object) {
  BaselineDevice device;
  device.name = object.at("device").at("name");
  device.isMeasured = object.contains("measured_on");
  if (const Json& us = object.at("timeline_us"); !us.is_null())
    device.timelineUs = us.get<double>();
  device.kernels = readWorks(listAt(object, "kernels"), "full_name");
  device.transfers = readWorks(listAt(object, "transfer_totals"), "kind");
  return device;
}

/// Drops the long lists as they are parsed, so that they take no memory.
bool isNeeded(Json::parse_event_t event, const Json& parsed) {
  return event != Json::parse_event_t::key ||
         (parsed != "launches" && parsed != "transfers" && parsed != "ranges");
}

} // namespace

Baseline parseBaseline(std::string_view json, std::string_view file) {
  constexpr std::string_view remedy = "make one with `heddle profile --json FILE`";
  refuseWideText(json, fmt::format("the baseline {}", file));
  const auto keep = [&](size_t depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > limit::jsonDepth)
      fail(ErrorKind::InvalidInput, "the baseline {} is nested over the limit of {} levels; {}",
           file, limit::jsonDepth, remedy);
    return isNeeded(event, parsed);
  };
  const Json report = Json::parse(json, keep, false);
  if (report.is_discarded())
    fail(ErrorKind::InvalidInput, "the baseline {} is {}; {}", file,
         json.empty() ? "empty" : "not JSON, or is cut short", remedy);
  if (!report.contains("format") || report["format"] != profileFormat)
    fail(ErrorKind::InvalidInput, "the baseline {} is not a profile; {}", file, remedy);
  try {
    if (const auto version = report.at("version").get<uint64_t>(); version > profileVersion)
      fail(ErrorKind::InvalidInput,
           "the baseline {} has version {} of the format, and this Heddle reads up to {}; use a "
           "newer Heddle, or {}",
           file, version, profileVersion, remedy);
    Baseline baseline;
    baseline.heddleVersion = report.at("heddle_version");
    baseline.succeeded = report.at("exit_status") == 0;
    baseline.devices.push_back(readDevice(report));
    for (const Json& device : listAt(report, "other_devices"))
      baseline.devices.push_back(readDevice(device));
    return baseline;
  } catch (const Json::exception& error) {
    const std::string_view why = error.what(); // "[json.exception.NAME] WHY".
    fail(ErrorKind::InvalidInput, "the baseline {} is damaged ({}); {}", file,
         why.substr(why.find(' ') + 1), remedy);
  }
}

} // namespace heddle::report
