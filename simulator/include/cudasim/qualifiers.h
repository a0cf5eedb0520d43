// CUDA's function and variable qualifiers, as clang's attributes.
#pragma once

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) __attribute__((annotate("cluster_dims", ##__VA_ARGS__)))
#ifdef __CUDA_ARCH__
#define __global__ __attribute__((global))
#define __managed__ __device__
#else
// On the host a kernel is a stub that launches it, and a launch belongs to the line that calls
// that.
#define __global__ __attribute__((global, nodebug))
#define __managed__ __device__ __attribute__((section("cudasim_managed")))
#endif

// A promise not to alias would let the compiler drop the very accesses that break the promise.
#define __restrict__
#define __restrict

// The simulator's own functions: what they do belongs to the line that calls them.
#define CUDASIM_INTRINSIC __device__ inline __attribute__((always_inline, nodebug))
#define CUDASIM_HOST_DEVICE __host__ CUDASIM_INTRINSIC

#else  // Plain C++ may share functions and declarations with CUDA code.
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define CUDASIM_INTRINSIC inline
#define CUDASIM_HOST_DEVICE inline
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__ __inline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __grid_constant__
#define __maxnreg__(count)

// A keyword from clang 15 on. Before that it expands to nothing, which is all that suits
// libstdc++'s
// __attribute__((__noinline__)) too; device functions are not inlined unless they ask for it.
#if defined(__CUDA__) && __clang_major__ < 15
#define __noinline__
#endif
