// suld and sust: the bytes of an array, read and written by their coordinates.

#include <algorithm>

#include "isa/texture.h"

namespace cudasim {
namespace {

struct SurfaceAccess {
  enum Boundary { trap, clamp, zero };

  TextureOperand operand;
  Boundary boundary;
  std::vector<Register> values;
  std::size_t value_bytes;
  bool is_store;

  std::size_t bytes() const { return values.size() * value_bytes; }

  [[noreturn]] void fail(const Warp& warp, int lane, Fault fault, const TexelPosition& at,
                         const std::string& why) const {
    warp.fail(fault, lane,
              std::string(is_store ? "writes " : "reads ") + std::to_string(bytes()) +
                  " bytes at (" + std::to_string(at[0]) + ", " + std::to_string(at[1]) + ", " +
                  std::to_string(at[2]) + ") of a surface" + why,
              fault == Fault::misaligned ? cudaErrorMisalignedAddress : cudaErrorIllegalAddress);
  }

  // Returns the lanes that have an address.
  Lanes locate(const Warp& warp, Lanes lanes, const Texels& texels, Addresses& addresses) const {
    const long size = long(bytes()), width = long(texels.pitch);
    const TexelPosition last = {width / size * size - size, texels.size[1] - 1, texels.size[2] - 1};
    for (const int lane : each(lanes)) {
      TexelPosition at{};
      for (std::size_t axis = 0; axis < operand.coordinates.size(); ++axis) {
        at[axis] = warp.get<std::int32_t>(operand.coordinates[axis], lane);
      }
      if (operand.layer) at[2] = warp.get<std::uint32_t>(*operand.layer, lane);
      if (at[0] % size != 0) {
        fail(warp, lane, Fault::misaligned, at,
             ". A surface's x counts bytes: multiply it by the size of an element.");
      }
      TexelPosition nearest;
      for (int axis = 0; axis < 3; ++axis)
        nearest[axis] = std::max(std::min(at[axis], last[axis]), 0L);
      const bool is_outside = nearest != at || size > width;
      if (is_outside && boundary == trap) {
        fail(warp, lane, Fault::out_of_bounds, at,
             " of " + std::to_string(width) + " bytes x " + std::to_string(texels.size[1]) + " x " +
                 std::to_string(texels.size[2]) + ".");
      }
      if (is_outside && (boundary == zero || size > width)) lanes &= ~only_lane(lane);
      addresses[lane] = texels.row_of(nearest) + nearest[0];
    }
    return lanes;
  }

  void write(Warp& warp, Lanes lanes, const Addresses& addresses) const {
    if (!lanes) return;
    Row words[4] = {};
    for (std::size_t byte = 0; byte < bytes(); byte += std::min<std::size_t>(value_bytes, 4)) {
      const Row& part = warp.rows(values[byte / value_bytes])[byte % value_bytes / 4];
      for (int lane = 0; lane < warp_size; ++lane)
        words[byte / 4][lane] |= (part[lane] & mask()) << byte % 4 * 8;
    }
    store(warp, lanes, texel_request(bytes(), AccessKind::write), addresses, words);
  }

  // The lanes that are not inside get zeros.
  void read(Warp& warp, Lanes lanes, Lanes inside, const Addresses& addresses) const {
    Row words[4] = {};
    if (inside) load(warp, inside, texel_request(bytes(), AccessKind::read), addresses, words);
    for (std::size_t byte = 0; byte < bytes(); byte += std::min<std::size_t>(value_bytes, 4)) {
      Row& part = warp.rows(values[byte / value_bytes])[byte % value_bytes / 4];
      for (const int lane : each(lanes))
        part[lane] = words[byte / 4][lane] >> byte % 4 * 8 & mask();
    }
  }

  std::uint32_t mask() const { return value_bytes < 4 ? (1u << 8 * value_bytes) - 1 : ~0u; }

  void operator()(Warp& warp, Lanes all) const {
    operand.for_each_object(
        warp, all, &TextureObjects::surfaces, [&](const TextureObject& surface, Lanes lanes) {
          Addresses addresses{};
          const Lanes inside = locate(warp, lanes, surface.texels, addresses);
          is_store ? write(warp, inside, addresses) : read(warp, lanes, inside, addresses);
        });
  }
};

}  // namespace

Action decode_surface(Decoder& decoder) {
  const bool is_store = decoder.name() == "sust";
  const int boundary = decoder.take_one_of({"trap", "clamp", "zero"});
  Decoder::require(decoder.take("b") && boundary >= 0);
  decoder.take_cache_hints();
  const std::size_t count = std::size_t{1} << (decoder.take_one_of({"v2", "v4"}) + 1);
  const Type type = decoder.take_type();
  SurfaceAccess access{TextureOperand(decoder, is_store ? 0 : 1, types::b32),
                       SurfaceAccess::Boundary(boundary),
                       is_store ? decoder.sources(1, type) : decoder.targets(0, type),
                       std::size_t(type.bits) / 8, is_store};
  Decoder::require(type.family == 'b' && access.values.size() == count && access.bytes() <= 16 &&
                   !access.operand.is_cube);
  return action(std::move(access));
}

}  // namespace cudasim
