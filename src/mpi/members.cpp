#include "mpi/members.h"

#include <numeric>
#include <string_view>

namespace heddle::mpi {
namespace {

std::vector<int> worldRanksIn(Comm comm, bool remote) {
  Handle group = nullptr, whole = nullptr;
  if (remote)
    HEDDLE_PMPI(int, Comm_remote_group, comm, &group);
  else
    HEDDLE_PMPI(int, Comm_group, comm, &group);
  HEDDLE_PMPI(int, Comm_group, world(), &whole);
  int size = 0;
  HEDDLE_PMPI(int, Group_size, group, &size);
  std::vector<int> own(size), ranks(size);
  std::iota(own.begin(), own.end(), 0);
  HEDDLE_PMPI(int, Group_translate_ranks, group, size, own.data(), whole, ranks.data());
  for (Handle each : {group, whole}) HEDDLE_PMPI(int, Group_free, &each);
  return ranks;
}

void findNeighbours(Comm comm, Members& members) {
  constexpr int grid = 1, graph = 2, distributedGraph = 3;
  std::vector<int>&sources = members.sources, &destinations = members.destinations;
  int topology = undefined, count = 0;
  HEDDLE_PMPI(int, Topo_test, comm, &topology);
  if (topology == grid) {
    HEDDLE_PMPI(int, Cartdim_get, comm, &count);
    sources.resize(2 * count);
    for (int axis = 0; axis < count; ++axis)
      HEDDLE_PMPI(int, Cart_shift, comm, axis, 1, &sources[2 * axis], &sources[2 * axis + 1]);
    destinations = sources;
  } else if (topology == graph) {
    HEDDLE_PMPI(int, Graph_neighbors_count, comm, members.me, &count);
    sources.resize(count);
    HEDDLE_PMPI(int, Graph_neighbors, comm, members.me, count, sources.data());
    destinations = sources;
  } else if (topology == distributedGraph) {
    int out = 0, isWeighted = 0;
    HEDDLE_PMPI(int, Dist_graph_neighbors_count, comm, &count, &out, &isWeighted);
    sources.resize(count);
    destinations.resize(out);
    std::vector<int> weights(count + out + 1);
    HEDDLE_PMPI(int, Dist_graph_neighbors, comm, count, sources.data(), weights.data(), out,
                destinations.data(), &weights[count]);
  }
}

} // namespace

Members::Members(Comm comm) {
  if (comm == nullptr || comm == noComm()) return;
  int inter = 0;
  HEDDLE_PMPI(int, Comm_test_inter, comm, &inter);
  HEDDLE_PMPI(int, Comm_rank, comm, &me);
  isInter = inter != 0;
  peers = worldRanksIn(comm, false);
  size = static_cast<int>(peers.size());
  worldRank = worldRankOf(me);
  for (const int rank : peers) identity += keyOf({rank});
  if (isInter) {
    peers = worldRanksIn(comm, true);
    for (const int rank : peers) identity += keyOf({rank});
  } else {
    findNeighbours(comm, *this);
  }
}

uint64_t keyOf(std::initializer_list<int64_t> parts) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(parts.begin()), parts.size() * sizeof(int64_t)});
}

} // namespace heddle::mpi
