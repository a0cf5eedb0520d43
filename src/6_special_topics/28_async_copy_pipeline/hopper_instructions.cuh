// The TMA's boxes in two dimensions, clusters and wgmma, an instruction to a function. The mbarrier
// and the rest of what lesson 35 also needs are in common/hopper.cuh, so read that first.
// Only code under `#ifdef __CUDA_ARCH_FEAT_SM90_ALL`, which means sm_90a, may call them.
#pragma once

#include <cstdint>

#include "../../common/driver.cuh"
#include "../../common/hopper.cuh"
#include "../../common/tensor_product.cuh"
#include "tiles.cuh"

using ladder::hopper::aligned_shared_memory;
using ladder::hopper::Barrier;
using ladder::hopper::begin_wgmmas;
using ladder::hopper::commit_wgmmas;
using ladder::hopper::fence_for_tma;
using ladder::hopper::grow_registers_to;
using ladder::hopper::require_wgmma;
using ladder::hopper::shrink_registers_to;
using ladder::hopper::store_matrices;
using ladder::hopper::swizzle_period;
using ladder::hopper::wait_for_stores;
using ladder::hopper::wait_for_wgmmas;
using ladder::hopper::warpgroup_threads;

// ---- On the host --------------------------------------------------------------------------------

// Describes a matrix to the TMA, which then moves boxes of `box_rows` x 64 halves. It
// swizzles them as Tile does, reads zeros beyond the matrix's edges and drops writes there, but for
// the rest of a row's last 16 bytes.
template <class Half>
CUtensorMap tensor_map(const ladder::Matrix<Half>& matrix, int box_rows) {
  const cuuint64_t sides[] = {cuuint64_t(matrix.cols), cuuint64_t(matrix.rows)};  // fastest first
  const cuuint64_t row_bytes[] = {matrix.pitch * sizeof(half)};
  const cuuint32_t box[] = {tile_k, cuuint32_t(box_rows)}, every_element[] = {1, 1};
  CUtensorMap map;
  const auto encode = DRIVER_FUNCTION(cuTensorMapEncodeTiled);  // as in lesson 22
  DRIVER_CHECK(encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, /*rank=*/2,
                      const_cast<half*>(matrix.data), sides, row_bytes, box, every_element,
                      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return map;
}

// ---- Clusters -----------------------------------------------------------------------------------

// Arrives at this barrier's twin in block `rank` of the cluster.
__device__ inline void arrive_in_block(Barrier& barrier, int rank) {
  asm volatile(
      "{ .reg .b32 twin;\n"
      "  mapa.shared::cluster.u32 twin, %0, %1;\n"
      "  mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(shared_address(&barrier)),
      "r"(rank)
      : "memory");
}

// __syncthreads() for every block of the cluster.
__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
}

// ---- TMA: one thread asks for a whole box -------------------------------------------------------

// Starts copying the box at (row, col). Its bytes count towards `landed` as they arrive.
__device__ inline void load_box(void* to, const CUtensorMap& map, int row, int col,
                                Barrier& landed) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
      "l"(&map), "r"(col), "r"(row), "r"(shared_address(&landed))
      : "memory");
}

// The same, read once and delivered to that place and barrier in each of the cluster's `blocks`.
__device__ inline void multicast_box(void* to, const CUtensorMap& map, int row, int col,
                                     Barrier& landed, int blocks) {
  const uint16_t receivers = (1 << blocks) - 1;
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(to)),
      "l"(&map), "r"(col), "r"(row), "r"(shared_address(&landed)), "h"(receivers)
      : "memory");
}

__device__ inline void store_box(const CUtensorMap& map, int row, int col, const void* from) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];\n"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(col), "r"(row), "r"(shared_address(from))
      : "memory");
}

// ---- wgmma: four warps multiply straight out of shared memory -----------------------------------

// Tells wgmma where an operand starts and how it is laid out. Lengths are in units of 16 bytes.
__device__ inline uint64_t descriptor(const void* first_row) {
  const uint64_t start = (shared_address(first_row) & 0x3ffff) / 16;
  constexpr uint64_t eight_rows = sizeof(Tile<8>) / 16, swizzle_128_bytes = 1;
  constexpr uint64_t next_chunk = 1;  // implied by the swizzle
  return start | next_chunk << 16 | eight_rows << 32 | swizzle_128_bytes << 62;
}

// PTX wants every register of the sums named.
// clang-format off
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16((i) + 16), SUMS_16((i) + 32), SUMS_16((i) + 48)
#define FIRST_64 \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, " \
  "%20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, " \
  "%38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, " \
  "%56, %57, %58, %59, %60, %61, %62, %63"
#define SECOND_64 \
  "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, " \
  "%82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, " \
  "%100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, " \
  "%115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"

// Starts sums = a * transpose(b) + (add ? sums : 0), with a of 64 x 16 and b of 256 x 16.
// The last four operands say that neither a nor b is negated or transposed.
__device__ inline void wgmma(float (&sums)[128], uint64_t a, uint64_t b, bool add) {
  asm volatile("{ .reg .pred add;\n"
               "  setp.ne.b32 add, %130, 0;\n"
               "  wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16"
               "    {" FIRST_64 ", " SECOND_64 "}, %128, %129, add, 1, 1, 0, 0; }"
               : SUMS_64(0), SUMS_64(64) : "l"(a), "l"(b), "r"(int{add}));
}

// The same with b of 128 x 16.
__device__ inline void wgmma(float (&sums)[64], uint64_t a, uint64_t b, bool add) {
  asm volatile("{ .reg .pred add;\n"
               "  setp.ne.b32 add, %66, 0;\n"
               "  wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16"
               "    {" FIRST_64 "}, %64, %65, add, 1, 1, 0, 0; }"
               : SUMS_64(0) : "l"(a), "l"(b), "r"(int{add}));
}
// clang-format on

// The compiler thinks that a wgmma's results exist once it is issued. The empty statements claim to
// change them, which stops it from moving their uses above the wait.
template <int count>
__device__ void wait_for_sums(float (&sums)[count]) {
  wait_for_wgmmas<0>();
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}
