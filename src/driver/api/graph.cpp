// Entry points for graphs as a whole, their edges, and the objects that they keep alive.
#include "driver/graph/graph.h"
#include "base/entry_points.h"
#include "base/output_file.h"
#include "driver/driver.h"
#include "driver/graph/dot.h"

#include <algorithm>
#include <climits>

using namespace heddle;
using namespace heddle::driver;

namespace {

std::shared_ptr<Graph> graphOf(CUgraph handle) { return Driver::get().graphs.get(handle); }
std::shared_ptr<Node> nodeOf(CUgraphNode handle) { return Driver::get().nodes.get(handle); }

std::shared_ptr<UserObject> objectOf(CUuserObject handle, unsigned count) {
  require(count > 0 && count <= INT_MAX);
  return Driver::get().userObjects.get(handle);
}

struct Row {
  const Node* from = nullptr;
  const Node* to = nullptr;
  CUgraphEdgeData data{};
};

std::vector<Row> edgesOf(const Graph& graph) {
  std::vector<Row> rows;
  for (const auto& node : graph.nodes())
    for (const Edge& edge : node->inputs) rows.push_back({edge.from, node.get(), edge.data});
  return rows;
}

/// Fills the columns that are wanted, or with none only counts.
void list(const std::vector<Row>& rows, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data,
          size_t* count) {
  const size_t room = given(count);
  if (from == nullptr && to == nullptr) {
    require(data == nullptr);
    *count = rows.size();
    return;
  }
  for (size_t i = 0; i < room; ++i) {
    const Row row = i < rows.size() ? rows[i] : Row{};
    require(data != nullptr || isPlain(row.data), CUDA_ERROR_LOSSY_QUERY);
    if (from != nullptr) from[i] = row.from != nullptr ? row.from->handle() : nullptr;
    if (to != nullptr) to[i] = row.to != nullptr ? row.to->handle() : nullptr;
    if (data != nullptr) data[i] = row.data;
  }
  *count = std::min(room, rows.size());
}

CUresult listNodes(CUgraph graph, CUgraphNode* nodes, size_t* count, bool onlyRoots) {
  return guarded([&] {
    std::vector<Row> rows;
    for (const auto& node : graphOf(graph)->nodes())
      if (!onlyRoots || node->inputs.empty()) rows.push_back({node.get()});
    list(rows, nodes, nullptr, nullptr, count);
  });
}

// The forms from before edges had data.

CUresult getEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  return cuGraphGetEdges_v2(graph, from, to, nullptr, count);
}

CUresult getDependencies(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

CUresult getDependents(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

CUresult addEdges(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
  return cuGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

CUresult removeEdges(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
  return cuGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

} // namespace

extern "C" {

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return guarded([&] {
    require(graph != nullptr && flags == 0);
    *graph = Graph::create()->handle();
  });
}

CUresult cuGraphDestroy(CUgraph handle) {
  return guarded([&] {
    const auto graph = graphOf(handle);
    require(!graph->beingCaptured, CUDA_ERROR_ILLEGAL_STATE);
    require(!graph->isEmbedded());
    graph->destroy();
  });
}

CUresult cuGraphClone(CUgraph* clone, CUgraph graph) {
  return guarded([&] {
    require(clone != nullptr);
    *clone = graphOf(graph)->clone()->handle();
  });
}

CUresult cuGraphNodeFindInClone(CUgraphNode* found, CUgraphNode original, CUgraph clone) {
  return guarded([&] {
    const auto nodes = graphOf(clone)->nodes();
    const auto copy = std::ranges::find(nodes, nodeOf(original)->id(), &Node::original);
    require(copy != nodes.end());
    given(found) = (*copy)->handle();
  });
}

CUresult cuGraphDestroyNode(CUgraphNode handle) {
  return guarded([&] {
    const auto node = nodeOf(handle);
    node->graph.remove(*node);
  });
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return guarded([&] { given(type) = nodeOf(node)->work.type(); });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return listNodes(graph, nodes, count, false);
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return listNodes(graph, nodes, count, true);
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to,
                            CUgraphEdgeData* data, size_t* count) {
  return guarded([&] {
    require((from == nullptr) == (to == nullptr));
    list(edgesOf(*graphOf(graph)), from, to, data, count);
  });
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* data,
                                       size_t* count) {
  return guarded([&] {
    std::vector<Row> rows;
    for (const Edge& edge : nodeOf(node)->inputs) rows.push_back({edge.from, nullptr, edge.data});
    list(rows, nodes, nullptr, data, count);
  });
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode handle, CUgraphNode* nodes,
                                         CUgraphEdgeData* data, size_t* count) {
  return guarded([&] {
    const auto node = nodeOf(handle);
    std::vector<Row> rows = edgesOf(node->graph);
    std::erase_if(rows, [&](const Row& row) { return row.from != node.get(); });
    list(rows, nullptr, nodes, data, count);
  });
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* data, size_t count) {
  return guarded([&] { graphOf(graph)->connect(from, to, data, count); });
}

CUresult cuGraphRemoveDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                      const CUgraphEdgeData* data, size_t count) {
  return guarded([&] { graphOf(graph)->disconnect(from, to, data, count); });
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph,
                                        CUcontext context, unsigned initial, unsigned flags) {
  return guarded([&] {
    Driver::get().contexts.get(context);
    require(handle != nullptr && flags <= CU_GRAPH_COND_ASSIGN_DEFAULT);
    *handle = graphOf(graph)->addCondition(flags != 0 ? std::optional(initial) : std::nullopt);
  });
}

CUresult cuGraphDebugDotPrint(CUgraph graph, const char* path, unsigned flags) {
  return guarded([&] {
    const std::string text = drawGraph(*graphOf(graph), flags);
    OutputFile(&given(path), "the graph").write(text);
  });
}

CUresult cuUserObjectCreate(CUuserObject* object, void* data, CUhostFn destroy, unsigned count,
                            unsigned flags) {
  return guarded([&] {
    require(object != nullptr && destroy != nullptr && count > 0 && count <= INT_MAX &&
            flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    *object = Driver::get().userObjects.add(std::make_shared<UserObject>(destroy, data, count));
  });
}

CUresult cuUserObjectRetain(CUuserObject object, unsigned count) {
  return guarded([&] { objectOf(object, count)->retain(count); });
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned count) {
  return guarded([&] { objectOf(object, count)->release(count); });
}

CUresult cuGraphRetainUserObject(CUgraph graphHandle, CUuserObject handle, unsigned count,
                                 unsigned flags) {
  return guarded([&] {
    const auto graph = graphOf(graphHandle);
    const auto object = objectOf(handle, count);
    require(flags <= CU_GRAPH_USER_OBJECT_MOVE);
    if (flags == 0) object->retain(count);
    graph->hold(object->adopt(count));
  });
}

CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count) {
  return guarded([&] { graphOf(graph)->letGo(*objectOf(object, count), count); });
}

CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return guarded([&] { Driver::get().graphMemory.trim(Driver::get().device(device).ordinal()); });
}

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute which, void* value) {
  return guarded([&] {
    Driver& driver = Driver::get();
    given(static_cast<cuuint64_t*>(value)) =
        driver.graphMemory.attribute(driver.device(device).ordinal(), which);
  });
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute which, void* value) {
  return guarded([&] {
    Driver& driver = Driver::get();
    require(given(static_cast<cuuint64_t*>(value)) == 0);
    driver.graphMemory.resetAttribute(driver.device(device).ordinal(), which);
  });
}

} // extern "C"

HEDDLE_ALIAS(cuGraphGetEdges, getEdges, 4)
HEDDLE_ALIAS(cuGraphNodeGetDependencies, getDependencies, 3)
HEDDLE_ALIAS(cuGraphNodeGetDependentNodes, getDependents, 3)
HEDDLE_ALIAS(cuGraphAddDependencies, addEdges, 4)
HEDDLE_ALIAS(cuGraphRemoveDependencies, removeEdges, 4)
