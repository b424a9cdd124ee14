// Programs such as PyTorch ask to hear why calls fail, and put that in their exceptions.
#pragma once

#include <string_view>

namespace heddle::driver {

/// Calls all that cuLogsRegisterCallback was given, on this thread.
void tellLogCallbacks(std::string_view error);

} // namespace heddle::driver
