#include "fuzz/readers.h"
#include "loader/runtime_symbols.h"
#include "ptx/cubin.h"
#include "ptx/host_objects.h"
#include "ptx/image.h"

namespace heddle {
namespace {

/// The sanitizers see only what is read.
void touch(std::string_view bytes) {
  [[maybe_unused]] const volatile size_t hash = std::hash<std::string_view>()(bytes);
}

void readAsLoader(std::string_view input) {
  using loader::RuntimeSymbols;
  const loader::ElfFile file(input);
  touch(file.section(".nv_fatbin"));
  if (const Elf64_Phdr* segment = file.segment(PT_TLS))
    touch({reinterpret_cast<const char*>(segment), sizeof *segment});
  for (const auto& runtime : {RuntimeSymbols::ofStatic(file), RuntimeSymbols::ofShared(file)}) {
    if (!runtime.found()) continue;
    runtime.generation();
    for (const Elf64_Sym& symbol : runtime.table().symbols)
      if (runtime.isEntry(symbol) && runtime.hasRoom(symbol, 14))
        touch(runtime.table().name(symbol));
  }
}

} // namespace

void fuzz::elf(std::string_view input) {
  using namespace heddle::ptx;
  readAsLoader(input);
  const Bytes image(input.data(), input.size(), "input");
  if (isArchive(image) || isHostObject(image)) {
    for (const Bytes& each : isArchive(image) ? fatbinsOfArchive(image) : fatbinsOfObject(image))
      touch(each.view());
    return;
  }
  refusalOf([&] { touch(wholeCubin(image)); });
  refusalOf([&] { kernelsIn(image); });
  readCubin(image);
  loadProgram({input.data(), input.size(), "input"}, 90);
}

} // namespace heddle
