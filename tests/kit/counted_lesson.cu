// A lesson whose steps' counts can be worked out by hand. counted_lesson.sh holds them.

#include <vector>

#include "../../src/common/lesson.cuh"

constexpr int warps = 8, count = 32 * warps;

__global__ void copy_in_order(const int* in, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
}

// Each lane has a sector to itself.
__global__ void copy_strided(const int* in, int* out) {
  const int i = threadIdx.x * warps + blockIdx.x;
  out[i] = in[i];
}

// Lanes 16 apart share a bank.
__global__ void copy_through_even_banks(const int* in, int* out) {
  __shared__ int staged[64];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  staged[2 * threadIdx.x] = in[i];
  __syncthreads();
  out[i] = staged[2 * threadIdx.x];
}

__global__ void copy_by_atomics(const int* in, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicExch(&out[i], in[i]);
}

void run_lesson(ladder::Lesson& lesson) {
  const std::vector<int> values = ladder::random_integers(count, /*seed=*/1, -99, 99);
  ladder::DeviceBuffer<int> in(values), between(count), out(count);
  auto copy = lesson.experiment("copy", "values", ladder::Work::bytes(2 * in.bytes()),
                                ladder::expect(out, values));
  ladder::copy_baseline(copy, in);
  copy.step("in order", [&] { copy_in_order<<<warps, 32>>>(in.data(), out.data()); });
  copy.step("half warps", [&] { copy_in_order<<<2 * warps, 16>>>(in.data(), out.data()); });
  copy.step("strided", [&] { copy_strided<<<warps, 32>>>(in.data(), out.data()); });
  copy.step("even banks", [&] { copy_through_even_banks<<<warps, 32>>>(in.data(), out.data()); });
  copy.step("atomics", [&] { copy_by_atomics<<<warps, 32>>>(in.data(), out.data()); });
  copy.step("two hops", [&] {
    copy_in_order<<<warps, 32>>>(in.data(), between.data());
    copy_in_order<<<warps, 32>>>(between.data(), out.data());
  });
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the number of values", {count}, {count}, {count}};
  return ladder::run({__FILE__, sizes}, argc, argv, run_lesson);
}
