#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

// What a block needs for one slice, which is 64 of k. A row is 8 chunks, and a chunk is 8 halves.
struct Stage {
  uint4 a[128][8], b[256][8];
};

// PTX names a place in shared memory by a 32-bit offset.
__device__ uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// An mbarrier. A phase ends when every arrival and every expected byte has come.
struct Barrier {
  uint64_t state;

  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)),
                 "r"(arrivals)
                 : "memory");
  }

  // Arrives at this barrier's twin in block `rank` of the cluster.
  __device__ void arrive_in_block(int rank) {
    asm volatile(
        "{ .reg .b32 twin;\n"
        "  mapa.shared::cluster.u32 twin, %0, %1;\n"
        "  mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(shared_address(this)),
        "r"(rank)
        : "memory");
  }

  __device__ void arrive_expecting(int bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
        "r"(bytes)
        : "memory");
  }

  __device__ bool has_ended(int parity) {
    int ended;
    asm volatile(
        "{ .reg .pred ended;\n"
        "  mbarrier.try_wait.parity.shared::cta.b64 ended, [%1], %2;\n"
        "  selp.b32 %0, 1, 0, ended; }"
        : "=r"(ended)
        : "r"(shared_address(this)), "r"(parity)
        : "memory");
    return ended;
  }

  // A wrong count would hang the GPU, so this traps after some seconds.
  __device__ void wait(int parity) {
    if (has_ended(parity)) return;
    const long long deadline = clock64() + (1LL << 34);
    while (!has_ended(parity)) {
      if (clock64() > deadline) asm volatile("brkpt;");
    }
  }
};

struct Ring {
  Stage stages[4];
  Barrier full[4];   // a stage's bytes have landed
  Barrier empty[4];  // every consumer warp of both blocks has done with it

  __device__ void init_barriers() {
    for (int slot = 0; slot < 4; ++slot) {
      full[slot].init(/*arrivals=*/1);
      empty[slot].init(/*arrivals=*/16);
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");  // shows them to the TMA
  }
};

// The hardware swizzles by address, so the tiles must start on a multiple of 1024 bytes.
__device__ Ring& aligned_ring() {
  extern __shared__ char shared_bytes[];
  return *reinterpret_cast<Ring*>(shared_bytes + (0 - shared_address(shared_bytes)) % 1024);
}

// Starts copying the box at (row, col) of a matrix. Its bytes count towards `landed`.
__device__ void load_box(void* to, const CUtensorMap& map, int row, int col, Barrier& landed) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
      "l"(&map), "r"(col), "r"(row), "r"(shared_address(&landed))
      : "memory");
}

// The same, but the box goes to that place and barrier in both blocks of the cluster.
__device__ void multicast_box(void* to, const CUtensorMap& map, int row, int col, Barrier& landed) {
  const uint16_t receivers = 0b11;
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(to)),
      "l"(&map), "r"(col), "r"(row), "r"(shared_address(&landed)), "h"(receivers)
      : "memory");
}

// A barrier for both blocks, after which each may use the mbarriers that the other has made.
__device__ void sync_cluster() {
  asm volatile(
      "fence.mbarrier_init.release.cluster;\n"
      "barrier.cluster.arrive.relaxed;\n"
      "barrier.cluster.wait;" ::
          : "memory");
}

// Where an operand starts in shared memory, and how it is laid out. Lengths are in chunks.
__device__ uint64_t descriptor(const void* first_row) {
  const uint64_t start = (shared_address(first_row) & 0x3ffff) / 16;
  constexpr uint64_t leading = 1, eight_rows = 8 * 128 / 16, swizzle_128_bytes = 1;
  return start | leading << 16 | eight_rows << 32 | swizzle_128_bytes << 62;
}

#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16((i) + 16), SUMS_16((i) + 32), SUMS_16((i) + 48)

// Starts sums += a * transpose(b), with a of 64 x 16 and b of 256 x 16. The last five operands say
// to add to the sums, and that neither a nor b is negated or transposed.
__device__ void wgmma(float (&sums)[128], uint64_t a, uint64_t b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16"
      " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"
      "  %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31,"
      "  %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47,"
      "  %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63,"
      "  %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79,"
      "  %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95,"
      "  %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, "
      "%111,"
      "  %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, "
      "%127},"
      " %128, %129, 1, 1, 1, 0, 0;"
      : SUMS_64(0), SUMS_64(64)
      : "l"(a), "l"(b));
}

// Adds one slice to a warpgroup's 64 x 256 sums, which start at row `top` of the block's tile.
__device__ void multiply_slice(float (&sums)[128], const Stage& stage, int top) {
  const uint64_t a = descriptor(stage.a[top]), b = descriptor(stage.b[0]);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int chunk = 0; chunk < 8; chunk += 2) wgmma(sums, a + chunk, b + chunk);
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  // This claims to change the sums, so that the compiler moves no use of them above the wait.
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

// Writes a warp's 16 x 8 sums, which start at (top, left) of c.
__device__ void store_fragment(half* c, int n, int top, int left, const float* sums) {
  const int lane = threadIdx.x % 32;
  half* upper = c + size_t(top + lane / 4) * n + left + lane % 4 * 2;
  half* lower = upper + size_t(8) * n;
  *reinterpret_cast<half2*>(upper) = __floats2half2_rn(sums[0], sums[1]);
  *reinterpret_cast<half2*>(lower) = __floats2half2_rn(sums[2], sums[3]);
}

// The one thread that fills the ring. It fetches half of b's tile, for both blocks.
__device__ void produce(Ring& ring, const CUtensorMap& a_map, const CUtensorMap& b_map, int top,
                        int left, int slices) {
  const int share = blockIdx.y % 2 * 128;
  // One more lap only waits: a block must outlive its neighbour's arrivals at its barriers.
  for (int slice = 0; slice < slices + 4; ++slice) {
    const int slot = slice % 4, lap = slice / 4;
    if (lap > 0) ring.empty[slot].wait((lap - 1) % 2);
    if (slice >= slices) continue;
    ring.full[slot].arrive_expecting(sizeof(Stage));
    load_box(ring.stages[slot].a, a_map, top, 64 * slice, ring.full[slot]);
    multicast_box(ring.stages[slot].b[share], b_map, left + share, 64 * slice, ring.full[slot]);
  }
}

// A warp of the two warpgroups that multiply. Each warpgroup has 64 rows of the block's tile.
__device__ void consume(Ring& ring, half* c, int n, int top, int left, int slices) {
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  float sums[128] = {};  // a warp has 16 rows, as 32 fragments of 16 x 8
  for (int slice = 0; slice < slices; ++slice) {
    const int slot = slice % 4, lap = slice / 4;
    ring.full[slot].wait(lap % 2);
    multiply_slice(sums, ring.stages[slot], warp / 4 * 64);
    if (lane < 2) ring.empty[slot].arrive_in_block(lane);
  }
#pragma unroll
  for (int j = 0; j < 32; ++j) store_fragment(c, n, top + 16 * warp, left + 8 * j, &sums[4 * j]);
}

// A block has 128 x 256 of c. Eight warps are consumers, and the ninth holds the producer.
// The two blocks of a cluster lie one above the other, so they need the same rows of b.
__global__ void __cluster_dims__(1, 2, 1) __launch_bounds__(288)
    multiply(const __grid_constant__ CUtensorMap a_map, const __grid_constant__ CUtensorMap b_map,
             half* c, int n, int k) {
  Ring& ring = aligned_ring();
  if (threadIdx.x == 0) ring.init_barriers();
  sync_cluster();

  const int top = 128 * blockIdx.y, left = 256 * blockIdx.x;
  if (threadIdx.x < 256) {
    consume(ring, c, n, top, left, k / 64);
  } else if (threadIdx.x == 256) {
    produce(ring, a_map, b_map, top, left, k / 64);
  }
}

// Describes a matrix of rows x k to the TMA, which then copies swizzled boxes of box_rows x 64.
CUtensorMap tensor_map(const half* matrix, int rows, int k, int box_rows) {
  const cuuint64_t sides[] = {cuuint64_t(k), cuuint64_t(rows)}, strides[] = {k * sizeof(half)};
  const cuuint32_t box[] = {64, cuuint32_t(box_rows)}, every_element[] = {1, 1};
  CUtensorMap map;
  const CUresult result = cuTensorMapEncodeTiled(
      &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, /*rank=*/2, const_cast<half*>(matrix), sides, strides,
      box, every_element, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (result != CUDA_SUCCESS) {
    std::fprintf(stderr, "cuTensorMapEncodeTiled failed with error %d\n", int(result));
    std::exit(1);
  }
  return map;
}

void solve(const half* a, const half* b, half* c, int m, int n, int k) {
  const CUtensorMap a_map = tensor_map(a, m, k, /*box_rows=*/128);
  const CUtensorMap b_map = tensor_map(b, n, k, /*box_rows=*/128);
  const int bytes = sizeof(Ring) + 1024;  // with room to align it
  cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  multiply<<<dim3(n / 256, m / 128), 288, bytes>>>(a_map, b_map, c, n, k);
}
