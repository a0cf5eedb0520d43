// Proves a text that the GPU wrote.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <vector>

#include "../../../common/lesson.cuh"
#include "generator.cuh"
#include "reference.hpp"

// Rounding can tip a near tie, and then two right texts differ from there on. So the CPU reads the
// text that the GPU wrote: every logit must match, and every token must be the one they choose.
class Judge {
 public:
  Judge(const gpt2::Checkpoint& model, const Request& request) : model_(model), request_(request) {}

  ladder::Check check(Generator& generator) {
    return {[&] { generator.forget(); },
            [this, &generator] { return verify(generator.tokens(), generator.logits()); }};
  }

  std::vector<int> new_tokens;  // of the last run that passed
  std::vector<float> logits;

 private:
  ladder::Verdict verify(const std::vector<int>& text, const std::vector<float>& got) {
    const int vocabulary = model_.config.vocabulary, count = request_.new_tokens;
    for (const int token : text) {
      if (token < 0 || token >= vocabulary)
        return {false, ladder::format("%d is not a token", token)};
    }
    on_cpu::Rows& expected = references_[text];
    if (expected.empty()) expected = on_cpu::logits(model_, {text.begin(), text.end() - 1}, count);

    for (int i = 0; i < count; ++i) {
      const float* first = &got[static_cast<size_t>(i) * vocabulary];
      const std::vector<float> row(first, first + vocabulary);
      const int position = static_cast<int>(request_.prompt.size()) - 1 + i;
      const auto score = [&](int token) {
        return request_.sampling.score(row[token], position, token);
      };
      float largest = 0, best = -INFINITY;
      for (int token = 0; token < vocabulary; ++token) {
        largest = std::max(largest, std::abs(expected[i][token]));
        best = std::max(best, score(token));
      }
      // FP16 rounds to 1 part in 2000, in every layer.
      const auto verdict = ladder::compare(row, expected[i], {0.01 + 0.004 * largest});
      if (!verdict.right)
        return {false, ladder::format("logits of new token %d: ", i) + verdict.mistake};
      if (score(text[position + 1]) < best - 1e-3f) {
        return {false, ladder::format("new token %d does not have the highest score", i)};
      }
    }
    new_tokens.assign(text.end() - count, text.end());
    logits = got;
    return {};
  }

  const gpt2::Checkpoint& model_;
  const Request& request_;
  std::map<std::vector<int>, on_cpu::Rows> references_;
};
