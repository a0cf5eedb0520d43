#include <cuda_fp16.h>

#include <numeric>

#include "grader.hpp"

void solve(half* x, const int* positions, int tokens, int heads);

namespace grader {
namespace {

constexpr size_t head_size = 128, pairs = head_size / 2;

enum class Slip { none, neighbours, backwards, one_frequency, overwritten };

std::vector<double> rotated(const std::vector<half>& before, const std::vector<int>& positions,
                            Slip slip = Slip::none) {
  std::vector<double> x = as_doubles(before);
  const size_t token_size = x.size() / positions.size();
  for (size_t start = 0; start < x.size(); start += head_size) {
    for (size_t i = 0; i < pairs; ++i) {
      const double frequency =
          slip == Slip::one_frequency ? 1 : std::pow(10000, -double(i) / pairs);
      const double angle =
          positions[start / token_size] * (slip == Slip::backwards ? -frequency : frequency);
      double& first = x[start + (slip == Slip::neighbours ? 2 * i : i)];
      double& second = x[start + (slip == Slip::neighbours ? 2 * i + 1 : i + pairs)];
      const double old_first = first;
      first = first * std::cos(angle) - second * std::sin(angle);
      second = (slip == Slip::overwritten ? first : old_first) * std::sin(angle) +
               second * std::cos(angle);
    }
  }
  return x;
}

void try_tokens(Trial& trial, int tokens, int heads) {
  const std::vector<half> before = random_reals<half>(head_size * tokens * heads, 1);
  const std::vector<int> places = random_integers(tokens, 2, 0, 8191);
  std::vector<int> indices(tokens);
  std::iota(indices.begin(), indices.end(), 0);

  Expected after(rotated(before, places));
  after.with_cols(head_size)
      .within({0.01, 0})
      .mistake(rotated(before, indices),
               "the angle comes from the token's index, not from `positions`.")
      .mistake(rotated(before, places, Slip::neighbours),
               "neighbours are paired, as some models do. Here element i goes with i + 64.")
      .mistake(rotated(before, places, Slip::backwards),
               "the pairs turn the wrong way. Check the signs of the sines.")
      .mistake(rotated(before, places, Slip::one_frequency),
               "all pairs turn by the same angle. Is i / 64 a division of integers?")
      .mistake(rotated(before, places, Slip::overwritten),
               "the second of a pair is made from the new first one. Read both before you write "
               "either.");
  half* x = trial.in_out("x", before, after);
  const int* positions = trial.input("positions", places);
  trial.run([&] { solve(x, positions, tokens, heads); });
}

}  // namespace

void set_exam(Exam& exam) {
  for (const auto& shape :
       {std::pair{1, 1}, {2, 1}, {1, 3}, {5, 2}, {2, 33}, {on_simulator() ? 37 : 1031, 5}}) {
    exam.add(format("tokens = %d, heads = %d", shape.first, shape.second),
             [=](Trial& trial) { try_tokens(trial, shape.first, shape.second); });
  }
}

}  // namespace grader
