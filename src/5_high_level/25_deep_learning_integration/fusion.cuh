// Part 1: what 16 bits can hold, and three small layers in one kernel.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "../../common/lesson.cuh"
#include "references.cuh"
#include "rows.cuh"

// ---- Where each format gives out ----------------------------------------------------------------

// Powers of two, found by trying.
struct Limits {
  int overflows_at, ignores_one_at, smallest;
};

template <class T>
__global__ void find_limits(Limits* limits) {
  const auto stored = [](float value) { return widen(narrow<T>(value)); };
  Limits found{};
  for (float x = 1; !isinf(x); x = stored(2 * x)) ++found.overflows_at;
  for (float x = 1; stored(x + 1) != x; x *= 2) ++found.ignores_one_at;
  for (float x = 1; stored(x / 2) != 0; x /= 2) --found.smallest;
  *limits = found;
}

template <class T>
void check_limits(ladder::Lesson& lesson, const char* name, int exponent_bits, int fraction_bits) {
  ladder::DeviceBuffer<Limits> limits(1);
  find_limits<T><<<1, 1>>>(limits.data());
  ladder::finish_kernels();
  const Limits found = limits.download()[0];

  const int range = 1 << (exponent_bits - 1);
  lesson.check(ladder::format("%s: inf from 2^%-3d  x + 1 == x at 2^%-2d  smallest 2^%-4d", name,
                              found.overflows_at, found.ignores_one_at, found.smallest),
               found.overflows_at == range && found.ignores_one_at == fraction_bits + 1 &&
                   found.smallest == 2 - range - fraction_bits);
}

// ---- Fusion: out = gelu(in + bias) + residual ---------------------------------------------------

__device__ float gelu(float x) { return 0.5f * x * (1 + erff(x * 0.70710678f)); }

// Step 1: a kernel for each operation, as a framework runs them. The matrix travels seven times.
__global__ void add_bias(const __half* in, const __half* bias, __half* out, int cols) {
  for (int i = threadIdx.x; i < cols; i += blockDim.x) {
    row_of_block(out, cols)[i] = __hadd(row_of_block(in, cols)[i], bias[i]);
  }
}

__global__ void apply_gelu(__half* matrix, int cols) {
  __half* row = row_of_block(matrix, cols);
  for (int i = threadIdx.x; i < cols; i += blockDim.x) row[i] = narrow<__half>(gelu(widen(row[i])));
}

__global__ void add_residual(__half* matrix, const __half* residual, int cols) {
  __half* row = row_of_block(matrix, cols);
  for (int i = threadIdx.x; i < cols; i += blockDim.x) {
    row[i] = __hadd(row[i], row_of_block(residual, cols)[i]);
  }
}

// Steps 2 and 4: the values in between stay in a register, so the matrix travels three times. An
// access moves n values.
template <int n>
__global__ void fused(const __half* in, const __half* bias, const __half* residual, __half* out,
                      int cols) {
  for (int index = threadIdx.x; index < cols / n; index += blockDim.x) {
    Chunk<__half, n> chunk = load_chunk<n>(row_of_block(in, cols), index);
    const Chunk<__half, n> biases = load_chunk<n>(bias, index);
    const Chunk<__half, n> residuals = load_chunk<n>(row_of_block(residual, cols), index);
    for (int i = 0; i < n; ++i) {
      const float activation = gelu(widen(chunk.values[i]) + widen(biases.values[i]));
      chunk.values[i] = narrow<__half>(activation + widen(residuals.values[i]));
    }
    store_chunk(row_of_block(out, cols), index, chunk);
  }
}

// Step 3: a __half2 is two values in one register, which one instruction loads, adds or stores.
__global__ void fused_half2(const __half2* in, const __half2* bias, const __half2* residual,
                            __half2* out, int pairs) {
  for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
    const float2 biased = __half22float2(__hadd2(row_of_block(in, pairs)[i], bias[i]));
    const __half2 activation = __floats2half2_rn(gelu(biased.x), gelu(biased.y));
    row_of_block(out, pairs)[i] = __hadd2(activation, row_of_block(residual, pairs)[i]);
  }
}

void require_chunks(int cols, int chunk_length) {
  if (cols % chunk_length == 0) return;
  throw ladder::Unavailable(ladder::format("needs a width that is a multiple of %d", chunk_length));
}

void compare_fusions(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const int rows = shape.side(0), cols = shape.side(1);
  const auto values = random_activations<__half>(shape.count(), /*seed=*/1, /*limit=*/2);
  const auto biases = ladder::random_reals<__half>(cols, /*seed=*/2);
  const auto residuals = random_activations<__half>(shape.count(), /*seed=*/3, /*limit=*/1);
  std::vector<float> expected(shape.count());
  for (size_t row = 0, i = 0; row < shape.sides[0]; ++row) {
    for (int col = 0; col < cols; ++col, ++i) {
      const double x = to_double(values[i]) + to_double(biases[col]);
      expected[i] = x * (1 + std::erf(x * M_SQRT1_2)) / 2 + to_double(residuals[i]);
    }
  }
  ladder::DeviceBuffer<__half> in(values), bias(biases), residual(residuals), out(values.size());

  // Step 1 rounds to FP16 three times. Below 4, that costs up to 2^-10 each time.
  auto fusion = lesson.experiment("bias_gelu_residual", shape.text() + " f16",
                                  ladder::Work::bytes(3 * in.bytes()),
                                  ladder::expect(out, expected, {/*absolute=*/4 * 0x1p-10}));
  fusion.step("three kernels", [&] {
    add_bias<<<rows, row_threads>>>(in.data(), bias.data(), out.data(), cols);
    apply_gelu<<<rows, row_threads>>>(out.data(), cols);
    add_residual<<<rows, row_threads>>>(out.data(), residual.data(), cols);
  });
  fusion.step("fused", [&] {
    fused<1><<<rows, row_threads>>>(in.data(), bias.data(), residual.data(), out.data(), cols);
  });
  fusion.step("fused, half2", [&] {
    require_chunks(cols, 2);
    const auto pairs = [](__half* data) { return reinterpret_cast<__half2*>(data); };
    fused_half2<<<rows, row_threads>>>(pairs(in.data()), pairs(bias.data()), pairs(residual.data()),
                                       pairs(out.data()), cols / 2);
  });
  fusion.step("fused, 16 bytes an access", [&] {
    require_chunks(cols, 8);
    fused<8><<<rows, row_threads>>>(in.data(), bias.data(), residual.data(), out.data(), cols);
  });
}

void run_fusion(ladder::Lesson& lesson, const ladder::Shape& shape) {
  lesson.section("Number formats", [&] {
    check_limits<__half>(lesson, "FP16", /*exponent_bits=*/5, /*fraction_bits=*/10);
    check_limits<__nv_bfloat16>(lesson, "BF16", 8, 7);
    check_limits<float>(lesson, "FP32", 8, 23);
  });

  compare_fusions(lesson, shape);
  lesson.check_shapes(compare_fusions, {{1, 1}, {3, 257}, {5, 514}, {2, 2056}});
}
