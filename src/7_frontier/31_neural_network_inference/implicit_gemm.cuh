// Part 2: implicit GEMM. With each pixel's window written out as a row, which is called im2col, a
// convolution is a matrix product:
//
//   out[pixel][channel] = sum over k of windows[pixel][k] * weights[channel][k]
//
// That matrix of windows is never stored. The loads fetch an octet of either matrix from where it
// really lies, or zeros from beyond an edge.
#pragma once

#include <mma.h>

#include <cstdint>

#include "../../6_special_topics/27_warp_matrix_tensor_cores/instructions.cuh"
#include "engine.cuh"
#include "layers.cuh"

// A row past the last pixel gets a window that lies wholly below the input.
__device__ inline Patch patch_or_nothing(const Convolution& layer, int pixel) {
  Patch patch(layer.window, min(pixel, layer.pixels - 1));
  if (pixel >= layer.pixels) patch.top = layer.window.in.height;
  return patch;
}

__device__ inline uint4 window_octet(const Convolution& layer, const Patch& patch, int octet) {
  const int pixel_octets = layer.by_pixel_octets.divisor;
  const int tap = layer.by_pixel_octets.quotient(octet);
  const int dy = layer.by_side.quotient(tap), dx = tap - dy * layer.window.side;
  const int at = patch.pixel(layer.window, dy, dx) * pixel_octets + octet - tap * pixel_octets;
  const bool exists = patch.covers(layer.window, dy, dx) && octet < layer.octets;
  return exists ? __ldg(reinterpret_cast<const uint4*>(layer.in) + at) : uint4{};
}

__device__ inline uint4 weight_octet(const Convolution& layer, int channel, int octet) {
  const bool exists = octet < layer.octets && channel < layer.window.out.channels;
  const int at = channel * layer.octets + octet;
  return exists ? __ldg(reinterpret_cast<const uint4*>(layer.weights) + at) : uint4{};
}

// The epilogue turns eight finished sums into outputs while they are still on the chip.
__device__ inline void store_octet(const Convolution& layer, int pixel, int channel,
                                   const float* sums) {
  if (pixel >= layer.pixels || channel >= layer.window.out.channels) return;
  const int at = (pixel * layer.window.out.channels + channel) / octet_size;
  Octet octet{};
  if (layer.residual) octet = reinterpret_cast<const Octet*>(layer.residual)[at];
  for (int c = 0; c < octet_size; ++c) {
    const float value = sums[c] + layer.bias[channel + c] + float(octet.values[c]);
    octet.values[c] = layer.relu ? fmaxf(value, 0) : value;
  }
  reinterpret_cast<Octet*>(layer.out)[at] = octet;
}

// Step 3: four warps in a square compute 32 pixels x 32 channels. They advance along k by a slice
// of four octets, of which each thread fetches one for each matrix.
__global__ void convolve_wmma(Convolution layer) {
  namespace wmma = nvcuda::wmma;
  constexpr int pitch = 5 * octet_size;  // in halves; the fifth octet is against bank conflicts
  __shared__ __align__(32) uint4 windows[32][5];
  __shared__ __align__(32) uint4 weights[32][5];
  __shared__ __align__(32) float sums[32][32];

  const int row = threadIdx.x / 4, octet = threadIdx.x % 4;
  const int first_pixel = blockIdx.x * 32, first_channel = blockIdx.y * 32;
  const int warp = threadIdx.x / warp_size, warp_row = warp / 2 * 16, warp_col = warp % 2 * 16;
  const Patch patch = patch_or_nothing(layer, first_pixel + row);

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  for (int slice = 0; slice < layer.octets; slice += 4) {
    windows[row][octet] = window_octet(layer, patch, slice + octet);
    weights[row][octet] = weight_octet(layer, first_channel + row, slice + octet);
    __syncthreads();
    for (int k = 0; k < 4; k += 2) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
      wmma::load_matrix_sync(a, reinterpret_cast<const half*>(&windows[warp_row][k]), pitch);
      wmma::load_matrix_sync(b, reinterpret_cast<const half*>(&weights[warp_col][k]), pitch);
      wmma::mma_sync(sum, a, b, sum);
    }
    __syncthreads();
  }
  wmma::store_matrix_sync(&sums[warp_row][warp_col], sum, 32, wmma::mem_row_major);
  __syncthreads();
  store_octet(layer, first_pixel + row, first_channel + octet * octet_size,
              &sums[row][octet * octet_size]);
}

inline dim3 tiles_of(const Convolution& layer, int pixels, int channels) {
  return dim3(ceil_div(layer.pixels, pixels), ceil_div(layer.window.out.channels, channels));
}

inline void launch_wmma(const Convolution& layer, int /*index*/, cudaStream_t stream) {
  convolve_wmma<<<tiles_of(layer, 32, 32), 4 * warp_size, 0, stream>>>(layer);
}

// ---- Split-K within a block: its warps share one tile, and divide k among them ------------------

// sums += a * transpose(b) over 16 of k, as in lesson 27. A lane gives four values from row
// lane / 4 of the upper half of a, of its lower half and of b.
__device__ inline void multiply_quads(float (&sums)[4], uint2 upper, uint2 lower, uint2 b) {
  const uint32_t a_pairs[] = {upper.x, lower.x, upper.y, lower.y}, b_pairs[] = {b.x, b.y};
  mma_16x8x16(sums, a_pairs, b_pairs);
}

// The instruction expects each lane to hold certain values of k, and ours holds eight neighbours
// instead. No matter: a and b are out of order in the same way, and a sum takes its terms in any
// order. So operands go from global memory straight to the Tensor Cores, with no shared tile.
__device__ inline void mma_16x8x32(float (&sums)[4], uint4 upper, uint4 lower, uint4 b) {
  multiply_quads(sums, {upper.x, upper.y}, {lower.x, lower.y}, {b.x, b.y});
  multiply_quads(sums, {upper.z, upper.w}, {lower.z, lower.w}, {b.z, b.w});
}

// Step 4: six warps all compute the same 16 pixels x 32 channels, each over its own turns of k. A
// turn is three slices, all asked for before the first is used, so that their latencies overlap.
__global__ void __launch_bounds__(6 * warp_size, 1) convolve_split(Convolution layer) {
  __shared__ __align__(16) float warp_sums[6][16][32 + 8];  // padded against bank conflicts
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  const int row = lane / 4, column = lane % 4;
  const int first_pixel = blockIdx.x * 16, first_channel = blockIdx.y * 32;
  const Patch upper_patch = patch_or_nothing(layer, first_pixel + row);
  const Patch lower_patch = patch_or_nothing(layer, first_pixel + 8 + row);

  float sums[4][4] = {};  // sums[j] is the lane's share of 16 pixels x channels 8j to 8j + 7
  for (int turn = warp * 12; turn < layer.octets; turn += 6 * 12) {
    uint4 upper[3], lower[3], weights[3][4];
#pragma unroll
    for (int slice = 0; slice < 3; ++slice) {
      const int octet = turn + 4 * slice + column;
      for (int j = 0; j < 4; ++j) {
        weights[slice][j] = weight_octet(layer, first_channel + 8 * j + row, octet);
      }
      upper[slice] = window_octet(layer, upper_patch, octet);
      lower[slice] = window_octet(layer, lower_patch, octet);
    }
#pragma unroll
    for (int slice = 0; slice < 3; ++slice) {
      for (int j = 0; j < 4; ++j)
        mma_16x8x32(sums[j], upper[slice], lower[slice], weights[slice][j]);
    }
  }

  // Of each 16 x 8 sums, a lane holds two neighbours in its row, and the two that are 8 rows below.
  for (int j = 0; j < 4; ++j) {
    const int channel = 8 * j + 2 * column;
    *reinterpret_cast<float2*>(&warp_sums[warp][row][channel]) = {sums[j][0], sums[j][1]};
    *reinterpret_cast<float2*>(&warp_sums[warp][8 + row][channel]) = {sums[j][2], sums[j][3]};
  }
  __syncthreads();

  if (threadIdx.x >= 16 * 4) return;  // the tile has 16 x 4 octets
  const int pixel = threadIdx.x / 4, channel = column * octet_size;
  float totals[octet_size] = {};
  for (int other = 0; other < 6; ++other) {
    const auto* part = reinterpret_cast<const float4*>(&warp_sums[other][pixel][channel]);
    const float4 low = part[0], high = part[1];
    const float terms[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    for (int c = 0; c < octet_size; ++c) totals[c] += terms[c];
  }
  store_octet(layer, first_pixel + pixel, first_channel + channel, totals);
}

inline void launch_split(const Convolution& layer, int /*index*/, cudaStream_t stream) {
  convolve_split<<<tiles_of(layer, 16, 32), 6 * warp_size, 0, stream>>>(layer);
}

inline void implicit_gemm_steps(ladder::Experiment& inference, Engine& engine) {
  inference.step("implicit GEMM, WMMA", [&] { engine.run(launch_wmma); });
  inference.step("split sums, mma.sync", [&] { engine.run(launch_split); });
}
