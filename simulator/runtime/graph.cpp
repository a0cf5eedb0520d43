#include "runtime/graph.h"

#include <algorithm>
#include <queue>

#include "machine/system.h"

namespace cudasim {

std::size_t Graph::add(Operation operation, Places dependencies) {
  static Address next_handle = 0x100;
  nodes.push_back({reinterpret_cast<cudaGraphNode_t>(next_handle++), std::move(operation),
                   std::move(dependencies)});
  return nodes.size() - 1;
}

std::optional<std::size_t> Graph::place_of(cudaGraphNode_t handle) const {
  const auto node = std::partition_point(nodes.begin(), nodes.end(), [=](const Node& earlier) {
    return address_of(earlier.handle) < address_of(handle);
  });
  if (node == nodes.end() || node->handle != handle) return std::nullopt;
  return node - nodes.begin();
}

// Of the nodes that may run, the one added first goes first.
Graph::Places Graph::running_order() const {
  std::vector<Places> dependents(nodes.size());
  std::vector<std::size_t> still_awaited(nodes.size());
  std::priority_queue<std::size_t, Places, std::greater<>> ready;
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    for (const std::size_t before : nodes[place].dependencies) dependents[before].push_back(place);
    still_awaited[place] = nodes[place].dependencies.size();
    if (still_awaited[place] == 0) ready.push(place);
  }

  Places order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::size_t after : dependents[order.back()]) {
      if (--still_awaited[after] == 0) ready.push(after);
    }
  }
  return order;
}

Operation operation_for(const Graph& graph) {
  Operation operation{cudaGraphNodeTypeGraph, "graph", "", nullptr};
  operation.graph = std::make_shared<Graph>(graph);
  return operation;
}

}  // namespace cudasim
