// wgmma: four warps multiply straight out of shared memory, while they go on to other work.
// Only code under `#ifdef __CUDA_ARCH_FEAT_SM90_ALL`, which means sm_90a, may call these.
#pragma once

#include <cstdint>

#include "../../common/gpu.cuh"
#include "../27_warp_matrix_tensor_cores/instructions.cuh"

inline constexpr int warpgroup_threads = 128;

// sm_90 and sm_90a code report the same version, so the running code has to be asked which it is.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
static __device__ bool built_with_wgmma = true;
#else
static __device__ bool built_with_wgmma = false;
#endif

inline bool has_wgmma(const ladder::Gpu& gpu) {
  static const bool built = [] {
    bool answer = false;
    CUDA_CHECK(cudaMemcpyFromSymbol(&answer, built_with_wgmma, sizeof(answer)));
    return answer;
  }();
  return gpu.capability() == 90 && built;
}

inline void require_wgmma(const ladder::Gpu& gpu) {
  ladder::require(
      gpu.capability() == 90,
      ladder::format("only Hopper (sm_90) has wgmma, and this GPU is sm_%d", gpu.capability()));
  ladder::require(has_wgmma(gpu),
                  "this build has no wgmma; rebuild with -gencode=arch=compute_90a,code=sm_90a");
}

// A matrix descriptor: where an operand starts in shared memory, and how it is laid out. Every
// length is in chunks of 16 bytes. Only a transposed operand (lesson 35) has a use for `leading`.
__device__ inline uint64_t descriptor(const void* first_row, uint64_t leading = 1) {
  const uint64_t start = (shared_address(first_row) & 0x3ffff) / 16;
  constexpr uint64_t eight_rows = 8 * 128 / 16, swizzle_128_bytes = 1;
  return start | leading << 16 | eight_rows << 32 | swizzle_128_bytes << 62;
}

// PTX wants every register of the sums named.
// clang-format off
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16((i) + 16)
#define SUMS_64(i) SUMS_32(i), SUMS_32((i) + 32)
#define FIRST_32 \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define FIRST_64 FIRST_32 ", " \
  "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define FIRST_96 FIRST_64 ", " \
  "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
  "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define FIRST_128 FIRST_96 ", " \
  "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, " \
  "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"

// Starts sums = a * transpose(b) + (add ? sums : 0), with a of 64 x 16 and b of 256 x 16.
// The last four operands say that neither a nor b is negated or transposed.
__device__ inline void wgmma(float (&sums)[128], uint64_t a, uint64_t b, bool add) {
  asm volatile("{ .reg .pred add;\n"
               "  setp.ne.b32 add, %130, 0;\n"
               "  wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16"
               "    {" FIRST_128 "}, %128, %129, add, 1, 1, 0, 0; }"
               : SUMS_64(0), SUMS_64(64) : "l"(a), "l"(b), "r"(int{add}));
}

// The same with 192, 128 and 64 rows of b. The instruction takes any multiple of 8.
__device__ inline void wgmma(float (&sums)[96], uint64_t a, uint64_t b, bool add) {
  asm volatile("{ .reg .pred add;\n"
               "  setp.ne.b32 add, %98, 0;\n"
               "  wgmma.mma_async.sync.aligned.m64n192k16.f32.f16.f16"
               "    {" FIRST_96 "}, %96, %97, add, 1, 1, 0, 0; }"
               : SUMS_64(0), SUMS_32(64) : "l"(a), "l"(b), "r"(int{add}));
}
__device__ inline void wgmma(float (&sums)[64], uint64_t a, uint64_t b, bool add) {
  asm volatile("{ .reg .pred add;\n"
               "  setp.ne.b32 add, %66, 0;\n"
               "  wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16"
               "    {" FIRST_64 "}, %64, %65, add, 1, 1, 0, 0; }"
               : SUMS_64(0) : "l"(a), "l"(b), "r"(int{add}));
}
__device__ inline void wgmma(float (&sums)[32], uint64_t a, uint64_t b, bool add) {
  asm volatile("{ .reg .pred add;\n"
               "  setp.ne.b32 add, %34, 0;\n"
               "  wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16"
               "    {" FIRST_32 "}, %32, %33, add, 1, 1, 0, 0; }"
               : SUMS_32(0) : "l"(a), "l"(b), "r"(int{add}));
}
// clang-format on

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

// The compiler thinks that a wgmma's results exist once it is issued. The empty statements claim to
// change them, which stops it from moving their uses above the wait.
template <int count>
__device__ void wait_for_sums(float (&sums)[count]) {
  wait_for_wgmmas<0>();
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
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
