#include "graph_order.hpp"

#include <algorithm>

cudaGraph_t solve(int* values, int* squares, int* mirrored, int* totals, int n);

namespace grader {
namespace {

constexpr int frames = 3;

void require_graph(Trial& trial, cudaGraph_t graph) {
  if (graph) return;
  const cudaError_t error = cudaGetLastError();
  trial.require(error != cudaSuccess, "solve() returns no graph.",
                "cudaStreamEndCapture is not called, or its graph is not returned.");
  trial.require(
      false, format("solve() returns no graph, and the last error is %s.", cudaGetErrorName(error)),
      error == cudaErrorStreamCaptureUnjoined
          ? "a fork is never joined. The first stream must wait for an event recorded after the "
            "other's last kernel."
          : "a rule of capture is broken. Begin and end it in one stream of your own, bring in the "
            "other by an event, launch nothing in the default stream, and do not sync.");
}

// Counts indirect waits too, so a redundant edge makes no difference.
void require_diamond(Trial& trial, cudaGraph_t graph) {
  const GraphOrder order(trial, graph);
  const std::vector<cudaGraphNode_t>& kernels = order.kernels;
  trial.require(kernels.size() == 4,
                format("The graph has %zu kernels, but should have 4.", kernels.size()),
                "a launch is missing or repeated, or its stream is not part of the capture. A "
                "stream becomes part of it by waiting for a captured event.");
  std::vector<int> waits;
  for (cudaGraphNode_t kernel : kernels) {
    waits.push_back(std::count_if(kernels.begin(), kernels.end(), [&](cudaGraphNode_t other) {
      return order.is_before(other, kernel);
    }));
  }
  std::sort(waits.begin(), waits.end());
  const char* cause = "`tally` does not wait for both branches. Join them before it is launched.";
  if (waits[1] == 0) cause = "the fork comes too early. Record its event after `advance`.";
  if (waits == std::vector{0, 1, 2, 3}) {
    cause =
        "the graph is a chain. The branches need a stream each, and the fork's event must be "
        "recorded before either is launched.";
  }
  trial.require(
      waits == std::vector{0, 1, 1, 3},
      format(
          "The kernels wait for %d, %d, %d and %d others, but a diamond's wait for 0, 1, 1 and 3.",
          waits[0], waits[1], waits[2], waits[3]),
      cause);
}

void launch_frames(Trial& trial, cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  trial.check(cudaGraphInstantiate(&executable, graph, 0));
  for (int frame = 0; frame < frames; ++frame) trial.check(cudaGraphLaunch(executable, nullptr));
  cudaDeviceSynchronize();  // run() reports a fault
  cudaGraphExecDestroy(executable);
}

void try_length(Trial& trial, int n) {
  const std::vector<int> first_values = random_integers(n, 1, -99, 99);
  const std::vector<int> first_totals = random_integers(n, 2, -99, 99);
  std::vector<int> last_values = first_values, last_totals = first_totals;
  for (int frame = 0; frame < frames; ++frame) {
    for (int& value : last_values) ++value;
    for (int i = 0; i < n; ++i)
      last_totals[i] += last_values[i] * last_values[i] - last_values[n - 1 - i];
  }
  std::vector<int> one_too_far = last_values;
  for (int& value : one_too_far) ++value;

  int* values = trial.in_out(
      "values", first_values,
      Expected(last_values)
          .mistake(one_too_far, "solve() runs a frame itself. It should only describe one."));
  int* squares = trial.scratch<int>("squares", n);
  int* mirrored = trial.scratch<int>("mirrored", n);
  int* totals = trial.in_out("totals", first_totals, Expected(last_totals));
  trial.rule(
      "the graph's kernels were not captured. Make the graph by capture.", [](const Activity& did) {
        return std::all_of(did.launches.begin(), did.launches.end(),
                           [](const Activity::Launch& launch) { return launch.is_captured; });
      });
  trial.run([&] {
    cudaGraph_t graph = solve(values, squares, mirrored, totals, n);
    require_graph(trial, graph);
    require_diamond(trial, graph);
    launch_frames(trial, graph);
    cudaGraphDestroy(graph);
  });
}

}  // namespace

void set_exam(Exam& exam) { exam.add_lengths(4099, try_length); }

}  // namespace grader
