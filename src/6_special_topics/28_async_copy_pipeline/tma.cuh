// The Tensor Memory Accelerator: one thread asks for a whole box of a matrix. It needs sm_90.
#pragma once

#include <cstdint>

#include "../../common/driver.cuh"
#include "../27_warp_matrix_tensor_cores/matrix.cuh"
#include "mbarrier.cuh"

// The TMA reads a tensor map in place, so a kernel must not make its own copy of one.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
#define LADDER_IN_PLACE __grid_constant__
#else
#define LADDER_IN_PLACE
#endif

inline constexpr int box_width = 64;         // halves in a swizzled row
inline constexpr int swizzle_period = 1024;  // bytes; the hardware swizzles by address

// Describes a matrix to the TMA, which then moves swizzled boxes of `box_rows` x 64 halves. It
// reads zeros beyond the matrix's edges and drops writes there, but for the rest of a row's last 16
// bytes. Several `matrices` may lie one after another, each with edges of its own.
template <class Half>
CUtensorMap tensor_map(const Matrix<Half>& matrix, int box_rows, int matrices = 1) {
  const cuuint64_t cols = matrix.cols, rows = matrix.rows, row_bytes = matrix.pitch * sizeof(half);
  const cuuint64_t sides[] = {cols, rows, cuuint64_t(matrices)};  // the fastest first
  const cuuint64_t strides[] = {row_bytes, rows * row_bytes};     // of all but the fastest
  const cuuint32_t box[] = {box_width, cuuint32_t(box_rows), 1}, every_element[] = {1, 1, 1};
  static const auto encode = DRIVER_FUNCTION(cuTensorMapEncodeTiled);  // as in lesson 22
  CUtensorMap map;
  DRIVER_CHECK(encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, /*rank=*/3,
                      const_cast<half*>(matrix.data), sides, strides, box, every_element,
                      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return map;
}

// Where a box starts.
struct BoxCorner {
  int row, col, matrix = 0;
};

// Places a T where swizzled tiles may start. The launch must ask for `swizzle_period` spare bytes.
template <class T>
__device__ T& aligned_shared_memory() {
  extern __shared__ char shared_bytes[];
  return *reinterpret_cast<T*>(shared_bytes + (0 - shared_address(shared_bytes)) % swizzle_period);
}

// The TMA does not see a thread's writes to shared memory until that thread has fenced.
__device__ inline void fence_for_tma() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Starts copying a box to shared memory. Its bytes count towards `landed` as they arrive.
__device__ inline void load_box(void* to, const CUtensorMap& map, BoxCorner from, Barrier& landed) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(shared_address(to)),
      "l"(&map), "r"(from.col), "r"(from.row), "r"(from.matrix), "r"(shared_address(&landed))
      : "memory");
}

// Starts copying a box to global memory, as a group of its own.
__device__ inline void store_box(const CUtensorMap& map, BoxCorner to, const void* from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];\n"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(to.col), "r"(to.row), "r"(to.matrix), "r"(shared_address(from))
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
