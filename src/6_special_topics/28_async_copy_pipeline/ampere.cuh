// Five ways to feed the same mma.sync tile, from plain loads to a pipeline of cp.async copies.
#pragma once

#include "../../common/tensor_product.cuh"
#include "tiles.cuh"
#include "warp_tile.cuh"

#if LADDER_TENSOR_CORES
#include <cuda/pipeline>
#endif

enum class Feed { plain_loads, one_stage, library_pipeline, ring, ring_and_fragments };

template <Feed how, int stage_count, int m = 128, int n = 128, int warp_rows = 64,
          int warp_cols = 64>
struct Pipeline {
  static constexpr Feed feed = how;
  static constexpr int stages = stage_count;
  static constexpr int tile_m = m, tile_n = n, warp_m = warp_rows, warp_n = warp_cols;
  static constexpr int threads = 32 * (tile_m / warp_m) * (tile_n / warp_n);
};

// Starts copying 16 bytes from global to shared memory, through no register. If `inside` is false
// it reads nothing and writes zeros.
struct CopyAsync {
  __device__ void operator()(uint4* to, const uint4* from, bool inside) const {
    asm volatile(
        "{ .reg .pred outside;\n"
        "  setp.eq.b32 outside, %2, 0;\n"
        "  cp.async.cg.shared.global [%0], [%1], 16, outside; }" ::"r"(shared_address(to)),
        "l"(__cvta_generic_to_global(from)), "r"(int{inside})
        : "memory");
  }
};

// Makes a group of the copies that this thread has started since its last commit.
__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits until at most `pending` of this thread's groups are unfinished. Other threads' copies need
// a __syncthreads() as well.
template <int pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
}

// A block's view of the product, and the shared memory that its stages live in.
template <class Config>
struct Block {
  using BlockStage = Stage<Config::tile_m, Config::tile_n>;

  const ladder::HalfProduct& product;
  Corner corner;
  int slices;

  __device__ static BlockStage& stage(unsigned slice) {
    extern __shared__ __align__(128) uint4 shared_chunks[];
    return reinterpret_cast<BlockStage*>(shared_chunks)[slice % Config::stages];
  }

  // Calls copy(to, from, inside) on this thread's chunks of a slice, or on one of `parts` of them.
  // Slices beyond the last lie outside a and b, so the loops below need no special end.
  template <class Copy>
  __device__ void fetch(int slice, Copy copy, int part = 0, int parts = 1) const {
    constexpr int rows_a_pass = Config::threads / row_chunks;
    static_assert(rows_a_pass % 8 == 0, "a thread's chunks must all be swizzled alike");
    const int row = threadIdx.x / row_chunks, chunk = threadIdx.x % row_chunks;
    const int col = slice * tile_k + 8 * chunk;
    const auto fetch_tile = [&](auto& tile, const ladder::Matrix<const half>& matrix, int top) {
      constexpr int passes = sizeof(tile) / sizeof(uint4) / Config::threads;
#pragma unroll
      for (int pass = 0; pass < passes; ++pass) {
        if (pass * parts / passes != part) continue;
        const int from_row = top + row + pass * rows_a_pass;
        copy(tile.chunk(row, chunk) + pass * Config::threads,
             reinterpret_cast<const uint4*>(matrix.at(from_row, col)), matrix.has(from_row, col));
      }
    };
    fetch_tile(stage(slice).a, product.a, corner.row);
    fetch_tile(stage(slice).b, product.b, corner.col);
  }
};

// Step 1: every chunk passes through a register, and the Tensor Cores idle until it has.
template <class Config>
__device__ void feed_with_plain_loads(const Block<Config>& block, WarpTile<Config>& warp) {
  for (int slice = 0; slice < block.slices; ++slice) {
    block.fetch(slice, [](uint4* to, const uint4* from, bool inside) {
      *to = inside ? __ldg(from) : uint4{};
    });
    __syncthreads();
    warp.multiply(block.stage(slice));
    __syncthreads();
  }
}

// Step 2: cp.async spares the registers, but with one stage there is nothing to overlap it with.
template <class Config>
__device__ void feed_one_stage(const Block<Config>& block, WarpTile<Config>& warp) {
  for (int slice = 0; slice < block.slices; ++slice) {
    block.fetch(slice, CopyAsync{});
    commit_copies();
    wait_for_copies<0>();
    __syncthreads();
    warp.multiply(block.stage(slice));
    __syncthreads();
  }
}

// Steps 3 and 4: while one stage is multiplied, copies into all the others are under way.
template <class Config>
__device__ void feed_ring(const Block<Config>& block, WarpTile<Config>& warp) {
  constexpr int ahead = Config::stages - 1;
  for (int slice = 0; slice < ahead; ++slice) {
    block.fetch(slice, CopyAsync{});
    commit_copies();
  }
  for (int slice = 0; slice < block.slices; ++slice) {
    wait_for_copies<ahead - 1>();
    __syncthreads();  // this slice's stage is whole, and every warp has left the one before
    block.fetch(slice + ahead, CopyAsync{});
    commit_copies();
    warp.multiply(block.stage(slice));
  }
  wait_for_copies<0>();
}

#if LADDER_TENSOR_CORES
// Step 5: the same ring in libcu++'s words. It has no zero fill, but it also runs before sm_80,
// with plain loads.
template <class Config>
__device__ void feed_library_pipeline(const Block<Config>& block, WarpTile<Config>& warp) {
  constexpr int ahead = Config::stages - 1;
  cuda::pipeline<cuda::thread_scope_thread> pipeline = cuda::make_pipeline();
  const auto produce = [&](int slice) {
    pipeline.producer_acquire();
    block.fetch(slice, [&](uint4* to, const uint4* from, bool inside) {
      if (inside) {
        cuda::memcpy_async(to, from, cuda::aligned_size_t<16>(16), pipeline);
      } else {
        *to = uint4{};
      }
    });
    pipeline.producer_commit();
  };
  for (int slice = 0; slice < ahead; ++slice) produce(slice);
  for (int slice = 0; slice < block.slices; ++slice) {
    pipeline.consumer_wait();
    __syncthreads();
    produce(slice + ahead);
    warp.multiply(block.stage(slice));
    pipeline.consumer_release();
  }
}
#endif

// Step 6: the same idea one level down. Each sliver's fragments are loaded while the sliver before
// is multiplied, even across the barrier, and the copies are spread between the slivers.
template <class Config>
__device__ void feed_ring_and_fragments(const Block<Config>& block, WarpTile<Config>& warp) {
  constexpr int ahead = Config::stages - 1, last_sliver = tile_slivers - 1;
  for (int slice = 0; slice < ahead; ++slice) {
    block.fetch(slice, CopyAsync{});
    commit_copies();
  }
  wait_for_copies<ahead - 1>();
  __syncthreads();
  auto fragments = warp.load(block.stage(0), 0);

  for (int slice = 0; slice < block.slices; ++slice) {
#pragma unroll
    for (int sliver = 0; sliver < last_sliver; ++sliver) {
      const auto next = warp.load(block.stage(slice), sliver + 1);
      block.fetch(slice + ahead, CopyAsync{}, /*part=*/sliver, /*parts=*/last_sliver);
      warp.multiply(fragments);
      fragments = next;
    }
    commit_copies();
    wait_for_copies<ahead - 1>();
    __syncthreads();  // the next stage is whole, and every warp has this one in its registers
    const auto next = warp.load(block.stage(slice + 1), 0);
    warp.multiply(fragments);
    fragments = next;
  }
  wait_for_copies<0>();
}

template <class Config>
__global__ void __launch_bounds__(Config::threads)
    multiply_pipelined(ladder::HalfProduct product, TileOrder order) {
#if LADDER_TENSOR_CORES
  const Block<Config> block{product, order.corner(blockIdx.x), tiles_in(product.a.cols, tile_k)};
  WarpTile<Config> warp;
  if constexpr (Config::feed == Feed::plain_loads) feed_with_plain_loads(block, warp);
  if constexpr (Config::feed == Feed::library_pipeline) feed_library_pipeline(block, warp);
#if __CUDA_ARCH__ >= 800
  if constexpr (Config::feed == Feed::one_stage) feed_one_stage(block, warp);
  if constexpr (Config::feed == Feed::ring) feed_ring(block, warp);
  if constexpr (Config::feed == Feed::ring_and_fragments) feed_ring_and_fragments(block, warp);
#endif
  warp.store(product.c, block.corner);
#endif
}

template <class Config>
ladder::Action prepare_pipelined(const ladder::Gpu& gpu, const ladder::HalfProduct& product) {
  gpu.require_sm(75, "ldmatrix");
  if (Config::feed != Feed::plain_loads && Config::feed != Feed::library_pipeline) {
    gpu.require_sm(80, "cp.async");
  }
  constexpr size_t bytes = Config::stages * sizeof(Stage<Config::tile_m, Config::tile_n>);
  ladder::allow_shared_bytes(gpu, multiply_pipelined<Config>, bytes);
  const TileOrder order(product.c, Config::tile_m, Config::tile_n, /*band_tiles=*/16);
  return [=] {
    multiply_pipelined<Config><<<order.count(), Config::threads, bytes>>>(product, order);
  };
}
