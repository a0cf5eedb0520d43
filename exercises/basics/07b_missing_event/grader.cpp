#include <algorithm>

#include "stream_capture.hpp"

void solve(const float* in, float* out, size_t n, float* buffer, size_t chunk, cudaStream_t uploads,
           cudaStream_t kernels, cudaStream_t downloads);

namespace grader {
namespace {

void check_overlap(Trial& trial, const GraphOrder& order, size_t chunks) {
  trial.require(order.kernels.size() >= chunks && order.copies.size() >= 2 * chunks,
                "The given streams do not get two copies and a kernel for each chunk.",
                "the work goes into other streams, or a kernel uses host memory directly.");
  size_t alone = 0;
  for (cudaGraphNode_t kernel : order.kernels) {
    alone += std::all_of(order.copies.begin(), order.copies.end(), [&](cudaGraphNode_t copy) {
      return order.is_before(copy, kernel) || order.is_before(kernel, copy);
    });
  }
  trial.require(alone <= 1,
                format("The race is gone, but so is the overlap: %zu of the %zu kernels can run "
                       "beside no copy, and the limit is 1.",
                       alone, order.kernels.size()),
                "an upload waits for the chunk just before it, so the stages take turns. It need "
                "wait only for the chunk that last used its piece: keep an event for each piece.");
}

void try_job(Trial& trial, size_t n, size_t chunk, bool as_graph) {
  const std::vector<float> values = random_reals(n, n, -9, 9);
  std::vector<float> halves = values;
  for (float& value : halves) value /= 2;

  const float* in = trial.input("in", values, {Memory::pinned});
  float* out = trial.output<float>("out", Expected(halves), {Memory::pinned});
  float* buffer = trial.scratch<float>("buffer", 3 * chunk);
  Streams streams(trial, 3);
  const auto call_solve = [&] {
    solve(in, out, n, buffer, chunk, streams[0], streams[1], streams[2]);
  };
  trial.run([&] {
    if (!as_graph) return call_solve();
    const GraphOrder order = streams.capture(
        call_solve,
        "a sync. It cures the race by stopping the CPU, which queues nothing more meanwhile. Let a "
        "stream do the waiting, with cudaStreamWaitEvent.");
    check_overlap(trial, order, (n + chunk - 1) / chunk);
    streams.launch_captured();
  });
}

}  // namespace

void set_exam(Exam& exam) {
  for (const auto& job : {std::pair{1, 1}, {11, 4}, {13, 4}, {4099, 257}}) {
    exam.add(format("n = %d, chunk = %d", job.first, job.second),
             [job](Trial& trial) { try_job(trial, job.first, job.second, /*as_graph=*/false); });
  }
  exam.add("n = 20011, chunk = 2000, checking the order of the work",
           [](Trial& trial) { try_job(trial, 20'011, 2000, /*as_graph=*/true); });
}

}  // namespace grader
