// The other calls that take a buffer: packing, files and windows.
#include "base/error.h"
#include "mpi/wrappers.h"

namespace heddle::mpi {
namespace {

Block packedForm(int count, Type type, const int* position) {
  int64_t size = 0;
  if (position == nullptr || type == nullptr || type == noType()) return {};
  HEDDLE_PMPI(int, Type_size_x, type, &size);
  return {count * size, byteType(), *position};
}

void pack(Call& call, Buffer from, int count, Type type, Buffer to, int /*room*/,
          const int* position) {
  call.reads(from, {{count, type}});
  call.writes(to, {packedForm(count, type, position)});
}

void unpack(Call& call, Buffer from, int /*room*/, const int* position, Buffer to, int count,
            Type type) {
  call.reads(from, {packedForm(count, type, position)});
  call.writes(to, {{count, type}});
}

void reduceHere(Call& call, Buffer from, Buffer to, int count, Type type) {
  call.reads(from, {{count, type}});
  call.reads(to, {{count, type}});
  call.writes(to, {{count, type}});
}

void freeType(Call& /*call*/, const Type* type) {
  if (type != nullptr) Layouts::forget(*type);
}

void read(Call& call, Handle /*file*/, Buffer buffer, int count, Type type) {
  call.fills(buffer, {count, type});
}

void readAt(Call& call, Handle file, int64_t /*offset*/, Buffer buffer, int count, Type type) {
  read(call, file, buffer, count, type);
}

void write(Call& call, Handle /*file*/, Buffer buffer, int count, Type type) {
  call.reads(buffer, {{count, type}});
}

void writeAt(Call& call, Handle file, int64_t /*offset*/, Buffer buffer, int count, Type type) {
  write(call, file, buffer, count, type);
}

// Other ranks write to a window unseen, so all of it counts as written.
void openWindow(Call& call, Buffer buffer, Aint bytes) {
  call.writes(buffer, {{bytes, byteType()}});
}

void put(Call& call, Buffer buffer, int count, Type type, int peer) {
  if (peer != noProcess) call.reads(buffer, {{count, type}});
}

void get(Call& call, Buffer buffer, int count, Type type, int peer) {
  if (peer != noProcess) call.writes(buffer, {{count, type}});
}

void getAndAccumulate(Call& call, Buffer out, int outCount, Type outType, Buffer in, int inCount,
                      Type inType, int peer, Aint /*offset*/, int /*count*/, Type /*type*/,
                      Handle operation) {
  if (operation != noOperation()) put(call, out, outCount, outType, peer);
  get(call, in, inCount, inType, peer);
}

void fetchAndOperate(Call& call, Buffer out, Buffer in, Type type, int peer, Aint offset,
                     Handle operation) {
  getAndAccumulate(call, out, 1, type, in, 1, type, peer, offset, 1, type, operation);
}

void compareAndSwap(Call& call, Buffer out, Buffer expected, Buffer in, Type type, int peer) {
  put(call, out, 1, type, peer);
  put(call, expected, 1, type, peer);
  get(call, in, 1, type, peer);
}

int refuseDeviceMemory(Call& call, std::initializer_list<Word> addresses, std::string_view help) {
  for (const Word address : addresses)
    if (host().isClosed(address))
      fail(ErrorKind::Unsupported, "it cannot be given device memory; {}", help);
  return call.make();
}

int attachToWindow(Call& call, Handle /*window*/, Word address) {
  return refuseDeviceMemory(call, {address}, "use MPI_Win_create");
}

int attachForSends(Call& call, Word address) {
  return refuseDeviceMemory(call, {address}, "give it the host's");
}

int packExternal(Call& call, const char* /*form*/, Word from, int /*count*/, Type /*type*/,
                 Word to) {
  return refuseDeviceMemory(call, {from, to}, "copy the data to the host first");
}

int unpackExternal(Call& call, const char* /*form*/, Word from, Aint /*room*/, Aint* /*position*/,
                   Word to) {
  return refuseDeviceMemory(call, {from, to}, "unpack on the host, and copy the result");
}

} // namespace

std::span<const Wrapper> memoryWrappers() {
  using enum Wrapper::Form;
  static constexpr Wrapper all[] = {
      wrap<pack>("Pack"),
      wrap<unpack>("Unpack"),
      wrap<reduceHere>("Reduce_local"),
      wrap<freeType>("Type_free", Frees),

      wrap<read>("File_read"),
      wrap<read>("File_read_all"),
      wrap<read>("File_read_shared"),
      wrap<read>("File_read_ordered"),
      wrap<readAt>("File_read_at"),
      wrap<readAt>("File_read_at_all"),
      wrap<read>("File_iread", Immediate),
      wrap<read>("File_iread_all", Immediate),
      wrap<read>("File_iread_shared", Immediate),
      wrap<readAt>("File_iread_at", Immediate),
      wrap<readAt>("File_iread_at_all", Immediate),
      wrap<read>("File_read_all_begin", Unseen),
      wrap<read>("File_read_ordered_begin", Unseen),
      wrap<readAt>("File_read_at_all_begin", Unseen),

      wrap<write>("File_write"),
      wrap<write>("File_write_all"),
      wrap<write>("File_write_shared"),
      wrap<write>("File_write_ordered"),
      wrap<writeAt>("File_write_at"),
      wrap<writeAt>("File_write_at_all"),
      wrap<write>("File_iwrite", Immediate),
      wrap<write>("File_iwrite_all", Immediate),
      wrap<write>("File_iwrite_shared", Immediate),
      wrap<writeAt>("File_iwrite_at", Immediate),
      wrap<writeAt>("File_iwrite_at_all", Immediate),
      wrap<write>("File_write_all_begin", Unseen),
      wrap<write>("File_write_ordered_begin", Unseen),
      wrap<writeAt>("File_write_at_all_begin", Unseen),

      wrap<openWindow>("Win_create", Unseen),
      wrap<put>("Put", Unseen),
      wrap<put>("Rput", Unseen),
      wrap<put>("Accumulate", Unseen),
      wrap<put>("Raccumulate", Unseen),
      wrap<get>("Get", Unseen),
      wrap<get>("Rget", Unseen),
      wrap<getAndAccumulate>("Get_accumulate", Unseen),
      wrap<getAndAccumulate>("Rget_accumulate", Unseen),
      wrap<fetchAndOperate>("Fetch_and_op", Unseen),
      wrap<compareAndSwap>("Compare_and_swap", Unseen),

      wrap<attachToWindow>("Win_attach"),
      wrap<attachForSends>("Buffer_attach"),
      wrap<packExternal>("Pack_external"),
      wrap<unpackExternal>("Unpack_external"),
  };
  return all;
}

} // namespace heddle::mpi
