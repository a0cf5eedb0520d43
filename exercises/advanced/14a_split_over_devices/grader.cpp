#include "grader.hpp"

#include <algorithm>
#include <cstdlib>

void solve(const int* in, int* out, size_t n, int* const* buffers, int devices);

namespace grader {
namespace {

constexpr int simulated_devices = 3;

// The simulator starts before main(), when the answer's kernels are registered.
__attribute__((constructor(101))) void ask_for_devices() {
  setenv("CUDASIM_DEVICES", std::to_string(simulated_devices).c_str(), /*overwrite=*/1);
}

// A value's neighbour counts only if `slab_of` puts both in the same slab.
std::vector<int> sums_on_cpu(const std::vector<int>& in,
                             const std::function<size_t(size_t)>& slab_of) {
  std::vector<int> out = in;
  for (size_t i = 1; i < in.size(); ++i) {
    if (slab_of(i - 1) != slab_of(i)) continue;
    out[i - 1] += in[i];
    out[i] += in[i - 1];
  }
  return out;
}

void try_split(Trial& trial, size_t n, int most_devices) {
  int devices = 0;
  trial.check(cudaGetDeviceCount(&devices));
  devices = std::min(devices, most_devices);
  const size_t share = (n + devices - 1) / devices, room = 2 * (share + 2);

  const std::vector<int> values = random_integers(n, n, -1000, 1000);
  Expected expected(sums_on_cpu(values, [](size_t) { return 0; }));
  const char* no_halo = "the sums are wrong where two slabs meet. Each slab needs a halo.";
  expected.mistake(sums_on_cpu(values, [&](size_t i) { return i / share; }), no_halo);
  expected.mistake(sums_on_cpu(values, [&](size_t i) { return ((i + 1) * devices - 1) / n; }),
                   no_halo);
  const int* in = trial.input("in", values, {Memory::pinned});
  int* out = trial.output<int>("out", expected, {Memory::pinned});

  std::vector<int*> buffers(devices);
  std::vector<std::vector<int>> unused(devices);
  for (int device = 0; device < devices; ++device) {
    trial.check(cudaSetDevice(device));
    buffers[device] = trial.scratch<int>(format("buffers[%d]", device).c_str(), room);
    unused[device] = trial.download(buffers[device], room);
  }
  trial.check(cudaSetDevice(0));
  std::optional<std::string> late_write;
  trial.run([&] {
    solve(in, out, n, buffers.data(), devices);
    late_write = pending_write(out, n * sizeof(int));
    for (int device = 0; device < devices; ++device) {
      cudaSetDevice(device);
      cudaDeviceSynchronize();
    }
  });
  trial.require(!late_write,
                "solve() returns before `out` is ready: " + late_write.value_or("") +
                    ", and nothing waits for that.",
                "a missing sync. cudaDeviceSynchronize waits for the current device only, so call "
                "it for each device once all the work is queued.");

  if (n < 1000) return;  // a short array may leave a device with nothing to do
  for (int device = 0; device < devices; ++device) {
    trial.require(trial.download(buffers[device], room) != unused[device],
                  format("The result is right, but buffers[%d] is never used.", device),
                  "a device gets no slab, or the answer works in memory of its own.");
  }
}

}  // namespace

void set_exam(Exam& exam) {
  for (const size_t n : {1, 2, 3, 4, 10, 257, 1025, 4099, 30'011}) {
    for (int devices = 1; devices <= simulated_devices; ++devices) {
      exam.add(format("n = %zu, devices %s %d", n, on_simulator() ? "=" : "<=", devices),
               [=](Trial& trial) { try_split(trial, n, devices); });
    }
  }
}

}  // namespace grader
