// What lies behind the handles of texture and surface objects.
#pragma once

#include <array>
#include <map>

#include "cudasim/texture.h"
#include "isa/decoder.h"

namespace cudasim {

inline std::size_t texel_bytes(const cudaChannelFormatDesc& format) {
  return std::size_t(format.x + format.y + format.z + format.w) / 8;
}

// x, y, and the slice: of a volume, or a layer, or a face of a cube.
using TexelPosition = std::array<long, 3>;

// An array or a piece of memory, in one form.
struct Texels {
  Address data = 0;
  cudaChannelFormatDesc format{};
  TexelPosition size{};  // an unused dimension is 1
  std::size_t pitch = 0;

  Address row_of(const TexelPosition& at) const { return data + (at[2] * size[1] + at[1]) * pitch; }
};

struct TextureObject {
  cudaResourceDesc resource;
  cudaTextureDesc settings;  // a surface has none
  Texels texels;
};

// A part of the Machine.
struct TextureObjects {
  using Table = std::map<cudaTextureObject_t, TextureObject>;

  Table textures, surfaces;
  cudaTextureObject_t last_handle = 0;  // never reused, so a stale handle is always noticed
};

// The operand [handle, {coordinates}] and the modifier that says how to read it.
struct TextureOperand {
  TextureOperand(Decoder& decoder, std::size_t position, Type coordinate_type);

  // Calls `visit` once for each object that these lanes name. A dead handle ends the launch.
  void for_each_object(Warp& warp, Lanes lanes, TextureObjects::Table TextureObjects::* table,
                       const std::function<void(const TextureObject&, Lanes)>& visit) const;

  Register handle;
  std::vector<Register> coordinates;
  std::optional<Register> layer;
  bool is_cube = false;
};

// Texels are checked like any memory, but left out of the profile: they have their own cache.
inline Request texel_request(std::size_t bytes, AccessKind kind) {
  Request request{Space::global, std::uint32_t(bytes), kind};
  request.is_counted = false;
  return request;
}

Action decode_sampling(Decoder& decoder);  // tex and tld4
Action decode_surface(Decoder& decoder);   // suld and sust

}  // namespace cudasim
