#include "gpu/launch.h"

#include <algorithm>

namespace heddle::gpu {

bool Launch::isCooperative() const {
  return std::ranges::any_of(attributes, [](const CUlaunchAttribute& attribute) {
    return attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && attribute.value.cooperative != 0;
  });
}

CUlaunchConfig Launch::config() const {
  return {grid.x,
          grid.y,
          grid.z,
          block.x,
          block.y,
          block.z,
          dynamicSharedBytes,
          queue.stream,
          const_cast<CUlaunchAttribute*>(attributes.data()),
          static_cast<unsigned>(attributes.size())};
}

} // namespace heddle::gpu
