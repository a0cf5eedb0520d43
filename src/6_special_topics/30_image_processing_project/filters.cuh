// Part 2: grey, the 3 x 3 median, and histogram equalisation.
#pragma once

#include "album.cuh"
#include "pictures.hpp"
#include "plane.cuh"
#include "reference.hpp"

// BT.601's weights. Colours have been multiplied by alpha, so adding what alpha lacks lays the
// pixel on white paper.
__device__ inline Grey grey_of(Rgba pixel) {
  const unsigned red = pixel & 0xff, green = pixel >> 8 & 0xff, blue = pixel >> 16 & 0xff;
  return (299 * red + 587 * green + 114 * blue + 500) / 1000 + 255 - (pixel >> 24);
}

__global__ void to_grey(Plane<Rgba> in, Plane<Grey> out) {
  const int x = thread_x(), y = thread_y();
  if (out.contains(x, y)) out.at(x, y) = grey_of(in.at(x, y));
}

// ---- The median ---------------------------------------------------------------------------------

// Step 1: an insertion sort. Lanes loop for different lengths, and an array with indices that are
// known only at run time cannot live in registers.
__global__ void median_sorting(Plane<Grey> in, Plane<Grey> out) {
  const int x = thread_x(), y = thread_y();
  if (!out.contains(x, y)) return;
  int sorted[9];
  for (int count = 0; count < 9; ++count) {
    const int value = in(x + count % 3 - 1, y + count / 3 - 1);
    int slot = count;
    for (; slot > 0 && sorted[slot - 1] > value; --slot) sorted[slot] = sorted[slot - 1];
    sorted[slot] = value;
  }
  out.at(x, y) = sorted[4];
}

__device__ inline int middle_of(int a, int b, int c) { return max(min(a, b), min(max(a, b), c)); }

// Of three sorted rows, only three values can be the median: the largest of the smallest, the
// middle of the middles, and the smallest of the largest.
template <class Source>
__device__ int median_at(const Source& source, int x, int y) {
  int low = 0, middles[3], high = 255;
  for (int row = 0; row < 3; ++row) {
    const int line = y + row - 1;
    const int a = source(x - 1, line), b = source(x, line), c = source(x + 1, line);
    low = max(low, min(a, min(b, c)));
    middles[row] = middle_of(a, b, c);
    high = min(high, max(a, max(b, c)));
  }
  return middle_of(low, middle_of(middles[0], middles[1], middles[2]), high);
}

// Step 2: a selection network, which has no branches whatever the data.
__global__ void median_min_max(Plane<Grey> in, Plane<Grey> out) {
  const int x = thread_x(), y = thread_y();
  if (out.contains(x, y)) out.at(x, y) = median_at(in, x, y);
}

// Step 3: the border is dealt with once, as the tile is filled.
__global__ void median_tiled(Plane<Grey> in, Plane<Grey> out) {
  __shared__ Tile<Grey, 1> tile;
  tile.fill(in);
  __syncthreads();
  for (int pass = 0; pass < tile_passes; ++pass) {
    const int x = thread_x(), y = tile_y(pass);
    if (out.contains(x, y)) out.at(x, y) = median_at(tile, x, y);
  }
}

// ---- Equalisation: each level becomes its rank among the pixels ---------------------------------

constexpr int levels = 256;
static_assert(block_threads == levels, "a block has a thread for each level");

// Step 1: neighbouring pixels are alike, so their atomics queue for the same few counters.
__global__ void count_global(Plane<Grey> in, unsigned* counts) {
  const int x = thread_x(), y = thread_y();
  if (in.contains(x, y)) atomicAdd(&counts[in.at(x, y)], 1u);
}

// Step 2: lesson 06's private histogram, one for each tile.
__global__ void count_tiled(Plane<Grey> in, unsigned* counts) {
  __shared__ unsigned own_counts[levels];
  const int level = threadIdx.y * tile_size + threadIdx.x;
  own_counts[level] = 0;
  __syncthreads();
  for (int pass = 0; pass < tile_passes; ++pass) {
    const int x = thread_x(), y = tile_y(pass);
    if (in.contains(x, y)) atomicAdd(&own_counts[in.at(x, y)], 1u);
  }
  __syncthreads();
  if (own_counts[level] > 0) atomicAdd(&counts[level], own_counts[level]);
}

// The darkest level in use becomes 0 and the brightest 255. A flat image stays as it is.
__global__ void rank_levels(const unsigned* counts, int pixels, Grey* table) {
  const int level = threadIdx.x;
  uint64_t darkest = 0, up_to_here = 0;
  for (int other = 0; other <= level; ++other) {
    if (darkest == 0) darkest = counts[other];
    up_to_here += counts[other];
  }
  const uint64_t others = pixels - darkest;
  table[level] = others == 0 ? level : (255 * (up_to_here - darkest) + others / 2) / others;
}

__global__ void look_up(Plane<Grey> in, const Grey* table, Plane<Grey> out) {
  const int x = thread_x(), y = thread_y();
  if (out.contains(x, y)) out.at(x, y) = table[in.at(x, y)];
}

enum class Method { naive, tiled };

class Equaliser {
 public:
  void run(Method method, Plane<Grey> in, Plane<Grey> out) {
    const Grids grids(in.width, in.height);
    CUDA_CHECK(cudaMemsetAsync(counts_.data(), 0, counts_.bytes()));
    if (method == Method::naive) {
      count_global<<<grids.pixels, grids.block>>>(in, counts_.data());
    } else {
      count_tiled<<<grids.tiles, grids.block>>>(in, counts_.data());
    }
    rank_levels<<<1, levels>>>(counts_.data(), in.width * in.height, table_.data());
    look_up<<<grids.pixels, grids.block>>>(in, table_.data(), out);
  }

 private:
  DeviceBuffer<unsigned> counts_{levels};
  DeviceBuffer<Grey> table_{levels};
};

// ---- The experiments ----------------------------------------------------------------------------

inline void compare_medians(ladder::Lesson& lesson, const Image& grey) {
  const Image expected = reference::median(grey);
  DeviceImage<Grey> in(grey), out(in.width, in.height);
  const Grids grids(in.width, in.height);

  auto median = filter_experiment(lesson, "median", "grey, 3x3", in, out, expected);
  median.step("insertion sort", [&] { median_sorting<<<grids.pixels, grids.block>>>(in, out); });
  median.step("min and max", [&] { median_min_max<<<grids.pixels, grids.block>>>(in, out); });
  median.step("shared tile", [&] { median_tiled<<<grids.tiles, grids.block>>>(in, out); });
}

inline void compare_equalisers(ladder::Lesson& lesson, const Image& grey) {
  const Image expected = reference::equalised(grey);
  DeviceImage<Grey> in(grey), out(in.width, in.height);
  Equaliser equaliser;

  auto equalise = filter_experiment(lesson, "equalise", "grey", in, out, expected);
  equalise.step("global atomics", [&] { equaliser.run(Method::naive, in, out); });
  equalise.step("a histogram a tile", [&] { equaliser.run(Method::tiled, in, out); });
}

inline void compare_filters(ladder::Lesson& lesson, const Image& rgba) {
  const Image grey = reference::grey(rgba);
  compare_medians(lesson, grey);
  compare_equalisers(lesson, grey);
}

inline void filter_noise(ladder::Lesson& lesson, const ladder::Shape& shape) {
  compare_filters(lesson, ladder::multiplied_by_alpha(noise(shape)));
}

inline void run_filters(ladder::Lesson& lesson, const ladder::Shape& shape, Album& album) {
  // Unlike the blur, these take a time that depends on what the image shows.
  compare_filters(lesson, wallpaper(album.photo, shape.side(0), shape.side(1)));
  lesson.check_shapes(filter_noise, awkward_shapes());

  lesson.section(album.title(), [&] {
    DeviceImage<Rgba> in(album.photo);
    DeviceImage<Grey> grey(in.width, in.height), out(in.width, in.height);
    const Grids grids(in.width, in.height);
    const Image grey_on_cpu = reference::grey(album.photo);

    to_grey<<<grids.pixels, grids.block>>>(in, grey);
    album.save(lesson, "--grey", grey, grey_on_cpu);

    median_tiled<<<grids.tiles, grids.block>>>(grey, out);
    album.save(lesson, "--median", out, reference::median(grey_on_cpu));

    Equaliser equaliser;
    equaliser.run(Method::tiled, grey, out);
    album.save(lesson, "--equalised", out, reference::equalised(grey_on_cpu));
  });
}
