// Lesson 33: Scientific computing
//
// An integral, a linear system and a star's orbiting disc have no answer to look up.
// How do you compute them fast, and know that they are right?
//
//   1. monte_carlo.cuh   an integral, whose proof is its error bar
//   2. solver.cuh        conjugate gradients, whose proof is the residual
//   3. nbody.cuh         gravity between all pairs of bodies, down to 12 instructions a pull
//   4. pairs.cuh         the same forces, using each pair once
//   5. orbits.cuh        leapfrog, whose proof is what is conserved
//
// Build: nvcc -O3 -arch=native 33_scientific_computing.cu -o scientific_computing
// Needs: sm_75

#include <string>
#include <vector>

#include "../common/lesson.cuh"
#include "33_scientific_computing/monte_carlo.cuh"
#include "33_scientific_computing/nbody.cuh"
#include "33_scientific_computing/orbits.cuh"
#include "33_scientific_computing/pairs.cuh"
#include "33_scientific_computing/plot.hpp"
#include "33_scientific_computing/solver.cuh"

void write_plot(ladder::Lesson& lesson, const char* option,
                const std::vector<plot::Chart>& charts) {
  if (charts.empty()) return;
  const std::string path = lesson.options().text(option);
  ladder::write_file(path, plot::svg(charts));
  lesson.print("  wrote " + path);
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Options& options = lesson.options();
  conjugate::most_iterations(lesson);  // refuses a bad value before any work
  if (options.has("--matrix")) {
    for (const std::string other : {"--size", "--orbits"}) {
      if (options.has(other)) throw ladder::BadInput("pass --matrix or " + other + ", not both");
    }
    write_plot(lesson, "--convergence", {conjugate::solve_file(lesson, options.text("--matrix"))});
    return;
  }

  lesson.gpu();
  std::vector<plot::Chart> errors;
  if (lesson.runs("monte_carlo")) errors.push_back(monte_carlo::run(lesson));
  if (lesson.runs("solver")) errors.push_back(conjugate::run(lesson));
  write_plot(lesson, "--convergence", errors);
  if (lesson.runs("nbody")) gravity::run_nbody(lesson);
  if (lesson.runs("pairs")) gravity::run_pairs(lesson);
  if (lesson.runs("orbits")) write_plot(lesson, "--orbits", orbits::run(lesson));
}

int main(int argc, char** argv) {
  using ladder::Option;
  const ladder::Sizes sizes{"the number of bodies", /*quick=*/{512}, /*usual=*/{1 << 17},
                            /*full=*/{1 << 18}, /*longest_side=*/1 << 21};
  const std::vector<Option> options{
      Option::parts({"monte_carlo", "solver", "nbody", "pairs", "orbits"})
          .uses("monte_carlo", {"--convergence"})
          .uses("solver", {"--matrix", "--compare", "--iterations", "--convergence"})
          .uses("nbody", {"--size"})
          .uses("pairs", {"--size"})
          .uses("orbits", {"--orbits"}),
      {"--matrix", Option::input_file, "only solve A x = A * ones for this Matrix Market file"},
      {"--compare", Option::flag, "with --matrix, solve with no preconditioner too"},
      {"--iterations", Option::value, "the most iterations of conjugate gradients", "100000"},
      {"--convergence", Option::output_file, "the plot of errors", "convergence.svg"},
      {"--orbits", Option::output_file, "the plot of orbits", "orbits.svg"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
