#include <algorithm>

#include "stream_capture.hpp"

void solve(float (*read_sample)(size_t), float* samples, float* out, size_t n, float* staging,
           size_t chunk, cudaStream_t stream);

namespace grader {
namespace {

float sample_at(size_t i) { return float(i * 7919 % 2003) - 1001.5f; }

// As each chunk is read, it sees whether an earlier one may still be on its way.
struct Sensor {
  const float* samples;
  size_t chunk;
  std::set<size_t> overlapped_chunks;
} sensor;

float read_sample(size_t i) {
  const size_t first = i - i % sensor.chunk;
  if (first > 0 && i == first + sensor.chunk / 2 &&
      pending_write(sensor.samples, first * sizeof(float))) {
    sensor.overlapped_chunks.insert(first);
  }
  return sample_at(i);
}

void try_job(Trial& trial, size_t n, size_t chunk) {
  std::vector<float> values(n), squares(n);
  for (size_t i = 0; i < n; ++i) {
    values[i] = sample_at(i);
    squares[i] = values[i] * values[i];
  }

  float* samples = trial.scratch<float>("samples", n);
  float* out = trial.output<float>("out", Expected(squares).within({0, 1e-6}));
  float* staging = trial.scratch<float>("staging", 2 * chunk, {Memory::pinned});
  const Streams streams(trial, 1);
  sensor = {samples, chunk, {}};
  trial.rule(
      "no copy is on its way while over a quarter of the chunks are read. A wait for the device, "
      "the "
      "stream or the latest copy also waits for the other piece, so reading and sending take "
      "turns. Wait only for the copy that last read this piece.",
      [=](const Activity&) { return 4 * sensor.overlapped_chunks.size() >= 3 * (n / chunk); });
  trial.run([&] { solve(read_sample, samples, out, n, staging, chunk, streams[0]); });

  trial.require(trial.download(samples, n) == values, "`samples` does not hold the samples.");
  const std::vector<float> left = trial.download(staging, 2 * chunk);
  trial.require(std::count(left.begin(), left.end(), values.back()) > 0,
                "The samples do not pass through `staging`.",
                "they are sent from other memory. A copy from pageable memory has no such race, "
                "but only because the CPU waits while the driver stages it.");
}

}  // namespace

void set_exam(Exam& exam) {
  for (const auto& job : {std::pair{1, 1}, {7, 4}, {9, 4}, {1000, 300}, {20'011, 1500}}) {
    exam.add(format("n = %d, chunk = %d", job.first, job.second),
             [job](Trial& trial) { try_job(trial, job.first, job.second); });
  }
}

}  // namespace grader
