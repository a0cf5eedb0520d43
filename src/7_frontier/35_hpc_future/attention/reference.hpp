// Attention on the CPU, straight from its definition.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <thread>
#include <vector>

namespace on_cpu {

using Rows = std::vector<std::vector<float>>;  // one a token

template <class Body>
void for_each_in_parallel(size_t count, const Body& body) {
  std::vector<std::thread> workers(std::clamp(std::thread::hardware_concurrency(), 1u, 16u));
  for (size_t part = 0, parts = workers.size(); part < parts; ++part) {
    workers[part] = std::thread([&body, count, part, parts] {
      for (size_t i = count * part / parts; i < count * (part + 1) / parts; ++i) body(i);
    });
  }
  for (std::thread& worker : workers) worker.join();
}

// A mean of the first `count` values, weighted by how well their keys match the query. `key` and
// `value` give element i of token t.
template <class Key, class Value>
std::vector<float> attend(const std::vector<float>& query, size_t count, Key key, Value value) {
  std::vector<double> scores(count), sums(query.size());
  for (size_t t = 0; t < count; ++t) {
    for (size_t i = 0; i < query.size(); ++i) scores[t] += query[i] * key(t, i);
    scores[t] /= std::sqrt(query.size());
  }
  const double peak = *std::max_element(scores.begin(), scores.end());
  double total = 0;
  for (double& score : scores) total += score = std::exp(score - peak);
  for (size_t t = 0; t < count; ++t) {
    for (size_t i = 0; i < query.size(); ++i) sums[i] += scores[t] / total * value(t, i);
  }
  return {sums.begin(), sums.end()};
}

}  // namespace on_cpu
