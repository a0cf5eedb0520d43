// Part 4: constant memory, which a warp's lanes can read together. Here it holds polynomials.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "../../common/lesson.cuh"
#include "reduction.cuh"

constexpr int polynomials = warp_size;
constexpr int terms = 16;

// Term t of polynomial p is at [t * polynomials + p], highest power first.
__constant__ float constant_table[terms * polynomials];

// Each run of 2^run_bits values uses the next polynomial. With runs of 32, a warp's lanes all read
// one coefficient; with runs of 1, they all read different ones.
__device__ inline void evaluate(const float* table, const float* in, float* out, int n,
                                int run_bits) {
  const int i = blockIdx.x * block_threads + threadIdx.x;
  if (i >= n) return;
  const int polynomial = (i >> run_bits) % polynomials;
  const float x = in[i];
  float y = 0;
  for (int term = 0; term < terms; ++term) y = y * x + table[term * polynomials + polynomial];
  out[i] = y;
}

__global__ void evaluate_global(const float* table, const float* in, float* out, int n,
                                int run_bits) {
  evaluate(table, in, out, n, run_bits);
}

// The constant cache serves one address at a time, to every lane that wants it.
__global__ void evaluate_constant(const float* in, float* out, int n, int run_bits) {
  evaluate(constant_table, in, out, n, run_bits);
}

// Adds up the powers from the lowest, where the kernels use Horner's rule.
inline std::vector<float> evaluate_on_cpu(const std::vector<float>& table,
                                          const std::vector<float>& in, int run_bits) {
  std::vector<float> out(in.size());
  for (size_t i = 0; i < in.size(); ++i) {
    double y = 0, power = 1;
    for (int term = terms - 1; term >= 0; --term, power *= in[i]) {
      y += power * table[term * polynomials + (i >> run_bits) % polynomials];
    }
    out[i] = static_cast<float>(y);
  }
  return out;
}

inline void compare_table_reads(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const int n = shape.side(0);
  const std::vector<float> table = ladder::random_reals(terms * polynomials, /*seed=*/1);
  const std::vector<float> values = ladder::random_reals(n, /*seed=*/2);
  ladder::DeviceBuffer<float> global_table(table), in(values), out(n);
  CUDA_CHECK(cudaMemcpyToSymbol(constant_table, table.data(), sizeof(constant_table)));

  const unsigned blocks = ladder::ceil_div(n, block_threads);
  const auto compare = [&](const char* name, int run_bits) {
    const std::vector<float> expected = evaluate_on_cpu(table, values, run_bits);
    auto reads =
        lesson.experiment(name, shape.text() + " f32", ladder::Work::bytes(2 * in.bytes()),
                          ladder::expect(out, expected, ladder::sum_tolerance(terms, terms)));
    reads.step("global memory", [&] {
      evaluate_global<<<blocks, block_threads>>>(global_table.data(), in.data(), out.data(), n,
                                                 run_bits);
    });
    return reads.step("constant memory", [&] {
      evaluate_constant<<<blocks, block_threads>>>(in.data(), out.data(), n, run_bits);
    });
  };
  const auto broadcast = compare("table_broadcast", /*run_bits=*/5);
  const auto divergent = compare("table_divergent", /*run_bits=*/0);
  if (broadcast && divergent) {
    lesson.print(ladder::format("  divergent constant reads took %.1f times as long as broadcasts",
                                divergent->median_ms / broadcast->median_ms));
  }
}

constexpr size_t most_table_values = 1 << 24;  // a larger --size would show nothing new

inline void run_constant(ladder::Lesson& lesson, const ladder::Shape& shape) {
  compare_table_reads(lesson, {std::min(shape.count(), most_table_values)});
  lesson.check_shapes(compare_table_reads, {{1}, {257}});
}
