// Loads, stores and fences.
#include "isa/memory.h"

#include <algorithm>

namespace cudasim {
namespace {

constexpr std::uint32_t widest_request = 16, widest_vector = 32;

// The registers that one load or store moves.
struct Elements {
  std::vector<Register> registers;
  std::uint32_t size;  // of each, in bytes
  bool is_signed;

  std::uint32_t total() const { return size * std::uint32_t(registers.size()); }

  void unpack(Warp& warp, Lanes lanes, const Row* words, std::uint32_t byte) const {
    for (const Register target : registers) {
      const Row* word = words + byte / 4;
      if (size == 16) {
        for (int row = 0; row < 4; ++row) copy_lanes(warp.rows(target)[row], word[row], lanes);
      } else if (size >= 4) {
        warp.write_rows(target, lanes, word, size == 8, is_signed);
      } else {
        const int spare = 32 - 8 * int(size), above = spare - 8 * int(byte % 4);
        const std::uint32_t kept = is_signed ? ~0u : ~0u >> spare;
        Row value;
        for (int lane = 0; lane < warp_size; ++lane)
          value[lane] = (std::int32_t((*word)[lane] << above) >> spare) & kept;
        warp.write_rows(target, lanes, &value, false, is_signed);
      }
      byte += size;
    }
  }

  void pack(const Warp& warp, Lanes lanes, Row* words, std::uint32_t byte) const {
    for (const Register source : registers) {
      const Row* value = warp.rows(source);
      Row* word = words + byte / 4;
      for (std::uint32_t row = 0; row < size / 4; ++row) copy_lanes(word[row], value[row], lanes);
      if (size < 4) {
        const int shift = 8 * int(byte % 4);
        const std::uint32_t field = ((1u << 8 * size) - 1) << shift;
        Row merged;
        for (int lane = 0; lane < warp_size; ++lane)
          merged[lane] = ((*word)[lane] & ~field) | ((*value)[lane] << shift & field);
        copy_lanes(*word, merged, lanes);
      }
      byte += size;
    }
  }
};

template <bool loads>
struct LoadOrStore {
  Elements elements;
  AddressOperand address;
  Request request;
  Semantics semantics;

  void operator()(Warp& warp, Lanes lanes) const {
    const std::uint32_t total = elements.total();
    const auto local = uniform_local_offset(warp, lanes, address, request.space, total);
    if (local && *local % request.alignment == 0) {
      return loads ? elements.unpack(warp, lanes, warp.local_rows(), *local)
                   : elements.pack(warp, lanes, warp.local_rows(), *local);
    }

    Addresses addresses = address.in(warp, request.space);
    Row words[widest_vector / 4];
    if (!loads) {
      if (elements.size < 4) std::fill_n(words, (total + 3) / 4, Row{});
      elements.pack(warp, all_lanes, words, 0);
      if (semantics.releases) release(warp, lanes, request.scope);
    }
    for (std::uint32_t done = 0;;) {
      loads ? load(warp, lanes, request, addresses, words + done / 4)
            : store(warp, lanes, request, addresses, words + done / 4);
      done += request.size;
      if (done == total) break;
      for (Address& each : addresses) each += request.size;
    }
    if (loads) {
      elements.unpack(warp, lanes, words, 0);
      if (semantics.acquires) acquire(warp, lanes, request.scope);
    }
  }
};

template <bool loads>
Action decode_load_or_store(Decoder& decoder) {
  const Semantics semantics = take_semantics(decoder);
  const Scope scope = decoder.take_scope().value_or(Scope::system);
  // A load that skips the caches is used as a volatile one is.
  const bool is_volatile = decoder.take("volatile") || decoder.take("cv") || decoder.take("mmio");
  decoder.take_one_of({"weak", "nc"});
  const Space space = decoder.take_space();
  decoder.take_cache_hints();
  const std::size_t count = std::size_t{1} << (1 + decoder.take_one_of({"v2", "v4", "v8"}));
  const Type type = decoder.take_type();
  const Elements elements{loads ? decoder.targets(0, type) : decoder.sources(1, type),
                          std::uint32_t(type.bits / 8), type.is_signed()};
  Decoder::require(elements.registers.size() == count && elements.size > 0 &&
                   elements.total() <= widest_vector);

  const AddressOperand address = decoder.address(loads);
  if (address.is_in_frame && address.offset >= 0 &&
      address.offset % std::min(elements.size, 4u) == 0 &&
      address.offset + elements.total() <= decoder.routine.body.frame_size) {
    const Register own = elements.registers.front(),
                   in_frame{std::uint32_t(address.offset / 4), Register::frame};
    if (count == 1 && type.bits >= 32 && (!loads || own.bits == type.bits)) {
      return loads ? move_register(own, in_frame, type.bits)
                   : move_register(in_frame, own, type.bits);
    }
    return action([elements, offset = std::uint32_t(address.offset)](Warp& warp, Lanes lanes) {
      Row* frame = warp.rows({0, Register::frame});
      loads ? elements.unpack(warp, lanes, frame, offset)
            : elements.pack(warp, lanes, frame, offset);
    });
  }

  constexpr AccessKind kinds[][3] = {
      {AccessKind::write, AccessKind::volatile_write, AccessKind::atomic_write},
      {AccessKind::read, AccessKind::volatile_read, AccessKind::atomic_read}};
  Request request{space, std::min(elements.total(), widest_request),
                  kinds[loads][semantics.is_given ? 2 : is_volatile], scope};
  request.may_read_unwritten = decoder.place().may_read_unwritten;
  return action(LoadOrStore<loads>{elements, address, request, semantics});
}

Action decode_fence(Decoder& decoder) {
  const bool is_proxy = decoder.take("proxy");
  if (is_proxy && decoder.take("async")) {
    decoder.require_architecture(90);
    decoder.take_space();
    return action([](Warp& warp, Lanes lanes) { proxy_fence(warp, lanes); });
  }
  Decoder::require(!is_proxy || decoder.take("alias") ||
                   decoder.take_starting_with("tensormap::") ||
                   decoder.take_starting_with("async::"));
  decoder.take("mbarrier_init");
  decoder.take_starting_with("sync_restrict::");
  decoder.take("sc");
  Semantics semantics = take_semantics(decoder);
  if (!semantics.is_given) semantics = {true, true};
  const Scope scope =
      decoder.take("gl") ? Scope::device : decoder.take_scope().value_or(Scope::system);
  return action([=](Warp& warp, Lanes lanes) {
    if (is_proxy) return;
    if (semantics.acquires) acquire(warp, lanes, scope);
    if (semantics.releases) release(warp, lanes, scope);
  });
}

// There are no caches here.
Action decode_cache_advice(Decoder& decoder) {
  while (decoder.take_starting_with("")) continue;
  return action([](Warp&, Lanes) {});
}

Request lane_request(std::uint32_t size, AccessKind kind) {
  Request request{Space::generic, size, kind};
  request.is_counted = false;
  return request;
}

}  // namespace

Semantics take_semantics(Decoder& decoder) {
  const int given = decoder.take_one_of({"relaxed", "acquire", "release", "acq_rel"});
  return {given == 1 || given == 3, given >= 2, given >= 0};
}

std::optional<std::uint32_t> uniform_local_offset(const Warp& warp, Lanes lanes,
                                                  const AddressOperand& address, Space space,
                                                  std::size_t size) {
  if (space != Space::generic && space != Space::local && space != Space::parameter)
    return std::nullopt;
  const int first = first_lane(lanes);
  const Address offset =
      address.in(warp, space, first) - (space == Space::generic ? local_window : 0);
  if (offset >= warp.local_size() || size > warp.local_size() - offset) return std::nullopt;
  if (address.is_in_frame) return offset;

  const Row* rows = warp.rows(address.base);
  const Row& high = rows[space == Space::generic];
  const Lanes others = lanes_where([&](int lane) {
    return ((rows[0][lane] ^ rows[0][first]) | (high[lane] ^ high[first])) != 0;
  });
  if (others & lanes) return std::nullopt;
  return offset;
}

std::uint64_t load_for_lane(Warp& warp, int lane, Address address, std::uint32_t size) {
  Addresses addresses{};
  addresses[lane] = address;
  Row words[2] = {};
  load(warp, only_lane(lane), lane_request(size, AccessKind::read), addresses, words);
  return value_in<std::uint64_t>(words, lane);
}

void store_for_lane(Warp& warp, int lane, Address address, std::uint32_t size,
                    std::uint64_t value) {
  Addresses addresses{};
  addresses[lane] = address;
  Row words[2] = {};
  set_value_in(words, lane, value);
  store(warp, only_lane(lane), lane_request(size, AccessKind::write), addresses, words);
}

std::string load_text(Warp& warp, int lane, Address address) {
  std::string text;
  while (const auto next = char(load_for_lane(warp, lane, address++, 1))) text += next;
  return text;
}

Action decode_memory(Decoder& decoder) {
  const std::string_view name = decoder.name();
  if (name == "ld" || name == "ldu") return decode_load_or_store<true>(decoder);
  if (name == "st" && !decoder.statement().has("async"))
    return decode_load_or_store<false>(decoder);
  if (name == "fence" || name == "membar") return decode_fence(decoder);
  const bool is_advice = name == "prefetch" || name == "prefetchu" || name == "createpolicy" ||
                         name == "applypriority" || name == "discard";
  return is_advice ? decode_cache_advice(decoder) : nullptr;
}

}  // namespace cudasim
