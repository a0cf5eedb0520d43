// Listing a graph's nodes and edges.
#include <algorithm>
#include <fstream>

#include "runtime/api_call.h"
#include "runtime/graph.h"

namespace cudasim {
namespace {

using NodeHandles = std::vector<cudaGraphNode_t>;

// With no array, counts the nodes. With one, fills all *count entries, the spare ones with null.
cudaError_t give_nodes(const NodeHandles& found, cudaGraphNode_t* nodes, std::size_t* count) {
  if (!count || !nodes) return give(count, found.size());
  for (std::size_t i = 0; i < *count; ++i) nodes[i] = i < found.size() ? found[i] : nullptr;
  return give(count, std::min(*count, found.size()));
}

cudaError_t list_nodes(cudaGraph_t handle, bool only_roots, cudaGraphNode_t* nodes,
                       std::size_t* count) {
  return api_call([&] {
    const Graph* graph = find_graph(handle);
    if (!graph) return cudaErrorInvalidValue;
    NodeHandles found;
    for (const Graph::Node& node : graph->nodes) {
      if (!only_roots || node.dependencies.empty()) found.push_back(node.handle);
    }
    return give_nodes(found, nodes, count);
  });
}

}  // namespace
}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return list_nodes(graph, /*only_roots=*/false, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return list_nodes(graph, /*only_roots=*/true, nodes, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t handle, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* data, size_t* count) {
  return api_call([&] {
    const Graph* graph = find_graph(handle);
    if (!graph || !count || !from != !to || (data && !from)) return cudaErrorInvalidValue;
    NodeHandles starts, ends;
    for (const Graph::Node& node : graph->nodes) {
      for (const size_t before : node.dependencies) {
        starts.push_back(graph->nodes[before].handle);
        ends.push_back(node.handle);
      }
    }
    size_t room = *count;
    if (data) std::fill_n(data, room, cudaGraphEdgeData{});
    give_nodes(starts, from, &room);
    return give_nodes(ends, to, count);
  });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t handle, const char* path, unsigned) {
  return api_call([&] {
    const Graph* graph = find_graph(handle);
    if (!graph || !path) return cudaErrorInvalidValue;
    std::ofstream dot(path);
    dot << "digraph dot {\n";
    for (size_t place = 0; place < graph->nodes.size(); ++place) {
      const Graph::Node& node = graph->nodes[place];
      dot << "  node_" << place << " [label=\"" << place << "\\n"
          << node.operation.name << "\"];\n";
      for (const size_t before : node.dependencies) {
        dot << "  node_" << before << " -> node_" << place << ";\n";
      }
    }
    dot << "}\n" << std::flush;
    return dot ? cudaSuccess : cudaErrorOperatingSystem;
  });
}
