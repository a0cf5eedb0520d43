// Lesson 04: Vector addition
//
// c[i] = a[i] + b[i] moves twelve bytes for each addition, so memory sets its speed.
// Can it move them as fast as a plain copy does?
//
// Build: nvcc 04_vector_add.cu -o vector_add

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "04_vector_add/measure.cuh"  // proving and timing: read it after this file
#include "04_vector_add/size.cuh"

unsigned blocks_for(size_t n, size_t per_block) {
  return static_cast<unsigned>((n + per_block - 1) / per_block);
}

// The cast comes first: blockIdx.x * blockDim.x alone is a 32-bit product, and can wrap.
__device__ size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

// Step 1: a thread for each element. Threads run in warps of 32, and a warp's 32 neighbouring
// floats are fetched together: the access is coalesced.
__global__ void add_basic(const float* a, const float* b, float* c, size_t n) {
  const size_t i = thread_index();
  if (i < n) c[i] = a[i] + b[i];
}

// Vectors is just the three pointers and n.
void launch_basic(Vectors v) { add_basic<<<blocks_for(v.n, 256), 256>>>(v.a, v.b, v.c, v.n); }

// Step 2, a step back: the same work, but each thread of a warp is in another 32nd of the array.
__global__ void add_scattered(const float* a, const float* b, float* c, size_t n) {
  const size_t part_length = (n + 31) / 32, part = thread_index() % 32, place = thread_index() / 32;
  const size_t i = part * part_length + place;
  if (place < part_length && i < n) c[i] = a[i] + b[i];
}

void launch_scattered(Vectors v) {
  add_scattered<<<blocks_for(v.n, 256), 256>>>(v.a, v.b, v.c, v.n);
}

// Step 3: the whole grid strides along the array, so a grid of any size is right.
__global__ void add_grid_stride(const float* a, const float* b, float* c, size_t n) {
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t i = thread_index(); i < n; i += stride) c[i] = a[i] + b[i];
}

Step grid_stride(unsigned grid, unsigned block) {
  return {std::to_string(grid) + " blocks of " + std::to_string(block),
          [=](Vectors v) { add_grid_stride<<<grid, block>>>(v.a, v.b, v.c, v.n); }};
}

// Step 4: __ldg loads through the read-only cache, which is safe if no thread writes that data.
__global__ void add_read_only(const float* a, const float* b, float* c, size_t n) {
  const size_t i = thread_index();
  if (i < n) c[i] = __ldg(a + i) + __ldg(b + i);
}

void launch_read_only(Vectors v) {
  add_read_only<<<blocks_for(v.n, 256), 256>>>(v.a, v.b, v.c, v.n);
}

// Step 5: a thread asks for all its inputs before it stores a sum, so it waits for memory once, not
// four times. Its elements are a block apart, which keeps each access coalesced.
// `#pragma unroll` writes a loop out in full, so that x and y can live in registers.
__global__ void add_unrolled(const float* a, const float* b, float* c, size_t n) {
  const size_t first = size_t{blockIdx.x} * blockDim.x * 4 + threadIdx.x;
  float x[4], y[4];
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const size_t i = first + k * blockDim.x;
    x[k] = i < n ? a[i] : 0;
    y[k] = i < n ? b[i] : 0;
  }
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const size_t i = first + k * blockDim.x;
    if (i < n) c[i] = x[k] + y[k];
  }
}

void launch_unrolled(Vectors v) {
  add_unrolled<<<blocks_for(v.n, 4 * 256), 256>>>(v.a, v.b, v.c, v.n);
}

// Step 6: one instruction moves four floats, but only at an address that is a multiple of 16. The
// `head` floats before the first such address, and the tail after the last float4, go one by one.
__global__ void add_float4(const float* a, const float* b, float* c, size_t n, size_t head) {
  const size_t i = thread_index(), quads = (n - head) / 4, tail = head + 4 * quads;
  if (i < quads) {
    const float4 x = reinterpret_cast<const float4*>(a + head)[i];
    const float4 y = reinterpret_cast<const float4*>(b + head)[i];
    reinterpret_cast<float4*>(c + head)[i] =
        make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
  }
  if (i < head) c[i] = a[i] + b[i];
  if (tail + i < n) c[tail + i] = a[tail + i] + b[tail + i];
}

size_t floats_to_boundary(const float* address) {
  return (16 - reinterpret_cast<uintptr_t>(address) % 16) % 16 / sizeof(float);
}

void launch_float4(Vectors v) {
  const size_t head = floats_to_boundary(v.c);
  if (floats_to_boundary(v.a) == head && floats_to_boundary(v.b) == head) {
    add_float4<<<blocks_for(v.n, 4 * 256), 256>>>(v.a, v.b, v.c, v.n, std::min(head, v.n));
  } else {
    launch_basic(v);  // no head can align all three
  }
}

int main(int argc, char** argv) {
  const size_t asked = size_asked_for(argc, argv);

  // The first call that needs the GPU sets CUDA up. Freeing null is such a call, and does no more.
  const double start_up_ms = host_ms([] { CUDA_CHECK(cudaFree(nullptr)); });
  cudaDeviceProp gpu;
  CUDA_CHECK(cudaGetDeviceProperties(&gpu, /*device=*/0));
  const unsigned multiprocessors = gpu.multiProcessorCount;

  const size_t n = choose_size(asked, gpu);
  const bool timed = device_keeps_time();
  std::printf("%zu floats on %s\n", n, gpu.name);
  if (timed) {
    std::printf("starting CUDA took %.0f ms\n", start_up_ms);
    const bool cached = 2 * n * sizeof(float) < 1.5 * gpu.l2CacheSize;
    if (cached) std::printf("cached: the data fits in L2, so these are not memory's rates\n");
  } else {
    std::printf("this device keeps no time: results are verified only\n");
  }

  const std::vector<Step> steps{{"basic", launch_basic},
                                {"scattered", launch_scattered},
                                {"grid-stride", grid_stride(32 * multiprocessors, 256).launch},
                                {"__ldg", launch_read_only},
                                {"unrolled", launch_unrolled},
                                {"float4", launch_float4}};
  // The grid-stride kernel again, from far too few threads to one for each element.
  const std::vector<Step> configurations{
      grid_stride(multiprocessors, 32),      grid_stride(multiprocessors, 256),
      grid_stride(8 * multiprocessors, 256), grid_stride(blocks_for(n, 32), 32),
      grid_stride(blocks_for(n, 256), 256),  grid_stride(blocks_for(n, 1024), 1024)};

  Problem problem(n);
  time_whole_job(steps[0], problem, timed);
  compare_with_copy("Steps", steps, problem, timed);
  compare_with_copy("Launch configurations", configurations, problem, timed);
  prove_awkward_cases(steps);
  return 0;
}
