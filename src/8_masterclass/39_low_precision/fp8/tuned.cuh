// The last kernel: lesson 28's ring, producer, clusters and TMA stores, with consumers that
// promote.
#pragma once

#include <cstdint>

#include "../../../6_special_topics/28_async_copy_pipeline/hopper_tuned.cuh"
#include "wgmma_kernels.cuh"

namespace fp8 {

// The block scales that a lane needs for one slice: those of its two rows, and of each panel.
template <int panels>
struct SliceScales {
  float a[2], b[panels];

  __device__ void load(const Scales& scales, Corner corner, int slice) {
    // Any of the panel's columns would do. But if all lanes named the same one, the compiler would
    // move the scale to a uniform register, and wait here for the load.
    const int lane = threadIdx.x % 32, row = corner.row + lane / 4, col = corner.col + lane % 4;
#pragma unroll
    for (int i = 0; i < 2; ++i) a[i] = scales.of_a(row + 8 * i, slice);
#pragma unroll
    for (int i = 0; i < panels; ++i) b[i] = scales.of_b(col + 128 * i, slice);
  }
};

// One warp's share of the multiplying. A tile is one or two panels of 128 columns, which use the
// same registers for their `part`.
template <class T, bool by_block>
struct PromotingConsumer {
  static constexpr int panels = T::width / 128;

  TunedRing<T>& ring;
  const CUtensorMap& c_map;
  const Scales& scales;
  int warp;

  float final_scale = by_block ? 1 : scales.of_tensors();
  float sums[panels][64] = {}, part[64] = {};
  Cursor<T::stages> at = {};
  uint64_t a = 0, b = 0;  // the descriptors of that stage
  Corner tile_before = {};
  bool has_tile_before = false;

  __device__ void describe_stage() {
    a = descriptor(ring.stages[at.slot].a.chunks[warp / 4 * 64]);
    b = descriptor(ring.stages[at.slot].b.chunks[0]);
  }

  __device__ void multiply(Corner corner, int slices) {
    SliceScales<panels> now{}, next{};
    if (by_block) next.load(scales, corner, 0);
    ring.full[at.slot].wait(at.parity);
#pragma unroll 1
    for (int slice = 0; slice < slices; ++slice) {
      const int slot = at.slot;
      const bool is_last = slice == slices - 1;
#pragma unroll
      for (int panel = 0; panel < panels; ++panel) {
        start_slice(part, a, b + panel * sizeof(Tile<128>) / 16, /*add=*/false);

        // While that runs: send the panel before, if it is finished, and make ready for the next.
        if (panel == 0 && slice == 0 && has_tile_before) send(panels - 1, tile_before);
        if (panel == 1 && is_last) send(0, corner);
        if (by_block && panel == 0) {
          now = next;
          next.load(scales, corner, slice + 1);
        }
        if (panel == panels - 1) {
          at.advance();
          describe_stage();
          if (!is_last) ring.full[at.slot].wait(at.parity);
        }

        wait_for_sums(part);
        if (panel == panels - 1) ring.release(slot);
        promote(sums[panel], part, by_block ? now.a[0] * now.b[panel] : 1,
                by_block ? now.a[1] * now.b[panel] : 1);
      }
    }
    tile_before = corner, has_tile_before = true;
  }

  // Leaves the panel's sums at zero, for the next tile.
  __device__ void send(int panel, Corner corner) {
#pragma unroll
    for (int box = 0; box < 2; ++box) {
      float* from = &sums[panel][32 * box];
      uint32_t pairs[16];
#pragma unroll
      for (int i = 0; i < 16; ++i) {
        pairs[i] = pack_halves(final_scale * from[2 * i], final_scale * from[2 * i + 1]);
        from[2 * i] = from[2 * i + 1] = 0;
      }
      send_box(pairs, ring.buffers[warp][box], c_map,
               {corner.row, corner.col + 128 * panel + 64 * box});
    }
  }

  __device__ void run(TileOrder order, int slices) {
    describe_stage();
    const int stride = gridDim.x / T::cluster, lane = threadIdx.x % 32;
    Corner mine{};
    for (int tile = blockIdx.x / T::cluster, i = 0; tile < order.count(); tile += stride, ++i) {
      // A corner takes two slow divisions, so the lanes work out the next 32 at once.
      if (i % 32 == 0) mine = order.corner(min(tile + lane * stride, order.count() - 1));
      const int top = __shfl_sync(0xffffffff, mine.row, i % 32) + blockIdx.x % T::cluster * 128;
      multiply({top + 16 * warp, __shfl_sync(0xffffffff, mine.col, i % 32)}, slices);
    }
    send(panels - 1, tile_before);
    wait_for_stores<0>();
  }
};

template <class T, bool by_block>
__global__ void __launch_bounds__(384, 1)
    multiply_tuned(const LADDER_IN_PLACE TensorMaps maps, Scales scales, TileOrder order,
                   int slices) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  // The shuffle hides where the address came from, or the compiler would work it out again, slowly,
  // for every slice.
  const uint32_t address = shared_address(&aligned_shared_memory<TunedRing<T>>());
  auto& ring =
      *static_cast<TunedRing<T>*>(__cvta_shared_to_generic(__shfl_sync(0xffffffff, address, 0)));
  if (threadIdx.x == 0) ring.init();
  if (threadIdx.x == 256) prefetch(maps);
  T::cluster > 1 ? sync_cluster() : __syncthreads();

  const int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);
  if (warp >= 8) {
    shrink_registers_to<40>();
    if (warp == 8 && is_elected()) produce(ring, maps, order, slices);
  } else {
    grow_registers_to<232>();
    PromotingConsumer<T, by_block>{ring, maps.c, scales, warp}.run(order, slices);
  }
#endif
}

template <class T, bool by_block>
void launch_tuned(const ladder::Gpu& gpu, const ScaledProduct& product) {
  require_wgmma(gpu);
  const auto kernel = multiply_tuned<T, by_block>;
  ClusterLaunch launch(T::cluster, 384, sizeof(TunedRing<T>) + swizzle_period);
  gpu.allow_shared_bytes(kernel, launch.dynamicSmemBytes);
  static const int resident = launch.resident_clusters(kernel);
  ladder::require(resident > 0, "this GPU has no room for a cluster");

  const TileOrder order(product.c, 128 * T::cluster, T::width, /*band_tiles=*/16 / T::cluster);
  launch.gridDim = T::cluster * order.persistent_blocks(resident);
  CUDA_CHECK(cudaLaunchKernelEx(&launch, kernel, maps_of<T>(product.in_pairs()), product.scales,
                                order, tiles_in(product.a.cols, slice_width)));
}

}  // namespace fp8
