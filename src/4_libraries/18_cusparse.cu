// Lesson 18: cuSPARSE
//
// A sparse matrix stores only its non-zero entries, so its rows differ in length. How should its
// product with a vector be shared out among threads, and can we keep up with cuSPARSE?
//
//   rows        rows.cuh        a row for each thread or for each warp
//   merge_path  merge_path.cuh  equal work for each thread, however long the rows are
//
// Build: nvcc -O3 -arch=native 18_cusparse.cu -lcusparse -o cusparse

#include <algorithm>
#include <climits>
#include <string>
#include <vector>

#include "../common/formats/matrix_market.hpp"
#include "../common/lesson.cuh"
#include "18_cusparse/matrices.hpp"
#include "18_cusparse/merge_path.cuh"
#include "18_cusparse/rows.cuh"

double bytes_needed(double rows, double cols, double entries) {
  return entries * (2 * sizeof(int) + sizeof(double)) + rows * sizeof(int) +
         (rows + cols) * dense_columns * sizeof(double);
}

void multiply_file(ladder::Lesson& lesson, const std::string& path) {
  if (lesson.options().size()) throw ladder::BadInput("pass --matrix or --size, not both");
  const SparseMatrix matrix = ladder::read_matrix_market(path);
  if (matrix.entries() == 0) throw ladder::BadInput(path + " has no entries to multiply by");
  lesson.print(format("%s: %dx%d, %zu entries f64", path.c_str(), matrix.rows, matrix.cols,
                      matrix.entries()));
  lesson.require_memory(bytes_needed(matrix.rows, matrix.cols, matrix.entries()), path);
  if (lesson.runs("rows")) compare_products(lesson, "file", matrix);
  if (lesson.runs("merge_path")) compare_merge_path<double>(lesson, "spmv_file_merge_path", matrix);
}

void multiply_made_matrices(ladder::Lesson& lesson) {
  constexpr size_t most_points = INT_MAX / stencil_points;
  if (const auto& chosen = lesson.options().size(); chosen && chosen->count() > most_points) {
    throw ladder::BadInput(format("--size %s is too large: 32-bit indices limit it to %zu points",
                                  chosen->text().c_str(), most_points));
  }
  const ladder::Shape grid = lesson.size([](const ladder::Shape& size) {
    return bytes_needed(size.count(), size.count(), stencil_points * size.count());
  });
  if (lesson.runs("rows")) {
    compare_products(lesson, "poisson", poisson_matrix(grid.side(0), grid.side(1)));

    // About as many entries again, in rows a hundred times as long.
    constexpr int mean_length = 100 * stencil_points;
    const int rows = ceil_div(grid.count(), 100);
    compare_products(lesson, "long_rows",
                     ragged_matrix(rows, rows + 2 * mean_length, 2 * mean_length));
  }
  if (lesson.runs("merge_path")) {
    // About as many bytes again, up to the 2^30 entries that leave 32-bit indices some room.
    const int rows = std::clamp<size_t>(grid.count() * 4 / 9, 64, 1 << 26);
    compare_merge_path<float>(lesson, "spmv_power_law", power_law_matrix(rows));
  }
}

void run_lesson(ladder::Lesson& lesson) {
  if (lesson.options().has("--matrix")) {
    multiply_file(lesson, lesson.options().text("--matrix"));
  } else {
    multiply_made_matrices(lesson);
  }
  lesson.check_shapes(
      [](ladder::Lesson& quiet, const ladder::Shape& shape) {
        const int rows = shape.side(0), cols = shape.side(1);
        const SparseMatrix matrix = ragged_matrix(rows, cols, /*longest=*/cols);
        if (quiet.runs("rows")) compare_products(quiet, "ragged", matrix);
        if (quiet.runs("merge_path")) compare_merge_path<float>(quiet, "spmv_ragged", matrix);
      },
      {{1, 1}, {3, 257}, {1023, 3}, {257, 35}, {2, 9000}});
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the Poisson grid's ROWSxCOLUMNS", /*quick=*/{64, 48},
                            /*usual=*/{1536, 1536}, /*full=*/{3072, 3072}};
  const std::vector<ladder::Option> options{
      ladder::Option::parts({"rows", "merge_path"}),
      {"--matrix", ladder::Option::input_file, "a Matrix Market file to multiply by"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
