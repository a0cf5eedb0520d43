#include <cuda_fp16.h>

#include <algorithm>
#include <numeric>

#include "grader.hpp"

void solve(const half* q, const half* keys, const half* values, const int* page_table,
           const int* lengths, half* out, int texts, int groups, int table_cols);

namespace grader {
namespace {

constexpr int head_size = 128, page_size = 16, group_size = 4;

enum class Slip { none, unscaled, pages_in_order, whole_pages, groups_interleaved };

struct Cache {
  std::vector<int> lengths;
  int texts, groups, table_cols;
  std::vector<int> table;
  std::vector<half> q, keys, values;

  // Slots and pages that are not in use hold keys and values like any others.
  Cache(const std::vector<int>& text_lengths, int group_count)
      : lengths(text_lengths),
        texts(lengths.size()),
        groups(group_count),
        table_cols(*std::max_element(lengths.begin(), lengths.end()) / page_size + 1),
        table(texts * table_cols),
        q(random_reals<half>(texts * groups * group_size * head_size, 1, -8, 8)),
        keys(random_reals<half>(table.size() * groups * page_size * head_size, 2)),
        values(random_reals<half>(keys.size(), 3)) {
    std::iota(table.begin(), table.end(), 0);
    ladder::Random random(4);
    for (int i = table.size() - 1; i > 0; --i) std::swap(table[i], table[random.integer(0, i - 1)]);
    for (size_t i = 0; i < table.size(); ++i) {
      if (int(i) % table_cols * page_size >= lengths[i / table_cols]) table[i] = -1;
    }
  }

  Cache& shift_scores(float by) {
    for (size_t i = 0; i < q.size(); i += head_size) q[i] = __float2half(by);
    for (size_t i = 0; i < keys.size(); i += head_size) keys[i] = __float2half(std::sqrt(128.0f));
    return *this;
  }

  std::vector<double> result(Slip slip = Slip::none) const {
    const std::vector<double> queries = as_doubles(q), k = as_doubles(keys), v = as_doubles(values);
    const int heads = groups * group_size;
    std::vector<double> out(q.size());
    for (int row = 0; row < texts * heads; ++row) {
      const int text = row / heads, own = row * head_size;
      const int group = slip == Slip::groups_interleaved ? row % groups : row % heads / group_size;
      const int spare =
          slip == Slip::whole_pages ? (page_size - lengths[text] % page_size) % page_size : 0;
      double total = 0;
      for (int token = 0; token < lengths[text] + spare; ++token) {
        const int entry = text * table_cols + token / page_size;
        const int page = slip == Slip::pages_in_order ? entry : table[entry];
        const int at = ((page * groups + group) * page_size + token % page_size) * head_size;
        const double dot =
            std::inner_product(&queries[own], &queries[own] + head_size, &k[at], 0.0);
        // A double holds exp(700), so the right result needs no peak.
        const double weight = std::exp(slip == Slip::unscaled ? dot : dot / std::sqrt(128.0));
        total += weight;
        for (int i = 0; i < head_size; ++i) out[own + i] += weight * v[at + i];
      }
      for (int i = 0; i < head_size; ++i) out[own + i] /= total;
    }
    return out;
  }
};

void try_cache(Trial& trial, const Cache& cache, size_t most_bytes = 0) {
  Expected expected(cache.result());
  expected.with_cols(head_size)
      .within({0.003, 0})
      .mistake(cache.result(Slip::unscaled), "the scores are not divided by sqrt(128).")
      .mistake(cache.result(Slip::pages_in_order),
               "a text's pages are taken to lie in order. Look each up in `page_table`.")
      .mistake(cache.result(Slip::whole_pages),
               "all of the last page is used, but it may be only partly filled.")
      .mistake(cache.result(Slip::groups_interleaved),
               "head h belongs to group h / 4, not h % groups.");
  const half* q = trial.input("q", cache.q);
  const half* keys = trial.input("keys", cache.keys);
  const half* values = trial.input("values", cache.values);
  const int* table = trial.input("page_table", cache.table);
  const int* lengths = trial.input("lengths", cache.lengths);
  half* out = trial.output<half>("out", expected);
  if (most_bytes > 0) {
    const auto from_cache = [=](const Activity::Instruction& did) {
      return did.bytes_read_from(keys) + did.bytes_read_from(values);
    };
    trial.limit(Tally{"bytes read from the cache", from_cache}, most_bytes,
                "the queries of a group each read the cache for themselves. Fetch a key or a value "
                "once, into shared memory or registers, and use it for all four.");
  }
  trial.run([&] {
    solve(q, keys, values, table, lengths, out, cache.texts, cache.groups, cache.table_cols);
  });
}

std::string shape_text(const std::vector<int>& lengths, int groups) {
  std::string text = format("groups = %d, lengths =", groups);
  for (const int length : lengths) text += format(" %d", length);
  return text;
}

void add_cache(Exam& exam, const std::vector<int>& lengths, int groups, size_t most_bytes = 0) {
  exam.add(shape_text(lengths, groups),
           [=](Trial& trial) { try_cache(trial, Cache(lengths, groups), most_bytes); });
}

}  // namespace

void set_exam(Exam& exam) {
  add_cache(exam, {1}, 1);
  add_cache(exam, {3}, 1);
  add_cache(exam, {16}, 2);
  add_cache(exam, {17, 2}, 1);
  add_cache(exam, {5, 40, 33}, 3);
  for (const int shift : {300, -300}) {
    exam.add(shape_text({35}, 1) + format(", with all scores near %d", shift),
             [=](Trial& trial) { try_cache(trial, Cache({35}, 1).shift_scores(shift)); });
  }
  add_cache(exam, {270, 114}, 2, 480'000);  // of which 393,216 are needed
  if (!on_simulator()) add_cache(exam, {4099, 1, 1500}, 8);
}

}  // namespace grader
