// The parts of the C and C++ libraries that nvcc lets a kernel use. The rest stays host code, even
// where it is constexpr.
#pragma once

#include <new>
#include <type_traits>

#include "qualifiers.h"

// These must come before anything else includes <initializer_list> or <cmath>.
#pragma clang force_cuda_host_device begin
#include <initializer_list>
#pragma clang force_cuda_host_device end
#include <__clang_cuda_math_forward_declares.h>

#include <stdlib.h>
#include <time.h>

namespace std {

template <class T>
CUDASIM_INTRINSIC constexpr remove_reference_t<T>&& move(T&& value) noexcept {
  return static_cast<remove_reference_t<T>&&>(value);
}
template <class T>
CUDASIM_INTRINSIC constexpr T&& forward(remove_reference_t<T>& value) noexcept {
  return static_cast<T&&>(value);
}
template <class T>
CUDASIM_INTRINSIC constexpr T&& forward(remove_reference_t<T>&& value) noexcept {
  return static_cast<T&&>(value);
}

}  // namespace std

// The machine serves these. Clang turns a call of printf into one of vprintf.
extern "C" {
__device__ int printf(const char* format, ...);
__device__ int vprintf(const char* format, const char* arguments);
__device__ void* malloc(size_t size) noexcept;
__device__ void free(void* pointer) noexcept;
__device__ void __assertfail(const char* message, const char* file, unsigned line,
                             const char* function, size_t char_size);
[[noreturn]] __device__ void __cudasim_unsupported(const char* what);
}

static CUDASIM_INTRINSIC void __assert_fail(const char* message, const char* file, unsigned line,
                                            const char* function) {
  __assertfail(message, file, line, function, sizeof(char));
}

static CUDASIM_INTRINSIC clock_t clock() { return __nvvm_read_ptx_sreg_clock64(); }

namespace std {
using ::clock;
using ::free;
using ::malloc;
using ::printf;
}  // namespace std

// A kernel's heap is malloc's, and new gives a null pointer when it is full.
CUDASIM_INTRINSIC void* operator new(size_t size) { return malloc(size == 0 ? 1 : size); }
CUDASIM_INTRINSIC void* operator new[](size_t size) { return operator new(size); }
CUDASIM_INTRINSIC void* operator new(size_t size, const std::nothrow_t&) noexcept {
  return operator new(size);
}
CUDASIM_INTRINSIC void* operator new[](size_t size, const std::nothrow_t&) noexcept {
  return operator new(size);
}
CUDASIM_INTRINSIC void operator delete(void* pointer) noexcept { free(pointer); }
CUDASIM_INTRINSIC void operator delete[](void* pointer) noexcept { free(pointer); }
CUDASIM_INTRINSIC void operator delete(void* pointer, size_t) noexcept { free(pointer); }
CUDASIM_INTRINSIC void operator delete[](void* pointer, size_t) noexcept { free(pointer); }

CUDASIM_INTRINSIC void* operator new(size_t, void* place) noexcept { return place; }
CUDASIM_INTRINSIC void* operator new[](size_t, void* place) noexcept { return place; }
CUDASIM_INTRINSIC void operator delete(void*, void*) noexcept {}
CUDASIM_INTRINSIC void operator delete[](void*, void*) noexcept {}

// An editor's clang has a wrapper of <new> that would define all these again.
#define __CLANG_CUDA_WRAPPERS_NEW
