// What texture and surface instructions share: their geometries and their handles.

#include "isa/texture.h"

namespace cudasim {

TextureOperand::TextureOperand(Decoder& decoder, std::size_t position, Type coordinate_type) {
  int geometry = decoder.take_one_of({"1d", "2d", "3d", "cube"});
  const bool is_layered = geometry < 0;
  if (is_layered) geometry = decoder.take_one_of({"a1d", "a2d", "", "acube"});
  const std::vector<ptx::Operand>& items = decoder.operand(position).items;
  Decoder::require(geometry >= 0 && items.size() == 2);
  is_cube = geometry == 3;
  handle = decoder.source(items[0], types::b64);

  const std::vector<ptx::Operand> list =
      items[1].kind == ptx::Operand::list ? items[1].items : std::vector{items[1]};
  const std::size_t dimensions = is_cube ? 3 : geometry + 1;
  Decoder::require(list.size() >= is_layered + dimensions);
  if (is_layered) layer = decoder.source(list[0], types::b32);
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    coordinates.push_back(decoder.source(list[is_layered + axis], coordinate_type));
  }
}

void TextureOperand::for_each_object(
    Warp& warp, Lanes lanes, TextureObjects::Table TextureObjects::* table,
    const std::function<void(const TextureObject&, Lanes)>& visit) const {
  const TextureObjects::Table& objects = warp.machine().part<TextureObjects>().*table;
  while (lanes) {
    const auto number = warp.get<std::uint64_t>(handle, first_lane(lanes));
    const auto found = objects.find(number);
    if (found == objects.end()) {
      const std::string kind = table == &TextureObjects::textures ? "texture" : "surface";
      warp.fail(Fault::use_after_free, first_lane(lanes),
                "uses a " + kind + " object that has been destroyed, or was never created.",
                cudaErrorIllegalAddress);
    }
    const Lanes same = lanes & lanes_where([&](int lane) {
                         return warp.get<std::uint64_t>(handle, lane) == number;
                       });
    visit(found->second, same);
    lanes &= ~same;
  }
}

Action decode_texture(Decoder& decoder) {
  const std::string_view name = decoder.name();
  if (name == "tex" || name == "tld4") return decode_sampling(decoder);
  if (name == "suld" || name == "sust") return decode_surface(decoder);
  return nullptr;
}

}  // namespace cudasim
