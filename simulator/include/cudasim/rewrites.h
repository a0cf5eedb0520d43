// What the driver needs in every CUDA file: the helpers of its rewrites (see driver/rewrites/).
#pragma once

#include "launch_api.h"
#include "qualifiers.h"

// Clang lets any lambda run on the device. This attribute does no harm, and shows in the IR which
// lambdas asked to.
#ifdef __CUDA_ARCH__
#undef __device__
#define __device__ __attribute__((device, no_profile_instrument_function))
#endif

namespace cudasim {

// Clang refuses a __shared__ variable that has a constructor, where nvcc just does not run it.
template <class T>
union Unconstructed {
  __device__ Unconstructed() {}
  __device__ ~Unconstructed() {}
  T value;
};

template <class Reference, class T>
CUDASIM_HOST_DEVICE Reference recast(T&& value) {
  return reinterpret_cast<Reference>(value);
}

// Clang refuses a launch in a lambda only when it sees device code call the lambda, and it does not
// look through a pointer.
template <class Launch>
__host__ __device__ __attribute__((nodebug)) void call(Launch& launch) {
  launch();
}

template <class Launch>
constexpr auto unseen_call = &call<Launch>;

template <class Launch>
CUDASIM_HOST_DEVICE void launch_from_kernel(Launch launch) {
  unseen_call<Launch>(launch);
}

}  // namespace cudasim

// What a kernel writes between <<< and >>> goes to the machine, and not through clang's own call.
#ifdef __CUDA_ARCH__
extern "C" {
__device__ void __cudasim_configure_launch(unsigned, unsigned, unsigned, unsigned, unsigned,
                                           unsigned, size_t shared, cudaStream_t stream);
__device__ void* cudaGetParameterBuffer(size_t alignment, size_t size);  // clang 22 calls it
}

namespace cudasim {
CUDASIM_HOST_DEVICE unsigned configure(dim3 grid, dim3 block, size_t shared = 0,
                                       cudaStream_t stream = nullptr) {
  __cudasim_configure_launch(grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, stream);
  return 1;
}
}  // namespace cudasim

#define CUDASIM_CONFIGURE(...) ::cudasim::configure(__VA_ARGS__), 1
#else
#define CUDASIM_CONFIGURE(...) __VA_ARGS__
#endif

// The declaration of `first` and its siblings goes between the first two of these.
// clang-format off
#define CUDASIM_SHARED_BEGIN(first) struct cudasim_members_##first {
#define CUDASIM_SHARED_END(first) }; \
  static __shared__ ::cudasim::Unconstructed<cudasim_members_##first> cudasim_shared_##first;
#define CUDASIM_SHARED_NAME(first, name) \
  [[maybe_unused]] static auto& name = cudasim_shared_##first.value.name;
// clang-format on
