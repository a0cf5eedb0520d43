// Shuffles, votes and the other instructions at which the lanes of a mask meet.
#include <algorithm>
#include <cstdio>

#include "isa/decoder.h"

namespace cudasim {
namespace {

// What a shuffle gets from a lane that is not taking part: a NaN, or a huge integer.
constexpr std::uint32_t undefined_word = 0x7ff5a5c3;

enum class Primitive : std::uint8_t {
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  shuffle_index,
  all,
  any,
  uniform,
  ballot,
  match_any,
  match_all,
  add,
  min,
  max,
  signed_min,
  signed_max,
  bit_and,
  bit_or,
  bit_xor,
  elect,
  sync,
};

Primitive offset_from(Primitive first, int offset) {
  Decoder::require(offset >= 0);
  return static_cast<Primitive>(int(first) + offset);
}

// A shuffle has a value, a lane, and its clamp and segment. A match has a value of one or two rows.
using Operands = std::array<Row, 3>;

struct Results {
  Row value, predicate;
};

// Lanes that have come to a primitive before their partners, who may come to it on another line.
struct EarlyLanes {
  Lanes arrived = 0, answered = 0;
  std::array<Primitive, warp_size> primitives{};
  Row masks{};
  Operands operands{};
  Results results{};
};

void report_mask(const Warp& warp, int lane, Lanes mask, const std::string& problem) {
  warp.report(Fault::bad_mask, lane, [&] {
    char hex[16];
    std::snprintf(hex, sizeof hex, "0x%08x", mask);
    return "passes the mask " + std::string(hex) + " from lane " + std::to_string(lane) + problem;
  });
}

struct UndefinedShuffles : std::map<Site, bool> {};

// CUB and our own headers shuffle from idle lanes on purpose, and drop what they get.
bool is_users_shuffle(const Warp& warp) {
  const auto [entry, is_new] = warp.machine().part<UndefinedShuffles>().try_emplace(warp.site());
  if (is_new) {
    const std::vector<SourceLine> lines = warp.machine().program.lines_at(warp.site());
    entry->second = !lines.empty() && !lines.front().is_library;
  }
  return entry->second;
}

void read_from_absent_lane(const Warp& warp, Primitive primitive, int lane, int source,
                           Lanes mask) {
  if (!is_users_shuffle(warp)) return;
  // Right reductions and scans over part of a warp shift past its edge and drop what they get.
  const bool in_mask = mask & only_lane(source);
  const bool exists = warp.thread_number(source) < warp.block.grid.threads_per_block;
  if (primitive <= Primitive::shuffle_down && !(in_mask && exists)) {
    if (!std::exchange(warp.machine().part<UndefinedShuffles>()[~warp.site()], true)) {
      warp.machine().findings.remark(
          warp.location(),
          "this shuffle reads from a lane that is not taking part. That is right only if the value "
          "is "
          "not used, and the simulator makes it a NaN or a huge integer.");
    }
    return;
  }
  report_mask(
      warp, lane, mask,
      " and reads from lane " + std::to_string(source) +
          (in_mask ? ", which does not make this call" : ", which is not in it") +
          ", so the value is undefined. Keep all 32 lanes in the shuffle, giving the idle ones a "
          "neutral value such as 0.");
}

void shuffle(const Warp& warp, Primitive primitive, Lanes lanes, Lanes mask, const Operands& in,
             Results& out) {
  for (const int lane : each(lanes)) {
    const int operand = int(in[1][lane] % warp_size), clamp = int(in[2][lane] % warp_size);
    int segment = int((in[2][lane] >> 8) % warp_size);
    if (const int width = warp_size - segment; width & (width - 1)) {
      report_mask(warp, lane, mask,
                  " with the width " + std::to_string(width) + ". Use 1, 2, 4, 8, 16 or 32.");
      segment = 0;
    }
    const int limit = (lane & segment) | (clamp & ~segment);
    const int sources[] = {lane - operand, lane + operand, lane ^ operand,
                           (lane & segment) | (operand & ~segment)};
    int source = sources[int(primitive)];
    const bool is_in_range = primitive == Primitive::shuffle_up ? source >= limit : source <= limit;
    if (!is_in_range) source = lane;
    out.predicate[lane] = is_in_range;
    out.value[lane] = lanes & only_lane(source) ? in[0][source] : undefined_word;
    if (!(lanes & only_lane(source))) read_from_absent_lane(warp, primitive, lane, source, mask);
  }
}

std::uint32_t reduce(Primitive primitive, std::uint32_t a, std::uint32_t b) {
  const auto signed_a = std::int32_t(a), signed_b = std::int32_t(b);
  const std::uint32_t results[] = {a + b,
                                   std::min(a, b),
                                   std::max(a, b),
                                   signed_a < signed_b ? a : b,
                                   signed_a < signed_b ? b : a,
                                   a & b,
                                   a | b,
                                   a ^ b};
  return results[int(primitive) - int(Primitive::add)];
}

void conclude(Warp& warp, Primitive primitive, Lanes lanes, Lanes mask, const Operands& in,
              Results& out) {
  order_lanes(warp, lanes);
  if (primitive == Primitive::sync) return;
  if (primitive <= Primitive::shuffle_index) return shuffle(warp, primitive, lanes, mask, in, out);

  const int first = first_lane(lanes);
  const auto alike = [&](int one) {
    return lanes & lanes_where([&](int lane) {
             return ((in[0][lane] ^ in[0][one]) | (in[1][lane] ^ in[1][one])) == 0;
           });
  };
  std::uint32_t common = primitive == Primitive::elect ? first : in[0][first];
  if (primitive <= Primitive::ballot) {
    const Lanes yes = lanes & lanes_where([&](int lane) { return in[0][lane] != 0; });
    const Lanes answers[] = {yes == lanes, yes != 0, yes == lanes || yes == 0, yes};
    common = answers[int(primitive) - int(Primitive::all)];
  } else if (primitive == Primitive::match_all) {
    common = alike(first) == lanes ? lanes : 0;
  } else if (primitive >= Primitive::add && primitive <= Primitive::bit_xor) {
    for (const int lane : each(lanes & ~only_lane(first)))
      common = reduce(primitive, common, in[0][lane]);
  }
  for (const int lane : each(lanes)) {
    out.value[lane] = primitive == Primitive::match_any ? alike(lane) : common;
    out.predicate[lane] = primitive == Primitive::elect ? lane == first : common != 0;
  }
}

struct Meeting {
  Primitive primitive;
  std::vector<Register> sources, targets;
  Register masks;

  void operator()(Warp& warp, Lanes lanes) const {
    Operands operands{};
    for (std::size_t i = 0; i < sources.size(); ++i) operands[i] = *warp.rows(sources[i]);
    if (!sources.empty() && sources[0].negated) {
      for (std::uint32_t& vote : operands[0]) vote ^= 1;
    }

    Results results{};
    Lanes waiting = 0;
    const Row& mask_of = *warp.rows(masks);
    for (Lanes left = lanes; left;) {
      const Lanes mask = mask_of[first_lane(left)];
      Lanes present = left & lanes_where([&](int lane) { return mask_of[lane] == mask; });
      left &= ~present;
      for (const int lane : each(present & ~mask)) {
        report_mask(warp, lane, mask,
                    ", which leaves out that lane. Every lane that makes the call must be in the "
                    "mask; 0xffffffff names all 32.");
      }
      present &= mask;
      const EarlyLanes* early = warp.part_if_made<EarlyLanes>();
      if (present && present == (mask & warp.live) &&
          !(early && ((early->arrived | early->answered) & present))) {
        conclude(warp, primitive, present, mask, operands, results);
      } else if (present) {
        waiting |= meet_apart(warp, present, mask, operands, results);
      }
    }
    if (!targets.empty()) copy_lanes(*warp.rows(targets[0]), results.value, lanes & ~waiting);
    if (targets.size() > 1) copy_lanes(*warp.rows(targets[1]), results.predicate, lanes & ~waiting);
    warp.wait(waiting);
  }

  // Returns the lanes that still have to wait.
  Lanes meet_apart(Warp& warp, Lanes present, Lanes mask, const Operands& operands,
                   Results& results) const {
    EarlyLanes& early = warp.part<EarlyLanes>();
    const Lanes asking = present & ~early.answered;
    for (const int lane : each(asking & ~early.arrived)) {
      early.primitives[lane] = primitive;
      early.masks[lane] = mask;
      for (std::size_t i = 0; i < operands.size(); ++i) early.operands[i][lane] = operands[i][lane];
    }
    early.arrived |= asking;

    const Lanes partners =
        early.arrived & lanes_where([&](int lane) {
          return early.primitives[lane] == primitive && early.masks[lane] == mask;
        });
    const Lanes absent = mask & warp.live & ~partners;
    if (asking && (!absent || warp.block.is_stuck)) {
      if (absent) {
        report_mask(warp, first_lane(asking), mask,
                    ", but lane " + std::to_string(first_lane(absent)) +
                        " of that mask never makes the same call with the same mask. Move the call "
                        "out of the "
                        "branch, or name only the lanes that take it, with __ballot_sync before "
                        "the branch.");
      }
      conclude(warp, primitive, partners, mask, early.operands, early.results);
      early.arrived &= ~partners;
      early.answered |= partners;
      warp.block.note_progress();
    }
    const Lanes leaving = present & early.answered;
    if (leaving) warp.block.note_progress();
    copy_lanes(results.value, early.results.value, leaving);
    copy_lanes(results.predicate, early.results.predicate, leaving);
    early.answered &= ~leaving;
    return present & ~leaving;
  }
};

Primitive take_primitive(Decoder& decoder) {
  const std::string_view name = decoder.name();
  if (name == "shfl")
    return offset_from(Primitive::shuffle_up, decoder.take_one_of({"up", "down", "bfly", "idx"}));
  if (name == "vote")
    return offset_from(Primitive::all, decoder.take_one_of({"all", "any", "uni", "ballot"}));
  if (name == "match")
    return offset_from(Primitive::match_any, decoder.take_one_of({"any", "all"}));
  if (name == "elect") {
    decoder.require_architecture(90);
    return Primitive::elect;
  }
  if (name != "redux") return Primitive::sync;
  decoder.require_architecture(80);
  if (decoder.take("add")) return Primitive::add;
  const int extreme = decoder.take_one_of({"min", "max"});
  if (extreme < 0)
    return offset_from(Primitive::bit_and, decoder.take_one_of({"and", "or", "xor"}));
  return offset_from(decoder.statement().has("s32") ? Primitive::signed_min : Primitive::min,
                     extreme);
}

}  // namespace

Action decode_warp_primitive(Decoder& decoder) {
  const std::string_view name = decoder.name();
  if (name == "activemask") {
    const Register target = decoder.target(0, decoder.take_type());
    return action([=](Warp& warp, Lanes lanes) {
      warp.write<Lanes>(target, lanes, [=](int) { return lanes; });
    });
  }
  const bool has_value = name == "shfl" || name == "vote" || name == "match" || name == "redux";
  if (!has_value && name != "elect" && !(name == "bar" && decoder.take("warp"))) return nullptr;
  Decoder::require(decoder.take("sync") && decoder.operand_count() > 0 &&
                   decoder.operand_count() <= 5);

  const std::size_t last = decoder.operand_count() - 1;
  Meeting meeting{take_primitive(decoder), {}, {}, decoder.source(last, types::b32)};
  if (last > 0) meeting.targets = decoder.targets(0, types::b32);
  if (has_value) {
    const Type type = decoder.take_type();
    for (std::size_t i = 1; i < last; ++i)
      meeting.sources.push_back(decoder.source(i, i == 1 ? type : types::b32));
    Decoder::require(meeting.sources.size() == (name == "shfl" ? 3 : 1));
    if (type.bits == 64)
      meeting.sources.push_back({meeting.sources[0].row + 1, meeting.sources[0].bank});
  }
  return action(meeting);
}

}  // namespace cudasim
