// Results do not show whether work in streams could overlap. Captured into a graph, it does.
#pragma once

#include "graph_order.hpp"

namespace grader {

// The streams that a case lends to solve(). They are ordinary ones, so work in the default stream
// spoils a capture, as a sync does.
class Streams {
 public:
  Streams(Trial& trial, int count) : trial_(trial) {
    for (int i = 0; i < count; ++i) trial.check(cudaStreamCreate(&streams_.emplace_back()));
  }
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;
  ~Streams() {
    if (executable_) cudaGraphExecDestroy(executable_);
    if (graph_) cudaGraphDestroy(graph_);
    if (event_) cudaEventDestroy(event_);
    for (cudaStream_t stream : streams_) cudaStreamDestroy(stream);
  }

  const cudaStream_t* data() const { return streams_.data(); }
  cudaStream_t operator[](size_t i) const { return streams_[i]; }

  // Records what solve() queues, without running it. `likely_cause` is for one that does more.
  GraphOrder capture(const std::function<void()>& call_solve, const std::string& likely_cause) {
    trial_.check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
    cudaStream_t origin = streams_.front();
    trial_.check(cudaStreamBeginCapture(origin, cudaStreamCaptureModeRelaxed));
    for (cudaStream_t stream : streams_) make_wait(stream, origin);
    call_solve();
    for (cudaStream_t stream : streams_) make_wait(origin, stream);
    const bool only_queued = cudaStreamEndCapture(origin, &graph_) == cudaSuccess;
    if (!only_queued) cudaGetLastError();
    trial_.require(only_queued, "solve() waits for the GPU, or puts work in the default stream.",
                   likely_cause);
    return {trial_, graph_};
  }

  void launch_captured() {
    trial_.check(cudaGraphInstantiateWithFlags(&executable_, graph_, 0));
    trial_.check(cudaGraphLaunch(executable_, streams_.front()));
  }

 private:
  void make_wait(cudaStream_t waiter, cudaStream_t awaited) {
    if (waiter == awaited) return;
    cudaEventRecord(event_, awaited);
    cudaStreamWaitEvent(waiter, event_, 0);
  }

  Trial& trial_;
  std::vector<cudaStream_t> streams_;
  cudaEvent_t event_ = nullptr;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace grader
