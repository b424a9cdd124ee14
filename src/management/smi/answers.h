// nvidia-smi's forms of output. Scripts take them apart, so they are laid out as NVIDIA's are.
#pragma once

#include "management/gpu.h"
#include "management/smi/request.h"

namespace heddle::management {

struct Selection {
  std::vector<Gpu> gpus;
  size_t total = 0; ///< The machine's.
};

// All of these throw Failure.
std::string tableOf(const Selection& selection);
std::string detailsOf(const Selection& selection, const Request& request);
std::string gpusAsCsv(const Selection& selection, const Request& request);
std::string processesAsCsv(const Request& request);

} // namespace heddle::management
