#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

// What a block needs for one slice, which is 64 of k. A row is 8 chunks, and a chunk is 8 halves.
struct Stage {
  uint4 a[128][8], b[128][8];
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
  Stage stages[3];
  Barrier full[3];  // a stage's bytes have landed

  __device__ void init_barriers() {
    for (int slot = 0; slot < 3; ++slot) full[slot].init(/*arrivals=*/1);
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

// Where in its 128 bytes a row keeps this chunk.
__device__ int swizzle(int row, int chunk) { return chunk ^ (row & 7); }

// Loads four 8 x 8 squares. Lanes 8i to 8i + 7 each point to one row of square i.
__device__ void load_matrices(uint32_t (&pairs)[4], const void* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
               : "r"(shared_address(row))
               : "memory");
}

// sums += a * transpose(b), with a of 16 x 16, and b of 8 x 16 in two registers.
__device__ void mma_16x8x16(float (&sums)[4], const uint32_t (&a)[4], const uint32_t* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// Adds one slice to a warp's 64 x 64 sums, which start at (top, left) of the block's tile.
__device__ void multiply_slice(float (&sums)[4][8][4], const Stage& stage, int top, int left) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int chunk = 0; chunk < 8; chunk += 2) {
    uint32_t a[4][4], b[4][4];  // each b[i] is two fragments, of 8 rows each
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int a_row = top + 16 * i + lane % 16;
      const int b_row = left + 16 * i + lane / 16 * 8 + lane % 8;
      load_matrices(a[i], &stage.a[a_row][swizzle(a_row, chunk + lane / 16)]);
      load_matrices(b[i], &stage.b[b_row][swizzle(b_row, chunk + lane / 8 % 2)]);
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
#pragma unroll
      for (int j = 0; j < 8; ++j) mma_16x8x16(sums[i][j], a[i], &b[j / 2][j % 2 * 2]);
    }
  }
}

// Writes a warp's 16 x 8 sums, which start at (top, left) of c.
__device__ void store_fragment(half* c, int n, int top, int left, const float* sums) {
  const int lane = threadIdx.x % 32;
  half* upper = c + size_t(top + lane / 4) * n + left + lane % 4 * 2;
  half* lower = upper + size_t(8) * n;
  *reinterpret_cast<half2*>(upper) = __floats2half2_rn(sums[0], sums[1]);
  *reinterpret_cast<half2*>(lower) = __floats2half2_rn(sums[2], sums[3]);
}

// A block has 128 x 128 of c, and each of its four warps has 64 x 64 of that.
__global__ void __launch_bounds__(128)
    multiply(const __grid_constant__ CUtensorMap a_map, const __grid_constant__ CUtensorMap b_map,
             half* c, int n, int k) {
  Ring& ring = aligned_ring();
  if (threadIdx.x == 0) ring.init_barriers();
  __syncthreads();

  const int top = 128 * blockIdx.y, left = 128 * blockIdx.x;
  const int warp = threadIdx.x / 32, warp_top = warp / 2 * 64, warp_left = warp % 2 * 64;
  const int slices = k / 64;

  const auto fetch = [&](int slice) {
    if (threadIdx.x != 0 || slice >= slices) return;
    const int slot = slice % 3;
    ring.full[slot].arrive_expecting(sizeof(Stage));
    load_box(ring.stages[slot].a, a_map, top, 64 * slice, ring.full[slot]);
    load_box(ring.stages[slot].b, b_map, left, 64 * slice, ring.full[slot]);
  };
  fetch(0);
  fetch(1);

  float sums[4][8][4] = {};  // 4 x 8 fragments of 16 x 8
  for (int slice = 0; slice < slices; ++slice) {
    const int slot = slice % 3, lap = slice / 3;
    __syncthreads();  // every warp has left the stage that is filled next
    fetch(slice + 2);
    ring.full[slot].wait(lap % 2);
    multiply_slice(sums, ring.stages[slot], warp_top, warp_left);
  }

#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      store_fragment(c, n, top + warp_top + 16 * i, left + warp_left + 8 * j, sums[i][j]);
    }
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
  multiply<<<dim3(n / 128, m / 128), 128, bytes>>>(a_map, b_map, c, n, k);
}
