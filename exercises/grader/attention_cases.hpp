// The cases and limits of the attention ladder, whose solve() is causal attention in halves.
#pragma once

#include <cuda_fp16.h>

#include <algorithm>
#include <numeric>

#include "grader.hpp"

void solve(const half* q, const half* k, const half* v, half* out, int heads, int tokens);

namespace grader::attention {

constexpr int head_size = 128;

// ---- The reference

using Row = std::vector<double>;

// From one query's scores for all the keys, to the weights of the first values.
using Weigh = std::function<Row(Row scores, int query)>;

inline Row softmax(Row row) {
  const double peak = *std::max_element(row.begin(), row.end());
  for (double& score : row) score = std::exp(score - peak);
  const double total = std::accumulate(row.begin(), row.end(), 0.0);
  for (double& weight : row) weight /= total;
  return row;
}

inline Row causal(Row scores, int query) {
  scores.resize(query + 1);
  return softmax(scores);
}

struct Job {
  int heads, tokens;
  std::vector<half> q, k, v;

  // Small queries would make the softmax flat, and wrong keys would give nearly the right mean.
  Job(int head_count, int token_count)
      : heads(head_count),
        tokens(token_count),
        q(random_reals<half>(size_t(heads) * tokens * head_size, 1, -8, 8)),
        k(random_reals<half>(q.size(), 2)),
        v(random_reals<half>(q.size(), 3)) {}

  // Adds about first + t * rise to every score of key t.
  Job& shift_scores(float first, float rise) {
    for (size_t token = 0; token < q.size() / head_size; ++token) {
      q[token * head_size] = __float2half(128);
      k[token * head_size] = __float2half((first + token % tokens * rise) / std::sqrt(128.0f));
    }
    return *this;
  }

  Row result(const Weigh& weigh) const { return result(weigh, tokens); }

  // Looks only at the first `keys` of each head.
  Row result(const Weigh& weigh, int keys) const {
    const Row queries = as_doubles(q), all_keys = as_doubles(k), values = as_doubles(v);
    Row out(q.size()), scores(keys);
    for (int row = 0; row < heads * tokens; ++row) {
      const int own = row * head_size, head = row / tokens * tokens * head_size;
      const double* query = &queries[own];
      for (int key = 0; key < keys; ++key) {
        const double* other = &all_keys[head + key * head_size];
        scores[key] = std::inner_product(query, query + head_size, other, 0.0) / std::sqrt(128.0);
      }
      const Row weights = weigh(scores, row % tokens);
      for (int key = 0; key < std::min<int>(keys, weights.size()); ++key) {
        const double* value = &values[head + key * head_size];
        for (int i = 0; i < head_size; ++i) out[own + i] += weights[key] * value[i];
      }
    }
    return out;
  }
};

// ---- Typical mistakes

using AddMistakes = std::function<void(const Job&, Expected&)>;

inline int round_up(int count, int step) { return (count + step - 1) / step * step; }

// The weights if the sums of earlier tiles are left as they are when the peak rises.
inline Row never_shrunk(const Row& scores, int query, int tile) {
  const auto peak_up_to = [&](int end) {
    return *std::max_element(scores.begin(), scores.begin() + std::min(end, query + 1));
  };
  Row weights = causal(scores, query);
  for (int key = 0; key <= query; ++key) {
    weights[key] *= std::exp(peak_up_to(query + 1) - peak_up_to(round_up(key + 1, tile)));
  }
  return weights;
}

inline void add_mistakes_with_tiles(const Job& job, Expected& expected) {
  const auto add = [&](const char* cause, const Weigh& weigh) {
    expected.mistake(job.result(weigh), cause);
  };
  add("the scores are not divided by sqrt(128).", [](Row scores, int query) {
    for (double& score : scores) score *= std::sqrt(128.0);
    return causal(scores, query);
  });
  for (const int tile : {32, 64}) {
    add("`total` shrinks when the peak rises, but the sums do not. Multiply them by the same "
        "factor.",
        [=](const Row& scores, int query) { return never_shrunk(scores, query, tile); });
    add("the tile on the diagonal is not masked, so a query sees the later keys in it.",
        [=](Row scores, int query) {
          scores.resize(round_up(query + 1, tile));
          return softmax(scores);
        });
    add("hidden keys get a score of 0, whose weight is not 0. Give them -INFINITY.",
        [&](Row scores, int query) {
          scores.resize(query + 1);
          scores.resize(round_up(job.tokens, tile));
          return softmax(scores);
        });
  }
}

// ---- Limits. Each rung states its own, and then those of the rungs below.

struct Inputs {
  const half *q, *k, *v;
};

using Limits = std::function<void(Trial&, Inputs)>;

// For one head of 128 tokens, which has 8256 scores that are not hidden.
inline void limit_score_reads(Trial& trial, Inputs in) {
  const auto from_elsewhere = [in](const Activity::Instruction& did) {
    return did.executed.global.read - did.bytes_read_from(in.q) - did.bytes_read_from(in.k) -
           did.bytes_read_from(in.v);
  };
  trial.limit(Tally{"bytes read from stored scores and weights", from_elsewhere}, 80'000,
              "a row of scores is read more than once, or past its query's own key. Load it into "
              "registers, and make the softmax's three passes over those.");
}

// For one head of 128 tokens, whose `out` is 32,768 bytes.
inline void limit_traffic(Trial& trial, Inputs in) {
  const auto written = [](const Activity::Instruction& did) { return did.executed.global.written; };
  trial.limit(Tally{"bytes written to global memory", written}, 40'000,
              "more than `out` is stored. Use each tile of scores as soon as it is made, with the "
              "online softmax: keep a peak, a total and 128 sums for each query.");
  trial.limit(Cost::global_sectors, 50'000,
              "keys and values are fetched too often, or the fetches are strided. Let a block "
              "fetch each tile into shared memory once, along its rows, for 8 queries or more.");
  limit_score_reads(trial, in);
}

// For one head of 256 tokens. The whole square takes 16.8 million, and tiles of 128 leave 3 / 4.
inline void limit_multiply_adds(Trial& trial, Inputs) {
  trial.limit(tally::multiply_adds(), 13'000'000,
              "tiles that the mask hides are still multiplied. End the loop over tiles at the "
              "block's last query, for both products, and shrink the sums only once a tile.");
}

// ---- Cases

inline void try_job(Trial& trial, const Job& job, Expected expected, const Limits& limits = {}) {
  const Inputs in{trial.input("q", job.q), trial.input("k", job.k), trial.input("v", job.v)};
  half* out = trial.output<half>("out", expected.with_cols(head_size).within({0.003, 0}));
  if (limits) limits(trial, in);
  trial.run([&] { solve(in.q, in.k, in.v, out, job.heads, job.tokens); });
}

inline std::string shape_text(int heads, int tokens) {
  return format("heads = %d, tokens = %d", heads, tokens);
}

inline void add_small_cases(Exam& exam, const AddMistakes& add_mistakes) {
  const auto try_small = [=](Trial& trial, const Job& job) {
    Expected expected(job.result(causal));
    add_mistakes(job, expected);
    try_job(trial, job, expected);
  };
  for (const auto& shape : {std::pair{1, 1}, {1, 2}, {3, 5}, {2, 35}}) {
    exam.add(shape_text(shape.first, shape.second),
             [=](Trial& trial) { try_small(trial, Job(shape.first, shape.second)); });
  }
  for (const int shift : {300, -300}) {
    exam.add(shape_text(1, 20) + format(", with all scores near %d", shift),
             [=](Trial& trial) { try_small(trial, Job(1, 20).shift_scores(shift, 0)); });
  }
  exam.add(shape_text(1, 67) + ", with scores that rise by 8 from key to key",
           [=](Trial& trial) { try_small(trial, Job(1, 67).shift_scores(-300, 8)); });
}

inline void add_case(Exam& exam, int heads, int tokens, const Limits& limits = {}) {
  exam.add(shape_text(heads, tokens), [=](Trial& trial) {
    const Job job(heads, tokens);
    try_job(trial, job, Expected(job.result(causal)), limits);
  });
}

template <class T>
void repeat_start(T* values, size_t period, size_t count) {
  for (size_t i = period; i < count; ++i) values[i] = values[i - period];
}

// The CPU would need minutes for the timed case. So its heads are all alike, and its keys and
// values repeat, at a period that no tile divides: a key that a query sees n times has n times the
// weight.
inline void add_gpu_cases(Exam& exam, int heads, int tokens) {
  if (on_simulator()) return;
  add_case(exam, 2, 1001);
  exam.add_timed(shape_text(heads, tokens), [=](Trial& trial) {
    constexpr int period = 61;
    Job job(1, tokens);
    for (auto* array : {&job.k, &job.v})
      repeat_start(array->data(), period * head_size, array->size());
    const auto by_times_seen = [](Row scores, int query) {
      scores.resize(std::min<size_t>(scores.size(), query + 1));
      for (size_t key = 0; key < scores.size(); ++key) {
        const size_t times = (query - key) / period + 1;
        scores[key] += std::log(times);
      }
      return softmax(scores);
    };
    Row out = job.result(by_times_seen, period);

    const auto fill_heads = [&](auto&... arrays) {
      const size_t one_head = out.size();
      (arrays.resize(heads * one_head), ...);
      (repeat_start(arrays.data(), one_head, arrays.size()), ...);
    };
    fill_heads(job.q, job.k, job.v, out);
    job.heads = heads;
    try_job(trial, job, Expected(out));
  });
}

}  // namespace grader::attention
