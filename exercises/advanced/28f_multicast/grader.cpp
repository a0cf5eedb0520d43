#include "half_product_limits.hpp"
#include "half_products.hpp"

namespace grader {
namespace {

void set_limits(Trial& trial) {
  const auto read = [](const Activity::Instruction& instruction) {
    return instruction.executed.global.read;
  };
  const auto delivered = [](const Activity::Instruction& instruction) {
    return instruction.is("cp.async.bulk") ? instruction.executed.shared.written : 0;
  };
  trial.limit(
      Tally{"of the bytes that copies deliver are each read from global memory", read, delivered},
      85,
      "Let each block of a cluster fetch its share of their common tile, and multicast it to all.");
  demand_roles(trial);
}

}  // namespace

void set_exam(Exam& exam) {
  const auto first_share = [](Misreading::Chunk wanted) {
    return Misreading::Chunk{wanted.row % 128, wanted.index};
  };
  const std::vector<Misreading> misreadings{
      {Misreading::rightly, first_share,
       "both blocks fetch the first half of b's tile. Add the block's share to the row in b, as "
       "well as to the row in the stage."}};
  add_half_products(exam, {set_limits, misreadings});
}

}  // namespace grader
