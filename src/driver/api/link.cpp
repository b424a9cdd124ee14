// Entry points that link device code.
#include "driver/link.h"
#include "base/entry_points.h"
#include "driver/current.h"
#include "driver/driver.h"

using namespace heddle;
using namespace heddle::driver;

extern "C" {

CUresult cuLinkCreate_v2(unsigned count, CUjit_option* options, void** values, CUlinkState* link) {
  return guarded([&] {
    const models::Model& model = currentContext().device().model();
    require(link != nullptr && (count == 0 || (options != nullptr && values != nullptr)));
    *link =
        Driver::get().links.add(std::make_shared<Link>(model, JitOptions(count, options, values)));
  });
}

// An input's own options only tune NVIDIA's compiler.
CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void* data, size_t bytes,
                          const char* name, unsigned, CUjit_option*, void**) {
  return guarded([&] {
    Driver::get().links.get(link)->add(type, {&given(static_cast<const char*>(data)), bytes},
                                       name != nullptr ? name : "input");
  });
}

CUresult cuLinkAddFile_v2(CUlinkState link, CUjitInputType type, const char* path, unsigned,
                          CUjit_option*, void**) {
  return guarded([&] {
    const std::string bytes = readImageFile(path);
    Driver::get().links.get(link)->add(type, bytes, path);
  });
}

CUresult cuLinkComplete(CUlinkState link, void** image, size_t* bytes) {
  return guarded([&] {
    std::string& linked = Driver::get().links.get(link)->complete();
    given(image) = linked.data();
    storeIfWanted(bytes, linked.size());
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return guarded([&] { Driver::get().links.remove(link); });
}

} // extern "C"

HEDDLE_ALIAS(cuLinkCreate, cuLinkCreate_v2, 4)
HEDDLE_ALIAS(cuLinkAddData, cuLinkAddData_v2, 8)
HEDDLE_ALIAS(cuLinkAddFile, cuLinkAddFile_v2, 6)
