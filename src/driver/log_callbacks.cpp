#include "driver/log_callbacks.h"

#include "driver/handles.h"

#include <string>

namespace heddle::driver {
namespace {

struct Listener : Handled<CUlogsCallbackHandle> {
  Listener(CUlogsCallback function, void* data) : function(function), data(data) {}
  CUlogsCallback function;
  void* data;
};

/// Apart from `Driver`, as callbacks may come before cuInit.
auto& listeners() {
  static auto& table = *new HandleTable<Listener, CUlogsCallbackHandle, CUDA_ERROR_INVALID_VALUE>;
  return table;
}

} // namespace

void tellLogCallbacks(std::string_view error) {
  for (const auto& listener : listeners().select([](const Listener&) { return true; })) {
    std::string text(error); // The callback may change it.
    listener->function(listener->data, CU_LOG_LEVEL_ERROR, text.data(), text.size());
  }
}

} // namespace heddle::driver

using namespace heddle::driver;

CUresult cuLogsRegisterCallback(CUlogsCallback function, void* data, CUlogsCallbackHandle* handle) {
  return guarded([&] {
    require(function != nullptr);
    storeIfWanted(handle, listeners().add(std::make_shared<Listener>(function, data)));
  });
}

CUresult cuLogsUnregisterCallback(CUlogsCallbackHandle handle) {
  return guarded([&] { listeners().remove(handle); });
}
