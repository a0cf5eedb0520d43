#include "grader.hpp"

namespace grader {

std::vector<size_t> lengths(size_t most_on_simulator) {
  std::vector<size_t> chosen;
  for (const size_t n : {1, 2, 3, 31, 32, 33, 255, 256, 257, 1023, 1024, 1025, 4099, 20011}) {
    if (n < most_on_simulator) chosen.push_back(n);
  }
  chosen.push_back(most_on_simulator);
  if (!on_simulator()) chosen.push_back(100 * most_on_simulator + 1);
  return chosen;
}

void Exam::add(std::string name, std::function<void(Trial&)> body) {
  cases.push_back({std::move(name), std::move(body)});
}

void Exam::add_timed(std::string name, std::function<void(Trial&)> body) {
  if (!on_simulator()) cases.push_back({std::move(name), std::move(body), true});
}

void Exam::add_lengths(size_t most_on_simulator,
                       const std::function<void(Trial&, size_t n)>& body) {
  for (const size_t n : lengths(most_on_simulator)) {
    add(format("n = %zu", n), [body, n](Trial& trial) { body(trial, n); });
  }
}

}  // namespace grader
