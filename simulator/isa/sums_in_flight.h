// The results of a warp's wgmmas, from when they are issued until they are waited for.
//
// Unoptimised code copies its sums through many registers and local variables, so no one register
// can be watched. Instead a wgmma leaves tokens: rows of NaNs that say which result they stand for.
// They may be moved, but not used. The wait puts the results wherever the tokens have got to.
#pragma once

#include <bitset>
#include <deque>

#include "machine/warp.h"

namespace cudasim {

class SumsInFlight {
 public:
  void fence(Warp& warp);

  // Reports a wgmma whose operands in registers no wgmma.fence has followed.
  void check_fence(const Warp& warp, const std::vector<Register>& inputs) const;

  // What these registers hold, or will hold. The wgmma that asks is about to replace them.
  std::vector<Row> take_over(const Warp& warp, const std::vector<Register>& sums);
  void issue(Warp& warp, const std::vector<Register>& sums, std::vector<Row> results);

  Time committed_groups() const { return committed_groups_; }
  void commit() { ++committed_groups_; }
  void finish_groups(Warp& warp, Time count);

 private:
  struct Issued {
    std::vector<Row> results;
    Time group;
    Site site;
    std::uint32_t lasting_locals;  // rows of the frames that have been there ever since
    std::bitset<128> taken_over{};
  };
  struct Token {
    std::size_t position, row;  // in `issued_`, and in its results
  };

  std::optional<Token> token_in(const Row& row, Lanes lanes = all_lanes) const;
  void finish_oldest(Warp& warp, std::size_t count);

  static void inspect(Warp& warp, Lanes lanes);
  void inspect_call(Warp& warp, Lanes lanes, const ptx::Statement& call) const;
  void inspect_overwrite(Warp& warp, Lanes lanes, const Row& variable) const;
  void report_touch(const Warp& warp, Lanes lanes, Token token, const char* verb) const;

  std::deque<Issued> issued_;
  std::uint32_t finished_ = 0;  // wgmmas before those
  Time committed_groups_ = 0;

  // Digests of the values that the warp held at its last fence, and of the results since.
  std::bitset<1 << 16> fenced_values_;
  bool has_fenced_ = false;
};

}  // namespace cudasim
