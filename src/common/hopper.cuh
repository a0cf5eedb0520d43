// Hopper's mbarriers, TMA and wgmma control, which lesson 28 teaches and lesson 35 uses again.
// Only code under `#ifdef __CUDA_ARCH_FEAT_SM90_ALL`, which means sm_90a, may use the instructions.
#pragma once

#include <cuda_fp16.h>

#include <cstdint>

#include "driver.cuh"
#include "gpu.cuh"
#include "shape.hpp"
#include "tensor_instructions.cuh"

// The TMA reads a tensor map in place, so a kernel must not make its own copy of one.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
#define LADDER_IN_PLACE __grid_constant__
#else
#define LADDER_IN_PLACE
#endif

namespace ladder::hopper {

inline constexpr int warpgroup_threads = 128;
inline constexpr int box_width = 64;         // halves in a swizzled row
inline constexpr int swizzle_period = 1024;  // bytes; the hardware swizzles by address

// sm_90 and sm_90a code report the same version, so the running code has to be asked which it is.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
static __device__ bool built_with_wgmma = true;
#else
static __device__ bool built_with_wgmma = false;
#endif

inline void require_wgmma(const Gpu& gpu) {
  require(gpu.capability() == 90,
          format("only Hopper (sm_90) has wgmma, and this GPU is sm_%d", gpu.capability()));
  bool present = false;
  CUDA_CHECK(cudaMemcpyFromSymbol(&present, built_with_wgmma, sizeof(present)));
  require(present, "this build has no wgmma; rebuild with -gencode=arch=compute_90a,code=sm_90a");
}

// A place in a stack of matrices. Boxes here have these three coordinates; lesson 28's have two.
struct Corner {
  int matrix, row, column;
};

using TensorMap = CUtensorMap;

// Describes matrices x rows x columns to the TMA, which then moves swizzled boxes of
// `box_rows` x 64 halves. It reads zeros beyond a matrix's edges, and drops writes there,
// but for the rest of a row's last 16 bytes.
inline TensorMap tensor_map(const half* data, const Shape& stack, int box_rows) {
  const cuuint64_t columns = stack.side(2), rows = stack.side(1), matrices = stack.side(0);
  const cuuint64_t sides[] = {columns, rows, matrices};
  const cuuint64_t strides[] = {columns * sizeof(half), rows * columns * sizeof(half)};
  const cuuint32_t box[] = {box_width, cuuint32_t(box_rows), 1}, every_element[] = {1, 1, 1};
  TensorMap map;
  const auto encode = DRIVER_FUNCTION(cuTensorMapEncodeTiled);
  DRIVER_CHECK(encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, /*rank=*/3, const_cast<half*>(data),
                      sides, strides, box, every_element, CU_TENSOR_MAP_INTERLEAVE_NONE,
                      CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return map;
}

// Places a T where swizzled tiles may start. The launch must ask for `swizzle_period` spare bytes.
template <class T>
__device__ T& aligned_shared_memory(char* shared_bytes) {
  return *reinterpret_cast<T*>(shared_bytes + (0 - shared_address(shared_bytes)) % swizzle_period);
}

// An mbarrier: a barrier in shared memory that counts both arrivals and bytes. A phase ends when
// every arrival and every expected byte has come. Then the next one begins.
struct Barrier {
  uint64_t state;

  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)),
                 "r"(arrivals)
                 : "memory");
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }

  __device__ void arrive_expecting(int bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
        "r"(bytes)
        : "memory");
  }

  // Phases are told apart only as even (0) and odd (1). A new barrier says that phase -1 has ended.
  // This sleeps a little before it says no.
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

  // A wrong count would hang the GPU, so a wait traps after some seconds. brkpt assembles to the
  // same instruction as __trap(), which would make ptxas ignore the registers that setmaxnreg adds.
  __device__ void wait(int parity) {
    if (has_ended(parity)) return;
    const long long deadline = clock64() + (1LL << 34);
    while (!has_ended(parity)) {
      if (clock64() > deadline) asm volatile("brkpt;");
    }
  }
};

// The TMA does not see a thread's writes to shared memory until that thread has fenced.
__device__ inline void fence_for_tma() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Starts copying a box. Its bytes count towards `landed` as they arrive.
__device__ inline void load_box(void* to, const TensorMap& map, Corner from, Barrier& landed) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(shared_address(to)),
      "l"(&map), "r"(from.column), "r"(from.row), "r"(from.matrix), "r"(shared_address(&landed))
      : "memory");
}

__device__ inline void store_box(const TensorMap& map, Corner to, const void* from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];\n"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(to.column), "r"(to.row), "r"(to.matrix), "r"(shared_address(from))
      : "memory");
}

// Waits until at most `pending` of this thread's stores are still reading shared memory.
template <int pending>
__device__ void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(pending) : "memory");
}

// ldmatrix in reverse: the warp writes four 8 x 8 matrices, and each lane says where one row goes.
__device__ inline void store_matrices(void* row, const uint32_t* pairs) {
  asm volatile(
      "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(row)),
      "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
      : "memory");
}

// A group of wgmmas goes between these two.
__device__ inline void begin_wgmmas() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void commit_wgmmas() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits until at most `pending` groups are still running.
template <int pending>
__device__ void wait_for_wgmmas() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory");
}

// A warpgroup hands registers back to its block, or takes those that another has handed back.
template <int count>
__device__ void shrink_registers_to() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(count));
}
template <int count>
__device__ void grow_registers_to() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count));
}

}  // namespace ladder::hopper
