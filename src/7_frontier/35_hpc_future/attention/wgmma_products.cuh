// What the Hopper kernels share: tiles of 128 tokens by a head of 128, and the two products.
#pragma once

#include <cstdint>

#include "../../../6_special_topics/28_async_copy_pipeline/tma.cuh"
#include "../../../6_special_topics/28_async_copy_pipeline/wgmma.cuh"
#include "job.cuh"
#include "query_rows.cuh"

constexpr int hopper_head_size = 128, tile_tokens = 128;

// Some tokens of one head. A swizzled row holds only 64 halves, so each half of the head is a box.
template <int tokens>
struct HeadTile {
  uint4 boxes[2][tokens][8];

  __device__ uint4* chunk(int token, int index) {
    return &boxes[index / 8][token][(index ^ token) % 8];
  }
};
using TokenTile = HeadTile<tile_tokens>;

struct AttentionMaps {
  CUtensorMap q, k, v, out;
};

// To the TMA, each entry of the batch is a matrix with a row a token, and its heads side by side.
inline AttentionMaps attention_maps(const Attention& job) {
  const int cols = job.heads * hopper_head_size;
  const auto map = [&](const half* array, int box_rows) {
    return tensor_map(Matrix<const half>{array, job.queries, cols, cols}, box_rows, job.batch);
  };
  return {map(job.q, tile_tokens), map(job.k, tile_tokens), map(job.v, tile_tokens),
          map(job.out, /*box_rows=*/16)};
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// One thread starts the copy of a whole tile.
__device__ inline void load_token_tile(TokenTile& tile, const CUtensorMap& map, BoxCorner corner,
                                       Barrier& landed) {
  landed.arrive_expecting(sizeof(TokenTile));
  for (auto& box : tile.boxes) {
    load_box(box, map, corner, landed);
    corner.col += box_width;
  }
}

using HopperRows = QueryRows<hopper_head_size, tile_tokens, /*strips=*/1>;
using Fragments = float[16][4];   // a warp's 16 x 128 results, laid out as mma.sync's are
using Operands = uint32_t[8][4];  // the same rounded to halves, in slivers of 16 x 16

// wgmma takes the 16 fragments as one list of registers.
__device__ inline auto& flat(Fragments& fragments) {
  return reinterpret_cast<float (&)[64]>(fragments);
}

__device__ inline void round_to_halves(Operands& halves, const Fragments& fragments) {
#pragma unroll
  for (int i = 0; i < 32; ++i) {
    const float* pair = &fragments[i / 2][i % 2 * 2];
    halves[i / 4][i % 4] = pack_halves(pair[0], pair[1]);
  }
}

// The compiler thinks that a wgmma is over once it is issued. These empty statements claim to
// change the registers, which keeps all work on them on its own side of a fence or a wait.
__device__ inline void pin(Fragments& fragments) {
#pragma unroll
  for (int i = 0; i < 64; ++i) asm volatile("" : "+f"(fragments[i / 4][i % 4])::"memory");
}
__device__ inline void pin(Operands& operands) {
#pragma unroll
  for (int i = 0; i < 32; ++i) asm volatile("" : "+r"(operands[i / 4][i % 4])::"memory");
}

constexpr int token_chunks = 8, box_chunks = tile_tokens * token_chunks;  // a descriptor's unit

// Starts scores = q * transpose(k) for the 64 queries from `first_query` on.
__device__ inline void start_scoring(Fragments& scores, const TokenTile& queries, int first_query,
                                     const TokenTile& keys) {
  const uint64_t q = descriptor(queries.boxes[0][first_query]), k = descriptor(keys.boxes[0][0]);
  begin_wgmmas();
#pragma unroll
  for (int sliver = 0; sliver < hopper_head_size / 16; ++sliver) {
    const int along_head = sliver / 4 * box_chunks + sliver % 4 * 2;
    wgmma(flat(scores), q + along_head, k + along_head, /*add=*/sliver > 0);
  }
  commit_wgmmas();
}

// Starts sums += a * b, with a of 64 x 16 in registers and b of 16 x 128. The last operand says
// that b is transposed: the sum runs down its rows, and not along them.
// clang-format off
__device__ inline void wgmma_from_registers(float (&sums)[64], const uint32_t (&a)[4], uint64_t b) {
  asm volatile("{ .reg .pred add;\n"
               "  setp.eq.b32 add, 0, 0;\n"
               "  wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16"
               "    {" FIRST_64 "}, {%64, %65, %66, %67}, %68, add, 1, 1, 1; }"
               : SUMS_64(0) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));
}
// clang-format on

// Starts sums += weights * v. A row of b spans both boxes, so its descriptor gives their distance.
__device__ inline void start_gathering(Fragments& sums, Operands& weights,
                                       const TokenTile& values) {
  const uint64_t v = descriptor(values.boxes[0][0], /*leading=*/box_chunks);
  pin(sums);
  pin(weights);
  begin_wgmmas();
#pragma unroll
  for (int sliver = 0; sliver < tile_tokens / 16; ++sliver) {
    wgmma_from_registers(flat(sums), weights[sliver], v + sliver * 16 * token_chunks);
  }
  commit_wgmmas();
}

#endif  // __CUDA_ARCH_FEAT_SM90_ALL
