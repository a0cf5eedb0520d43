// Part 4, the last step: estimate the time of every tile and every split of K, and take the least.
// The estimate uses only the shape and the GPU, so a product always gets the same plan, and with it
// the same order of additions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "../../common/lesson.cuh"
#include "matrix.cuh"
#include "ring.cuh"
#include "thin.cuh"
#include "tuning.cuh"

using ladder::ceil_div;

// A kernel to choose from. Its two times, for each value of k, were fitted to a sweep on an H100.
struct Candidate {
  void (*kernel)(Matrix a, Matrix b, Matrix c, int stretch);
  int rows, cols, depth, threads;
  size_t shared_bytes;
  double busy_ns;    // how long one block occupies its multiprocessor
  double idle_ns;    // how long a wave of blocks leaves it waiting
  int resident = 0;  // how many blocks it holds at once
};

template <class T>
Candidate tiled(bool aligned, double busy_ns, double idle_ns) {
  // Copying B a float at a time costs most where each float serves few rows.
  const double penalty = aligned ? 1 : 1.06 + 3.7 / T::rows;
  const auto kernel = aligned ? multiply_async<T, true> : multiply_async<T, false>;
  return {kernel,     T::rows,         T::cols,           T::depth,
          T::threads, sizeof(Ring<T>), penalty * busy_ns, penalty * idle_ns};
}

template <int rows, int thread_cols, int across, int teams, int groups>
Candidate thin(double busy_ns, double idle_ns) {
  const auto kernel = multiply_thin<rows, thread_cols, across, teams, groups>;
  const int depth = 4 * teams, threads = across * teams * groups;
  return {kernel, groups * rows, thread_cols * across, depth, threads, 0, busy_ns, idle_ns};
}

// Those that fit on this GPU, and suit a B and a C of `cols` columns.
inline std::vector<Candidate> candidates(const ladder::Gpu& gpu, int cols) {
  const bool aligned = cols % 4 == 0;
  const Candidate all[] = {
      tiled<Wide>(aligned, 155.8, 3.7),
      tiled<Tiling<128, 128, 8, 32, 128, 4, 4>>(aligned, 68.9, 26.4),
      tiled<Tiling<64, 128, 16, 32, 64, 4, 3>>(aligned, 36.8, 11.7),
      tiled<Tiling<128, 64, 16, 32, 64, 4, 3>>(aligned, 37.6, 14.5),
      tiled<Tiling<32, 128, 16, 32, 32, 4, 4>>(aligned, 22.3, 6.0),
      tiled<Tiling<128, 32, 16, 32, 32, 4, 4>>(aligned, 26.9, 8.8),
      tiled<Tiling<32, 64, 32, 16, 32, 4, 3>>(aligned, 15.2, 3.5),
      tiled<Tiling<64, 32, 32, 16, 32, 4, 3>>(aligned, 17.2, 4.5),  // scaled from the three above
      thin<1, 4, 32, 8, 1>(4.2, 5.7),                               // a tile of 1 x 128
      thin<4, 4, 32, 8, 1>(6.4, 8.3),                               // 4 x 128
      thin<4, 2, 16, 16, 1>(2.5, 3.7),                              // 4 x 32
      thin<4, 1, 8, 32, 1>(1.26, 1.43),                             // 4 x 8
      thin<4, 1, 1, 128, 1>(0.19, 0.53),                            // 4 x 1
      thin<4, 1, 4, 4, 8>(4.3, 12.4),                               // 32 x 4
      thin<4, 1, 1, 8, 16>(3.0, 9.2),                               // 64 x 1
  };
  std::vector<Candidate> fitting;
  for (Candidate candidate : all) {
    if (candidate.cols == 1 && cols > 16) continue;  // its lanes would read B a row apart
    if (candidate.shared_bytes > gpu.properties.sharedMemPerBlockOptin) continue;
    gpu.allow_shared_bytes(candidate.kernel, candidate.shared_bytes);
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &candidate.resident, candidate.kernel, candidate.threads, candidate.shared_bytes));
    fitting.push_back(candidate);
  }
  return fitting;
}

// One launch, for a band of C's rows.
struct Band {
  Band(const Candidate& with, int rows, int k, int most_splits)
      : with(with),
        rows(rows),
        stretch(ceil_div(ceil_div(k, most_splits), with.depth) * with.depth),
        splits(ceil_div(k, stretch)) {}

  Candidate with;
  int rows, stretch, splits;
};

class Planner {
 public:
  Planner(const ladder::Gpu& gpu, int cols, int k)
      : candidates_(candidates(gpu, cols)),
        multiprocessors_(gpu.multiprocessors()),
        cols_(cols),
        k_(k) {}

  // One band, or two: the rows that fill whole waves of some tile, and the best for the rest.
  std::vector<Band> plan(int rows) const {
    std::vector<Band> best{best_band(rows)};
    double least_ns = estimate_ns(best[0]);
    for (const Candidate& with : candidates_) {
      const size_t wave = multiprocessors_ * with.resident, across = ceil_div(cols_, with.cols);
      const int top = rows / with.rows * across / wave * wave / across * with.rows;
      if (top == 0 || top == rows) continue;
      const Band whole_waves(with, top, k_, 1), rest = best_band(rows - top);
      const double ns = estimate_ns(whole_waves) + estimate_ns(rest);
      if (ns < least_ns) least_ns = ns, best = {whole_waves, rest};
    }
    return best;
  }

 private:
  double tiles(const Candidate& with, int rows) const {
    return 1.0 * ceil_div(rows, with.rows) * ceil_div(cols_, with.cols);
  }

  // The busiest multiprocessor sets the time. To start and end, a block takes about as long as for
  // one more slice of at least 16.
  double estimate_ns(const Band& band) const {
    constexpr double launch_ns = 2400, split_ns = 8, partial_sum_ns = 0.0016;
    const Candidate& with = band.with;
    const double blocks = std::ceil(tiles(with, band.rows) * band.splits / multiprocessors_);
    const double waves = std::ceil(blocks / with.resident);
    const double length = band.stretch + std::max(with.depth, 16);
    const double multiply_ns = launch_ns + length * (blocks * with.busy_ns + waves * with.idle_ns);
    if (band.splits == 1) return multiply_ns;
    return multiply_ns + launch_ns + band.splits * (split_ns + partial_sum_ns * band.rows * cols_);
  }

  // Tries the splits that give each multiprocessor 1 block, 2 blocks, and so on up to a few waves.
  Band best_band(int rows) const {
    Band best(candidates_[0], rows, k_, 1);
    for (const Candidate& with : candidates_) {
      for (int blocks = 0; blocks <= std::max(2 * with.resident, 8); ++blocks) {
        const int splits = blocks * multiprocessors_ / tiles(with, rows);
        const Band band(with, rows, k_, std::clamp(splits, 1, 2 * multiprocessors_));
        if (estimate_ns(band) < estimate_ns(best)) best = band;
      }
    }
    return best;
  }

  std::vector<Candidate> candidates_;
  int multiprocessors_, cols_, k_;
};

// Runs the bands from the top of C down. Only the last may be split.
inline void plan_step(ladder::Experiment& product, const std::string& name,
                      const std::vector<Band>& plan, Matrix a, Matrix b, Matrix c) {
  const Band& last = plan.back();
  ladder::DeviceBuffer<float> partials(
      last.splits > 1 ? size_t{1} * last.splits * last.rows * c.cols : 0);
  product.step(name, [&] {
    size_t row = 0;
    for (const auto& [with, rows, stretch, splits] : plan) {
      const Matrix a_band{a.data + row * a.cols, rows, a.cols};
      const Matrix c_band{c.data + row * c.cols, rows, c.cols};
      const dim3 blocks(count_tiles(c_band, with.rows, with.cols), splits);
      const Matrix sums{splits > 1 ? partials.data() : c_band.data, rows, c.cols};
      with.kernel<<<blocks, with.threads, with.shared_bytes>>>(a_band, b, sums, stretch);
      if (splits > 1) launch_add_partials(partials.data(), splits, c_band);
      row += rows;
    }
  });
}

inline std::string describe(const Band& band) {
  return ladder::format("%d x %d tiles, K in %d", band.with.rows, band.with.cols, band.splits);
}

inline void chosen_step(ladder::Lesson& lesson, ladder::Experiment& product, Matrix a, Matrix b,
                        Matrix c) {
  const std::vector<Band> plan = Planner(lesson.gpu(), c.cols, a.cols).plan(c.rows);
  plan_step(product, "chosen", plan, a, b, c);
  for (const Band& band : plan)
    lesson.print(ladder::format("    %d rows: ", band.rows) + describe(band));
}

// To hold the estimate to account: every candidate with K whole, and split so as to fill a wave.
inline void candidate_steps(const ladder::Gpu& gpu, ladder::Experiment& product, Matrix a, Matrix b,
                            Matrix c) {
  for (const Candidate& with : candidates(gpu, c.cols)) {
    const int to_fill =
        gpu.multiprocessors() * with.resident / count_tiles(c, with.rows, with.cols);
    const Band whole(with, c.rows, a.cols, 1), split(with, c.rows, a.cols, std::max(to_fill, 1));
    plan_step(product, describe(whole), {whole}, a, b, c);
    if (split.splits > 1) plan_step(product, describe(split), {split}, a, b, c);
  }
}
