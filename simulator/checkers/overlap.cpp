#include "checkers/overlap.h"

#include <algorithm>
#include <cstdio>

#include "cudasim/activity.h"

namespace cudasim {
namespace {

// A thread has no registers for more. Older ones have been used some other way.
constexpr std::size_t most_loads_in_flight = 256;

struct InFlight {
  Site site;
  std::uint64_t bytes, multiply_adds_before;

  std::uint64_t hidden_by(const MultiplyAdds& now) const {
    return std::min(bytes, now.done - multiply_adds_before);
  }
};

// It is known again by the first bytes that its first lane has read.
struct PlainLoad : InFlight {
  int lane;
  std::uint32_t size, first_word;
};
struct PlainLoads : std::deque<PlainLoad> {};

// It is over once either actor is known to have passed the time.
struct AsyncLoad : InFlight {
  Actor actor, other_actor;
  Time time;
};
struct AsyncLoads : std::vector<AsyncLoad> {};

// m x n x k, from the modifier such as .m16n8k16.
std::uint32_t volume_of_shape(const std::string& opcode) {
  for (std::size_t dot = 0; dot != opcode.npos; dot = opcode.find('.', dot + 1)) {
    unsigned m = 0, n = 0, k = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the decoder has accepted it
    if (std::sscanf(&opcode[dot], ".m%un%uk%u", &m, &n, &k) == 3) return m * n * k;
  }
  return 0;
}

}  // namespace

std::uint32_t multiply_adds_in(const std::string& opcode) {
  const Activity::Instruction instruction{opcode, "", {}};
  if (instruction.is("wgmma")) return volume_of_shape(opcode) / (4 * warp_size);
  if (instruction.is("mma") || instruction.is("wmma.mma"))
    return volume_of_shape(opcode) / warp_size;
  for (const std::string name : {"fma", "mad", "mul"}) {
    for (const char* type : {".f32", ".f64", ".f16", ".bf16"}) {
      if (instruction.is(name + type)) return 1;
      if (instruction.is(name + type + "x2")) return 2;
    }
  }
  return 0;
}

void Overlap::note_global_read(const Access& access, const Access::Piece& piece) const {
  const Request& request = access.request;
  Warp& warp = access.warp;
  const int lane = first_lane(piece.lanes);
  const std::uint64_t bytes = std::uint64_t{request.size} * count_lanes(piece.lanes);

  if (request.agent == agents::thread) {
    PlainLoad load{{access.site, bytes, warp.part<MultiplyAdds>().done}, lane, request.size, 0};
    std::memcpy(&load.first_word, piece.region->data + access.offsets[lane],
                std::min(request.size, 4u));
    PlainLoads& loads = warp.part<PlainLoads>();
    if (loads.size() == most_loads_in_flight) loads.pop_front();
    return loads.push_back(load);
  }

  AsyncLoad load{{access.site, bytes, warp.block.part<MultiplyAdds>().done}, 0, 0, request.phase};
  if (request.agent == agents::copy) {
    load.actor = warp_actor(warp.block.serial, warp.index, agents::copy);
    load.other_actor = thread_actor(warp.block.serial, warp.thread_number(lane), agents::copy);
    load.time = warp.order.time;
  } else {
    load.actor = load.other_actor = block_actor(request.barrier_block, request.agent);
  }
  // A copy comes in many pieces, which must not each be hidden by the same arithmetic.
  AsyncLoads& loads = warp.block.part<AsyncLoads>();
  const auto key = [](const AsyncLoad& one) {
    return std::tuple(one.site, one.multiply_adds_before, one.other_actor, one.time);
  };
  if (loads.empty() || key(loads.back()) != key(load)) return loads.push_back(load);
  loads.back().bytes += bytes;
}

void Overlap::note_shared_write(const Access& access) const {
  PlainLoads* loads = access.warp.part_if_made<PlainLoads>();
  if (!loads || !access.stored || access.request.agent != agents::thread) return;
  Lanes storing = 0;
  for (const Access::Piece& piece : access) storing |= piece.lanes;

  // The newest that fits, as an older one with the same value may never have been stored.
  const auto stored = std::find_if(loads->rbegin(), loads->rend(), [&](const PlainLoad& load) {
    const std::uint32_t size = std::min({load.size, access.request.size, 4u});
    return (storing & only_lane(load.lane)) &&
           (access.stored[0][load.lane] ^ load.first_word) << (32 - 8 * size) == 0;
  });
  if (stored == loads->rend()) return;
  credit_(stored->site, stored->hidden_by(access.warp.part<MultiplyAdds>()));
  loads->erase(std::next(stored).base());
}

void Overlap::note_wait(Warp& warp, const View& learned) const {
  AsyncLoads* loads = warp.block.part_if_made<AsyncLoads>();
  if (!loads) return;
  const auto arrived = std::partition(loads->begin(), loads->end(), [&](const AsyncLoad& load) {
    return learned.seen.time_of(load.actor) <= load.time &&
           learned.seen.time_of(load.other_actor) <= load.time;
  });
  for (auto load = arrived; load != loads->end(); ++load)
    credit_(load->site, load->hidden_by(warp.block.part<MultiplyAdds>()));
  loads->erase(arrived, loads->end());
}

}  // namespace cudasim
