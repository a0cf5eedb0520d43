// The few Hopper instructions that every test of the TMA or of wgmma needs.
#pragma once

#include <cuda.h>

#include <cstdint>

#include "expect.cuh"

// Code for any other GPU still builds. require_hopper() keeps it from running.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define HOPPER(text) text
#else
#define HOPPER(text) "trap;"
#endif
#define PTX(text, ...) asm volatile(HOPPER(text)::__VA_ARGS__ : "memory")

// The simulator's reports then name the caller's line.
#ifdef __CUDASIM__
#define INSTRUCTION __device__ inline __attribute__((always_inline, nodebug))
#else
#define INSTRUCTION __device__ inline
#endif

static __global__ void ask_for_hopper(bool* is_hopper) { *is_hopper = sizeof HOPPER("") == 1; }

template <class T>
T* managed(size_t count) {
  T* values = nullptr;
  EXPECT_OK(cudaMallocManaged(&values, count * sizeof(T)));
  for (size_t i = 0; i < count; ++i) values[i] = T{};
  return values;
}

inline void require_hopper() {
  require_gpu();
  bool* is_hopper = managed<bool>(1);
  ask_for_hopper<<<1, 1>>>(is_hopper);
  EXPECT_OK(cudaDeviceSynchronize());
  if (*is_hopper) return;
  std::puts("skipped: needs sm_90a");
  std::exit(77);
}

template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  EXPECT_OK(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault));
#else
  EXPECT_OK(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault));
#endif
  return reinterpret_cast<Function*>(function);
}

// The arguments of cuTensorMapEncodeTiled. As they stand, they describe 8 x 8 boxes of 64 x 64
// words.
struct Tensor {
  void* address = nullptr;
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_UINT32;
  cuuint32_t rank = 2;
  cuuint64_t sizes[5] = {64, 64}, strides[4] = {256};
  cuuint32_t box[5] = {8, 8}, steps[5] = {1, 1, 1, 1, 1};
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;

  CUresult encode(CUtensorMap* into) const {
    return driver_function<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled")(
        into, type, rank, address, sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
        swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, fill);
  }
  CUtensorMap map() const {
    CUtensorMap encoded{};
    EXPECT(encode(&encoded) == CUDA_SUCCESS);
    return encoded;
  }
};

INSTRUCTION uint32_t shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

INSTRUCTION uint32_t in_block(int rank, const void* pointer) {
  uint32_t address = 0;
  asm(HOPPER("mapa.shared::cluster.u32 %0, %1, %2;")
      : "=r"(address)
      : "r"(shared(pointer)), "r"(rank));
  return address;
}

INSTRUCTION void proxy_fence() { PTX("fence.proxy.async;"); }
INSTRUCTION void sync_cluster() { PTX("barrier.cluster.arrive; barrier.cluster.wait;"); }

INSTRUCTION void init(uint64_t& barrier, int arrivals) {
  PTX("mbarrier.init.shared.b64 [%0], %1;", "r"(shared(&barrier)), "r"(arrivals));
  proxy_fence();
}
INSTRUCTION void arrive(uint64_t& barrier) {
  PTX("mbarrier.arrive.shared.b64 _, [%0];", "r"(shared(&barrier)));
}
INSTRUCTION void arrive_expecting(uint64_t& barrier, int bytes) {
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", "r"(shared(&barrier)), "r"(bytes));
}

// It gives up after a second or so, so that no mistake can hang a GPU.
INSTRUCTION void wait(uint64_t& barrier, int parity) {
  const long long deadline = clock64() + (1LL << 31);
  for (int has_ended = 0; !has_ended;) {
    asm volatile(
        HOPPER("{ .reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%1], %2;"
               "  selp.b32 %0, 1, 0, p; }")
        : "=r"(has_ended)
        : "r"(shared(&barrier)), "r"(parity)
        : "memory");
    if (!has_ended && clock64() > deadline) __trap();
  }
}

INSTRUCTION void bulk_load(void* to, const void* from, int bytes, uint64_t& barrier) {
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];",
      "r"(shared(to)), "l"(from), "r"(bytes), "r"(shared(&barrier)));
}
INSTRUCTION void multicast(void* to, const void* from, int bytes, uint64_t& barrier,
                           uint16_t ranks) {
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], "
      "[%1], %2, [%3], %4;",
      "r"(shared(to)), "l"(from), "r"(bytes), "r"(shared(&barrier)), "h"(ranks));
}
INSTRUCTION void bulk_store(void* to, const void* from, int bytes) {
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;", "l"(to), "r"(shared(from)),
      "r"(bytes));
}
INSTRUCTION void load_box(void* to, const CUtensorMap& map, int x, int y, uint64_t& barrier) {
  PTX("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, "
      "%3}], [%4];",
      "r"(shared(to)), "l"(&map), "r"(x), "r"(y), "r"(shared(&barrier)));
}
INSTRUCTION void store_box(const CUtensorMap& map, int x, int y, const void* from) {
  PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];", "l"(&map),
      "r"(x), "r"(y), "r"(shared(from)));
}

INSTRUCTION void commit_stores() { PTX("cp.async.bulk.commit_group;"); }
template <int pending>
INSTRUCTION void wait_for_reads() {
  PTX("cp.async.bulk.wait_group.read %0;", "n"(pending));
}
template <int pending>
INSTRUCTION void wait_for_writes() {
  PTX("cp.async.bulk.wait_group %0;", "n"(pending));
}

INSTRUCTION void wgmma_fence() { PTX("wgmma.fence.sync.aligned;"); }
INSTRUCTION void wgmma_commit() { PTX("wgmma.commit_group.sync.aligned;"); }
template <int pending>
INSTRUCTION void wgmma_wait() {
  PTX("wgmma.wait_group.sync.aligned %0;", "n"(pending));
}

// Launches one cluster.
template <class... Parameters, class... Arguments>
void launch_cluster(void (*kernel)(Parameters...), unsigned blocks, unsigned threads,
                    Arguments... arguments) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {blocks, 1, 1};
  cudaLaunchConfig_t launch{};
  launch.gridDim = blocks;
  launch.blockDim = threads;
  launch.attrs = &attribute;
  launch.numAttrs = 1;
  EXPECT_OK(cudaLaunchKernelEx(&launch, kernel, arguments...));
}
