// What waits for what in a CUDA graph, for the exercises that are about order.
#pragma once

#include <set>
#include <utility>
#include <vector>

#include "grader.hpp"

namespace grader {

class GraphOrder {
 public:
  GraphOrder(Trial& trial, cudaGraph_t graph) {
    size_t count = 0;
    trial.check(cudaGraphGetNodes(graph, nullptr, &count));
    std::vector<cudaGraphNode_t> nodes(count);
    if (count > 0) trial.check(cudaGraphGetNodes(graph, nodes.data(), &count));
    for (cudaGraphNode_t node : nodes) {
      cudaGraphNodeType type{};
      trial.check(cudaGraphNodeGetType(node, &type));
      if (type == cudaGraphNodeTypeKernel) kernels.push_back(node);
      if (type == cudaGraphNodeTypeMemcpy) copies.push_back(node);
    }

    trial.check(get_edges(graph, nullptr, nullptr, &count));
    std::vector<cudaGraphNode_t> from(count), to(count);
    if (count > 0) trial.check(get_edges(graph, from.data(), to.data(), &count));
    for (size_t i = 0; i < count; ++i) edges_.emplace_back(from[i], to[i]);
  }

  // Whether `later` waits for `earlier`, directly or not.
  bool is_before(cudaGraphNode_t earlier, cudaGraphNode_t later) const {
    std::set<cudaGraphNode_t> reached;
    for (std::vector to_visit{earlier}; !to_visit.empty();) {
      cudaGraphNode_t node = to_visit.back();
      to_visit.pop_back();
      for (const auto& [from, to] : edges_) {
        if (from == node && reached.insert(to).second) to_visit.push_back(to);
      }
    }
    return reached.count(later) > 0;
  }

  std::vector<cudaGraphNode_t> kernels, copies;

 private:
  static cudaError_t get_edges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                               size_t* count) {
#if CUDART_VERSION >= 13000
    return cudaGraphGetEdges(graph, from, to, nullptr, count);
#else
    return cudaGraphGetEdges(graph, from, to, count);
#endif
  }

  std::vector<std::pair<cudaGraphNode_t, cudaGraphNode_t>> edges_;
};

}  // namespace grader
