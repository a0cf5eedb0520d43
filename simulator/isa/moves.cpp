// Moves between registers, the special registers, and addresses from one space to another.
#include <map>

#include "isa/lanewise.h"
#include "isa/memory.h"

namespace cudasim {
namespace {

using Word = std::uint32_t;
using SpecialValue = std::uint64_t (*)(Warp& warp, int axis);

template <class Vector>
unsigned along(const Vector& vector, int axis) {
  return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}

SpecialValue shared_by_warp(std::string_view name) {
#define VALUE(expression)                                      \
  [](Warp& warp, [[maybe_unused]] int axis) -> std::uint64_t { \
    [[maybe_unused]] const Block& block = warp.block;          \
    [[maybe_unused]] const Launch& launch = block.grid.launch; \
    return expression;                                         \
  }
  const std::pair<std::string_view, SpecialValue> table[] = {
      {"%ntid", VALUE(along(launch.block, axis))},
      {"%ctaid", VALUE(along(block.index, axis))},
      {"%nctaid", VALUE(along(launch.grid, axis))},
      {"%warpid", VALUE(warp.index)},
      {"%nwarpid", VALUE(64)},
      {"%smid",
       VALUE((block.serial - block.grid.record->first_serial) % warp.machine().multiprocessors)},
      {"%nsmid", VALUE(warp.machine().multiprocessors)},
      {"%gridid", VALUE(block.grid.record->first_serial)},
      {"%dynamic_smem_size", VALUE(launch.dynamic_shared)},
      {"%total_smem_size", VALUE(launch.dynamic_shared + launch.kernel.static_shared)},
      {"%is_explicit_cluster", VALUE(launch.has_clusters)},
      {"%clusterid", VALUE(along(block.index, axis) / along(launch.cluster, axis))},
      {"%nclusterid", VALUE(along(launch.grid, axis) / along(launch.cluster, axis))},
      {"%cluster_ctaid", VALUE(along(block.index, axis) % along(launch.cluster, axis))},
      {"%cluster_nctaid", VALUE(along(launch.cluster, axis))},
      {"%cluster_ctarank", VALUE(block.rank)},
      {"%cluster_nctarank", VALUE(volume_of(launch.cluster))},
      {"%clock", VALUE(warp.read_clock())},
      {"%clock64", VALUE(warp.read_clock())},
      {"%globaltimer", VALUE(warp.read_clock())},
      {"%globaltimer_lo", VALUE(warp.read_clock())},
      {"%clock_hi", VALUE(warp.read_clock() >> 32)},
      {"%globaltimer_hi", VALUE(warp.read_clock() >> 32)}};
#undef VALUE
  for (const auto& [known, value] : table) {
    if (known == name) return value;
  }
  return nullptr;
}

std::optional<Row> fixed_by_lane(std::string_view name) {
  Row row;
  for (int lane = 0; lane < warp_size; ++lane) {
    const Lanes own = only_lane(lane), below = own - 1;
    const std::map<std::string_view, Word> values = {
        {"%laneid", lane},        {"%lanemask_eq", own},         {"%lanemask_lt", below},
        {"%lanemask_ge", ~below}, {"%lanemask_le", own | below}, {"%lanemask_gt", ~(own | below)}};
    if (!values.count(name)) return std::nullopt;
    row[lane] = values.at(name);
  }
  return row;
}

Action move_special(Register target, std::string_view name) {
  const std::size_t dot = name.find('.');
  const int axis = dot == name.npos ? 0 : name.back() - 'x';
  Decoder::require(axis >= 0 && axis < 3);
  name = name.substr(0, dot);
  if (name == "%tid") {
    return action([=](Warp& warp, Lanes lanes) {
      warp.write_rows(target, lanes, &warp.thread_index[axis], false, false);
    });
  }
  if (const SpecialValue value_of = shared_by_warp(name)) {
    return action([=](Warp& warp, Lanes lanes) {
      const std::uint64_t value = value_of(warp, axis);
      warp.write<std::uint64_t>(target, lanes, [=](int) { return value; });
    });
  }
  const std::optional<Row> row = fixed_by_lane(name);
  Decoder::require(row.has_value());
  return action(
      [=](Warp& warp, Lanes lanes) { warp.write_rows(target, lanes, &*row, false, false); });
}

// mov.b64 d, {a, b} and mov.b64 {a, b}, d.
Action move_parts(Decoder& decoder, Type type, bool packs) {
  const int count = int(decoder.operand(packs).items.size());
  Decoder::require((count == 2 || count == 4) && type.bits / count >= 8);
  const Type part{"", 'b', type.bits / count};
  const Register whole = packs ? decoder.target(0, type) : decoder.source(1, type);
  const std::vector<Register> parts = packs ? decoder.sources(1, part) : decoder.targets(0, part);
  const Word mask = part.bits < 32 ? (1u << part.bits) - 1 : ~0u;
  return action([=](Warp& warp, Lanes lanes) {
    Row words[4];
    if (packs) std::fill_n(words, (type.bits + 31) / 32, Row{});
    for (int bit = 0; bit < type.bits; bit += std::min(part.bits, 32)) {
      Row& piece = warp.rows(parts[bit / part.bits])[bit % part.bits / 32];
      Row& word = words[bit / 32];
      if (packs) {
        for (int lane = 0; lane < warp_size; ++lane) word[lane] |= (piece[lane] & mask) << bit % 32;
      } else {
        const Row& from = warp.rows(whole)[bit / 32];
        for (int lane = 0; lane < warp_size; ++lane) word[lane] = from[lane] >> bit % 32 & mask;
        copy_lanes(piece, word, lanes);
      }
    }
    for (int bit = 0; packs && bit < type.bits; bit += 32)
      copy_lanes(warp.rows(whole)[bit / 32], words[bit / 32], lanes);
  });
}

Action move_frame_address(Register target, const ptx::Operand& variable, Address window) {
  const Address offset = window + variable.index + variable.offset;
  return action([=](Warp& warp, Lanes lanes) {
    const Address address = 4 * Address{warp.frame().first_local} + offset;
    warp.write<Address>(target, lanes, [=](int) { return address; });
  });
}

Action decode_mov(Decoder& decoder) {
  const Type type = decoder.take_type();
  const ptx::Operand& from = decoder.operand(1);
  const auto is_list = [](const ptx::Operand& operand) { return operand.items.size() > 1; };
  if (is_list(from) || is_list(decoder.operand(0))) return move_parts(decoder, type, is_list(from));
  const Register target = decoder.targets(0, type).at(0);
  if (from.kind == ptx::Operand::in_frame) return move_frame_address(target, from, 0);
  if (from.kind == ptx::Operand::symbol && from.name[0] == '%')
    return move_special(target, from.name);
  return move_register(target, decoder.sources(1, type).at(0), type.bits);
}

Address window_of(Space space) {
  if (space == Space::shared) return shared_window;
  return space == Space::local || space == Space::parameter ? local_window : 0;
}

Action decode_address_conversion(Decoder& decoder) {
  const bool from_generic = decoder.take("to");
  const Address window = window_of(decoder.take_space());
  const Type type = decoder.take_type();
  const Register target = decoder.target(0, type);
  if (decoder.operand(1).kind == ptx::Operand::in_frame)
    return move_frame_address(target, decoder.operand(1), window);
  const Register source = decoder.source(1, type);
  if (!window || type.bits < 64) return move_register(target, source, type.bits);
  const Address added = from_generic ? 0 : window;
  return lanewise<Address, Word>(target, {source}, [=](Word address) { return added + address; });
}

Action decode_space_test(Decoder& decoder) {
  const bool is_cluster = decoder.statement().has("shared::cluster");
  const Space space = decoder.take_space();
  const Register target = decoder.target(0, types::pred), pointer = decoder.source(1, types::b64);
  return action([=](Warp& warp, Lanes lanes) {
    for (const int lane : each(lanes)) {
      const auto address = warp.get<Address>(pointer, lane);
      Space found = Space::local;
      if (is_in_window(address, shared_window)) {
        const bool counts = is_cluster || owner_of_shared(warp.block, Word(address)) == &warp.block;
        found = counts ? Space::shared : Space::generic;
      } else if (!is_in_window(address, local_window)) {
        const Region* region = warp.machine().memory.find(address);
        found = region && region->space == MemorySpace::constant ? Space::constant : Space::global;
      }
      warp.set<Word>(target, lane, found == space);
    }
  });
}

// mapa gives the same address in another block of the cluster, and getctarank tells which it is in.
Action decode_cluster_address(Decoder& decoder) {
  decoder.require_architecture(90);
  decoder.take_space();
  const Type type = decoder.take_type();
  const Register address = decoder.source(1, type);
  if (decoder.name() == "getctarank") {
    const Register target = decoder.target(0, types::b32);
    return action([=](Warp& warp, Lanes lanes) {
      warp.write<Word>(target, lanes, [&](int lane) {
        const Word tag = warp.get<Word>(address, lane) >> rank_shift;
        return tag ? tag - 1 : warp.block.rank;
      });
    });
  }
  const Register target = decoder.target(0, type), rank = decoder.source(2, types::b32);
  return action([=](Warp& warp, Lanes lanes) {
    if (type.bits == 64) copy_lanes(warp.rows(target)[1], warp.rows(address)[1], lanes);
    for (const int lane : each(lanes)) {
      const Word wanted = warp.get<Word>(rank, lane);
      const Word tag = int(wanted) == warp.block.rank ? 0 : std::min(wanted, 254u) + 1;
      warp.set(target, lane,
               warp.get<Word>(address, lane) % (1u << rank_shift) | tag << rank_shift);
    }
  });
}

}  // namespace

Action move_register(Register target, Register source, int bits) {
  if (bits <= 32) {
    return action([=](Warp& warp, Lanes lanes) {
      copy_lanes(*warp.rows(target), *warp.rows(source), lanes);
    });
  }
  return action([=](Warp& warp, Lanes lanes) {
    for (int row = 0; row < bits / 32; ++row)
      copy_lanes(warp.rows(target)[row], warp.rows(source)[row], lanes);
  });
}

Action decode_move(Decoder& decoder) {
  const std::string_view name = decoder.name();
  if (name == "mov") return decode_mov(decoder);
  if (name == "cvta") return decode_address_conversion(decoder);
  if (name == "isspacep") return decode_space_test(decoder);
  if (name == "mapa" || name == "getctarank") return decode_cluster_address(decoder);
  return nullptr;
}

}  // namespace cudasim
