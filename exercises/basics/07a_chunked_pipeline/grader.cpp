// Results do not show whether work could overlap. The last cases therefore capture the answer's
// work into a graph, whose edges show what waits for what.
#include "stream_capture.hpp"

void solve(const float* in, float* out, size_t n, float* buffer, size_t chunk,
           const cudaStream_t* streams, int stream_count);

namespace grader {
namespace {

struct Job {
  size_t n, chunk;
  int streams;
  std::string text() const {
    return format("n = %zu, chunk = %zu, stream_count = %d", n, chunk, streams);
  }
};

void check_order(Trial& trial, const GraphOrder& order) {
  trial.require(!order.kernels.empty() && !order.copies.empty(),
                "The given streams do not get both copies and kernels.",
                "the work goes into other streams, or the kernel reads host memory directly.");
  bool may_overlap = false;
  for (cudaGraphNode_t kernel : order.kernels) {
    size_t before = 0, after = 0;
    for (cudaGraphNode_t copy : order.copies) {
      before += order.is_before(copy, kernel);
      after += order.is_before(kernel, copy);
    }
    trial.require(before > 0 && after > 0,
                  before == 0 ? "A kernel waits for no upload." : "No download waits for a kernel.",
                  "a chunk's stages are in different streams, and nothing orders them.");
    may_overlap |= before + after < order.copies.size();
  }
  trial.require(may_overlap, "No copy can run at the same time as a kernel.",
                "all the work is in one stream, which runs it in order. Let the chunks take the "
                "streams in turn.");
}

void try_job(Trial& trial, Job job, bool as_graph) {
  const std::vector<float> values = random_reals(job.n, job.n, -9, 9);
  std::vector<float> squares = values;
  for (float& value : squares) value *= value;
  Expected expected(squares);
  expected.within({0, 1e-6}).mistake(values,
                                     "the values come back as they went: no kernel "
                                     "changes them between the upload and the download.");

  const size_t room = job.streams * job.chunk;
  const float* in = trial.input("in", values, {Memory::pinned});
  float* out = trial.output<float>("out", expected, {Memory::pinned});
  float* buffer = trial.scratch<float>("buffer", room);
  Streams streams(trial, job.streams);
  const auto call_solve = [&] {
    solve(in, out, job.n, buffer, job.chunk, streams.data(), job.streams);
  };
  if (!as_graph) {
    trial.run(call_solve);
    return;
  }

  const std::vector<float> before = trial.download(buffer, room);
  trial.run([&] {
    check_order(
        trial, streams.capture(call_solve,
                               "a launch without its stream as the fourth argument, a copy without "
                               "a stream, or a sync. Each of these holds up the other chunks."));
    streams.launch_captured();
  });
  trial.require(trial.download(buffer, room) != before, "`buffer` is never used.",
                "the answer works in memory of its own.");
}

}  // namespace

void set_exam(Exam& exam) {
  for (const Job job : {Job{1, 1, 1},
                        {2, 1, 2},
                        {3, 8, 2},
                        {12, 4, 3},
                        {13, 4, 2},
                        {1000, 300, 1},
                        {4099, 257, 4},
                        {100'003, 9001, 3}}) {
    exam.add(job.text(), [job](Trial& trial) { try_job(trial, job, /*as_graph=*/false); });
  }
  for (const Job job : {Job{1000, 150, 3}, {20'011, 2000, 4}}) {
    exam.add(job.text() + ", checking the order of the work",
             [job](Trial& trial) { try_job(trial, job, /*as_graph=*/true); });
  }
}

}  // namespace grader
