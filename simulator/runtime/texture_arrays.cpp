// CUDA arrays, and the copies to and from them.

#include "runtime/texture_arrays.h"

#include <algorithm>

#include "runtime/api_call.h"
#include "runtime/device.h"

namespace cudasim {
namespace {

// A part of the Machine.
struct LiveArrays : std::map<cudaArray_const_t, std::unique_ptr<cudaArray>> {};

bool fits_device(cudaExtent extent, unsigned flags) {
  const cudaDeviceProp& limits = device_properties();
  const auto [width, height, depth] = extent;
  const auto within = [](size_t size, int limit) { return size >= 1 && size <= size_t(limit); };
  const auto within_all = [&](const int* limit) {
    return within(extent.width, limit[0]) && within(extent.height, limit[1]) &&
           within(extent.depth, limit[2]);
  };
  const bool is_layered = flags & cudaArrayLayered;
  if (flags & cudaArrayTextureGather && (height == 0 || depth != 0)) return false;
  if (flags & cudaArrayCubemap) {
    return width == height && within(width, limits.maxTextureCubemap) && depth % 6 == 0 &&
           within(depth, is_layered ? limits.maxTextureCubemapLayered[1] : 6);
  }
  if (is_layered && height == 0) {
    return within(width, limits.maxTexture1DLayered[0]) &&
           within(depth, limits.maxTexture1DLayered[1]);
  }
  if (depth != 0 || is_layered)
    return within_all(is_layered ? limits.maxTexture2DLayered : limits.maxTexture3D);
  if (height == 0) return within(width, limits.maxTexture1D);
  return within(width, limits.maxTexture2D[0]) && within(height, limits.maxTexture2D[1]);
}

// Calls copy(corner, pitch) for a rectangle of the array, with x and width in bytes.
template <class Copy>
cudaError_t copy_rectangle(cudaArray_const_t array, size_t x, size_t y, size_t width, size_t height,
                           Copy copy) {
  const cudaError_t status = api_call([&] {
    if (!is_live_array(array)) return cudaErrorInvalidResourceHandle;
    const size_t pitch = array->texels.pitch, rows = array->texels.size[1];
    return x > pitch || width > pitch - x || y > rows || height > rows - y ? cudaErrorInvalidValue
                                                                           : cudaSuccess;
  });
  if (status != cudaSuccess) return status;
  return copy(bytes_at(array->texels.row_of({0, long(y), 0}) + x), array->texels.pitch);
}

}  // namespace

bool is_live_array(cudaArray_const_t array) {
  return machine().part<LiveArrays>().count(array) != 0;
}

bool is_valid_format(const cudaChannelFormatDesc& format) {
  const int bits = format.x;
  const bool is_integer =
      format.f == cudaChannelFormatKindSigned || format.f == cudaChannelFormatKindUnsigned;
  const bool is_float = format.f == cudaChannelFormatKindFloat;
  const bool has_valid_channel =
      (is_integer && bits == 8) || ((is_integer || is_float) && (bits == 16 || bits == 32));
  const bool has_one_or_two = (format.y == 0 || format.y == bits) && format.z == 0 && format.w == 0;
  const bool has_four = format.y == bits && format.z == bits && format.w == bits;
  return has_valid_channel && (has_one_or_two || has_four);
}

cudaMemcpy3DParms without_arrays(cudaMemcpy3DParms copy) {
  const Machine::Lock lock(machine());
  size_t element_bytes = 1;
  const auto replace = [&](cudaArray_t& array, cudaPitchedPtr& memory, cudaPos& position) {
    if (!is_live_array(array)) return;
    const Texels& texels = array->texels;
    element_bytes = texel_bytes(texels.format);
    position.x *= element_bytes;
    memory = make_cudaPitchedPtr(bytes_at(texels.data), texels.pitch, texels.pitch, texels.size[1]);
    array = nullptr;
  };
  replace(copy.srcArray, copy.srcPtr, copy.srcPos);
  replace(copy.dstArray, copy.dstPtr, copy.dstPos);
  copy.extent.width *= element_bytes;
  return copy;
}

}  // namespace cudasim

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  using namespace cudasim;
  return api_call([&] {
    if (!array || !format) return cudaErrorInvalidValue;
    if (!is_valid_format(*format)) return cudaErrorInvalidChannelDescriptor;
    if (flags >= 2 * cudaArrayTextureGather || !fits_device(extent, flags))
      return cudaErrorInvalidValue;

    const TexelPosition size = {long(extent.width), std::max(long(extent.height), 1L),
                                std::max(long(extent.depth), 1L)};
    const size_t pitch = extent.width * texel_bytes(*format);
    void* data = nullptr;
    if (const cudaError_t status = cudaMalloc(&data, pitch * size[1] * size[2])) return status;
    auto made = std::make_unique<cudaArray>(
        cudaArray{{address_of(data), *format, size, pitch}, extent, flags});
    *array = made.get();
    machine().part<LiveArrays>()[*array] = std::move(made);
    return cudaSuccess;
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  using namespace cudasim;
  void* data = nullptr;
  const cudaError_t status = api_call([&] {
    if (!is_live_array(array)) return array ? cudaErrorInvalidValue : cudaSuccess;
    data = bytes_at(array->texels.data);
    machine().part<LiveArrays>().erase(array);
    return cudaSuccess;
  });
  return status == cudaSuccess ? cudaFree(data) : status;
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return cudasim::api_call([&] {
    if (!cudasim::is_live_array(array)) return cudaErrorInvalidResourceHandle;
    if (format) *format = array->texels.format;
    if (extent) *extent = array->extent;
    if (flags) *flags = array->flags;
    return cudaSuccess;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return cudaArrayGetInfo(format, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from,
                                size_t from_pitch, size_t width, size_t height,
                                cudaMemcpyKind kind) {
  return cudasim::copy_rectangle(to, x, y, width, height, [&](char* corner, size_t pitch) {
    return cudaMemcpy2D(corner, pitch, from, from_pitch, width, height, kind);
  });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t to_pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return cudasim::copy_rectangle(from, x, y, width, height, [&](char* corner, size_t pitch) {
    return cudaMemcpy2D(to, to_pitch, corner, pitch, width, height, kind);
  });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t from_pitch, size_t width, size_t height,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  return cudasim::copy_rectangle(to, x, y, width, height, [&](char* corner, size_t pitch) {
    return cudaMemcpy2DAsync(corner, pitch, from, from_pitch, width, height, kind, stream);
  });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t to_pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return cudasim::copy_rectangle(from, x, y, width, height, [&](char* corner, size_t pitch) {
    return cudaMemcpy2DAsync(to, to_pitch, corner, pitch, width, height, kind, stream);
  });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return cudasim::copy_rectangle(
      from, from_x, from_y, width, height, [&](char* corner, size_t pitch) {
        return cudaMemcpy2DToArray(to, to_x, to_y, corner, pitch, width, height, kind);
      });
}

// These two run on from one row into the next, so only their start is a rectangle's corner.
cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t size,
                              cudaMemcpyKind kind) {
  return cudasim::copy_rectangle(
      to, x, y, 0, 0, [&](char* start, size_t) { return cudaMemcpy(start, from, size, kind); });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
  return cudasim::copy_rectangle(
      from, x, y, 0, 0, [&](char* start, size_t) { return cudaMemcpy(to, start, size, kind); });
}
