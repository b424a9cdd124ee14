// The tool of `heddle profile --gpu`.
#pragma once

#include "gpu/tool.h"

#include <memory>

namespace heddle::gpu {

std::unique_ptr<Tool> makeProfileTool();

} // namespace heddle::gpu
