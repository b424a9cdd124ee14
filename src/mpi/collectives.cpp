// Calls that all of a communicator make together.
#include "mpi/wrappers.h"

#include <numeric>

namespace heddle::mpi {
namespace {

using Senders = Traffic::Senders;

/// A buffer with a part for each peer. Its arrays are read only where MPI would read them.
struct Parts {
  Buffer buffer;
  int count = 0;
  Type type = nullptr;
  const int *counts = nullptr, *offsets = nullptr;
  const Type* types = nullptr; ///< With these, offsets are in bytes.
  const Aint* wideOffsets = nullptr;

  Block operator[](int index) const {
    if (counts == nullptr) return {count, type, int64_t{count} * index};
    if (offsets == nullptr && wideOffsets == nullptr) return {}; // MPI will refuse the call.
    const int64_t offset = offsets != nullptr ? offsets[index] : wideOffsets[index];
    return types != nullptr ? Block{counts[index], types[index], 0, offset}
                            : Block{counts[index], type, offset};
  }

  /// A part for each of `peers`, but for any that is `noProcess` and for the one at `except`.
  Blocks of(const std::vector<int>& peers, int except = -1) const {
    Blocks blocks;
    for (int index = 0; Call::mayMatter(buffer) && index < std::ssize(peers); ++index)
      if (peers[index] != noProcess && index != except) blocks.push_back((*this)[index]);
    return blocks;
  }
};

Parts varied(Buffer buffer, const int* counts, const int* offsets, Type type) {
  return {.buffer = buffer, .type = type, .counts = counts, .offsets = offsets};
}

/// The caller's part in a collective that has a root.
struct Role {
  Role(Comm comm, int root) : members(Communicators::of(comm)) {
    isRoot = root == (members->isInter ? rootOfOtherGroup : members->me);
    isLeaf = root >= 0;
    if (isLeaf && !isRoot) fromRoot.peers = {root};
  }

  std::shared_ptr<const Members> members;
  bool isRoot = false, isLeaf = false; ///< Within one group, the root is both.
  Senders fromRoot;
};

void barrier(Call& call, Comm comm) { call.meets(comm, {.all = true}); }

void broadcast(Call& call, Buffer buffer, int count, Type type, int root, Comm comm) {
  const Role role(comm, root);
  if (role.isRoot)
    call.reads(buffer, {{count, type}});
  else if (role.isLeaf)
    call.writes(buffer, {{count, type}});
  call.meets(comm, role.fromRoot);
}

void gatherParts(Call& call, Buffer out, Block own, const Parts& in, int root, Comm comm) {
  const Role role(comm, root);
  if (role.isLeaf) call.reads(out, {own});
  if (role.isRoot) call.writes(in.buffer, in.of(role.members->peers, out.isInPlace() ? root : -1));
  call.meets(comm, {.all = role.isRoot});
}

void gather(Call& call, Buffer out, int count, Type type, Buffer in, int inCount, Type inType,
            int root, Comm comm) {
  gatherParts(call, out, {count, type}, {in, inCount, inType}, root, comm);
}

void gatherVaried(Call& call, Buffer out, int count, Type type, Buffer in, const int* counts,
                  const int* offsets, Type inType, int root, Comm comm) {
  gatherParts(call, out, {count, type}, varied(in, counts, offsets, inType), root, comm);
}

void scatterParts(Call& call, const Parts& out, Buffer in, Block own, int root, Comm comm) {
  const Role role(comm, root);
  if (role.isRoot) call.reads(out.buffer, out.of(role.members->peers, in.isInPlace() ? root : -1));
  if (role.isLeaf) call.writes(in, {own});
  call.meets(comm, role.fromRoot);
}

void scatter(Call& call, Buffer out, int outCount, Type outType, Buffer in, int count, Type type,
             int root, Comm comm) {
  scatterParts(call, {out, outCount, outType}, in, {count, type}, root, comm);
}

void scatterVaried(Call& call, Buffer out, const int* counts, const int* offsets, Type outType,
                   Buffer in, int count, Type type, int root, Comm comm) {
  scatterParts(call, varied(out, counts, offsets, outType), in, {count, type}, root, comm);
}

/// Whom a collective with no root is among.
enum class Among : uint8_t { All, Neighbours };

template <Among among> void receiveParts(Call& call, const Parts& in, Comm comm, int except = -1) {
  const auto members = Communicators::of(comm);
  call.writes(in.buffer, in.of(among == Among::All ? members->peers : members->sources, except));
  call.meets(comm, among == Among::All ? Senders{.all = true} : Senders{.peers = members->sources});
}

template <Among among>
void shareParts(Call& call, Buffer out, Block own, const Parts& in, Comm comm) {
  const int me = Communicators::of(comm)->me;
  if (out.isInPlace())
    call.reads(in.buffer, {in[me]});
  else
    call.reads(out, {own});
  receiveParts<among>(call, in, comm, out.isInPlace() ? me : -1);
}

template <Among among>
void share(Call& call, Buffer out, int count, Type type, Buffer in, int inCount, Type inType,
           Comm comm) {
  shareParts<among>(call, out, {count, type}, {in, inCount, inType}, comm);
}

template <Among among>
void shareVaried(Call& call, Buffer out, int count, Type type, Buffer in, const int* counts,
                 const int* offsets, Type inType, Comm comm) {
  shareParts<among>(call, out, {count, type}, varied(in, counts, offsets, inType), comm);
}

template <Among among> void swapParts(Call& call, const Parts& out, const Parts& in, Comm comm) {
  const auto members = Communicators::of(comm);
  const Parts& sent = out.buffer.isInPlace() ? in : out;
  call.reads(sent.buffer, sent.of(among == Among::All ? members->peers : members->destinations));
  receiveParts<among>(call, in, comm);
}

template <Among among>
void swap(Call& call, Buffer out, int outCount, Type outType, Buffer in, int inCount, Type inType,
          Comm comm) {
  swapParts<among>(call, {out, outCount, outType}, {in, inCount, inType}, comm);
}

template <Among among>
void swapVaried(Call& call, Buffer out, const int* outCounts, const int* outOffsets, Type outType,
                Buffer in, const int* inCounts, const int* inOffsets, Type inType, Comm comm) {
  swapParts<among>(call, varied(out, outCounts, outOffsets, outType),
                   varied(in, inCounts, inOffsets, inType), comm);
}

void swapTyped(Call& call, Buffer out, const int* outCounts, const int* outOffsets,
               const Type* outTypes, Buffer in, const int* inCounts, const int* inOffsets,
               const Type* inTypes, Comm comm) {
  swapParts<Among::All>(
      call, {.buffer = out, .counts = outCounts, .offsets = outOffsets, .types = outTypes},
      {.buffer = in, .counts = inCounts, .offsets = inOffsets, .types = inTypes}, comm);
}

void swapTypedNearby(Call& call, Buffer out, const int* outCounts, const Aint* outOffsets,
                     const Type* outTypes, Buffer in, const int* inCounts, const Aint* inOffsets,
                     const Type* inTypes, Comm comm) {
  swapParts<Among::Neighbours>(
      call, {.buffer = out, .counts = outCounts, .types = outTypes, .wideOffsets = outOffsets},
      {.buffer = in, .counts = inCounts, .types = inTypes, .wideOffsets = inOffsets}, comm);
}

void combine(Call& call, Buffer out, int64_t outCount, Buffer in, int64_t inCount, Type type) {
  call.reads(out.isInPlace() ? in : out, {{outCount, type}});
  call.writes(in, {{inCount, type}});
}

void reduce(Call& call, Buffer out, Buffer in, int count, Type type, Handle /*operation*/, int root,
            Comm comm) {
  const Role role(comm, root);
  combine(call, out, role.isLeaf ? count : 0, in, role.isRoot ? count : 0, type);
  call.meets(comm, {.all = role.isRoot});
}

void reduceForAll(Call& call, Buffer out, Buffer in, int count, Type type, Handle /*operation*/,
                  Comm comm) {
  combine(call, out, count, in, count, type);
  call.meets(comm, {.all = true});
}

void reduceAndScatter(Call& call, Buffer out, Buffer in, const int* counts, Type type,
                      Handle /*operation*/, Comm comm) {
  const auto members = Communicators::of(comm);
  if (counts != nullptr)
    combine(call, out, std::accumulate(counts, counts + members->size, int64_t{0}), in,
            counts[members->me], type);
  call.meets(comm, {.all = true});
}

void reduceAndScatterEvenly(Call& call, Buffer out, Buffer in, int count, Type type,
                            Handle /*operation*/, Comm comm) {
  combine(call, out, int64_t{count} * Communicators::of(comm)->size, in, count, type);
  call.meets(comm, {.all = true});
}

template <bool inclusive>
void scan(Call& call, Buffer out, Buffer in, int count, Type type, Handle /*operation*/,
          Comm comm) {
  std::vector<int> lower(Communicators::of(comm)->me);
  std::iota(lower.begin(), lower.end(), 0);
  combine(call, out, count, in, inclusive || !lower.empty() ? count : 0, type);
  call.meets(comm, {.peers = std::move(lower)});
}

void freeCommunicator(Call& /*call*/, const Comm* comm) {
  if (comm != nullptr) Communicators::forget(*comm);
}

template <auto function> constexpr Wrapper together(std::string_view name) {
  return wrap<function>(name, Wrapper::Form::Collective);
}

} // namespace

std::span<const Wrapper> collectiveWrappers() {
  using enum Among;
  static constexpr Wrapper all[] = {
      together<barrier>("Barrier"),
      together<broadcast>("Bcast"),
      together<gather>("Gather"),
      together<gatherVaried>("Gatherv"),
      together<scatter>("Scatter"),
      together<scatterVaried>("Scatterv"),
      together<share<All>>("Allgather"),
      together<shareVaried<All>>("Allgatherv"),
      together<swap<All>>("Alltoall"),
      together<swapVaried<All>>("Alltoallv"),
      together<swapTyped>("Alltoallw"),
      together<share<Neighbours>>("Neighbor_allgather"),
      together<shareVaried<Neighbours>>("Neighbor_allgatherv"),
      together<swap<Neighbours>>("Neighbor_alltoall"),
      together<swapVaried<Neighbours>>("Neighbor_alltoallv"),
      together<swapTypedNearby>("Neighbor_alltoallw"),
      together<reduce>("Reduce"),
      together<reduceForAll>("Allreduce"),
      together<reduceAndScatter>("Reduce_scatter"),
      together<reduceAndScatterEvenly>("Reduce_scatter_block"),
      together<scan<true>>("Scan"),
      together<scan<false>>("Exscan"),
      wrap<freeCommunicator>("Comm_free", Wrapper::Form::Frees),
      wrap<freeCommunicator>("Comm_disconnect", Wrapper::Form::Frees),
  };
  return all;
}

} // namespace heddle::mpi
