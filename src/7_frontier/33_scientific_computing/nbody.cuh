// Part 3: all-pairs gravity, with every pull computed. Each body is a source that pulls on all the
// others, its targets:
//
//   acceleration of i = sum over j of  mass_j * d / (|d|^2 + softening^2)^1.5,  d = from i to j
//
// Softening keeps a near miss finite, and makes a body's pull on itself zero with no branch.
#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "../../common/lesson.cuh"
#include "bodies.cuh"

namespace gravity {

using ladder::ceil_div;

// A pull takes 12 instructions besides its root: three here, three to soften, and six to add it.
__device__ inline float3 from_to(float4 target, float4 source) {
  return {source.x - target.x, source.y - target.y, source.z - target.z};
}

__device__ inline float softened(float3 d, float softening_squared) {
  return softening_squared + d.x * d.x + d.y * d.y + d.z * d.z;
}

__device__ inline void add_pull(float3& sum, float3 d, float mass, float inverse_distance) {
  const float strength = mass * inverse_distance * (inverse_distance * inverse_distance);
  sum = {sum.x + strength * d.x, sum.y + strength * d.y, sum.z + strength * d.z};
}

// Step 1: a thread for each body, reading all the others from global memory.
__global__ void accelerate_naive(const float4* bodies, float3* accelerations, int n,
                                 float softening_squared) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= n) return;
  const float4 target = bodies[i];
  float3 sum{};
  for (int j = 0; j < n; ++j) {
    const float4 source = bodies[j];
    const float3 d = from_to(target, source);
    add_pull(sum, d, source.w, 1 / sqrtf(softened(d, softening_squared)));
  }
  accelerations[i] = sum;
}

// Step 2: sources pass through a shared tile. A thread past the last body stays, to help fill it.
__global__ void accelerate_tiled(const float4* bodies, float3* accelerations, int n,
                                 float softening_squared) {
  __shared__ float4 tile[256];
  const int slot = threadIdx.x, i = blockIdx.x * 256 + slot;
  const float4 target = bodies[min(i, n - 1)];
  float3 sum{};
  for (int start = 0; start < n; start += 256) {
    const int count = min(256, n - start);
    if (slot < count) tile[slot] = bodies[start + slot];
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < count; ++j) {
      const float4 source = tile[j];  // all lanes read one address: a broadcast
      const float3 d = from_to(target, source);
      add_pull(sum, d, source.w, 1 / sqrtf(softened(d, softening_squared)));
    }
    __syncthreads();
  }
  if (i < n) accelerations[i] = sum;
}

// Step 3: the special function unit takes 1 / sqrt(x) in one instruction, if not to the last bit.
__global__ void accelerate_rsqrt(const float4* bodies, float3* accelerations, int n,
                                 float softening_squared) {
  __shared__ float4 tile[256];
  const int slot = threadIdx.x, i = blockIdx.x * 256 + slot;
  const float4 target = bodies[min(i, n - 1)];
  float3 sum{};
  for (int start = 0; start < n; start += 256) {
    const int count = min(256, n - start);
    if (slot < count) tile[slot] = bodies[start + slot];
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < count; ++j) {
      const float4 source = tile[j];
      const float3 d = from_to(target, source);
      add_pull(sum, d, source.w, rsqrtf(softened(d, softening_squared)));
    }
    __syncthreads();
  }
  if (i < n) accelerations[i] = sum;
}

// Step 4: register tiling. Each source that a thread reads pulls on four targets.
__global__ void __launch_bounds__(256)
    accelerate_four(const float4* bodies, float3* accelerations, int n, float softening_squared) {
  __shared__ float4 tile[256];
  const int slot = threadIdx.x, first_target = blockIdx.x * 4 * 256 + slot;
  float4 targets[4];
  float3 sums[4] = {};
  for (int t = 0; t < 4; ++t) targets[t] = bodies[min(first_target + t * 256, n - 1)];

  for (int start = 0; start < n; start += 256) {
    const int count = min(256, n - start);
    if (slot < count) tile[slot] = bodies[start + slot];
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < count; ++j) {
      const float4 source = tile[j];
      for (int t = 0; t < 4; ++t) {
        const float3 d = from_to(targets[t], source);
        add_pull(sums[t], d, source.w, rsqrtf(softened(d, softening_squared)));
      }
    }
    __syncthreads();
  }

  for (int t = 0; t < 4; ++t) {
    if (const int i = first_target + t * 256; i < n) accelerations[i] = sums[t];
  }
}

__device__ inline void add_atomically(float3& total, float3 sum) {
  atomicAdd(&total.x, sum.x);
  atomicAdd(&total.y, sum.y);
  atomicAdd(&total.z, sum.z);
}

// Step 5: blocks along grid.y take a slice of the sources each, and add to a cleared total.
__global__ void __launch_bounds__(256)
    accelerate_sliced(const float4* bodies, float3* accelerations, int n, float softening_squared) {
  __shared__ float4 tile[256];
  const int slot = threadIdx.x, first_target = blockIdx.x * 4 * 256 + slot;
  float4 targets[4];
  float3 sums[4] = {};
  for (int t = 0; t < 4; ++t) targets[t] = bodies[min(first_target + t * 256, n - 1)];

  const int slice = (n - 1) / gridDim.y + 1;
  const int begin = blockIdx.y * slice, end = min(begin + slice, n);
  for (int start = begin; start < end; start += 256) {
    const int count = min(256, end - start);
    if (slot < count) tile[slot] = bodies[start + slot];
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < count; ++j) {
      const float4 source = tile[j];
      for (int t = 0; t < 4; ++t) {
        const float3 d = from_to(targets[t], source);
        add_pull(sums[t], d, source.w, rsqrtf(softened(d, softening_squared)));
      }
    }
    __syncthreads();
  }

  for (int t = 0; t < 4; ++t) {
    if (const int i = first_target + t * 256; i < n) add_atomically(accelerations[i], sums[t]);
  }
}

// rsqrtf spends three more instructions in case x is a denormal. Softening keeps x far from those,
// so .ftz, flush to zero, may drop them (PTX is lesson 26).
__device__ inline float bare_rsqrt(float x) {
  float root = 0;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
  return root;
}

// Step 6: the same with that root.
__global__ void __launch_bounds__(256)
    accelerate_bare(const float4* bodies, float3* accelerations, int n, float softening_squared) {
  __shared__ float4 tile[256];
  const int slot = threadIdx.x, first_target = blockIdx.x * 4 * 256 + slot;
  float4 targets[4];
  float3 sums[4] = {};
  for (int t = 0; t < 4; ++t) targets[t] = bodies[min(first_target + t * 256, n - 1)];

  const int slice = (n - 1) / gridDim.y + 1;
  const int begin = blockIdx.y * slice, end = min(begin + slice, n);
  for (int start = begin; start < end; start += 256) {
    const int count = min(256, end - start);
    if (slot < count) tile[slot] = bodies[start + slot];
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < count; ++j) {
      const float4 source = tile[j];
      for (int t = 0; t < 4; ++t) {
        const float3 d = from_to(targets[t], source);
        add_pull(sums[t], d, source.w, bare_rsqrt(softened(d, softening_squared)));
      }
    }
    __syncthreads();
  }

  for (int t = 0; t < 4; ++t) {
    if (const int i = first_target + t * 256; i < n) add_atomically(accelerations[i], sums[t]);
  }
}

// Stretch all lengths by k = 1 / sqrt(mass), and d / |d|^3 gains a factor of 1 / k^2, which is the
// mass. The price is that masses must be positive, and that a position is rounded once more.
__device__ inline float4 stretched(float4 source) {
  const float k = 1 / sqrtf(source.w);
  return {k * source.x, k * source.y, k * source.z, k};
}

// Stretching the target is free: each subtraction becomes a multiply-add.
__device__ inline void add_stretched_pull(float3& sum, float4 target, float4 source,
                                          float softening_squared) {
  const float k = source.w, floor = softening_squared * k * k;  // the same for all targets
  const float3 d{fmaf(-k, target.x, source.x), fmaf(-k, target.y, source.y),
                 fmaf(-k, target.z, source.z)};
  const float inverse = bare_rsqrt(fmaf(d.z, d.z, fmaf(d.y, d.y, fmaf(d.x, d.x, floor))));
  const float strength = inverse * inverse * inverse;
  sum = {sum.x + strength * d.x, sum.y + strength * d.y, sum.z + strength * d.z};
}

// Step 7: the tile holds stretched sources, so a pull needs no multiplication by the mass.
__global__ void __launch_bounds__(256)
    accelerate_stretched(const float4* bodies, float3* accelerations, int n,
                         float softening_squared) {
  __shared__ float4 tile[256];
  const int slot = threadIdx.x, first_target = blockIdx.x * 4 * 256 + slot;
  float4 targets[4];
  float3 sums[4] = {};
  for (int t = 0; t < 4; ++t) targets[t] = bodies[min(first_target + t * 256, n - 1)];

  const int slice = (n - 1) / gridDim.y + 1;
  const int begin = blockIdx.y * slice, end = min(begin + slice, n);
  for (int start = begin; start < end; start += 256) {
    const int count = min(256, end - start);
    if (slot < count) tile[slot] = stretched(bodies[start + slot]);
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < count; ++j) {
      const float4 source = tile[j];
      for (int t = 0; t < 4; ++t)
        add_stretched_pull(sums[t], targets[t], source, softening_squared);
    }
    __syncthreads();
  }

  for (int t = 0; t < 4; ++t) {
    if (const int i = first_target + t * 256; i < n) add_atomically(accelerations[i], sums[t]);
  }
}

using Kernel = void (*)(const float4*, float3*, int, float);

// Steps 1 to 4.
inline void launch(Kernel kernel, int targets_per_thread, const Field& field) {
  const int blocks = ceil_div(field.n, targets_per_thread * 256);
  kernel<<<blocks, 256>>>(field.bodies, field.accelerations, field.n, field.softening_squared);
}

// Steps 5 to 7. The fewest slices that make the blocks a multiple of the multiprocessors, so that
// none of those idles while others finish one block more.
inline void launch_evenly(Kernel kernel, int multiprocessors, const Field& field) {
  const int blocks = ceil_div(field.n, 4 * 256);
  const dim3 grid(blocks, multiprocessors / std::gcd(blocks, multiprocessors));
  CUDA_CHECK(cudaMemsetAsync(field.accelerations, 0, field.n * sizeof(float3)));
  kernel<<<grid, 256>>>(field.bodies, field.accelerations, field.n, field.softening_squared);
}

// ---- The experiment -----------------------------------------------------------------------------

constexpr double flops_per_pair = 20;  // by convention, for each of the n^2 ordered pairs
constexpr int fma_chains = 8;

// Lesson 12's ceiling: nothing but independent multiply-adds.
__global__ void fma_only(float* out, float multiplier, float addend, int rounds) {
  float values[fma_chains];
  for (int chain = 0; chain < fma_chains; ++chain) values[chain] = threadIdx.x + chain;
#pragma unroll 64
  for (int round = 0; round < rounds; ++round) {
    for (float& value : values) value = value * multiplier + addend;
  }
  float sum = 0;
  for (const float value : values) sum += value;
  out[blockIdx.x * 256 + threadIdx.x] = sum;
}

// The same flops as bare multiply-adds, on a grid that divides evenly.
inline void fma_baseline(ladder::Experiment& experiment, int n, int multiprocessors) {
  const int blocks = multiprocessors * ceil_div(n, 32 * multiprocessors);
  ladder::DeviceBuffer<float> out(size_t{256} * blocks);
  const int rounds = std::lround(flops_per_pair / 2 * n * n / (out.size() * fma_chains));

  // With both operands 1 a chain counts its own operations.
  std::vector<float> expected(out.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    const size_t sum = fma_chains * (i % 256 + rounds) + fma_chains * (fma_chains - 1) / 2;
    expected[i] = sum;
  }
  experiment.baseline(
      "pure FMA, the same flop count", [&] { fma_only<<<blocks, 256>>>(out.data(), 1, 1, rounds); },
      ladder::expect(out, expected));
}

inline void compare_pulls(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const int n = shape.side(0), multiprocessors = lesson.gpu().multiprocessors();
  RandomBodies bodies(n);
  const Field field = bodies.field();

  auto nbody = lesson.experiment("nbody", shape.text() + " bodies f32, 20 flops a pair",
                                 ladder::Work::flops(flops_per_pair * n * n), bodies.check());
  fma_baseline(nbody, n, multiprocessors);
  nbody.step("naive", [&] { launch(accelerate_naive, 1, field); });
  nbody.step("shared tile", [&] { launch(accelerate_tiled, 1, field); });
  nbody.step("rsqrtf", [&] { launch(accelerate_rsqrt, 1, field); });
  nbody.step("several bodies a thread", [&] { launch(accelerate_four, 4, field); });
  nbody.step("even grid", [&] { launch_evenly(accelerate_sliced, multiprocessors, field); });
  nbody.step("bare reciprocal root",
             [&] { launch_evenly(accelerate_bare, multiprocessors, field); });
  nbody.step("mass folded into lengths",
             [&] { launch_evenly(accelerate_stretched, multiprocessors, field); });
}

inline void run_nbody(ladder::Lesson& lesson) {
  compare_pulls(lesson, body_count(lesson));
  lesson.check_shapes(compare_pulls, {{1}, {3}, {257}, {1025}});
}

}  // namespace gravity
