#include "grader.hpp"

#include <numeric>

void solve(const float* in, float* out, size_t n, cudaStream_t stream);

namespace grader {
namespace {

size_t bytes_in_use(Trial& trial) {
  cudaMemPool_t pool = nullptr;
  trial.check(cudaDeviceGetDefaultMemPool(&pool, 0));
  std::uint64_t bytes = 0;
  trial.check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &bytes));
  return bytes;
}

void try_length(Trial& trial, size_t n) {
  // Small whole numbers add up exactly in any order.
  const auto values = random_integers<float>(n, n, -9, 9);
  const float* in = trial.input("in", values);
  float* out = trial.output<float>(
      "out", Expected(std::vector{std::accumulate(values.begin(), values.end(), 0.0)}));

  cudaStream_t stream = nullptr;
  trial.check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const size_t before = bytes_in_use(trial);
  // A host that waits for the stream also waits for what the caller had put in it.
  int* earlier = trial.scratch<int>("earlier", 1);
  bool has_waited = false;
  trial.rule("the partial sums are not kept in memory from a pool. Keep cudaMallocAsync.",
             [](const Activity& did) {
               return 4 * did.traffic_in(Activity::Allocation::pool).written >=
                      did.executed().global.written;
             });
  trial.run([&] {
    trial.check(cudaMemsetAsync(earlier, 0, sizeof(int), stream));
    solve(in, out, n, stream);
    has_waited = on_simulator() && !pending_write(earlier, sizeof(int));
  });
  trial.check(cudaStreamSynchronize(stream));
  const size_t after = bytes_in_use(trial);
  trial.check(cudaStreamDestroy(stream));
  trial.require(!has_waited, "The sum is right, but solve() makes the host wait for the stream.",
                "a Synchronize call, a copy to the host or a cudaFree. The stream's order is "
                "enough: queue each free behind the kernel that reads the memory.");
  trial.require(
      after <= before,
      format("The sum is right, but %zu bytes of the pool are still in use.", after - before),
      "scratch memory is never freed. Each cudaMallocAsync needs its cudaFreeAsync.");
}

}  // namespace

void set_exam(Exam& exam) { exam.add_lengths(20'011, try_length); }

}  // namespace grader
