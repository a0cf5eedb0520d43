// Operations, and which must wait for which.
#pragma once

#include <optional>
#include <vector>

#include "runtime/operation.h"

namespace cudasim {

struct Graph {
  using Places = std::vector<std::size_t>;  // in `nodes`

  struct Node {
    cudaGraphNode_t handle;
    Operation operation;
    Places dependencies;
  };

  std::vector<Node> nodes;  // in the order added, and so with rising handles

  // Returns the new node's place.
  std::size_t add(Operation operation, Places dependencies);
  std::optional<std::size_t> place_of(cudaGraphNode_t handle) const;

  // An order that respects every edge. It lacks some nodes if the edges form a cycle.
  Places running_order() const;
  bool has_cycle() const { return running_order().size() < nodes.size(); }
};

// The graph as it is now, to be run later.
Operation operation_for(const Graph& graph);

cudaError_t create_graph(cudaGraph_t* handle, Graph graph);

// Null if the handle was never created, or has been destroyed.
Graph* find_graph(cudaGraph_t handle);

// Checks the launch and copies its arguments, without running it.
cudaError_t record_kernel(const cudaKernelNodeParams* kernel, Operation& operation);

}  // namespace cudasim
