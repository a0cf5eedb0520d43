// Part 3: Sobel's gradient, and Canny's edges: the ridges of that gradient, kept where they are
// strong or joined to one that is.
#pragma once

#include "album.cuh"
#include "blur.cuh"
#include "filters.cuh"
#include "pictures.hpp"
#include "plane.cuh"
#include "reference.hpp"

struct alignas(4) Gradient {
  int16_t x, y;

  __device__ int strength() const { return abs(x) + abs(y); }
};

template <class Source>
__device__ Gradient sobel_at(const Source& grey, int x, int y) {
  const auto column = [&](int at) { return grey(at, y - 1) + 2 * grey(at, y) + grey(at, y + 1); };
  const auto row = [&](int at) { return grey(x - 1, at) + 2 * grey(x, at) + grey(x + 1, at); };
  return {static_cast<int16_t>(column(x + 1) - column(x - 1)),
          static_cast<int16_t>(row(y + 1) - row(y - 1))};
}

__global__ void sobel(Plane<Grey> in, Plane<Gradient> out) {
  const int x = thread_x(), y = thread_y();
  if (out.contains(x, y)) out.at(x, y) = sobel_at(in, x, y);
}

__global__ void draw_strength(Plane<Gradient> in, Plane<Grey> out) {
  const int x = thread_x(), y = thread_y();
  if (out.contains(x, y)) out.at(x, y) = min(in.at(x, y).strength(), 255);
}

// Non-maximum suppression. A ridge is stronger than its two neighbours along the gradient, whose
// direction is rounded to a multiple of 45 degrees. Ties are broken as OpenCV breaks them.
template <class Source>
__device__ Grey ridge_at(const Source& gradients, int x, int y, Thresholds thresholds) {
  const Gradient gradient = gradients(x, y);
  const int strength = gradient.strength();
  if (strength <= thresholds.low) return no_edge;

  constexpr int one = 1 << 15, tan_22_5 = 13573, tan_67_5 = tan_22_5 + 2 * one;
  const int run = abs(gradient.x), rise = abs(gradient.y) * one;
  const bool level = rise < run * tan_22_5;
  const bool upright = rise > run * tan_67_5;
  const int dx = upright ? 0 : level || (gradient.x < 0) == (gradient.y < 0) ? 1 : -1;
  const int dy = level ? 0 : 1;
  const int before = gradients(x - dx, y - dy).strength();
  const int after = gradients(x + dx, y + dy).strength();
  if (strength <= before || strength < after || (strength == after && !level && !upright)) {
    return no_edge;
  }
  return strength > thresholds.high ? strong_edge : weak_edge;
}

// Step 1: the last of three kernels, after to_grey and sobel.
__global__ void find_ridges(Plane<Gradient> in, Plane<Grey> out, Thresholds thresholds) {
  const int x = thread_x(), y = thread_y();
  if (!out.contains(x, y)) return;
  const auto gradients = [&](int i, int j) { return in.contains(i, j) ? in.at(i, j) : Gradient{}; };
  out.at(x, y) = ridge_at(gradients, x, y, thresholds);
}

// Step 2: all three in one. Each stage looks one pixel further out, so the halos add up.
__global__ void find_ridges_fused(Plane<Rgba> in, Plane<Grey> out, Thresholds thresholds) {
  __shared__ Tile<Grey, 2> grey;
  __shared__ Tile<Gradient, 1> gradients;
  grey.fill([&](int x, int y) { return grey_of(in(x, y)); });
  __syncthreads();
  gradients.fill(
      [&](int x, int y) { return in.contains(x, y) ? sobel_at(grey, x, y) : Gradient{}; });
  __syncthreads();
  for (int pass = 0; pass < tile_passes; ++pass) {
    const int x = thread_x(), y = tile_y(pass);
    if (out.contains(x, y)) out.at(x, y) = ridge_at(gradients, x, y, thresholds);
  }
}

// ---- Hysteresis: strength spreads along weak ridges, however far they run -----------------------
// Each launch reads one image and writes another, so no block reads what another is writing.

template <class Source>
__device__ bool joins_strong_edge(const Source& edges, int x, int y) {
  if (edges(x, y) != weak_edge) return false;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      if (edges(x + dx, y + dy) == strong_edge) return true;
    }
  }
  return false;
}

// Step 1: a launch advances one pixel.
__global__ void spread_one_pixel(Plane<Grey> in, Plane<Grey> out, int* changed) {
  const int x = thread_x(), y = thread_y();
  if (!out.contains(x, y)) return;
  const bool joins = joins_strong_edge(in, x, y);
  out.at(x, y) = joins ? strong_edge : in.at(x, y);
  if (joins) atomicExch(changed, 1);
}

// Step 2: a block repeats until its tile is settled, so a launch advances a whole tile.
__global__ void spread_through_tile(Plane<Grey> in, Plane<Grey> out, int* changed) {
  __shared__ Tile<Grey, 1> tile;
  tile.fill([&](int x, int y) { return in.contains(x, y) ? in.at(x, y) : no_edge; });
  const int x = thread_x();
  bool tile_changed = false;
  while (true) {
    __syncthreads();
    unsigned joining = 0;  // a bit for each of this thread's pixels
    for (int pass = 0; pass < tile_passes; ++pass) {
      if (joins_strong_edge(tile, x, tile_y(pass))) joining |= 1u << pass;
    }
    // A barrier between the reads and the writes, and a vote, so that all threads leave together.
    if (!__syncthreads_or(joining)) break;
    for (int pass = 0; pass < tile_passes; ++pass) {
      if (joining >> pass & 1) tile.at(x, tile_y(pass)) = strong_edge;
    }
    tile_changed = true;
  }
  for (int pass = 0; pass < tile_passes; ++pass) {
    if (const int y = tile_y(pass); out.contains(x, y)) out.at(x, y) = tile(x, y);
  }
  if (tile_changed && threadIdx.x == 0 && threadIdx.y == 0) atomicExch(changed, 1);
}

__global__ void drop_weak_edges(Plane<Grey> in, Plane<Grey> out) {
  const int x = thread_x(), y = thread_y();
  if (out.contains(x, y)) out.at(x, y) = in.at(x, y) == strong_edge ? strong_edge : no_edge;
}

class Hysteresis {
 public:
  Hysteresis(int width, int height) : even_(width, height), odd_(width, height) {}

  // Nobody knows beforehand how long the longest ridge is, so the host asks after every launch.
  // The loop ends, because each launch but the last turns some weak pixel strong.
  void run(Method method, Plane<Grey> ridges, Plane<Grey> edges) {
    const Grids grids(ridges.width, ridges.height);
    Plane<Grey> from = ridges;
    launches = 0;
    do {
      const Plane<Grey> to = launches++ % 2 == 0 ? even_ : odd_;
      CUDA_CHECK(cudaMemsetAsync(changed_.data(), 0, changed_.bytes()));
      if (method == Method::naive) {
        spread_one_pixel<<<grids.pixels, grids.block>>>(from, to, changed_.data());
      } else {
        spread_through_tile<<<grids.tiles, grids.block>>>(from, to, changed_.data());
      }
      from = to;
    } while (changed_.download()[0] != 0);
    drop_weak_edges<<<grids.pixels, grids.block>>>(from, edges);
  }

  int launches = 0;

 private:
  DeviceImage<Grey> even_, odd_;
  DeviceBuffer<int> changed_{1};
};

// ---- The experiments ----------------------------------------------------------------------------

inline void compare_ridges(ladder::Lesson& lesson, const Image& rgba, const Image& expected,
                           Thresholds thresholds) {
  DeviceImage<Rgba> in(rgba);
  DeviceImage<Grey> grey(in.width, in.height), out(in.width, in.height);
  DeviceImage<Gradient> gradients(in.width, in.height);
  const Grids grids(in.width, in.height);

  auto ridges = filter_experiment(lesson, "canny_ridges", "RGBA8", in, out, expected);
  ridges.step("grey, Sobel, ridges", [&] {
    to_grey<<<grids.pixels, grids.block>>>(in, grey);
    sobel<<<grids.pixels, grids.block>>>(grey, gradients);
    find_ridges<<<grids.pixels, grids.block>>>(gradients, out, thresholds);
  });
  ridges.step("fused in shared tiles",
              [&] { find_ridges_fused<<<grids.tiles, grids.block>>>(in, out, thresholds); });
}

inline void compare_hysteresis(ladder::Lesson& lesson, const Image& ridges) {
  const Image expected = reference::hysteresis(ridges);
  DeviceImage<Grey> in(ridges), out(in.width, in.height);
  Hysteresis hysteresis(in.width, in.height);

  auto spread = filter_experiment(lesson, "canny_hysteresis", "grey", in, out, expected);
  spread.step("a pixel a launch", [&] { hysteresis.run(Method::naive, in, out); });
  const int naive_launches = hysteresis.launches;
  spread.step("a tile a launch", [&] { hysteresis.run(Method::tiled, in, out); });
  lesson.print(ladder::format("  launches: %d and %d", naive_launches, hysteresis.launches));
}

inline void compare_canny(ladder::Lesson& lesson, const Image& rgba, Thresholds thresholds) {
  const Image ridges = reference::ridges(reference::grey(rgba), thresholds);
  compare_ridges(lesson, rgba, ridges, thresholds);
  compare_hysteresis(lesson, ridges);
}

inline void find_edges_in_noise(ladder::Lesson& lesson, const ladder::Shape& shape) {
  compare_canny(lesson, ladder::multiplied_by_alpha(noise(shape)), {/*low=*/100, /*high=*/450});
}

inline Thresholds read_thresholds(const ladder::Options& options) {
  constexpr int strongest = 2 * 4 * 255;
  const int low = options.integer("--low", 0, strongest);
  const int high = options.integer("--high", 0, strongest);
  if (low > high) throw ladder::BadInput(ladder::format("--low %d is above --high %d", low, high));
  return {low, high};
}

inline void run_edges(ladder::Lesson& lesson, const ladder::Shape& shape, Album& album,
                      Thresholds thresholds) {
  compare_canny(lesson, wallpaper(album.photo, shape.side(0), shape.side(1)), thresholds);
  lesson.check_shapes(find_edges_in_noise, awkward_shapes());

  lesson.section(album.title(), [&] {
    const int width = album.photo.width, height = album.photo.height;
    DeviceImage<Rgba> in(album.photo), blurred(width, height);
    DeviceImage<Grey> grey(width, height), ridges(width, height), out(width, height);
    DeviceImage<Gradient> gradients(width, height);
    const Grids grids(width, height);

    to_grey<<<grids.pixels, grids.block>>>(in, grey);
    sobel<<<grids.pixels, grids.block>>>(grey, gradients);
    draw_strength<<<grids.pixels, grids.block>>>(gradients, out);
    album.save(lesson, "--sobel", out, reference::sobel(reference::grey(album.photo)));

    // Canny starts from the blurred photo, or every grain of noise would be a ridge.
    blur(in, blurred);
    find_ridges_fused<<<grids.tiles, grids.block>>>(blurred, ridges, thresholds);
    Hysteresis hysteresis(width, height);
    hysteresis.run(Method::tiled, ridges, out);
    const Image smooth = reference::grey(reference::gaussian(album.photo));
    album.save(lesson, "--edges", out,
               reference::hysteresis(reference::ridges(smooth, thresholds)));
  });
}
