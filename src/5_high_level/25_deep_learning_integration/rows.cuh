// What the kernels that work on rows have in common: number formats, 16-byte accesses and
// reductions. It needs nothing from the kit, so the PyTorch operator can include it too.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <type_traits>

// ---- Store narrow, compute wide -----------------------------------------------------------------

template <class T>
using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;

// PyTorch's build turns the implicit conversions off, so they are written out.
template <class T>
__device__ Wide<T> widen(T value) {
  if constexpr (std::is_same_v<T, __half>) {
    return __half2float(value);
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return __bfloat162float(value);
  } else {
    return value;
  }
}

template <class T>
__device__ T narrow(Wide<T> value) {
  if constexpr (std::is_same_v<T, __half>) {
    return __float2half(value);
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return __float2bfloat16(value);
  } else {
    return value;
  }
}

// ---- Chunks: float4, for any type ---------------------------------------------------------------

// Where n is a power of two, the alignment lets the compiler move all n values in one instruction.
template <class T, int n>
struct alignas((n & -n) * sizeof(T)) Chunk {
  T values[n];
};

// How many values fill 16 bytes, the most that one instruction moves.
template <class T>
constexpr int full_chunk = 16 / sizeof(T);

template <int n, class T>
__device__ Chunk<T, n> load_chunk(const T* row, int index) {
  return reinterpret_cast<const Chunk<T, n>*>(row)[index];
}

template <int n, class T>
__device__ void store_chunk(T* row, int index, Chunk<T, n> chunk) {
  reinterpret_cast<Chunk<T, n>*>(row)[index] = chunk;
}

// A chunk from an address that is aligned only for pieces of `unit` values.
template <int n, int unit, class T>
__device__ Chunk<T, n> gather(const T* values) {
  Chunk<T, n> chunk;
  for (int index = 0; index < n / unit; ++index) {
    const Chunk<T, unit> piece = load_chunk<unit>(values, index);
    for (int i = 0; i < unit; ++i) chunk.values[index * unit + i] = piece.values[i];
  }
  return chunk;
}

template <int unit, int n, class T>
__device__ void scatter(T* values, Chunk<T, n> chunk) {
  for (int index = 0; index < n / unit; ++index) {
    store_chunk(values, index, gather<unit, 1>(chunk.values + index * unit));
  }
}

// ---- Some lanes of a warp a row -----------------------------------------------------------------

// Reduces each group of `lanes` neighbours, a power of two, and gives all of them the result. The
// whole warp must call it.
template <class Real, class Combine>
__device__ Real reduce_lanes(Real value, int lanes, Combine combine) {
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    if (distance >= lanes) break;
    value = combine(value, __shfl_xor_sync(0xffffffff, value, distance));
  }
  return value;
}

template <class Real>
__device__ Real lanes_sum(Real value, int lanes) {
  return reduce_lanes(value, lanes, [](Real a, Real b) { return a + b; });
}

template <class Real>
__device__ Real lanes_max(Real value, int lanes) {
  return reduce_lanes(value, lanes, [](Real a, Real b) { return max(a, b); });
}

// ---- One block a row ----------------------------------------------------------------------------

constexpr int row_threads = 256;

template <class T>
__device__ T* row_of_block(T* matrix, int cols) {
  return matrix + size_t{blockIdx.x} * cols;
}

// Lesson 10's reduction, except that every thread gets the result. Blocks are whole warps.
template <class Real, class Combine>
__device__ Real reduce_block(Real value, Combine combine) {
  __shared__ Real of_warp[32];
  value = reduce_lanes(value, 32, combine);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  value = of_warp[0];
#pragma unroll 1  // there are only a few warps, and unrolling would cost registers
  for (unsigned warp = 1; warp < blockDim.x / 32; ++warp) value = combine(value, of_warp[warp]);
  __syncthreads();  // the next call writes to the same array
  return value;
}

template <class Real>
__device__ Real block_sum(Real value) {
  return reduce_block(value, [](Real a, Real b) { return a + b; });
}

template <class Real>
__device__ Real block_max(Real value) {
  return reduce_block(value, [](Real a, Real b) { return max(a, b); });
}

// ---- A row held in its block's registers --------------------------------------------------------

constexpr int held_chunks = 4;  // by each thread
constexpr int most_holding_threads = 512;

template <class T>
constexpr int widest_held_row = most_holding_threads * held_chunks * full_chunk<T>;

// The fewest whole warps that hold a row.
template <class T>
int threads_to_hold(int cols) {
  constexpr int held_by_warp = 32 * held_chunks * full_chunk<T>;
  return 32 * ((cols - 1) / held_by_warp + 1);
}

// Neighbouring threads hold neighbouring chunks, so that accesses coalesce.
__device__ inline int held_index(int slot) { return slot * blockDim.x + threadIdx.x; }

// Slots past the end of the row get its last chunk again. With no branch between them, the loads
// are all in flight at once. Loops over `held` are unrolled, because registers cannot be indexed.
template <class T, int n>
__device__ void hold_row(const T* row, int chunks, Wide<T> (&held)[held_chunks][n]) {
#pragma unroll
  for (int slot = 0; slot < held_chunks; ++slot) {
    const Chunk<T, n> chunk = load_chunk<n>(row, min(held_index(slot), chunks - 1));
    for (int i = 0; i < n; ++i) held[slot][i] = widen(chunk.values[i]);
  }
}
