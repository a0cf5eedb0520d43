// Part 1: the four calls of WMMA on one tile, and what half precision costs in accuracy.
#pragma once

#include <cuda_fp16.h>
#include <mma.h>

#include <cmath>
#include <cstddef>
#include <vector>

#include "../../common/lesson.cuh"
#include "instructions.cuh"
#include "problem.cuh"

#if LADDER_TENSOR_CORES
namespace wmma = nvcuda::wmma;
#endif

// One warp computes c = a * transpose(b), with a and b of 16 x k. A fragment is a 16 x 16 matrix
// spread over the registers of all 32 lanes, so all of them must make every call.
template <class Sum>
__global__ void multiply_one_tile(const half* a, const half* b, Sum* c, int k) {
#if LADDER_TENSOR_CORES
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a_fragment;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b_fragment;
  wmma::fragment<wmma::accumulator, 16, 16, 16, Sum> sums;
  wmma::fill_fragment(sums, static_cast<Sum>(0.0f));
  for (int i = 0; i < k; i += 16) {
    wmma::load_matrix_sync(a_fragment, a + i, /*elements between rows=*/k);
    wmma::load_matrix_sync(b_fragment, b + i, k);
    wmma::mma_sync(sums, a_fragment, b_fragment, sums);
  }
  wmma::store_matrix_sync(c, sums, 16, wmma::mem_row_major);
#endif
}

// The same tile on the ordinary cores, all in f32.
__global__ void multiply_in_f32(const float* a, const float* b, float* c, int k) {
  const int row = threadIdx.x / 16, col = threadIdx.x % 16;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[col * k + i];
  c[threadIdx.x] = sum;
}

constexpr int tile_elements = 16 * 16;

template <class T>
std::vector<double> tile_on_cpu(const std::vector<T>& a, const std::vector<T>& b, int k) {
  std::vector<double> c(tile_elements);
  for (int element = 0; element < tile_elements; ++element) {
    for (int i = 0; i < k; ++i) {
      c[element] +=
          ladder::to_double(a[element / 16 * k + i]) * ladder::to_double(b[element % 16 * k + i]);
    }
  }
  return c;
}

template <class Sum, class In>
std::vector<Sum> tile_on_gpu(void (*kernel)(const In*, const In*, Sum*, int), int threads,
                             const std::vector<In>& a, const std::vector<In>& b, int k) {
  const ladder::DeviceBuffer<In> device_a(a), device_b(b);
  ladder::DeviceBuffer<Sum> c(std::vector<Sum>(tile_elements, static_cast<Sum>(NAN)));
  kernel<<<1, threads>>>(device_a.data(), device_b.data(), c.data(), k);
  ladder::finish_kernels();
  return c.download();
}

// The length of the error over the length of the answer.
template <class T>
double relative_error(const std::vector<T>& values, const std::vector<double>& exact) {
  double error = 0, length = 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    error += std::pow(ladder::to_double(values[i]) - exact[i], 2);
    length += std::pow(exact[i], 2);
  }
  return std::sqrt(error / length);
}

void measure_rounding(ladder::Lesson& lesson, int k) {
  const std::vector<float> a = ladder::random_reals(16 * k, /*seed=*/3);
  const std::vector<float> b = ladder::random_reals(16 * k, /*seed=*/4);
  const std::vector<half> a_half(a.begin(), a.end()), b_half(b.begin(), b.end());
  const std::vector<double> exact = tile_on_cpu(a, b, k);

  const std::vector<float> all_f32 = tile_on_gpu(multiply_in_f32, tile_elements, a, b, k);
  const std::vector<float> f32_sums = tile_on_gpu(multiply_one_tile<float>, 32, a_half, b_half, k);
  const std::vector<half> f16_sums = tile_on_gpu(multiply_one_tile<half>, 32, a_half, b_half, k);
  const auto report = [&](const char* types, const auto& values, const ladder::Verdict& verdict) {
    lesson.check(ladder::format("k = %-5d %-21s %.1e", k, types, relative_error(values, exact)),
                 verdict);
  };

  report("f32 inputs, f32 sums", all_f32,
         ladder::compare(all_f32, exact, ladder::sum_tolerance(k)));
  // Given the inputs as they were rounded, f32 sums are nearly exact. f16 sums keep rounding.
  const std::vector<double> of_halves = tile_on_cpu(a_half, b_half, k);
  report("f16 inputs, f32 sums", f32_sums,
         ladder::compare(f32_sums, of_halves, {tensor_sum_error(k)}));
  constexpr double half_epsilon = 0x1p-10;
  report("f16 inputs, f16 sums", f16_sums,
         ladder::compare(f16_sums, of_halves, {half_epsilon * k / 2}));
}

void run_fragments(ladder::Lesson& lesson) {
  lesson.section("One 16 x 16 tile: relative error against f32 inputs summed in double", [&] {
    for (const int k : {16, 256, lesson.quick() ? 1024 : 4096}) measure_rounding(lesson, k);
  });
}
