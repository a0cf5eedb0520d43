// The parts of the grader that need neither CUDA nor a child process.
#include <gtest/gtest.h>

#include "diagnosis.hpp"

namespace {

using namespace grader;

// What the grader makes of an answer that gets the first `written(n)` of n values right.
std::string cause_of_writing(const std::function<size_t(size_t)>& written) {
  std::vector<Mismatch> mismatches;
  for (const size_t n : {1, 2, 33, 255, 256, 257, 1023, 1025, 4099, 20011, 300007}) {
    const Expected expected(random_reals(n, n));
    Observed observed{"c", expected.values, std::vector(n, true)};
    for (size_t i = std::min(n, written(n)); i < n; ++i) {
      observed.values[i] = 1e36;
      observed.changed[i] = false;
    }
    if (const auto mismatch = find_mismatch(observed, expected)) mismatches.push_back(*mismatch);
  }
  return mismatches.empty() ? "right" : likely_cause(mismatches);
}

bool has(const std::string& text, const char* part) { return text.find(part) != text.npos; }

TEST(Diagnosis, TellsGridMistakesApartAtAnyBlockSize) {
  ladder::Random random(1);
  for (int i = 0; i < 6; ++i) {
    const size_t block = random.integer(2, 1024);
    EXPECT_PRED2(has, cause_of_writing([&](size_t n) { return n - n % block; }), "tail");
    EXPECT_PRED2(has, cause_of_writing([&](size_t) { return block; }), "first block");
  }
  EXPECT_PRED2(has, cause_of_writing([](size_t n) { return n - 1; }), "tail");
  EXPECT_PRED2(has, cause_of_writing([](size_t) { return 65536; }), "grid-stride");
  EXPECT_PRED2(has, cause_of_writing([](size_t n) { return n / 4; }), "elements against bytes");
  EXPECT_PRED2(has, cause_of_writing([](size_t) { return 0; }), "nothing writes");
  EXPECT_EQ(cause_of_writing([](size_t n) { return n; }), "right");
}

TEST(Diagnosis, SpotsATransposeOfAnyShape) {
  ladder::Random random(2);
  for (int i = 0; i < 20; ++i) {
    const size_t rows = random.integer(2, 40), cols = random.integer(2, 40), n = rows * cols;
    Expected expected(random_reals(n, i));
    Observed observed{"c", std::vector<double>(n), std::vector(n, true)};
    for (size_t j = 0; j < n; ++j) observed.values[j % cols * rows + j / cols] = expected.values[j];
    EXPECT_PRED2(has, likely_cause({*find_mismatch(observed, expected.with_cols(cols))}),
                 "transposed");
  }
}

TEST(Diagnosis, NeverAcceptsNaN) {
  const Observed observed{"c", {2, NAN}, {true, true}};
  Expected expected(std::vector{2, 1});
  EXPECT_TRUE(find_mismatch(observed, expected.within({1e30, 1e30})));
  EXPECT_TRUE(find_mismatch(observed, expected.unordered()));
  EXPECT_FALSE(find_mismatch({"c", {1, 2}, {true, true}}, expected.within({})));
}

}  // namespace
