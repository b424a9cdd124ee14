#include "gpu/modules/kernel.h"

#include "gpu/modules/device.h"
#include "gpu/modules/registry.h"

#include <algorithm>
#include <cstring>

namespace heddle::gpu {
namespace {

/// The driver tells their number only by refusing the one after the last.
isa::ParameterLayout parametersOf(CUfunction function) {
  isa::ParameterLayout layout;
  size_t offset = 0, bytes = 0;
  while (HEDDLE_REAL(cuFuncGetParamInfo)(function, layout.slots.size(), &offset, &bytes) ==
         CUDA_SUCCESS) {
    layout.slots.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(bytes)});
    layout.bytes = offset + bytes;
  }
  return layout;
}

/// Empty if `extra` is not as the driver wants it.
std::optional<std::span<const std::byte>> bufferIn(void* const* extra) {
  const std::byte* buffer = nullptr;
  const size_t* bytes = nullptr;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) {
      bytes = static_cast<const size_t*>(extra[1]);
    } else {
      return std::nullopt;
    }
  }
  return std::span(buffer, buffer != nullptr && bytes != nullptr ? *bytes : 0);
}

} // namespace

std::shared_ptr<Kernel> Kernel::of(const Launch& launch) {
  return Registry::get().kernel(launch.queue.context, launch.function);
}

void Kernel::complete() {
  HEDDLE_REAL(cuFuncLoad)(function); // Until then the driver may know little of it.
  parameters = packed_ = parametersOf(function);
  if (!instance) {
    whyNoPtx = "it was loaded by a private call to the driver, so its PTX is unknown";
    return;
  }
  Image::Found found = instance->image().find(name, targetOf(context.device),
                                              attributeOf(function, CU_FUNC_ATTRIBUTE_PTX_VERSION));
  whyNoPtx = std::move(found.whyNot);
  if (!found.program) return;

  isa::ParameterLayout declared = isa::layOutParameters(*found.entry.entity);
  if (packed_.slots.empty()) packed_ = declared;
  using Slot = isa::ParameterLayout::Slot;
  if (!std::ranges::equal(declared.slots, packed_.slots, {}, &Slot::bytes, &Slot::bytes)) {
    whyNoPtx = "its PTX has other parameters than its machine code; build it again";
    return;
  }
  parameters = std::move(declared);
  program = std::move(found.program);
  entry = found.entry;
}

bool Kernel::hasArguments(const Launch& launch) const {
  if (launch.extra == nullptr)
    return parameters.slots.empty() ||
           (launch.parameters != nullptr &&
            std::ranges::count(std::span(launch.parameters, parameters.slots.size()), nullptr) ==
                0);
  const auto buffer = bufferIn(launch.extra);
  return launch.parameters == nullptr && buffer && buffer->size() >= packed_.bytes;
}

std::vector<std::byte> Kernel::argumentsOf(const Launch& launch) const {
  std::vector<std::byte> arguments(parameters.bytes);
  if (!hasArguments(launch)) return arguments;
  const std::byte* buffer = launch.extra != nullptr ? bufferIn(launch.extra)->data() : nullptr;
  for (size_t index = 0; index < parameters.slots.size(); ++index) {
    const auto [offset, bytes] = parameters.slots[index];
    std::memcpy(arguments.data() + offset,
                buffer != nullptr ? buffer + packed_.slots[index].offset : launch.parameters[index],
                bytes);
  }
  return arguments;
}

std::optional<Dim3> Kernel::clusterOf(const Launch& launch) const {
  for (const CUlaunchAttribute& attribute : launch.attributes)
    if (const auto size = attribute.value.clusterDim;
        attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && size.x != 0)
      return Dim3{size.x, size.y, size.z};
  const auto own = [&](CUfunction_attribute axis) -> uint32_t {
    return attributeOf(function, axis);
  };
  const Dim3 size{own(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                  own(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                  own(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
  return size.volume() != 0 ? std::optional(size) : std::nullopt;
}

bool Kernel::isUnloaded() const { return instance && instance->isReleased(); }

uint64_t Kernel::addressOf(ptx::VariableSymbol variable) const {
  return program ? instance->find(*program, variable) : 0;
}

} // namespace heddle::gpu
