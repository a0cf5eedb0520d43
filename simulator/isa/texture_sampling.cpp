// tex and tld4: what a GPU's texture unit does. It addresses, converts and filters.

#include <algorithm>
#include <cmath>

#include "isa/small_floats.h"
#include "isa/texture.h"

namespace cudasim {
namespace {

// Four channels as the hardware returns them: each the bits of a float or of a 32-bit integer.
using TexelRows = std::array<Row, 4>;

// Where each lane looks, in texels.
struct TexturePoints {
  int dimensions = 0;
  bool were_normalized = false;  // as a cube's always are
  std::array<PerLane<double>, 3> along{};
  PerLane<long> slice{};  // for fewer than three dimensions
};

class Sampler {
 public:
  Sampler(Warp& warp, const TextureObject& texture, Lanes lanes)
      : warp_(warp), settings_(texture.settings), texels_(texture.texels), lanes_(lanes) {}

  // By a whole index, with zeros outside.
  TexelRows fetch(Register index) const {
    Addresses addresses{};
    Lanes inside = 0;
    for (const int lane : each(lanes_)) {
      const long x = warp_.get<std::int32_t>(index, lane);
      if (x >= 0 && x < texels_.size[0]) inside |= only_lane(lane);
      addresses[lane] = texels_.data + x * texel_bytes(texels_.format);
    }
    TexelRows result{};
    read(inside, addresses, result);
    return result;
  }

  TexelRows sample(const TextureOperand& operand) const {
    const TexturePoints points = locate(operand);
    if (settings_.filterMode == cudaFilterModeLinear) return blend(points);
    return read_at(lanes_, points,
                   [&](int axis, int lane) { return long(std::floor(points.along[axis][lane])); });
  }

  // The four texels that would be blended, anticlockwise from that of the lower x and the higher y.
  TexelRows gather(const TextureOperand& operand, int channel) const {
    const TexturePoints points = locate(operand);
    constexpr int corners[] = {0b10, 0b11, 0b01, 0b00};
    TexelRows result;
    for (int i = 0; i < 4; ++i) result[i] = read_corner(lanes_, points, corners[i])[channel];
    return result;
  }

 private:
  // Coordinates are fixed point with 8 fraction bits, so there are only 256 blends of two texels,
  // whose centres are at 0.5, 1.5 ...
  static double from_first_centre(double coordinate) {
    return std::floor((coordinate - 0.5) * 256 + 0.5) / 256;
  }

  static long modulo(long index, long size) { return (index % size + size) % size; }

  double in_texels(int axis, float coordinate, bool is_normalized) const {
    constexpr double far_outside = 1e12;
    const float scale = is_normalized ? float(texels_.size[axis]) : 1;
    return std::isnan(coordinate)
               ? 0
               : std::clamp<double>(coordinate * scale, -far_outside, far_outside);
  }

  TexturePoints locate(const TextureOperand& operand) const {
    TexturePoints points;
    points.dimensions = operand.is_cube ? 2 : int(operand.coordinates.size());
    points.were_normalized = operand.is_cube || settings_.normalizedCoords;
    const long slices_a_layer = operand.is_cube ? 6 : 1;
    const long last_layer = std::max(texels_.size[2] / slices_a_layer - 1, 0L);
    for (const int lane : each(lanes_)) {
      const auto coordinate = [&](int axis) {
        return warp_.get<float>(operand.coordinates[axis], lane);
      };
      if (operand.layer) {
        points.slice[lane] =
            slices_a_layer *
            std::min<long>(warp_.get<std::uint32_t>(*operand.layer, lane), last_layer);
      }
      if (operand.is_cube) {
        project_on_cube(points, lane, coordinate(0), coordinate(1), coordinate(2));
        continue;
      }
      for (int axis = 0; axis < points.dimensions; ++axis) {
        points.along[axis][lane] = in_texels(axis, coordinate(axis), settings_.normalizedCoords);
      }
    }
    return points;
  }

  // The largest component chooses the face, as the programming guide's table says.
  void project_on_cube(TexturePoints& points, int lane, float x, float y, float z) const {
    const float largest = std::max({std::abs(x), std::abs(y), std::abs(z)});
    const int face = std::abs(z) == largest   ? 4 + (z < 0)
                     : std::abs(y) == largest ? 2 + (y < 0)
                                              : (x < 0);
    const float on_face[6][2] = {{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}};
    for (int axis = 0; axis < 2; ++axis) {
      const float from_centre = largest == 0 ? 0 : on_face[face][axis] / largest;
      points.along[axis][lane] = in_texels(axis, (from_centre + 1) / 2, true);
    }
    points.slice[lane] = std::min(points.slice[lane] + face, texels_.size[2] - 1);
  }

  // Wrap and mirror need normalised coordinates; without them the hardware clamps.
  long apply_address_mode(int axis, long index, bool is_normalized) const {
    const long size = texels_.size[axis];
    const cudaTextureAddressMode mode = settings_.addressMode[axis];
    if (mode == cudaAddressModeBorder || (index >= 0 && index < size)) return index;
    if (mode == cudaAddressModeClamp || !is_normalized) return std::clamp(index, 0L, size - 1);
    if (mode == cudaAddressModeWrap) return modulo(index, size);
    const long in_period = modulo(index, 2 * size);
    return std::min(in_period, 2 * size - 1 - in_period);
  }

  template <class IndexOf>
  TexelRows read_at(Lanes lanes, const TexturePoints& points, IndexOf index_of) const {
    Addresses addresses{};
    Lanes inside = lanes;
    for (const int lane : each(lanes)) {
      TexelPosition at = {0, 0, points.slice[lane]};
      for (int axis = 0; axis < points.dimensions; ++axis) {
        at[axis] = apply_address_mode(axis, index_of(axis, lane), points.were_normalized);
        if (at[axis] < 0 || at[axis] >= texels_.size[axis]) inside &= ~only_lane(lane);
      }
      addresses[lane] = texels_.row_of(at) + at[0] * texel_bytes(texels_.format);
    }
    TexelRows result{};
    for (const int lane : each(lanes & ~inside)) {
      for (int i = 0; i < 4; ++i) set_value_in(&result[i], lane, settings_.borderColor[i]);
    }
    read(inside, addresses, result);
    return result;
  }

  // A corner has a bit for each axis, which is set for the higher of the two texels.
  TexelRows read_corner(Lanes lanes, const TexturePoints& points, int corner) const {
    return read_at(lanes, points, [&](int axis, int lane) {
      return long(std::floor(from_first_centre(points.along[axis][lane]))) + (corner >> axis & 1);
    });
  }

  TexelRows blend(const TexturePoints& points) const {
    std::array<PerLane<double>, 4> sums{};
    for (int corner = 0; corner < 1 << points.dimensions; ++corner) {
      PerLane<double> weights;
      weights.fill(1);
      for (int axis = 0; axis < points.dimensions; ++axis) {
        for (int lane = 0; lane < warp_size; ++lane) {
          const double place = from_first_centre(points.along[axis][lane]);
          const double fraction = place - std::floor(place);
          weights[lane] *= corner >> axis & 1 ? fraction : 1 - fraction;
        }
      }
      const Lanes weighty = lanes_ & lanes_where([&](int lane) { return weights[lane] != 0; });
      const TexelRows texel = read_corner(weighty, points, corner);
      for (int i = 0; i < 4; ++i) {
        for (const int lane : each(weighty))
          sums[i][lane] += weights[lane] * value_in<float>(&texel[i], lane);
      }
    }
    TexelRows result;
    for (int i = 0; i < 4; ++i) {
      for (int lane = 0; lane < warp_size; ++lane)
        set_value_in(&result[i], lane, float(sums[i][lane]));
    }
    return result;
  }

  void read(Lanes lanes, const Addresses& addresses, TexelRows& result) const {
    if (!lanes) return;
    const int bits = texels_.format.x, bytes = int(texel_bytes(texels_.format));
    Row words[4];
    load(warp_, lanes, texel_request(bytes, AccessKind::read), addresses, words);
    for (int channel = 0, first_bit = 0; first_bit < 8 * bytes; ++channel, first_bit += bits) {
      if (bits == 32) {
        copy_lanes(result[channel], words[channel], lanes);
        continue;
      }
      for (const int lane : each(lanes)) {
        convert(words[first_bit / 32][lane] >> first_bit % 32 & ((1u << bits) - 1),
                &result[channel], lane);
      }
    }
  }

  // A channel of 8 or 16 bits.
  void convert(std::uint32_t stored, Row* to, int lane) const {
    const cudaChannelFormatDesc& format = texels_.format;
    if (format.f == cudaChannelFormatKindFloat)
      return set_value_in(to, lane, widen(SmallFloat::f16, stored));
    const int largest = (1 << (format.x - (format.f == cudaChannelFormatKindSigned))) - 1;
    const int value = int(stored) > largest ? int(stored) - (1 << format.x) : int(stored);
    if (settings_.readMode == cudaReadModeElementType) return set_value_in(to, lane, value);
    set_value_in(to, lane, std::max(float(value) / float(largest), -1.0f));
  }

  Warp& warp_;
  const cudaTextureDesc& settings_;
  const Texels& texels_;
  Lanes lanes_;
};

}  // namespace

Action decode_sampling(Decoder& decoder) {
  const int gathered = decoder.name() == "tld4" ? decoder.take_one_of({"r", "g", "b", "a"}) : -1;
  Decoder::require(decoder.take("v4") && (gathered >= 0 || decoder.name() == "tex"));
  // No texture has mipmaps, so a level of detail changes nothing.
  const bool has_level = decoder.take_one_of({"base", "level"}) == 1;
  const Type channel = decoder.take_type(), coordinate = decoder.take_type();
  const TextureOperand operand(decoder, 1, coordinate);
  const std::vector<Register> targets = decoder.targets(0, channel);
  const bool is_fetch = coordinate == "s32";
  Decoder::require(channel.bits == 32 && channel != "f16x2" && targets.size() == 4);
  Decoder::require(decoder.operand_count() == 2u + has_level);
  Decoder::require(is_fetch ? operand.coordinates.size() == 1 && !operand.layer
                            : coordinate == "f32");
  Decoder::require(gathered < 0 || operand.coordinates.size() == 2 || operand.is_cube);

  return action([=](Warp& warp, Lanes all) {
    operand.for_each_object(
        warp, all, &TextureObjects::textures, [&](const TextureObject& texture, Lanes lanes) {
          if (is_fetch != (texture.resource.resType == cudaResourceTypeLinear)) {
            warp.unsupported(
                is_fetch ? "tex1Dfetch on an array or on pitched memory (use tex1D or tex2D)"
                         : "tex1D, tex2D or tex3D on linear memory (use tex1Dfetch)");
          }
          const Sampler sampler(warp, texture, lanes);
          const TexelRows result = is_fetch        ? sampler.fetch(operand.coordinates[0])
                                   : gathered >= 0 ? sampler.gather(operand, gathered)
                                                   : sampler.sample(operand);
          for (int i = 0; i < 4; ++i) warp.write_rows(targets[i], lanes, &result[i], false, false);
        });
  });
}

}  // namespace cudasim
