// Executable graphs. Each is a copy of the graph that it was made from, with the same node handles.
#include "runtime/api_call.h"
#include "runtime/capture.h"
#include "runtime/graph.h"
#include "runtime/handle_table.h"
#include "runtime/streams.h"

namespace cudasim {
namespace {

auto& executables() { return machine().part<HandleTable<cudaGraphExec_t, Graph>>(); }

// Nodes pair up in the order in which they were added.
cudaGraphExecUpdateResultInfo compare_shapes(const Graph& before, const Graph& after) {
  if (before.nodes.size() != after.nodes.size()) {
    return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  }
  for (std::size_t place = 0; place < after.nodes.size(); ++place) {
    const Graph::Node &old_node = before.nodes[place], &new_node = after.nodes[place];
    if (old_node.dependencies != new_node.dependencies) {
      return {cudaGraphExecUpdateErrorTopologyChanged, new_node.handle, nullptr};
    }
    if (old_node.operation.type != new_node.operation.type) {
      return {cudaGraphExecUpdateErrorNodeTypeChanged, new_node.handle, nullptr};
    }
  }
  return {cudaGraphExecUpdateSuccess, nullptr, nullptr};
}

}  // namespace
}  // namespace cudasim

using namespace cudasim;

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t handle,
                                 unsigned long long flags) {
  return api_call([&] {
    if (flags != 0) unsupported("flags for cudaGraphInstantiate");
    const Graph* graph = find_graph(handle);
    if (!graph || graph->has_cycle()) return cudaErrorInvalidValue;
    return executables().create(executable, *graph);
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return api_call([&] {
    return executables().find(executable) ? check_stream(stream) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return api_call([&] {
    const Graph* graph = executables().find(executable);
    if (!graph) return cudaErrorInvalidValue;
    if (is_capturing(stream)) unsupported("launching a graph into a capturing stream");
    return submit(stream, operation_for(*graph));
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t handle,
                                cudaGraphExecUpdateResultInfo* info) {
  return api_call([&] {
    Graph* target = executables().find(executable);
    const Graph* source = find_graph(handle);
    if (!target || !source || !info) return cudaErrorInvalidValue;
    *info = compare_shapes(*target, *source);
    if (info->result != cudaGraphExecUpdateSuccess) return cudaErrorGraphExecUpdateFailure;
    for (size_t place = 0; place < target->nodes.size(); ++place) {
      target->nodes[place].operation = source->nodes[place].operation;
    }
    return cudaSuccess;
  });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* kernel) {
  return api_call([&] {
    Graph* graph = executables().find(executable);
    const auto place = graph ? graph->place_of(node) : std::nullopt;
    if (!place) return cudaErrorInvalidValue;
    Operation& operation = graph->nodes[*place].operation;
    if (operation.type != cudaGraphNodeTypeKernel) return cudaErrorInvalidValue;
    const DeviceScope on_its_device(operation.device);
    return record_kernel(kernel, operation);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return api_call([&] {
    return executables().find(executable) ? executables().destroy(executable)
                                          : cudaErrorInvalidValue;
  });
}
