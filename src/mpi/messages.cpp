// Calls from one rank to another.
#include "mpi/wrappers.h"

namespace heddle::mpi {
namespace {

void send(Call& call, Buffer buffer, int count, Type type, int peer, int tag, Comm comm) {
  if (peer != noProcess) call.reads(buffer, {{count, type}});
  call.sendsTo(comm, peer, tag);
}

void receive(Call& call, Buffer buffer, int count, Type type, int peer, int /*tag*/, Comm comm) {
  if (peer != noProcess) call.fills(buffer, {count, type});
  call.receivesIn(comm);
}

void sendAndReceive(Call& call, Buffer out, int outCount, Type outType, int to, int outTag,
                    Buffer in, int inCount, Type inType, int from, int inTag, Comm comm) {
  send(call, out, outCount, outType, to, outTag, comm);
  receive(call, in, inCount, inType, from, inTag, comm);
}

void replace(Call& call, Buffer buffer, int count, Type type, int to, int outTag, int from,
             int inTag, Comm comm) {
  sendAndReceive(call, buffer, count, type, to, outTag, buffer, count, type, from, inTag, comm);
}

// A message that is probed for is received in two calls. The first waits, and the second fills.

void match(Call& call, int /*peer*/, int /*tag*/, Comm comm, Handle /*message*/) {
  call.receivesIn(comm);
}

int tryToMatch(Call& call, int /*peer*/, int /*tag*/, Comm comm, const int* found,
               Handle /*message*/) {
  Status own;
  if (call.following() == 0) call.following() = reinterpret_cast<Word>(&own);
  const int result = call.make();
  if (result != success || *found == 0) return result;
  const OnTimeline shown(call.name());
  call.receivesIn(comm);
  Traffic traffic = call.prepare();
  traffic.start(true);
  traffic.finish(reinterpret_cast<const Status*>(call.following()));
  return result;
}

void receiveMatched(Call& call, Buffer buffer, int count, Type type, Handle /*message*/) {
  call.fills(buffer, {count, type});
}

} // namespace

std::span<const Wrapper> messageWrappers() {
  static constexpr Wrapper all[] = {
      wrap<send>("Send"),
      wrap<send>("Bsend"),
      wrap<send>("Rsend"),
      wrap<send>("Ssend"),
      wrap<receive>("Recv"),
      wrap<sendAndReceive>("Sendrecv"),
      wrap<replace>("Sendrecv_replace"),
      wrap<match>("Mprobe"),
      wrap<tryToMatch>("Improbe"),
      wrap<receiveMatched>("Mrecv"),
  };
  return all;
}

} // namespace heddle::mpi
