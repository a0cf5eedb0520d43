// Lesson 20's stream capture, for launches that never change.
#pragma once

#include "../../../common/owners.cuh"

class Recording {
 public:
  // The first call captures what `launches` puts into the stream. Every call launches that graph.
  template <class Launches>
  void play(cudaStream_t stream, const Launches& launches) {
    if (!executable_.get()) {
      ladder::Owner<cudaGraph_t, cudaGraphDestroy> graph;
      CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
      launches();
      CUDA_CHECK(cudaStreamEndCapture(stream, graph.receive()));
      CUDA_CHECK(cudaGraphInstantiate(executable_.receive(), graph, 0));
    }
    CUDA_CHECK(cudaGraphLaunch(executable_, stream));
  }

 private:
  ladder::Owner<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};
