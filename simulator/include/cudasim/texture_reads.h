// tex2D and its kin.
#pragma once

#include "texture.h"

namespace cudasim {

enum class Lookup { fetch, line, plane, volume, lines, planes, cube, cubes, gather };

// Four channels of 32 bits, whatever the texture holds and however many the caller wants.
template <class T>
using WideChannel =
    std::conditional_t<std::is_floating_point<typename Channels<T>::Type>::value, float, int>;

#define CUDASIM_TEX_AS(opcode, type, kind, first)                              \
  asm volatile(opcode ".v4." type " {%0, %1, %2, %3}, [%4, {%5, %6, %7, %8}];" \
               : kind(red), kind(green), kind(blue), kind(alpha)               \
               : "l"(texture), first, "f"(b), "f"(c), "f"(d))
#define CUDASIM_TEX(opcode, coordinates, first)                  \
  if constexpr (std::is_floating_point<WideChannel<T>>::value) { \
    CUDASIM_TEX_AS(opcode, "f32." coordinates, "=f", first);     \
  } else {                                                       \
    CUDASIM_TEX_AS(opcode, "s32." coordinates, "=r", first);     \
  }

// `a` to `d` are the instruction's coordinates. A layer's number comes first.
template <class T, Lookup lookup, int channel = 0, class First>
CUDASIM_INTRINSIC T read_texture(cudaTextureObject_t texture, First a, float b = 0, float c = 0,
                                 float d = 0) {
  using Channel = typename Channels<T>::Type;
  constexpr int count = Channels<T>::count;
  static_assert(std::is_arithmetic<Channel>::value && sizeof(Channel) <= 4 && count != 3,
                "a texture returns 1, 2 or 4 floats, or integers of up to 32 bits");
  WideChannel<T> red, green, blue, alpha;
  if constexpr (lookup == Lookup::fetch) {
    CUDASIM_TEX("tex.1d", "s32", "r"(a))
  }
  if constexpr (lookup == Lookup::line) {
    CUDASIM_TEX("tex.1d", "f32", "f"(a))
  }
  if constexpr (lookup == Lookup::plane) {
    CUDASIM_TEX("tex.2d", "f32", "f"(a))
  }
  if constexpr (lookup == Lookup::volume) {
    CUDASIM_TEX("tex.3d", "f32", "f"(a))
  }
  if constexpr (lookup == Lookup::lines) {
    CUDASIM_TEX("tex.a1d", "f32", "r"(a))
  }
  if constexpr (lookup == Lookup::planes) {
    CUDASIM_TEX("tex.a2d", "f32", "r"(a))
  }
  if constexpr (lookup == Lookup::cube) {
    CUDASIM_TEX("tex.cube", "f32", "f"(a))
  }
  if constexpr (lookup == Lookup::cubes) {
    CUDASIM_TEX("tex.acube", "f32", "r"(a))
  }
  if constexpr (lookup == Lookup::gather) {
    if constexpr (channel == 0) {
      CUDASIM_TEX("tld4.r.2d", "f32", "f"(a))
    }
    if constexpr (channel == 1) {
      CUDASIM_TEX("tld4.g.2d", "f32", "f"(a))
    }
    if constexpr (channel == 2) {
      CUDASIM_TEX("tld4.b.2d", "f32", "f"(a))
    }
    if constexpr (channel == 3) {
      CUDASIM_TEX("tld4.a.2d", "f32", "f"(a))
    }
  }
  if constexpr (count == 4) {
    return T{Channel(red), Channel(green), Channel(blue), Channel(alpha)};
  } else if constexpr (count == 2) {
    return T{Channel(red), Channel(green)};
  } else {
    return T{Channel(red)};
  }
}
#undef CUDASIM_TEX
#undef CUDASIM_TEX_AS

}  // namespace cudasim

// Each also has a form that gives its result through a pointer.
#define CUDASIM_TEXTURE_READ(name, lookup, arguments, ...)                           \
  template <class T>                                                                 \
  CUDASIM_INTRINSIC T name(cudaTextureObject_t texture, __VA_ARGS__) {               \
    return cudasim::read_texture<T, cudasim::Lookup::lookup> arguments;              \
  }                                                                                  \
  template <class T>                                                                 \
  CUDASIM_INTRINSIC void name(T* result, cudaTextureObject_t texture, __VA_ARGS__) { \
    *result = cudasim::read_texture<T, cudasim::Lookup::lookup> arguments;           \
  }

CUDASIM_TEXTURE_READ(tex1Dfetch, fetch, (texture, x), int x)
CUDASIM_TEXTURE_READ(tex1D, line, (texture, x), float x)
CUDASIM_TEXTURE_READ(tex2D, plane, (texture, x, y), float x, float y)
CUDASIM_TEXTURE_READ(tex3D, volume, (texture, x, y, z), float x, float y, float z)
CUDASIM_TEXTURE_READ(tex1DLayered, lines, (texture, layer, x), float x, int layer)
CUDASIM_TEXTURE_READ(tex2DLayered, planes, (texture, layer, x, y), float x, float y, int layer)
CUDASIM_TEXTURE_READ(texCubemap, cube, (texture, x, y, z), float x, float y, float z)
CUDASIM_TEXTURE_READ(texCubemapLayered, cubes, (texture, layer, x, y, z), float x, float y, float z,
                     int layer)

// Without mipmaps, which are refused when they are made, every level of detail is the first.
CUDASIM_TEXTURE_READ(tex1DLod, line, (texture, x), float x, float)
CUDASIM_TEXTURE_READ(tex2DLod, plane, (texture, x, y), float x, float y, float)
CUDASIM_TEXTURE_READ(tex3DLod, volume, (texture, x, y, z), float x, float y, float z, float)
#undef CUDASIM_TEXTURE_READ

// One channel of each of the four texels that linear filtering would blend.
template <class T>
CUDASIM_INTRINSIC T tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0) {
  using cudasim::Lookup;
  if (channel == 1) return cudasim::read_texture<T, Lookup::gather, 1>(texture, x, y);
  if (channel == 2) return cudasim::read_texture<T, Lookup::gather, 2>(texture, x, y);
  if (channel == 3) return cudasim::read_texture<T, Lookup::gather, 3>(texture, x, y);
  return cudasim::read_texture<T, Lookup::gather, 0>(texture, x, y);
}
template <class T>
CUDASIM_INTRINSIC void tex2Dgather(T* result, cudaTextureObject_t texture, float x, float y,
                                   int channel = 0) {
  *result = tex2Dgather<T>(texture, x, y, channel);
}
