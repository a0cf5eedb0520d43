// Creating and destroying texture and surface objects.

#include "runtime/api_call.h"
#include "runtime/device.h"
#include "runtime/texture_arrays.h"

namespace cudasim {
namespace {

using TextureTable = TextureObjects::Table TextureObjects::*;

cudaError_t attach_memory(Texels& texels, const void* data, const cudaChannelFormatDesc& format,
                          size_t width, size_t height, size_t pitch) {
  const bool is_aligned = address_of(data) % device_properties().textureAlignment == 0;
  if (!data || !is_aligned || width == 0 || height == 0 || width * texel_bytes(format) > pitch) {
    return cudaErrorInvalidValue;
  }
  texels = {address_of(data), format, {long(width), long(height), 1}, pitch};
  return cudaSuccess;
}

cudaError_t attach_resource(Texels& texels, const cudaResourceDesc& resource) {
  const auto& linear = resource.res.linear;
  const auto& pitched = resource.res.pitch2D;
  switch (resource.resType) {
    case cudaResourceTypeArray:
      if (!is_live_array(resource.res.array.array)) return cudaErrorInvalidResourceHandle;
      texels = resource.res.array.array->texels;
      return cudaSuccess;
    case cudaResourceTypeLinear:
      if (!is_valid_format(linear.desc)) return cudaErrorInvalidChannelDescriptor;
      return attach_memory(texels, linear.devPtr, linear.desc,
                           linear.sizeInBytes / texel_bytes(linear.desc), 1, linear.sizeInBytes);
    case cudaResourceTypePitch2D:
      if (!is_valid_format(pitched.desc)) return cudaErrorInvalidChannelDescriptor;
      if (pitched.pitchInBytes % device_properties().texturePitchAlignment != 0)
        return cudaErrorInvalidValue;
      return attach_memory(texels, pitched.devPtr, pitched.desc, pitched.width, pitched.height,
                           pitched.pitchInBytes);
    default:
      return cudaErrorInvalidValue;
  }
}

// The hardware blends only floats, and makes floats only of 8- and 16-bit integers.
cudaError_t check_texture_settings(const cudaTextureDesc& settings,
                                   const cudaChannelFormatDesc& format) {
  const bool is_integer = format.f != cudaChannelFormatKindFloat;
  if (settings.readMode == cudaReadModeNormalizedFloat) {
    return is_integer && format.x <= 16 ? cudaSuccess : cudaErrorInvalidNormSetting;
  }
  const bool blends = settings.filterMode == cudaFilterModeLinear;
  return is_integer && blends ? cudaErrorInvalidFilterSetting : cudaSuccess;
}

cudaError_t create_texture_object(TextureTable table, cudaTextureObject_t* handle,
                                  const cudaResourceDesc& resource,
                                  const cudaTextureDesc& settings) {
  Texels texels;
  if (const cudaError_t status = attach_resource(texels, resource)) return status;
  if (const cudaError_t status = check_texture_settings(settings, texels.format)) return status;
  auto& objects = machine().part<TextureObjects>();
  *handle = ++objects.last_handle;
  (objects.*table)[*handle] = {resource, settings, texels};
  return cudaSuccess;
}

cudaError_t destroy_texture_object(TextureTable table, cudaTextureObject_t handle) {
  return api_call([&] {
    const bool existed = (machine().part<TextureObjects>().*table).erase(handle) != 0;
    return existed || handle == 0 ? cudaSuccess : cudaErrorInvalidValue;
  });
}

template <class Description>
cudaError_t describe_texture_object(TextureTable table, cudaTextureObject_t handle,
                                    Description TextureObject::* description, Description* result) {
  return api_call([&] {
    const TextureObjects::Table& objects = machine().part<TextureObjects>().*table;
    return objects.count(handle) ? give(result, objects.at(handle).*description)
                                 : cudaErrorInvalidValue;
  });
}

}  // namespace
}  // namespace cudasim

using cudasim::TextureObject;
using cudasim::TextureObjects;

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* settings,
                                    const cudaResourceViewDesc* view) {
  using namespace cudasim;
  return api_call([&] {
    if (!texture || !resource || !settings) return cudaErrorInvalidValue;
    if (view || settings->sRGB) unsupported("texture resource views and sRGB textures");
    if (settings->seamlessCubemap && settings->filterMode == cudaFilterModeLinear) {
      unsupported("filtering across the edges of a cubemap's faces");
    }
    return create_texture_object(&TextureObjects::textures, texture, *resource, *settings);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return cudasim::api_call([&] {
    if (!surface || !resource || resource->resType != cudaResourceTypeArray)
      return cudaErrorInvalidValue;
    return cudasim::create_texture_object(&TextureObjects::surfaces, surface, *resource, {});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return cudasim::destroy_texture_object(&TextureObjects::textures, texture);
}
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return cudasim::destroy_texture_object(&TextureObjects::surfaces, surface);
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return cudasim::describe_texture_object(&TextureObjects::textures, texture,
                                          &TextureObject::resource, resource);
}
cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* settings,
                                            cudaTextureObject_t texture) {
  return cudasim::describe_texture_object(&TextureObjects::textures, texture,
                                          &TextureObject::settings, settings);
}
cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t surface) {
  return cudasim::describe_texture_object(&TextureObjects::surfaces, surface,
                                          &TextureObject::resource, resource);
}
