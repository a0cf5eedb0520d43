// Linked into a lesson with --wrap, this leaves out the waits and events that come from one line.
// MUTATION_SKIP lists that line's return addresses. Without it, every address seen is printed.
#include <cuda_runtime.h>
#include <execinfo.h>
#include <link.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

bool is_skipped() {
  const char* chosen = std::getenv("MUTATION_SKIP");
  constexpr int deepest_wrapper = 8;
  void* frames[deepest_wrapper];
  const int depth = backtrace(frames, deepest_wrapper);
  for (int i = 0; i < depth; ++i) {
    const auto in_file = reinterpret_cast<std::uintptr_t>(frames[i]) - _r_debug.r_map->l_addr;
    const std::string word = '<' + std::to_string(in_file) + '>';
    if (!chosen) std::printf("return address %s\n", word.c_str());
    if (chosen && std::string(chosen).find(word) != std::string::npos) return true;
  }
  return false;
}

}  // namespace

extern "C" {

decltype(cudaDeviceSynchronize) __real_cudaDeviceSynchronize;
cudaError_t __wrap_cudaDeviceSynchronize() {
  return is_skipped() ? cudaSuccess : __real_cudaDeviceSynchronize();
}

decltype(cudaStreamSynchronize) __real_cudaStreamSynchronize;
cudaError_t __wrap_cudaStreamSynchronize(cudaStream_t stream) {
  return is_skipped() ? cudaSuccess : __real_cudaStreamSynchronize(stream);
}

decltype(cudaEventSynchronize) __real_cudaEventSynchronize;
cudaError_t __wrap_cudaEventSynchronize(cudaEvent_t event) {
  return is_skipped() ? cudaSuccess : __real_cudaEventSynchronize(event);
}

decltype(cudaEventRecord) __real_cudaEventRecord;
cudaError_t __wrap_cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return is_skipped() ? cudaSuccess : __real_cudaEventRecord(event, stream);
}

decltype(cudaStreamWaitEvent) __real_cudaStreamWaitEvent;
cudaError_t __wrap_cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return is_skipped() ? cudaSuccess : __real_cudaStreamWaitEvent(stream, event, flags);
}

// The node stays, and loses its last edge.
decltype(cudaGraphAddKernelNode) __real_cudaGraphAddKernelNode;
cudaError_t __wrap_cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                          const cudaGraphNode_t* earlier, size_t count,
                                          const cudaKernelNodeParams* kernel) {
  if (count > 0 && is_skipped()) --count;
  return __real_cudaGraphAddKernelNode(node, graph, earlier, count, kernel);
}
}
