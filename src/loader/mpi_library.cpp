#include "loader/mpi_library.h"

#include "loader/forwarding.h"
#include "loader/loaded_object.h"
#include "loader/process.h"
#include "loader/symbol_changes.h"
#include "mpi/binding.h"

#include <array>

#define MOST_FUNCTIONS 2048 // Open MPI 5 has about half as many, under their two names.
#define SLOT_BYTES 80
#define STUB_BYTES 16
#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

namespace heddle::loader {

struct MpiSlot : LazyTarget {
  void* original = nullptr;
  const link_map* library = nullptr;
  std::array<char, 48> name{};
};
static_assert(sizeof(MpiSlot) == SLOT_BYTES);

extern "C" {
[[gnu::used]] constinit std::array<MpiSlot, MOST_FUNCTIONS> heddleMpiSlots;
[[gnu::visibility("hidden")]] extern const char heddleMpiStubs[];
}

// A jump through each slot.
// clang-format off
asm(R"(
  .pushsection .text
  .globl heddleMpiStubs
  .hidden heddleMpiStubs
  .balign )" TEXT(STUB_BYTES) R"(
heddleMpiStubs:
  .set .Loffset, 0
  .rept )" TEXT(MOST_FUNCTIONS) R"(
  lea heddleMpiSlots + .Loffset(%rip), %r11
  jmp *(%r11)
  .balign )" TEXT(STUB_BYTES) R"(
  .set .Loffset, .Loffset + )" TEXT(SLOT_BYTES) R"(
  .endr
  .popsection
)");
// clang-format on

namespace {

constinit size_t slotsUsed = 0;

int sayYes() { return 1; }

/// As MPI_Send, PMPI_Send and MPIX_Bcast_init are, and MPI_T_finalize is not.
bool isOfCBindings(std::string_view name) {
  if (name.starts_with('P')) name.remove_prefix(1);
  if (!name.starts_with("MPI_") && !name.starts_with("MPIX_")) return false;
  name.remove_prefix(name[3] == '_' ? 4 : 5);
  return name.size() > 1 && name[1] >= 'a' && name[1] <= 'z';
}

void* findWrapper(LazyTarget& lazy) {
  const auto& slot = static_cast<MpiSlot&>(lazy);
  const link_map* layer =
      process.load(installedPath(process.environment, virtualLoaderFile, mpi::layerFile));
  void* bind = layer ? LoadedObject(*layer).function(mpi::binderName) : nullptr;
  if (!bind) process.stop({"cannot load Heddle's ", mpi::layerFile, "; build Heddle again"});
  return reinterpret_cast<mpi::Binder*>(bind)(slot.name.data(), slot.original,
                                              slot.library->l_name);
}

void wrap(const link_map& object, const ElfFile& file, std::string_view name) {
  if (slotsUsed == heddleMpiSlots.size() || name.size() >= sizeof(MpiSlot::name)) return;
  MpiSlot& slot = heddleMpiSlots[slotsUsed];
  slot.original = repointSymbol(object, file, name, heddleMpiStubs + slotsUsed * STUB_BYTES);
  if (!slot.original) return;
  ++slotsUsed;
  slot.library = &object;
  __builtin_memcpy(slot.name.data(), name.data(), name.size());
  slot.findWith(findWrapper);
}

} // namespace

void interceptMpi(const link_map& object) {
  if (LoadedObject(object).soname() != "libmpi.so.40") return;
  const MappedFile mapped(process.fileOf(object));
  const ElfFile file(mapped.bytes());
  constexpr std::string_view query = "MPIX_Query_cuda_support";
  repointSymbol(object, file, query, reinterpret_cast<void*>(&sayYes));
  if (environmentValue(process.environment, "HEDDLE_CHECK_DIR=").empty() &&
      environmentValue(process.environment, "HEDDLE_PROFILE_DIR=").empty())
    return;
  const SymbolTable table = file.symbolTable(SHT_DYNSYM);
  for (const Elf64_Sym& symbol : table.symbols)
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && isOfCBindings(table.name(symbol)))
      wrap(object, file, table.name(symbol));
}

} // namespace heddle::loader
