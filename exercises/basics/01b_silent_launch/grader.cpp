#include "grader.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

void solve(int n);

namespace grader {
namespace {

void try_number(Trial& trial, int n) {
  // The numbers up to the square root of n give all its divisors.
  trial.rule("the host finds the divisors. Let the threads of a kernel try the numbers.",
             [n](const Activity& did) {
               size_t divisions = 0;
               for (const char* way : {"rem", "div", "call.__nv_fmod", "call.__nv_fmodf"})
                 divisions += did.executed(way).threads;
               return double(divisions + 1) >= std::sqrt(n);
             });
  std::istringstream text(trial.run_and_read_stdout([&] { solve(n); }));
  std::multiset<std::string> printed;
  for (std::string line; std::getline(text, line);) printed.insert(line);
  const auto is_number = [](const std::string& line) { return line[0] >= '0' && line[0] <= '9'; };
  trial.require(std::any_of(printed.begin(), printed.end(), is_number), "No number was printed.",
                "if the kernel still has its printf, it never ran. Checking for an error does not "
                "cure it: see what the error "
                "says, and mend the launch.");

  for (int divisor = 1; divisor <= n; ++divisor) {
    if (n % divisor != 0) continue;
    const size_t times = printed.erase(std::to_string(divisor));
    trial.require(times > 0, format("The divisor %d is missing.", divisor),
                  "no thread tries it. The launch needs at least n threads in all, each with an id "
                  "of its own.");
    trial.require(times == 1, format("The divisor %d is printed %zu times.", divisor, times),
                  "several threads try the same number. threadIdx.x starts again in every block.");
  }
  for (const std::string& line : printed) {
    trial.require(false, "\"" + line + "\" is printed, but is no divisor.",
                  "the test for a divisor has changed, or a message of your own is still there. "
                  "Print those with fprintf(stderr, ...).");
  }
}

}  // namespace

void set_exam(Exam& exam) {
  for (const int n : {1, 12, 97, 128, 129, 5040, 200'000, 720'720}) {
    exam.add(format("n = %d", n), [n](Trial& trial) { try_number(trial, n); });
  }
}

}  // namespace grader
