#include "ptx/fatbin.h"

#include "fuzz/readers.h"
#include "ptx/assembly.h"
#include "ptx/image.h"

namespace heddle {

void fuzz::fatbin(std::string_view input) {
  using namespace heddle::ptx;
  const Bytes section(input.data(), input.size(), "input");
  refusalOf([&] {
    for (const Bytes& each : fatbinsIn(section))
      for (const FatbinEntry& entry : fatbinEntries(each, 100)) entry.contents();
  });
  const auto program = loadProgram({input.data(), input.size(), "input", true}, 90);
  for (const std::string_view kernel : kernelNames(*program))
    program->function(kernel).module->assembly()->cubins->find(kernel, 90);
}

} // namespace heddle
