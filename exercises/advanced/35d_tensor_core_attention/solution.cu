#include <cuda_fp16.h>

#include <cmath>
#include <cstddef>
#include <cstdint>

using Tile = half[64][136];  // 64 tokens. A spare 16 bytes a row keep ldmatrix free of conflicts.

__device__ uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

__device__ void load_matrices(uint32_t (&pairs)[4], const half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
               : "r"(shared_address(row))
               : "memory");
}

__device__ void load_matrices_transposed(uint32_t (&pairs)[4], const half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
               : "r"(shared_address(row))
               : "memory");
}

// sums += a * transpose(b), with a of 16 x 16 and b of 8 x 16.
__device__ void mma_16x8x16(float (&sums)[4], const uint32_t (&a)[4], const uint32_t* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__device__ uint32_t pack_halves(float low, float high) {
  const half2 pair = __floats2half2_rn(low, high);
  return *reinterpret_cast<const uint32_t*>(&pair);
}

__device__ float power_of_two(float exponent) {
  float power = 0;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
  return power;
}

// The block starts to copy 64 tokens of a head. Those beyond the last become zeros.
__device__ void fetch(Tile& tile, const half* head, int first_token, int tokens) {
  const int top = threadIdx.x / 16, col = threadIdx.x % 16 * 8;
  const half* from = head + (first_token + top) * 128 + col;
#pragma unroll
  for (int down = 0; down < 64; down += 8) {
    const uint32_t to = shared_address(&tile[top + down][col]);
    const int bytes = first_token + top + down < tokens ? 16 : 0;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to),
                 "l"(__cvta_generic_to_global(from + down * 128)), "r"(bytes)
                 : "memory");
  }
}

// Afterwards the fetched tile is whole, and every warp has left the other one.
__device__ void await_tile() {
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
}

// A block keeps 64 queries, 16 a warp, while tiles of 64 keys and values pass through. Element
// [j][2 r + c] of a lane's scores or sums is in row lane / 4 + 8 r, column 8 j + lane % 4 * 2 + c.
__global__ void __launch_bounds__(128, 3)
    attend(const half* q, const half* k, const half* v, half* out, int tokens) {
  __shared__ __align__(16) Tile k_tile;
  __shared__ __align__(16) Tile v_tile;
  const size_t head = size_t(blockIdx.x) * tokens * 128;
  const int lane = threadIdx.x % 32, warp_row = threadIdx.x / 32 * 16;
  // The last queries have the most keys to visit, so their blocks start first.
  const int first_query = 64 * (gridDim.y - 1 - blockIdx.y);
  const int upper_row = warp_row + lane / 4;

  // The queries pass through the values' tile on their way to registers, where they stay.
  fetch(v_tile, q + head, first_query, tokens);
  fetch(k_tile, k + head, 0, tokens);
  await_tile();
  uint32_t queries[8][4];
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    load_matrices(queries[i], &v_tile[warp_row + lane % 16][16 * i + lane / 16 * 8]);
  }

  float peak[2] = {-INFINITY, -INFINITY}, total[2] = {}, sums[16][4] = {};
  for (int first_key = 0; first_key <= first_query; first_key += 64) {
    // Score, while the values arrive.
    await_tile();  // the keys
    fetch(v_tile, v + head, first_key, tokens);
    float scores[8][4] = {};
#pragma unroll
    for (int i = 0; i < 8; ++i) {
#pragma unroll
      for (int j = 0; j < 8; j += 2) {
        uint32_t b[4];
        load_matrices(b, &k_tile[8 * j + lane / 16 * 8 + lane % 8][16 * i + lane / 8 % 2 * 8]);
        mma_16x8x16(scores[j], queries[i], b);
        mma_16x8x16(scores[j + 1], queries[i], b + 2);
      }
    }

    // The next keys arrive during the rest. The last tile has none after it, and alone needs a
    // mask.
    await_tile();  // the values
    if (first_key < first_query) {
      fetch(k_tile, k + head, first_key + 64, tokens);
    } else {
#pragma unroll
      for (int j = 0; j < 8; ++j) {
#pragma unroll
        for (int e = 0; e < 4; ++e) {
          if (8 * j + lane % 4 * 2 + e % 2 > upper_row + e / 2 * 8) scores[j][e] = -INFINITY;
        }
      }
    }

    // Soften: a lane has a quarter of each of two rows.
    constexpr float scale = 1.442695f / 11.313708f;  // log2(e) / sqrt(128)
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      float new_peak = peak[r];
#pragma unroll
      for (int i = 0; i < 16; ++i) new_peak = fmaxf(new_peak, scores[i / 2][2 * r + i % 2]);
      new_peak = fmaxf(new_peak, __shfl_xor_sync(0xffffffff, new_peak, 1));
      new_peak = fmaxf(new_peak, __shfl_xor_sync(0xffffffff, new_peak, 2));
      const float shrink = power_of_two((peak[r] - new_peak) * scale), offset = -new_peak * scale;
      peak[r] = new_peak;
      total[r] *= shrink;
#pragma unroll
      for (int i = 0; i < 32; ++i) sums[i / 2][2 * r + i % 2] *= shrink;
#pragma unroll
      for (int i = 0; i < 16; ++i) {
        float& score = scores[i / 2][2 * r + i % 2];
        score = power_of_two(fmaf(score, scale, offset));
        total[r] += score;
      }
    }

    // Gather: two fragments of weights, side by side, are one first operand.
#pragma unroll
    for (int j = 0; j < 8; j += 2) {
      const float *left = scores[j], *right = scores[j + 1];
      const uint32_t a[4] = {pack_halves(left[0], left[1]), pack_halves(left[2], left[3]),
                             pack_halves(right[0], right[1]), pack_halves(right[2], right[3])};
#pragma unroll
      for (int i = 0; i < 16; i += 2) {
        uint32_t b[4];
        load_matrices_transposed(b, &v_tile[8 * j + lane % 16][8 * i + lane / 16 * 8]);
        mma_16x8x16(sums[i], a, b);
        mma_16x8x16(sums[i + 1], a, b + 2);
      }
    }
  }

  // Only now do the four lanes of a row add up their totals.
#pragma unroll
  for (int r = 0; r < 2; ++r) {
    total[r] += __shfl_xor_sync(0xffffffff, total[r], 1);
    total[r] += __shfl_xor_sync(0xffffffff, total[r], 2);
    const int query = first_query + upper_row + 8 * r;
    if (query >= tokens) continue;
    const float inverse = 1 / total[r];
    half2* pairs = reinterpret_cast<half2*>(out + head + query * 128) + lane % 4;
#pragma unroll
    for (int j = 0; j < 16; ++j) {
      pairs[4 * j] = __floats2half2_rn(sums[j][2 * r] * inverse, sums[j][2 * r + 1] * inverse);
    }
  }
}

void solve(const half* q, const half* k, const half* v, half* out, int heads, int tokens) {
  attend<<<dim3(heads, (tokens + 63) / 64), 128>>>(q, k, v, out, tokens);
}
