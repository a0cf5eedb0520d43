// Making a graph node by node. A node's work comes from the same call as a stream's would.
#include <algorithm>

#include "runtime/api_call.h"
#include "runtime/copies.h"
#include "runtime/graph.h"
#include "runtime/handle_table.h"
#include "runtime/streams.h"

namespace cudasim {
namespace {

auto& graphs() { return machine().part<HandleTable<cudaGraph_t, Graph>>(); }

Graph::Node* find_node(cudaGraphNode_t handle) {
  for (auto& [graph_handle, graph] : graphs()) {
    if (const auto place = graph.place_of(handle)) return &graph.nodes[*place];
  }
  return nullptr;
}

// Fails for a node of another graph, and for one that is listed already.
bool add_dependency(const Graph& graph, cudaGraphNode_t node, Graph::Places& dependencies) {
  const auto place = graph.place_of(node);
  if (!place || std::count(dependencies.begin(), dependencies.end(), *place)) return false;
  dependencies.push_back(*place);
  return true;
}

cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t handle, const cudaGraphNode_t* dependencies,
                     std::size_t count, const std::function<cudaError_t(Operation&)>& make) {
  return api_call([&] {
    Graph* graph = find_graph(handle);
    if (!node || !graph || (count > 0 && !dependencies)) return cudaErrorInvalidValue;
    Graph::Places places;
    for (std::size_t i = 0; i < count; ++i) {
      if (!add_dependency(*graph, dependencies[i], places)) return cudaErrorInvalidValue;
    }
    Operation operation{cudaGraphNodeTypeEmpty, "empty", "", nullptr};
    if (const cudaError_t error = make(operation)) return error;
    const std::size_t place = graph->add(std::move(operation), std::move(places));
    return give(node, graph->nodes[place].handle);
  });
}

}  // namespace

cudaError_t create_graph(cudaGraph_t* handle, Graph graph) {
  return graphs().create(handle, std::move(graph));
}

Graph* find_graph(cudaGraph_t handle) { return graphs().find(handle); }

cudaError_t record_kernel(const cudaKernelNodeParams* kernel, Operation& operation) {
  if (!kernel) return cudaErrorInvalidValue;
  if (kernel->extra) unsupported("kernel arguments packed into `extra`");
  return record_operation(operation, [&](cudaStream_t stream) {
    return cudaLaunchKernel(kernel->func, kernel->gridDim, kernel->blockDim, kernel->kernelParams,
                            kernel->sharedMemBytes, stream);
  });
}

}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api_call([&] { return flags == 0 ? create_graph(graph, {}) : cudaErrorInvalidValue; });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t original) {
  return api_call([&] {
    const Graph* graph = find_graph(original);
    if (!graph) return cudaErrorInvalidValue;
    Graph copy;
    for (const Graph::Node& node : graph->nodes) copy.add(node.operation, node.dependencies);
    return create_graph(clone, std::move(copy));
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api_call(
      [&] { return find_graph(graph) ? graphs().destroy(graph) : cudaErrorInvalidValue; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* dependencies, size_t count,
                                   const cudaKernelNodeParams* kernel) {
  return add_node(node, graph, dependencies, count,
                  [&](Operation& operation) { return record_kernel(kernel, operation); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* dependencies, size_t count,
                                   const cudaMemcpy3DParms* copy) {
  return add_node(node, graph, dependencies, count, [&](Operation& operation) {
    return record_operation(operation,
                            [&](cudaStream_t stream) { return cudaMemcpy3DAsync(copy, stream); });
  });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* dependencies, size_t count, void* to,
                                     const void* from, size_t size, cudaMemcpyKind kind) {
  return add_node(node, graph, dependencies, count, [&](Operation& operation) {
    return record_operation(operation, [&](cudaStream_t stream) {
      return cudaMemcpyAsync(to, from, size, kind, stream);
    });
  });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* dependencies, size_t count,
                                   const cudaMemsetParams* fill) {
  return add_node(node, graph, dependencies, count, [&](Operation& operation) {
    if (!fill) return cudaErrorInvalidValue;
    return record_operation(operation,
                            [&](cudaStream_t stream) { return fill_elements(*fill, stream); });
  });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* dependencies, size_t count,
                                 const cudaHostNodeParams* call) {
  return add_node(node, graph, dependencies, count, [&](Operation& operation) {
    if (!call) return cudaErrorInvalidValue;
    return record_operation(operation, [&](cudaStream_t stream) {
      return cudaLaunchHostFunc(stream, call->fn, call->userData);
    });
  });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* dependencies, size_t count,
                                       cudaGraph_t child) {
  return add_node(node, graph, dependencies, count, [&](Operation& operation) {
    const Graph* found = find_graph(child);
    if (!found || found->has_cycle()) return cudaErrorInvalidValue;
    operation = operation_for(*found);
    return cudaSuccess;
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* dependencies, size_t count) {
  return add_node(node, graph, dependencies, count, [](Operation&) { return cudaSuccess; });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t handle,
                                         const cudaKernelNodeParams* kernel) {
  return api_call([&] {
    Graph::Node* node = find_node(handle);
    if (!node || node->operation.type != cudaGraphNodeTypeKernel) return cudaErrorInvalidValue;
    const DeviceScope on_its_device(node->operation.device);
    return record_kernel(kernel, node->operation);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t handle, cudaGraphNodeType* type) {
  return api_call([&] {
    const Graph::Node* node = find_node(handle);
    return node ? give(type, node->operation.type) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t handle, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                     size_t count) {
  return api_call([&] {
    Graph* graph = find_graph(handle);
    if (!graph || (count > 0 && (!from || !to))) return cudaErrorInvalidValue;
    for (size_t i = 0; i < count; ++i) {
      if (data && (data[i].from_port || data[i].to_port || data[i].type)) {
        unsupported("programmatic dependencies between kernels");
      }
      const auto place = graph->place_of(to[i]);
      if (!place || from[i] == to[i] ||
          !add_dependency(*graph, from[i], graph->nodes[*place].dependencies)) {
        return cudaErrorInvalidValue;
      }
    }
    return cudaSuccess;
  });
}
