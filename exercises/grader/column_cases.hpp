// What the exercises about a ring that feeds sums down a matrix's columns share.
#pragma once

#include "grader.hpp"

void solve(const float* matrix, float* sums, int rows, int cols);

namespace grader {

// Small whole numbers, whose squares add up exactly in any order.
inline void try_columns(Trial& trial, int rows, int cols) {
  const std::vector<int> whole = random_integers(size_t(rows) * cols, rows, -99, 99);
  const std::vector<float> values(whole.begin(), whole.end());
  std::vector<float> squares(cols);
  for (size_t i = 0; i < values.size(); ++i) squares[i % cols] += values[i] * values[i];
  const float* matrix = trial.input("matrix", values);
  float* sums = trial.output<float>("sums", Expected(squares));
  trial.run([&] { solve(matrix, sums, rows, cols); });
}

// `copy` is the instruction that must fill the ring, and `if_serial` the advice for an answer that
// overlaps nothing.
inline void add_columns(Exam& exam, const std::string& copy, const std::string& if_serial) {
  for (const auto& shape : {std::pair{1, 4}, {2, 8}, {4, 132}, {5, 260}, {14, 516}}) {
    exam.add(format("%d x %d", shape.first, shape.second),
             [=](Trial& trial) { try_columns(trial, shape.first, shape.second); });
  }
  exam.add("41 x 1024", [=](Trial& trial) {
    trial.limit(tally::global_reads_not_by(copy), 25,
                "plain loads cure the race by giving up the ring. Keep the asynchronous copies, "
                "and mend the wait for them.");
    trial.limit(tally::bytes_waited_for(), 90, if_serial);
    try_columns(trial, 41, 1024);
  });
}

}  // namespace grader
