// Lesson 33: Scientific computing
//
// An integral, a linear system and a star's orbiting disc have no answer to look up.
// How do you compute them fast, and know that they are right?
//
// Build: nvcc -O3 -arch=native 33_scientific_computing.cu -o scientific_computing
// Needs: sm_75

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <string>
#include <vector>

#include "../common/lesson.cuh"
#include "33_scientific_computing/conjugate_gradients.cuh"
#include "33_scientific_computing/gravity.cuh"
#include "33_scientific_computing/matrices.hpp"
#include "33_scientific_computing/monte_carlo.cuh"
#include "33_scientific_computing/mutual_gravity.cuh"
#include "33_scientific_computing/orbits.cuh"
#include "33_scientific_computing/plot.hpp"

using ladder::ceil_div;
using ladder::format;
using ladder::SparseMatrix;

void write_plot(ladder::Lesson& lesson, const char* option,
                const std::vector<plot::Chart>& charts) {
  const std::string path = lesson.options().text(option);
  ladder::write_file(path, plot::svg(charts));
  lesson.print("  wrote " + path);
}

// ---- A linear system: the proof is the residual -------------------------------------------------

int most_iterations(const ladder::Lesson& lesson) {
  return lesson.options().integer("--iterations", 1, 10'000'000);
}

// The solver stops by its running residual, so the true one gets some room for drift.
constexpr double largest_residual = 2 * conjugate::tolerance;

std::vector<double> times_ones(const SparseMatrix& a) {
  return matrices::multiply(a, std::vector<double>(a.rows, 1.0));
}

// Solves A x = A * ones, and returns the residual's history.
plot::Curve solve(ladder::Lesson& lesson, const SparseMatrix& a, conjugate::Preconditioner kind) {
  const std::vector<double> b = times_ones(a);
  conjugate::Solver solver(a, b, kind, most_iterations(lesson));
  const conjugate::Progress progress = solver.solve();
  const double residual = matrices::true_residual(a, solver.x.download(), b);

  plot::Curve curve{kind == conjugate::Preconditioner::jacobi ? "Jacobi" : "no preconditioner", {}};
  const std::string outcome = format("%s: %d iterations, true residual %.2e", curve.name.c_str(),
                                     progress.iterations(), residual);
  if (progress.ending == conjugate::Ending::out_of_iterations &&
      kind == conjugate::Preconditioner::none) {
    lesson.print("  " + outcome + ", stopped by --iterations");
  } else {
    lesson.check(outcome, {residual <= largest_residual, "it is too large; raise --iterations?"});
  }
  for (int i = 0; i <= progress.iterations(); ++i) {
    curve.points.push_back({static_cast<double>(i), progress.residuals[i]});
  }
  return curve;
}

plot::Chart residual_chart(const std::vector<plot::Curve>& curves) {
  return {"Conjugate gradients", "iterations", "residual", plot::Scales::log_y, curves};
}

constexpr ladder::Tolerance poisson_error{1e-4, 0};  // of x, which should be all ones

void compare_solvers(ladder::Lesson& lesson, const ladder::Shape& side) {
  const SparseMatrix a = matrices::poisson(side.side(0));
  const std::vector<double> b = times_ones(a), ones(a.rows, 1.0);
  conjugate::Solver solver(a, b, conjugate::Preconditioner::jacobi, most_iterations(lesson));
  auto poisson = lesson.experiment(
      "conjugate_gradients", format("%dx%d f64", side.side(0), side.side(0)),
      ladder::Work::items(a.rows, "unknowns"), ladder::expect(solver.x, ones, poisson_error));
  poisson.clock = ladder::Clock::host;
  poisson.step("host looks at every iteration", [&] { solver.solve(/*batch=*/1); });
  poisson.step("host looks at every 32nd", [&] { solver.solve(/*batch=*/32); });
}

plot::Chart solve_poisson(ladder::Lesson& lesson) {
  const size_t side = lesson.quick() ? 16 : 256;
  const SparseMatrix a = matrices::poisson(side);
  lesson.print(format("\nConjugate gradients on Poisson's equation: %d rows, %zu non-zeros", a.rows,
                      a.entries()));
  const plot::Chart chart = residual_chart({solve(lesson, a, conjugate::Preconditioner::jacobi),
                                            solve(lesson, a, conjugate::Preconditioner::none)});

  conjugate::Solver solver(a, times_ones(a), conjugate::Preconditioner::jacobi,
                           most_iterations(lesson));
  solver.solve();
  lesson.check("the solution is all ones",
               ladder::compare(solver.x.download(), std::vector(a.rows, 1.0), poisson_error));

  // Timing repeats the solve, and on a GPU that is shared each wait can take milliseconds.
  compare_solvers(lesson, {lesson.full() ? side : std::min<size_t>(side, 64)});
  lesson.check_shapes(compare_solvers, {{1}, {3}, {17}});
  return chart;
}

// One right-hand side may never meet the directions in which a matrix is negative or zero. A random
// one has a part along each, and iterations that all find p . A p > 0 cannot shrink those parts.
void require_positive_definite(const SparseMatrix& a, const std::string& name, int iterations) {
  std::vector<double> b = ladder::random_reals<double>(a.rows, /*seed=*/5);
  for (int row = 0; row < a.rows; ++row) b[row] *= std::sqrt(a.at(row, row));
  conjugate::Solver solver(a, b, conjugate::Preconditioner::jacobi, iterations);
  const conjugate::Progress progress = solver.solve();
  if (progress.ending == conjugate::Ending::not_positive) {
    throw matrices::not_positive_definite(
        name, format("iteration %d found a direction p where p . A p is not positive",
                     progress.iterations() + 1));
  }
  if (progress.ending == conjugate::Ending::out_of_iterations) {
    throw ladder::BadInput(
        format("%s is singular, or needs more than --iterations %d", name.c_str(), iterations));
  }
  if (!(matrices::true_residual(a, solver.x.download(), b) < 1e-5)) {
    throw matrices::not_positive_definite(name, "it is singular, as far as doubles can tell");
  }
}

void solve_file(ladder::Lesson& lesson, const std::string& path) {
  if (lesson.options().has("--size")) throw ladder::BadInput("pass --matrix or --size, not both");
  SparseMatrix a = ladder::read_matrix_market(path);
  lesson.print(format("%s: %d rows, %zu non-zeros", path.c_str(), a.rows, a.entries()));
  matrices::vet(a, path);
  matrices::normalise(a);
  lesson.require_memory(12.0 * a.entries() + 52.0 * a.rows, path);
  require_positive_definite(a, path, most_iterations(lesson));

  std::vector<plot::Curve> curves{solve(lesson, a, conjugate::Preconditioner::jacobi)};
  if (lesson.options().has("--compare"))
    curves.push_back(solve(lesson, a, conjugate::Preconditioner::none));
  write_plot(lesson, "--convergence", {residual_chart(curves)});
}

// ---- N bodies: the proof is what is conserved ---------------------------------------------------

using gravity::accelerate, gravity::accelerate_mutually, gravity::many_targets, gravity::tile_size;
using gravity::BareRoot, gravity::ExactRoot, gravity::FastRoot;
using gravity::Pull, gravity::StretchedPull;

// By convention, for each of the n^2 ordered pairs, however few operations a step really needs.
constexpr double flops_per_pair = 20;
constexpr float softening_squared = 0.01f;

// In a cube, with a total mass near 1, so that accelerations are near 1 too.
std::vector<float4> random_bodies(int n) {
  ladder::Random random(/*seed=*/3);
  std::vector<float4> bodies(n);
  for (float4& body : bodies) {
    body = {random.real(-1, 1), random.real(-1, 1), random.real(-1, 1),
            random.real(0.5f, 1.5f) / n};
  }
  return bodies;
}

// x, y and z for every `stride`th body.
std::vector<double> accelerations_on_cpu(const std::vector<float4>& bodies, size_t stride) {
  std::vector<double> sums;
  for (size_t i = 0; i < bodies.size(); i += stride) {
    const double x = bodies[i].x, y = bodies[i].y, z = bodies[i].z;
    double sum_x = 0, sum_y = 0, sum_z = 0;
    for (const float4& other : bodies) {
      const double dx = other.x - x, dy = other.y - y, dz = other.z - z;
      const double squared = dx * dx + dy * dy + dz * dz + softening_squared;
      const double strength = other.w / (squared * std::sqrt(squared));
      sum_x += strength * dx;
      sum_y += strength * dy;
      sum_z += strength * dz;
    }
    sums.insert(sums.end(), {sum_x, sum_y, sum_z});
  }
  return sums;
}

// A sample of the bodies must match the CPU. All of them take part in Newton's third law: the
// forces add up to nothing.
ladder::Verdict judge(const std::vector<float4>& bodies, const std::vector<float3>& accelerations,
                      const std::vector<double>& expected, size_t stride) {
  std::vector<float> sample;
  double x = 0, y = 0, z = 0;
  for (size_t i = 0; i < bodies.size(); ++i) {
    const float3 a = accelerations[i];
    if (i % stride == 0) sample.insert(sample.end(), {a.x, a.y, a.z});
    x += bodies[i].w * a.x;
    y += bodies[i].w * a.y;
    z += bodies[i].w * a.z;
  }
  // What the last bit of a position is worth at the softening length, and the sum's rounding.
  const double tolerance =
      FLT_EPSILON * (std::pow(softening_squared, -1.5) + 2 * std::sqrt(bodies.size()));
  const double net_force = std::sqrt(orbits::length_squared(x, y, z));
  if (!(net_force <= tolerance)) return {false, format("the forces add up to %g", net_force)};
  return ladder::compare(sample, expected, {tolerance, 0});
}

// The same flops as bare multiply-adds, on a grid that divides evenly.
void fma_baseline(ladder::Experiment& experiment, int n, int multiprocessors) {
  using gravity::fma_chains;
  const int blocks = multiprocessors * ceil_div(n, 32 * multiprocessors);
  ladder::DeviceBuffer<float> out(size_t{tile_size} * blocks);
  const int rounds = std::lround(flops_per_pair / 2 * n * n / (out.size() * fma_chains));

  // With both operands 1 a chain counts its own operations.
  std::vector<float> expected(out.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    const size_t sum = fma_chains * (i % tile_size + rounds) + fma_chains * (fma_chains - 1) / 2;
    expected[i] = sum;
  }
  experiment.baseline(
      "pure FMA, the same flop count",
      [&] { gravity::fma_only<<<blocks, tile_size>>>(out.data(), 1, 1, rounds); },
      ladder::expect(out, expected));
}

void compare_gravity(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const int n = shape.side(0), multiprocessors = lesson.gpu().multiprocessors();
  const std::vector<float4> start = random_bodies(n);
  const size_t stride = size_t{1} * n * n >> 27 | 1;  // the CPU takes about 2^27 pairs at most
  const std::vector<double> expected = accelerations_on_cpu(start, stride);
  ladder::DeviceBuffer<float4> bodies(start);
  ladder::DeviceBuffer<float3> out(n);
  const gravity::Field field{bodies.data(), out.data(), n, softening_squared};

  auto nbody = lesson.experiment("nbody", shape.text() + " bodies f32, 20 flops a pair",
                                 ladder::Work::flops(flops_per_pair * n * n),
                                 {[&] { CUDA_CHECK(cudaMemset(out.data(), 0xff, out.bytes())); },
                                  [&] { return judge(start, out.download(), expected, stride); }});
  fma_baseline(nbody, n, multiprocessors);
  nbody.step("naive", [&] { gravity::accelerate_plainly(field); });
  nbody.step("shared tile", [&] { accelerate<Pull<ExactRoot>, 1>(field); });
  nbody.step("rsqrtf", [&] { accelerate<Pull<FastRoot>, 1>(field); });
  nbody.step("several bodies a thread", [&] { accelerate<Pull<FastRoot>, many_targets>(field); });
  nbody.step("even grid",
             [&] { accelerate<Pull<FastRoot>, many_targets>(field, multiprocessors); });
  nbody.step("bare reciprocal root",
             [&] { accelerate<Pull<BareRoot>, many_targets>(field, multiprocessors); });
  nbody.step("mass folded into lengths",
             [&] { accelerate<StretchedPull<BareRoot>, many_targets>(field, multiprocessors); });
  nbody.step("each pair once, rsqrtf", [&] { accelerate_mutually<FastRoot>(field); });
  nbody.step("each pair once, bare root", [&] { accelerate_mutually<BareRoot>(field); });
}

void follow_orbits(ladder::Lesson& lesson) {
  const auto plain = gravity::accelerate_plainly;
  const auto tuned = [](const gravity::Field& field) { accelerate_mutually<BareRoot>(field); };
  std::vector<plot::Chart> charts;

  lesson.section("Three bodies on a figure of eight", [&] {
    auto snapshots =
        orbits::leapfrog(orbits::figure_eight(), orbits::figure_eight_period, /*steps=*/480, plain);
    orbits::check_conservation(lesson, snapshots);
    const float4 from = snapshots.front().bodies[0], to = snapshots.back().bodies[0];
    const double gap = std::hypot(to.x - from.x, to.y - from.y);
    lesson.check(format("after the known period, a body is %.1e from its start", gap), gap < 5e-3);
    snapshots.resize(snapshots.size() / 3 + 1);  // between them, they cover the curve once
    charts.push_back(orbits::chart("Three bodies, a third of a period", snapshots));
  });

  const orbits::System disc = orbits::disc(lesson.quick() ? 24 : 1500);
  const float duration = 4;
  const int steps = 240;
  lesson.section(format("A star and its disc, %zu bodies", disc.bodies.size()), [&] {
    const auto snapshots = orbits::leapfrog(disc, duration, steps, plain);
    orbits::check_conservation(lesson, snapshots);
    charts.push_back(orbits::chart("A star and seven bodies of its disc", snapshots));
    write_plot(lesson, "--orbits", charts);
  });
  lesson.section("The same disc, by the last step's kernel", [&] {
    orbits::check_conservation(lesson, orbits::leapfrog(disc, duration, steps, tuned));
  });
}

void run_lesson(ladder::Lesson& lesson) {
  most_iterations(lesson);  // refuses a bad value before any work
  if (lesson.options().has("--matrix"))
    return solve_file(lesson, lesson.options().text("--matrix"));
  const ladder::LongestLaunch naive_gravity{/*h100_ms=*/25, /*power=*/2};
  const ladder::Shape bodies = lesson.size(/*bytes_per_element=*/64, naive_gravity);

  lesson.print("\nMonte Carlo integration in eight dimensions");
  const plot::Chart errors = monte_carlo::converge(lesson);
  monte_carlo::check_coverage(lesson);

  write_plot(lesson, "--convergence", {errors, solve_poisson(lesson)});

  compare_gravity(lesson, bodies);
  lesson.check_shapes(
      compare_gravity,
      {{1}, {3}, {257}, {many_targets * tile_size + 1}, {gravity::mutual_tile + 45}});
  follow_orbits(lesson);
}

int main(int argc, char** argv) {
  using ladder::Option;
  const ladder::Sizes sizes{"the number of bodies", /*quick=*/{512}, /*usual=*/{1 << 17},
                            /*full=*/{1 << 18}, /*longest_side=*/1 << 21};
  const std::vector<Option> options{
      {"--matrix", Option::input_file, "only solve A x = A * ones for this Matrix Market file"},
      {"--compare", Option::flag, "with --matrix, solve with no preconditioner too"},
      {"--iterations", Option::value, "the most iterations of conjugate gradients", "100000"},
      {"--convergence", Option::output_file, "the plot of errors", "convergence.svg"},
      {"--orbits", Option::output_file, "the plot of orbits", "orbits.svg"}};
  return ladder::run({__FILE__, sizes, options}, argc, argv, run_lesson);
}
