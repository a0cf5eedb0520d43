// For random shapes and waves, lesson 36's Schedule deals out every slice once, no two pieces share
// a slot, and the fix-up looks in just the slots that a tile's pieces wrote.

#include <cstdio>
#include <map>
#include <set>
#include <vector>

#include "../../src/8_masterclass/36_any_shape/schedule.cuh"
#include "../../src/common/random.hpp"

bool is_sound(const Schedule& schedule) {
  const int slices = schedule.slices;
  std::vector<int> visits(size_t{1} * schedule.order.count() * slices);
  std::map<int, int> tile_in_slot;
  for (int block = 0; block < schedule.blocks; ++block) {
    Pieces pieces(schedule, block);
    for (Piece piece{}; pieces.next(schedule, piece);) {
      if (piece.first >= piece.end || piece.end > slices) return false;
      for (int at = piece.first; at < piece.end; ++at) ++visits.at(piece.tile * slices + at);
      if (piece.tile < schedule.whole) continue;
      const size_t slot = schedule.slot_of(piece.tile, block);
      if ((slot + 1) * schedule.slot_quads() > schedule.workspace_quads()) return false;
      if (!tile_in_slot.emplace(slot, piece.tile).second) return false;
    }
  }

  std::map<int, int> added;
  for (int shared = 0; shared < schedule.shared_tiles(); ++shared) {
    const int tile = schedule.whole + shared, last = schedule.sharer_of((shared + 1) * slices - 1);
    for (int sharer = schedule.sharer_of(shared * slices); sharer <= last; ++sharer) {
      added[schedule.slot_of(tile, sharer)] = tile;
    }
  }
  return added == tile_in_slot && std::set<int>(visits.begin(), visits.end()) == std::set<int>{1};
}

int main() {
  ladder::Random random(36);
  const auto up_to = [&](int most) { return static_cast<int>(random.integer(1, most)); };
  for (int trial = 0; trial < 500; ++trial) {
    const TileOrder order({nullptr, up_to(900), up_to(900), 0}, 64, 64, up_to(4));
    const int slices = up_to(20), wave = up_to(140), sharers = up_to(wave);
    if (!is_sound(Schedule::data_parallel(order, slices, wave)) ||
        !is_sound(Schedule::stream_k(order, slices, wave, sharers))) {
      std::printf("FAIL: %d tiles of %d slices, a wave of %d, %d sharers\n", order.count(), slices,
                  wave, sharers);
      return 1;
    }
  }
}
