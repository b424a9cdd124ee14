// The `nvidia-smi` that the commands of `heddle run` find.
#include "base/log.h"
#include "management/smi/answers.h"
#include "management/smi/fields.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fmt/format.h>
#include <thread>

namespace heddle::management {
namespace {

Selection select(const std::vector<std::string>& ids) {
  const std::vector<Gpu> all = findGpus();
  Selection selection{ids.empty() ? all : std::vector<Gpu>(), all.size()};
  for (const std::string& id : ids) {
    const auto found = std::ranges::find_if(all, [&](const Gpu& gpu) {
      return id == std::to_string(gpu.index) || gpu.hasUuid(id) || gpu.hasBusId(id);
    });
    if (found == all.end())
      throw Failure(Failure::NotFound,
                    fmt::format("No devices were found for '{}'; `nvidia-smi -L` lists them, and "
                                "`heddle run --count N` gives more",
                                id));
    selection.gpus.push_back(*found);
  }
  return selection;
}

std::string listOf(const Selection& selection) {
  std::string text;
  for (const Gpu& gpu : selection.gpus)
    text += fmt::format("GPU {}: {} (UUID: {})\n", gpu.index, printable(gpu.name()), gpu.uuid());
  return text;
}

std::string fieldNames(const Selection& selection) {
  const Fields fields(selection.gpus[0], selection.total);
  std::string text;
  for (const Field& field : fields.all())
    text += fmt::format("\"{}\"{}{}\n", field.name,
                        field.alias.empty() ? "" : fmt::format(" or \"{}\"", field.alias),
                        field.value ? "" : " (always [N/A] for a virtual GPU)");
  return text;
}

std::string answer(const Request& request, const Selection& selection) {
  using enum Request::Kind;
  switch (request.kind) {
  case Table: return tableOf(selection);
  case List: return listOf(selection);
  case Details: return detailsOf(selection, request);
  case Gpus: return gpusAsCsv(selection, request);
  case Processes: return processesAsCsv(request);
  case Fields: return fieldNames(selection);
  case Version:
    return fmt::format("NVIDIA-SMI version  : {0} [Heddle virtual]\nNVML version        : {1}\n"
                       "DRIVER version      : {0}\nCUDA Version        : {2}\n",
                       driverVersion, nvmlVersion(), cudaVersionText());
  case Help: break;
  }
  return std::string(usage);
}

void run(Request request) {
  const Selection selection = select(request.ids);
  const auto failToWrite = [&] {
    throw Failure(Failure::Other, fmt::format("cannot write {}: {}",
                                              request.file.empty() ? "the output" : request.file,
                                              std::strerror(errno)));
  };
  std::string text = answer(request, selection);
  if (!request.file.empty() && !std::freopen(request.file.c_str(), "w", stdout)) failToWrite();
  for (request.noHeader = true;; text = answer(request, selection)) {
    if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) failToWrite();
    if (request.period.count() == 0) return;
    std::this_thread::sleep_for(request.period);
  }
}

} // namespace
} // namespace heddle::management

int main(int count, char** words) {
  using namespace heddle::management;
  try {
    run(parseRequest({words + 1, words + count}));
    return 0;
  } catch (const Failure& failure) {
    heddle::logError(failure.what());
    return failure.status();
  } catch (const std::exception& error) {
    heddle::logError(error.what());
    return Failure::Other;
  }
}
