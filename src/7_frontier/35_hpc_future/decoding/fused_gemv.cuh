// chain.cuh's GEMV, tuned, with the layer norm before it and the epilogue after it in one kernel.
// It takes its position from GPU memory, so one graph serves every token.
#pragma once

#include <cmath>

#include "../arithmetic.cuh"
#include "dependent_launch.cuh"
#include "epilogues.cuh"
#include "weights.cuh"

// `lanes` threads share a row of weights, and each holds `depth` chunks of it in registers.
template <int thread_count, int lane_count, int chunk_count>
struct RowTile {
  static constexpr int threads = thread_count, lanes = lane_count, depth = chunk_count;
  static constexpr int rows = threads / lanes;
};

// A product's input, as it lies in memory...
struct Stored {
  const half* values;

  template <int threads>
  __device__ const uint4* await(int /*width*/) const {
    wait_for_earlier_kernels();
    return chunks_of(values);
  }
};

// ...or after a layer norm, which every block repeats for itself: that costs less than a launch.
struct Normalised {
  const float* state;
  Norm norm;

  template <int threads>
  __device__ const uint4* await(int width) const {
    constexpr int each = ladder::gpt2::most_width / 4 / threads;
    __shared__ __align__(16) half2 out[ladder::gpt2::most_width / 2];
    __shared__ float2 warp_sums[threads / 32];
    float4 gain[each], bias[each], x[each];
    const auto load = [&](float4(&quads)[each], const float* from) {
#pragma unroll
      for (int i = 0; i < each; ++i) {
        const int quad = threadIdx.x + i * threads;
        quads[i] = float4{};
        if (quad < width / 4) quads[i] = reinterpret_cast<const float4*>(from)[quad];
      }
    };
    load(gain, norm.gain);
    load(bias, norm.bias);
    wait_for_earlier_kernels();
    load(x, state);

    // One pass is enough here, as a state's mean is small beside its spread.
    float sum = 0, squares = 0;
#pragma unroll
    for (const float4& quad : x) {
      sum += quad.x + quad.y + quad.z + quad.w;
      squares += quad.x * quad.x + quad.y * quad.y + quad.z * quad.z + quad.w * quad.w;
    }
    sum = sum_over_lanes(sum), squares = sum_over_lanes(squares);
    if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = make_float2(sum, squares);
    __syncthreads();
    sum = squares = 0;
#pragma unroll
    for (const float2 part : warp_sums) sum += part.x, squares += part.y;
    const float mean = __fdividef(sum, width);
    const float scale = rsqrtf(fmaxf(__fdividef(squares, width) - mean * mean, 0) + norm.epsilon);

#pragma unroll
    for (int i = 0; i < each; ++i) {
      const int quad = threadIdx.x + i * threads;
      if (quad >= width / 4) break;
      out[2 * quad] = __floats2half2_rn((x[i].x - mean) * scale * gain[i].x + bias[i].x,
                                        (x[i].y - mean) * scale * gain[i].y + bias[i].y);
      out[2 * quad + 1] = __floats2half2_rn((x[i].z - mean) * scale * gain[i].z + bias[i].z,
                                            (x[i].w - mean) * scale * gain[i].w + bias[i].w);
    }
    __syncthreads();
    return reinterpret_cast<const uint4*>(out);
  }
};

// Layer norm, product, bias and epilogue. The weights depend on no earlier kernel, so their loads
// all start first. __ldcs marks them as read once, which leaves L2 to the keys and values.
template <class Tile, class Input, class Epilogue>
__global__ void __launch_bounds__(Tile::threads)
    gemv_fused(Input input, Linear layer, int* position, Epilogue finish) {
  let_next_kernel_start();
  const int lane = threadIdx.x % Tile::lanes, chunks = layer.inputs / 8;
  const int column = blockIdx.x * Tile::rows + threadIdx.x / Tile::lanes;
  const int row = min(column, layer.outputs - 1);  // spare threads must still reach the barriers
  uint4 weights[Tile::depth], values[Tile::depth];
#pragma unroll
  for (int i = 0; i < Tile::depth; ++i) {
    const int chunk = lane + i * Tile::lanes;
    weights[i] = chunk < chunks ? __ldcs(layer.row(row) + chunk) : uint4{};
  }
  const float bias = layer.bias[row];
  const Place place{0, *position, column};  // only a token's last kernel changes the position

  const uint4* in = input.template await<Tile::threads>(layer.inputs);
#pragma unroll
  for (int i = 0; i < Tile::depth; ++i) {
    const int chunk = lane + i * Tile::lanes;
    values[i] = uint4{};
    if (chunk < chunks) values[i] = in[chunk];
  }
  float sum = 0;
#pragma unroll
  for (int i = 0; i < Tile::depth; ++i) sum += dot(Octet(weights[i]), Octet(values[i]));
  // Only a model wider than GPT-2 124M has chunks left.
  for (int chunk = lane + Tile::depth * Tile::lanes; chunk < chunks; chunk += Tile::lanes) {
    sum += dot(Octet(__ldcs(layer.row(row) + chunk)), Octet(in[chunk]));
  }
  sum = sum_over_lanes<Tile::lanes>(sum);
  if (lane == 0 && column < layer.outputs) finish(place, sum + bias);
}
