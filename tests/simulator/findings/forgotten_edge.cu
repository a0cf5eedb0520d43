// expect: race
// says: kernel `produce`, launched at
// says: No path of edges
// prints: cudaErrorInvalidValue
#include "../cases.cuh"

__global__ void produce(int* value) { *value = 1; }

__global__ void consume(int* value) { value[1] = *value; }

__global__ void consume_too_soon(int* value) {
  value[1] = *value;  // <- here
}

cudaError_t run(void (*consumer)(int*), int edges) {
  int* value;
  cudaMalloc(&value, 2 * sizeof(int));
  void* arguments[] = {&value};
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t first, second;
  cudaKernelNodeParams node{(void*)produce, 1, 1, 0, arguments, nullptr};
  cudaGraphAddKernelNode(&first, graph, nullptr, 0, &node);
  node.func = (void*)consumer;
  cudaGraphAddKernelNode(&second, graph, nullptr, 0, &node);
  const cudaGraphNode_t from[] = {first, second}, to[] = {second, first};
  cudaGraphAddDependencies(graph, from, to, nullptr, edges);

  cudaGraphExec_t executable;
  const cudaError_t error = cudaGraphInstantiate(&executable, graph);
  return error ? error : cudaGraphLaunch(executable, nullptr);
}

int main() {
  run(consume_too_soon, 0);
  run(consume, 1);
  puts(cudaGetErrorName(run(consume, 2)));  // a cycle
}
