#include "isa/pieces.h"

namespace cudasim {
namespace {

// Gives each lane a piece, as if a warp made the accesses.
template <class Visit>
void in_batches(Request request, const Pieces& pieces, Visit visit) {
  request.is_counted = false;
  Addresses addresses{};
  for (std::size_t first = 0; first < pieces.size();) {
    const Piece* batch = &pieces[first];
    request.size = request.alignment = batch->size;
    Lanes lanes = 0;
    for (int lane = 0; lane < warp_size && first < pieces.size(); ++lane, ++first) {
      if (batch[lane].size != request.size) break;
      addresses[lane] = batch[lane].address;
      lanes |= only_lane(lane);
    }
    visit(lanes, request, addresses, batch);
  }
}

}  // namespace

void read_pieces(Warp& warp, const Request& request, const Pieces& pieces, char* buffer) {
  in_batches(
      request, pieces,
      [&](Lanes lanes, const Request& sized, const Addresses& addresses, const Piece* batch) {
        Row words[4] = {};
        load(warp, lanes, sized, addresses, words);
        for (const int lane : each(lanes)) {
          const std::uint32_t column[] = {words[0][lane], words[1][lane], words[2][lane],
                                          words[3][lane]};
          std::memcpy(buffer + batch[lane].offset, column, sized.size);
        }
      });
}

void write_pieces(Warp& warp, const Request& request, const Pieces& pieces, const char* buffer) {
  in_batches(
      request, pieces,
      [&](Lanes lanes, const Request& sized, const Addresses& addresses, const Piece* batch) {
        Row words[4] = {};
        for (const int lane : each(lanes)) {
          std::uint32_t column[4] = {};
          std::memcpy(column, buffer + batch[lane].offset, sized.size);
          for (int word = 0; word < 4; ++word) words[word][lane] = column[word];
        }
        store(warp, lanes, sized, addresses, words);
      });
}

void update_pieces(Warp& warp, const Request& request, const Pieces& pieces,
                   const std::function<void(const Piece&, char*)>& change) {
  in_batches(
      request, pieces,
      [&](Lanes lanes, const Request& sized, const Addresses& addresses, const Piece* batch) {
        update(warp, lanes, sized, addresses,
               [&](int lane, char* memory) { change(batch[lane], memory); });
      });
}

}  // namespace cudasim
