// Calls about which only the compiler knows something that the checks need.
#pragma once

#include <type_traits>

#include "runtime_api.h"

extern "C" {
// How many bytes the next copy's objects have room for, or SIZE_MAX where that is not known.
void cudasim_note_room(size_t at_destination, size_t at_source);
// The next fill was given this for its byte.
void cudasim_note_float_fill(double value);
}

#ifdef CUDASIM_MEASURES_COPIES
namespace cudasim {
cudaError_t plain_memcpy(void*, const void*, size_t, cudaMemcpyKind) __asm__("cudaMemcpy");
cudaError_t plain_memcpy_async(void*, const void*, size_t, cudaMemcpyKind,
                               cudaStream_t) __asm__("cudaMemcpyAsync");
}  // namespace cudasim

inline __attribute__((always_inline, nodebug)) cudaError_t cudaMemcpy(void* to, const void* from,
                                                                      size_t size,
                                                                      cudaMemcpyKind kind) {
  cudasim_note_room(__builtin_object_size(to, 0), __builtin_object_size(from, 0));
  return cudasim::plain_memcpy(to, from, size, kind);
}
CUDASIM_HOST_DEVICE cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size,
                                                cudaMemcpyKind kind,
                                                cudaStream_t stream = nullptr) {
  cudasim_note_room(__builtin_object_size(to, 0), __builtin_object_size(from, 0));
  return cudasim::plain_memcpy_async(to, from, size, kind, stream);
}
#endif

#if defined(__CUDASIM__) && !defined(__CUDA_ARCH__)
template <class Real, class = std::enable_if_t<std::is_floating_point_v<Real>>>
__forceinline__ cudaError_t cudaMemset(void* to, Real value, size_t size) {
  if (value != 0) cudasim_note_float_fill(value);
  return cudaMemset(to, static_cast<int>(value), size);
}
template <class Real, class = std::enable_if_t<std::is_floating_point_v<Real>>>
__forceinline__ cudaError_t cudaMemsetAsync(void* to, Real value, size_t size,
                                            cudaStream_t stream = nullptr) {
  if (value != 0) cudasim_note_float_fill(value);
  return cudaMemsetAsync(to, static_cast<int>(value), size, stream);
}
#endif
