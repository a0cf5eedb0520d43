#include "grader.hpp"

struct Row {
  const int* values;
  int length;
};

void solve(const Row* rows, int* sums, int count);

namespace grader {
namespace {

void try_rows(Trial& trial, int count, int longest) {
  const std::vector<int> row_lengths = random_integers(count, count, 1, longest);
  std::vector<std::vector<int>> values(count);
  std::vector<Row> table(count);
  std::vector<int> totals(count);
  for (int row = 0; row < count; ++row) {
    values[row] = random_integers(row_lengths[row], row + 1, -1000, 1000);
    table[row] = {values[row].data(), row_lengths[row]};
    for (const int value : values[row]) totals[row] += value;
  }

  const Row* rows = trial.input("rows", table, {Memory::host});
  int* sums = trial.output<int>("sums", Expected(totals), {Memory::host});
  size_t value_bytes = 0;
  for (const int length : row_lengths) value_bytes += length * sizeof(int);
  trial.rule("the kernel does not read the values from managed memory. Share the rows there.",
             [=](const Activity& did) {
               return did.traffic_in(Activity::Allocation::managed).read >= value_bytes / 2;
             });
  trial.rule(
      "cudaMemcpy is called. The CPU can read and write managed memory as it does any other.",
      [](const Activity& did) { return did.copies == 0; });
  trial.run([&] { solve(rows, sums, count); });
}

}  // namespace

void set_exam(Exam& exam) {
  for (const auto& shape : {std::pair{1, 1}, {2, 5}, {33, 40}, {3, 5000}, {257, 9}, {1030, 30}}) {
    exam.add(format("count = %d, with lengths up to %d", shape.first, shape.second),
             [=](Trial& trial) { try_rows(trial, shape.first, shape.second); });
  }
}

}  // namespace grader
