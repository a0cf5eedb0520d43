#include "grader.hpp"

#include <cstdint>

void solve(const uint32_t* numbers, const uint32_t* factors, uint32_t* products, size_t n);

namespace grader {
namespace {

using Words = std::vector<uint32_t>;

Words multiply_on_cpu(const Words& numbers, const Words& factors, bool with_carries) {
  Words products;
  for (size_t i = 0; i < factors.size(); ++i) {
    uint64_t above = 0;
    for (size_t word = 0; word < 4; ++word) {
      const uint64_t part = uint64_t{numbers[4 * i + word]} * factors[i];
      products.push_back(uint32_t(part + above));
      above = (with_carries ? part + above : part) >> 32;
    }
    products.push_back(uint32_t(above));
  }
  return products;
}

// However a product's additions are grouped, those that set or take the flag span three words.
bool uses_carry_flag(const Activity& did, size_t products) {
  size_t words = 0;
  for (const std::string way : {"add.cc", "mad.cc", "addc", "madc"}) {
    words += did.executed(way).threads + did.executed(way + ".u64").threads +
             did.executed(way + ".s64").threads;
  }
  return did.executed("addc").threads + did.executed("madc").threads >= products &&
         words >= 3 * products;
}

void try_numbers(Trial& trial, const Words& words, const Words& multipliers) {
  Expected expected(multiply_on_cpu(words, multipliers, /*with_carries=*/true));
  expected.with_cols(5).mistake(multiply_on_cpu(words, multipliers, /*with_carries=*/false),
                                "the carries are lost. Only an instruction with .cc sets the flag, "
                                "and only addc or madc adds it in.");
  const uint32_t* numbers = trial.input("numbers", words);
  const uint32_t* factors = trial.input("factors", multipliers);
  uint32_t* products = trial.output<uint32_t>("products", expected);
  trial.rule(
      "the carries do not go through the carry flag. Pass them on with addc or madc, in inline "
      "PTX.",
      [&](const Activity& did) { return uses_carry_flag(did, multipliers.size()); });
  trial.run([&] { solve(numbers, factors, products, multipliers.size()); });
}

void add_one(Exam& exam, const char* name, const Words& number, uint32_t factor) {
  exam.add(name, [=](Trial& trial) { try_numbers(trial, number, {factor}); });
}

}  // namespace

void set_exam(Exam& exam) {
  constexpr uint32_t ones = UINT32_MAX, third = ones / 3;
  add_one(exam, "small words", {1, 2, 3, 4}, 5);
  add_one(exam, "the largest number times the largest factor", {ones, ones, ones, ones}, ones);
  add_one(exam, "a carry that runs through every word", {ones, third, third, third}, 3);
  exam.add_lengths(5001, [](Trial& trial, size_t n) {
    try_numbers(trial, random_integers<uint32_t>(4 * n, 1, 0, ones),
                random_integers<uint32_t>(n, 2, 0, ones));
  });
}

}  // namespace grader
