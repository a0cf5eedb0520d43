// Three ways to compute a convolution. All read halves and add in float.
#pragma once

#include <mma.h>

#include <cstdint>

#include "../../6_special_topics/27_warp_matrix_tensor_cores/instructions.cuh"
#include "layers.cuh"

// n / divisor by one multiplication, where a division takes some twenty instructions. It is exact
// while n * divisor is below 2^31. __umulhi gives the upper 32 bits of a product.
struct Divider {
  explicit Divider(int divisor) : divisor(divisor), reciprocal((1u << 31) / divisor + 1) {}
  __device__ int quotient(int n) const { return __umulhi(2 * n, reciprocal); }

  int divisor;
  unsigned reciprocal;
};

// out = relu(window * weights + bias + residual). The last three parts are optional.
struct Convolution {
  Window window;
  int pixels;  // of the output, in the whole batch
  int octets;  // the length of one sum, in octets
  Divider by_pixel_octets, by_side;
  const half *in, *weights, *residual;
  const float* bias;
  bool relu;
  half* out;
};

// ---- Direct: a thread for each output -----------------------------------------------------------

__global__ void convolve_direct(Convolution layer) {
  const Window& window = layer.window;
  const int i = thread_index(), channel = i % window.out.channels;
  if (i >= layer.pixels * window.out.channels) return;
  const Patch patch(window, i / window.out.channels);
  const int pixel_octets = window.in.channels / octet_size;
  const auto* in = reinterpret_cast<const Octet*>(layer.in);
  const auto* filter =
      reinterpret_cast<const Octet*>(layer.weights) + size_t(channel) * layer.octets;

  float sum = layer.bias ? layer.bias[channel] : 0;
  for (int dy = 0; dy < window.side; ++dy) {
    for (int dx = 0; dx < window.side; ++dx) {
      if (!patch.covers(window, dy, dx)) continue;
      const Octet* values = in + patch.pixel(window, dy, dx) * pixel_octets;
      const Octet* weights = filter + (dy * window.side + dx) * pixel_octets;
      for (int octet = 0; octet < pixel_octets; ++octet) {
        const Octet value = values[octet], weight = weights[octet];
        for (int c = 0; c < octet_size; ++c)
          sum += float(value.values[c]) * float(weight.values[c]);
      }
    }
  }
  if (layer.residual) sum += float(layer.residual[i]);
  layer.out[i] = layer.relu ? fmaxf(sum, 0) : sum;
}

// ---- Implicit GEMM ------------------------------------------------------------------------------
//
// With each pixel's window written out as a row, a convolution is a matrix product:
//   out[pixel][channel] = sum over k of windows[pixel][k] * weights[channel][k]
// That matrix of windows is never stored. These functions fetch an octet of either matrix from
// where it really lies, or zeros from beyond an edge.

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

// Turns eight finished sums into outputs while they are still on the chip.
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

// Both kernels advance along k by 32 halves at a time: four lanes fetch an octet each of one row.
constexpr int slice_octets = 4;
constexpr int wmma_tile = 32;  // four warps in a square, with 16 x 16 outputs each

__global__ void convolve_wmma(Convolution layer) {
  namespace wmma = nvcuda::wmma;
  constexpr int row_octets = slice_octets + 1, pitch = row_octets * octet_size;  // padded
  __shared__ __align__(32) uint4 windows[wmma_tile][row_octets];
  __shared__ __align__(32) uint4 weights[wmma_tile][row_octets];
  __shared__ __align__(32) float sums[wmma_tile][wmma_tile];

  const int row = threadIdx.x / slice_octets, octet = threadIdx.x % slice_octets;
  const int first_pixel = blockIdx.x * wmma_tile, first_channel = blockIdx.y * wmma_tile;
  const int warp = threadIdx.x / warp_size, warp_row = warp / 2 * 16, warp_col = warp % 2 * 16;
  const Patch patch = patch_or_nothing(layer, first_pixel + row);

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  for (int slice = 0; slice < layer.octets; slice += slice_octets) {
    windows[row][octet] = window_octet(layer, patch, slice + octet);
    weights[row][octet] = weight_octet(layer, first_channel + row, slice + octet);
    __syncthreads();
    for (int k = 0; k < slice_octets; k += 2) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
      wmma::load_matrix_sync(a, reinterpret_cast<const half*>(&windows[warp_row][k]), pitch);
      wmma::load_matrix_sync(b, reinterpret_cast<const half*>(&weights[warp_col][k]), pitch);
      wmma::mma_sync(sum, a, b, sum);
    }
    __syncthreads();
  }
  wmma::store_matrix_sync(&sums[warp_row][warp_col], sum, wmma_tile, wmma::mem_row_major);
  __syncthreads();
  store_octet(layer, first_pixel + row, first_channel + octet * octet_size,
              &sums[row][octet * octet_size]);
}

// ---- Split sums: the warps of a block share one tile and divide k among them --------------------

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

constexpr int most_warps = 12;
constexpr int sums_padding = 8;  // floats after each row of sums, against bank conflicts

// Each warp asks for `depth` slices before it uses the first, so that their latencies overlap. The
// launch chooses the number of warps, and gives each room for a tile of sums in shared memory.
template <int tile_pixels, int tile_channels, int depth>
__global__ void __launch_bounds__(most_warps* warp_size, 1) convolve_split(Convolution layer) {
  constexpr int a_rows = tile_pixels / 8, b_rows = tile_channels / 8;  // rows that a lane loads
  constexpr int pitch = tile_channels + sums_padding;
  extern __shared__ float4 warp_sums[];  // floats: [warp][tile_pixels][pitch]

  const int warp = threadIdx.x / warp_size, warps = blockDim.x / warp_size;
  const int row = threadIdx.x % warp_size / slice_octets, column = threadIdx.x % slice_octets;
  const int first_pixel = blockIdx.x * tile_pixels, first_channel = blockIdx.y * tile_channels;
  Patch patches[a_rows];
#pragma unroll
  for (int i = 0; i < a_rows; ++i) patches[i] = patch_or_nothing(layer, first_pixel + 8 * i + row);

  float sums[a_rows / 2][b_rows][4] = {};
  constexpr int turn_octets = depth * slice_octets;
  for (int turn = warp * turn_octets; turn < layer.octets; turn += warps * turn_octets) {
    uint4 a[depth][a_rows], b[depth][b_rows];
#pragma unroll
    for (int slice = 0; slice < depth; ++slice) {
      const int octet = turn + slice * slice_octets + column;
#pragma unroll
      for (int j = 0; j < b_rows; ++j) {
        b[slice][j] = weight_octet(layer, first_channel + 8 * j + row, octet);
      }
#pragma unroll
      for (int i = 0; i < a_rows; ++i) a[slice][i] = window_octet(layer, patches[i], octet);
    }
#pragma unroll
    for (int slice = 0; slice < depth; ++slice) {
#pragma unroll
      for (int i = 0; i < a_rows / 2; ++i) {
#pragma unroll
        for (int j = 0; j < b_rows; ++j) {
          mma_16x8x32(sums[i][j], a[slice][2 * i], a[slice][2 * i + 1], b[slice][j]);
        }
      }
    }
  }

  // Of each 8 x 8 square of sums, a lane holds two neighbours.
#pragma unroll
  for (int i = 0; i < a_rows; ++i) {
#pragma unroll
    for (int j = 0; j < b_rows; ++j) {
      const int at = (warp * tile_pixels + 8 * i + row) * pitch + 8 * j + 2 * column;
      reinterpret_cast<float2*>(warp_sums)[at / 2] = {sums[i / 2][j][i % 2 * 2],
                                                      sums[i / 2][j][i % 2 * 2 + 1]};
    }
  }
  __syncthreads();

  for (int octet = threadIdx.x; octet < tile_pixels * b_rows; octet += blockDim.x) {
    const int pixel = octet / b_rows, channel = octet % b_rows * octet_size;
    float totals[octet_size] = {};
    for (int other = 0; other < warps; ++other) {
      const float4* part = &warp_sums[((other * tile_pixels + pixel) * pitch + channel) / 4];
      const float4 low = part[0], high = part[1];
      const float terms[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
      for (int c = 0; c < octet_size; ++c) totals[c] += terms[c];
    }
    store_octet(layer, first_pixel + pixel, first_channel + channel, totals);
  }
}
