// Part 2: preconditioned conjugate gradients for A x = b, in three kernels an iteration. The names
// are the textbook's: r is the residual, z the preconditioned residual, p the direction, q = A p.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "../../common/formats/matrix_market.hpp"
#include "../../common/lesson.cuh"
#include "block_sum.cuh"
#include "matrices.hpp"
#include "plot.hpp"

namespace conjugate {

using ladder::format;
using ladder::SparseMatrix;

constexpr double tolerance = 1e-8;  // of |r| / |b|

// The dot products of one iteration. They stay on the GPU, so no kernel waits for the host, and
// each iteration has its own, so none needs clearing.
struct Dots {
  double rr, rz, pq;
};

struct System {
  int rows;
  const int *row_starts, *columns;
  const double* values;
  const double* preconditioner;  // z = preconditioner * r, row by row
  double *x, *r, *p, *q;
  double goal;  // for rr
};

__device__ inline int thread_index() { return blockIdx.x * block_threads + threadIdx.x; }

// A finished solver leaves the next dot products at zero, so every later launch also does nothing.
__host__ __device__ inline bool converged(const System& s, const Dots& dots) {
  return dots.rr <= s.goal;
}

// From x = 0, with b in r.
__global__ void start(System s, Dots* first) {
  double r = 0, z = 0;
  if (const int row = thread_index(); row < s.rows) {
    r = s.r[row];
    z = s.preconditioner[row] * r;
    s.x[row] = 0;
    s.p[row] = z;
  }
  add_block_sum(&first->rr, r * r);
  add_block_sum(&first->rz, r * z);
}

// q = A p as in lesson 18, and p . q while both are in registers.
__global__ void multiply(System s, Dots* now) {
  if (converged(s, *now)) return;
  double pq = 0;
  if (const int row = thread_index(); row < s.rows) {
    double q = 0;
    const int end = s.row_starts[row + 1];
    for (int i = s.row_starts[row]; i < end; ++i) q += s.values[i] * s.p[s.columns[i]];
    s.q[row] = q;
    pq = s.p[row] * q;
  }
  add_block_sum(&now->pq, pq);
}

// Moves x to the lowest point along p. If p . A p is not positive, there is none.
__global__ void descend(System s, const Dots* now, Dots* next) {
  if (converged(s, *now) || !(now->pq > 0)) return;
  const double alpha = now->rz / now->pq;
  double r = 0, z = 0;
  if (const int row = thread_index(); row < s.rows) {
    s.x[row] += alpha * s.p[row];
    s.r[row] = r = s.r[row] - alpha * s.q[row];
    z = s.preconditioner[row] * r;
  }
  add_block_sum(&next->rr, r * r);
  add_block_sum(&next->rz, r * z);
}

// The next direction is downhill, bent so as not to undo the earlier ones.
__global__ void turn(System s, const Dots* now, const Dots* next) {
  const int row = thread_index();
  if (converged(s, *next) || row >= s.rows) return;
  s.p[row] = s.preconditioner[row] * s.r[row] + next->rz / now->rz * s.p[row];
}

enum class Preconditioner { none, jacobi };
enum class Ending { converged, not_positive, out_of_iterations };

struct Progress {
  int iterations() const { return static_cast<int>(residuals.size()) - 1; }

  Ending ending = Ending::out_of_iterations;
  std::vector<double> residuals;  // |r| / |b| after 0, 1, 2 ... iterations
};

class Solver {
 public:
  Solver(const SparseMatrix& a, const std::vector<double>& b, Preconditioner kind,
         int most_iterations)
      : x(a.rows),
        row_starts_(a.row_starts),
        columns_(a.columns),
        values_(a.values),
        preconditioner_(factors(a, kind)),
        b_(b),
        r_(a.rows),
        p_(a.rows),
        q_(a.rows),
        dots_(most_iterations + 2),
        bb_(std::inner_product(b.begin(), b.end(), b.begin(), 0.0)),
        most_iterations_(most_iterations) {}

  // The host queues `batch` iterations at a time, and only then looks at how they went.
  Progress solve(int batch = 32) {
    const System s{static_cast<int>(x.size()),
                   row_starts_.data(),
                   columns_.data(),
                   values_.data(),
                   preconditioner_.data(),
                   x.data(),
                   r_.data(),
                   p_.data(),
                   q_.data(),
                   tolerance * tolerance * bb_};
    const int blocks = ladder::ceil_div(s.rows, block_threads);
    Dots* const dots = dots_.data();
    CUDA_CHECK(cudaMemsetAsync(dots, 0, dots_.bytes()));
    CUDA_CHECK(cudaMemcpyAsync(r_.data(), b_.data(), b_.bytes(), cudaMemcpyDeviceToDevice));
    start<<<blocks, block_threads>>>(s, dots);

    Progress progress;
    for (int first = 0; first <= most_iterations_; first += batch) {
      std::vector<Dots> seen(std::min(batch, most_iterations_ + 1 - first));
      for (Dots* now = dots + first; now < dots + first + seen.size(); ++now) {
        multiply<<<blocks, block_threads>>>(s, now);
        descend<<<blocks, block_threads>>>(s, now, now + 1);
        turn<<<blocks, block_threads>>>(s, now, now + 1);
      }
      CUDA_CHECK(cudaGetLastError());
      CUDA_CHECK(cudaMemcpy(seen.data(), dots + first, seen.size() * sizeof(Dots),
                            cudaMemcpyDeviceToHost));
      for (const Dots& iteration : seen) {
        progress.residuals.push_back(std::sqrt(iteration.rr / bb_));
        if (converged(s, iteration)) return {Ending::converged, progress.residuals};
        if (!(iteration.pq > 0)) return {Ending::not_positive, progress.residuals};
      }
    }
    return progress;
  }

  ladder::DeviceBuffer<double> x;

 private:
  // Jacobi's preconditioner pretends that A is its diagonal.
  static std::vector<double> factors(const SparseMatrix& a, Preconditioner kind) {
    std::vector<double> factors(a.rows, 1.0);
    if (kind == Preconditioner::jacobi) {
      for (int row = 0; row < a.rows; ++row) factors[row] = 1 / a.at(row, row);
    }
    return factors;
  }

  ladder::DeviceBuffer<int> row_starts_, columns_;
  ladder::DeviceBuffer<double> values_, preconditioner_, b_, r_, p_, q_;
  ladder::DeviceBuffer<Dots> dots_;
  double bb_;
  int most_iterations_;
};

// ---- The experiment: the proof is the residual --------------------------------------------------

inline int most_iterations(const ladder::Lesson& lesson) {
  return lesson.options().integer("--iterations", 1, 10'000'000);
}

// The solver stops by its running residual, so the true one gets some room for drift.
constexpr double largest_residual = 2 * tolerance;

inline std::vector<double> times_ones(const SparseMatrix& a) {
  return matrices::multiply(a, std::vector<double>(a.rows, 1.0));
}

// Solves A x = A * ones, and returns the residual's history.
inline plot::Curve solve(ladder::Lesson& lesson, const SparseMatrix& a, Preconditioner kind) {
  const std::vector<double> b = times_ones(a);
  Solver solver(a, b, kind, most_iterations(lesson));
  const Progress progress = solver.solve();
  const double residual = matrices::true_residual(a, solver.x.download(), b);

  plot::Curve curve{kind == Preconditioner::jacobi ? "Jacobi" : "no preconditioner", {}};
  const std::string outcome = format("%s: %d iterations, true residual %.2e", curve.name.c_str(),
                                     progress.iterations(), residual);
  if (progress.ending == Ending::out_of_iterations && kind == Preconditioner::none) {
    lesson.print("  " + outcome + ", stopped by --iterations");
  } else {
    lesson.check(outcome, {residual <= largest_residual, "it is too large; raise --iterations?"});
  }
  for (int i = 0; i <= progress.iterations(); ++i) {
    curve.points.push_back({static_cast<double>(i), progress.residuals[i]});
  }
  return curve;
}

inline plot::Chart residual_chart(const std::vector<plot::Curve>& curves) {
  return {"Conjugate gradients", "iterations", "residual", plot::Scales::log_y, curves};
}

constexpr ladder::Tolerance poisson_error{1e-4, 0};  // of x, which should be all ones

inline void compare_solvers(ladder::Lesson& lesson, const ladder::Shape& side) {
  const SparseMatrix a = matrices::poisson(side.side(0));
  const std::vector<double> b = times_ones(a), ones(a.rows, 1.0);
  Solver solver(a, b, Preconditioner::jacobi, most_iterations(lesson));
  auto poisson = lesson.experiment(
      "conjugate_gradients", format("%dx%d f64", side.side(0), side.side(0)),
      ladder::Work::items(a.rows, "unknowns"), ladder::expect(solver.x, ones, poisson_error));
  poisson.clock = ladder::Clock::host;
  poisson.step("host looks at every iteration", [&] { solver.solve(/*batch=*/1); });
  poisson.step("host looks at every 32nd", [&] { solver.solve(/*batch=*/32); });
}

inline plot::Chart run(ladder::Lesson& lesson) {
  const size_t side = lesson.quick() ? 16 : 256;
  const SparseMatrix a = matrices::poisson(side);
  lesson.print(format("\nConjugate gradients on Poisson's equation: %d rows, %zu non-zeros", a.rows,
                      a.entries()));
  plot::Chart chart = residual_chart(
      {solve(lesson, a, Preconditioner::jacobi), solve(lesson, a, Preconditioner::none)});

  Solver solver(a, times_ones(a), Preconditioner::jacobi, most_iterations(lesson));
  solver.solve();
  lesson.check("the solution is all ones",
               ladder::compare(solver.x.download(), std::vector(a.rows, 1.0), poisson_error));

  // Timing repeats the solve, and on a GPU that is shared each wait can take milliseconds.
  compare_solvers(lesson, {lesson.full() ? side : std::min<size_t>(side, 64)});
  lesson.check_shapes(compare_solvers, {{1}, {3}, {17}});
  return chart;
}

// ---- Your own matrix ----------------------------------------------------------------------------

// One right-hand side may never meet the directions in which a matrix is negative or zero. A random
// one has a part along each, and iterations that all find p . A p > 0 cannot shrink those parts.
inline void require_positive_definite(const SparseMatrix& a, const std::string& name,
                                      int iterations) {
  std::vector<double> b = ladder::random_reals<double>(a.rows, /*seed=*/5);
  for (int row = 0; row < a.rows; ++row) b[row] *= std::sqrt(a.at(row, row));
  Solver solver(a, b, Preconditioner::jacobi, iterations);
  const Progress progress = solver.solve();
  if (progress.ending == Ending::not_positive) {
    throw matrices::not_positive_definite(
        name, format("iteration %d found a direction p where p . A p is not positive",
                     progress.iterations() + 1));
  }
  if (progress.ending == Ending::out_of_iterations) {
    throw ladder::BadInput(
        format("%s is singular, or needs more than --iterations %d", name.c_str(), iterations));
  }
  if (!(matrices::true_residual(a, solver.x.download(), b) < 1e-5)) {
    throw matrices::not_positive_definite(name, "it is singular, as far as doubles can tell");
  }
}

inline plot::Chart solve_file(ladder::Lesson& lesson, const std::string& path) {
  SparseMatrix a = ladder::read_matrix_market(path);
  lesson.print(format("%s: %d rows, %zu non-zeros", path.c_str(), a.rows, a.entries()));
  matrices::vet(a, path);
  matrices::normalise(a);
  lesson.require_memory(12.0 * a.entries() + 52.0 * a.rows, path);
  require_positive_definite(a, path, most_iterations(lesson));

  std::vector<plot::Curve> curves{solve(lesson, a, Preconditioner::jacobi)};
  if (lesson.options().has("--compare")) curves.push_back(solve(lesson, a, Preconditioner::none));
  return residual_chart(curves);
}

}  // namespace conjugate
