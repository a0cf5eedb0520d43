// Part 1: a 5 x 5 Gaussian blur of RGBA pixels, five ways. It is a separable filter: the weights
// are 1 4 6 4 1 across times 1 4 6 4 1 down, which add up to 256. Whole numbers make every step
// give exactly the same bytes.
#pragma once

#include "album.cuh"
#include "plane.cuh"
#include "reference.hpp"

// Step 1: 25 loads a pixel, and 100 multiplications.
__global__ void gaussian_naive(Plane<Rgba> in, Plane<Rgba> out) {
  const int x = thread_x(), y = thread_y();
  if (!out.contains(x, y)) return;
  constexpr unsigned weights[5] = {1, 4, 6, 4, 1};
  unsigned sums[4] = {};
  for (int row = 0; row < 5; ++row) {
    for (int col = 0; col < 5; ++col) {
      const Rgba pixel = in(x + col - 2, y + row - 2);
      for (int c = 0; c < 4; ++c) sums[c] += weights[row] * weights[col] * (pixel >> 8 * c & 0xff);
    }
  }
  Rgba blurred = 0;
  for (int c = 0; c < 4; ++c) blurred |= (sums[c] + 128) / 256 << 8 * c;
  out.at(x, y) = blurred;
}

// No sum exceeds 255 * 256 + 128, which fits 16 bits. So two channels can share a word without one
// ever carrying into the other, and each instruction works on both.
struct alignas(8) Sums {
  unsigned red_blue, green_alpha;
};

// __byte_perm is lesson 26's prmt. Each hex digit of the selector picks a byte: 0-3 of the first
// word, 4-7 of the second.
__device__ inline Sums spread(Rgba pixel) {
  return {pixel & 0x00ff00ff, __byte_perm(pixel, 0, 0x4341)};
}

// Dividing by 256 is taking the upper byte of each sum.
__device__ inline Rgba round_and_pack(Sums sums) {
  constexpr unsigned halves = 0x00800080;
  return __byte_perm(sums.red_blue + halves, sums.green_alpha + halves, 0x7351);
}

__device__ inline unsigned weigh(unsigned a, unsigned b, unsigned c, unsigned d, unsigned e) {
  return a + e + 4 * (b + d) + 6 * c;
}

// The weighted sum of tap(-2) to tap(2).
template <class Tap>
__device__ Sums weigh_taps(const Tap& tap) {
  const Sums a = tap(-2), b = tap(-1), c = tap(0), d = tap(1), e = tap(2);
  return {weigh(a.red_blue, b.red_blue, c.red_blue, d.red_blue, e.red_blue),
          weigh(a.green_alpha, b.green_alpha, c.green_alpha, d.green_alpha, e.green_alpha)};
}

__device__ inline Sums sum_across(Plane<Rgba> in, int x, int y) {
  return weigh_taps([&](int dx) { return spread(in(x + dx, y)); });
}

// Step 2: the same 25 loads, with half of the arithmetic.
__global__ void gaussian_packed(Plane<Rgba> in, Plane<Rgba> out) {
  const int x = thread_x(), y = thread_y();
  if (!out.contains(x, y)) return;
  out.at(x, y) = round_and_pack(weigh_taps([&](int dy) { return sum_across(in, x, y + dy); }));
}

// Step 3: five pixels of a column need the same sum across, so one kernel stores it for the next.
// That leaves 10 loads a pixel, but moves three times the bytes through main memory.
__global__ void gaussian_across(Plane<Rgba> in, Plane<Sums> across) {
  const int x = thread_x(), y = thread_y();
  if (across.contains(x, y)) across.at(x, y) = sum_across(in, x, y);
}

__global__ void gaussian_down(Plane<Sums> across, Plane<Rgba> out) {
  const int x = thread_x(), y = thread_y();
  if (!out.contains(x, y)) return;
  out.at(x, y) = round_and_pack(weigh_taps([&](int dy) { return across(x, y + dy); }));
}

// Step 4: both passes in one kernel, whose 32 x 8 threads blur 32 x 32 pixels. The sums across
// never leave shared memory, and include a halo of two rows above the tile and two below.
__global__ void gaussian_tiled(Plane<Rgba> in, Plane<Rgba> out) {
  __shared__ Sums across[2 + 32 + 2][32];
  const int column = threadIdx.x, x = blockIdx.x * 32 + column, top = blockIdx.y * 32;
  for (int row = threadIdx.y; row < 2 + 32 + 2; row += 8) {
    across[row][column] = sum_across(in, x, top + row - 2);
  }
  __syncthreads();
  for (int pass = 0; pass < 4; ++pass) {
    const int row = 8 * pass + threadIdx.y;
    if (!out.contains(x, top + row)) return;
    const Sums sums = weigh_taps([&](int dy) { return across[2 + row + dy][column]; });
    out.at(x, top + row) = round_and_pack(sums);
  }
}

constexpr int strip_rows = 6;

// Step 5: a thread walks down a strip four pixels wide, 16 bytes an access, and keeps the sums of
// the last five rows in registers. The loop is unrolled, so that `window` has constant indices and
// the loads of later rows can start early. The width is 4 * `quads`.
__global__ void gaussian_sliding(const uint4* __restrict__ in, uint4* __restrict__ out, int quads,
                                 int height) {
  const int quad = thread_x(), top = thread_y() * strip_rows;
  if (quad >= quads || top >= height) return;
  const bool first = quad == 0, last = quad == quads - 1;

  Sums window[5][4];
#pragma unroll
  for (int row = 0; row < strip_rows + 4; ++row) {
    const uint4* here = in + min(max(top + row - 2, 0), height - 1) * quads + quad;
    const uint4 own = *here;
    // The two pixels on each side are a neighbour's own, so the L1 cache serves them.
    uint2 left = reinterpret_cast<const uint2*>(here)[first ? 0 : -1];
    uint2 right = reinterpret_cast<const uint2*>(here)[last ? 1 : 2];
    if (first) left.y = left.x;
    if (last) right.x = right.y;
    const Rgba pixels[8] = {left.x, left.y, own.x, own.y, own.z, own.w, right.x, right.y};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      window[row % 5][i] = weigh_taps([&](int dx) { return spread(pixels[i + 2 + dx]); });
    }
    if (row < 4) continue;

    const auto blurred = [&](int i) {
      return round_and_pack(weigh_taps([&](int dy) { return window[(row - 2 + dy) % 5][i]; }));
    };
    const uint4 result = make_uint4(blurred(0), blurred(1), blurred(2), blurred(3));
    if (const int y = top + row - 4; y < height) out[y * quads + quad] = result;
  }
}

inline void blur_sliding(Plane<Rgba> in, Plane<Rgba> out) {
  ladder::require(in.width % 4 == 0, "16-byte accesses need a width that is a multiple of 4");
  const int quads = in.width / 4, strips = ceil_div(in.height, strip_rows);
  const dim3 block(64, 2), grid(ceil_div(quads, block.x), ceil_div(strips, block.y));
  gaussian_sliding<<<grid, block>>>(reinterpret_cast<const uint4*>(in.pixels),
                                    reinterpret_cast<uint4*>(out.pixels), quads, in.height);
}

// The fastest step that takes this width.
inline void blur(Plane<Rgba> in, Plane<Rgba> out) {
  if (in.width % 4 == 0) return blur_sliding(in, out);
  const Grids grids(in.width, in.height);
  gaussian_tiled<<<grids.tiles, grids.block>>>(in, out);
}

// ---- The experiment -----------------------------------------------------------------------------

inline void compare_blurs(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const Image image = noise(shape), expected = reference::gaussian(image);
  DeviceImage<Rgba> in(image), out(in.width, in.height);
  DeviceImage<Sums> across(in.width, in.height);
  const Grids grids(in.width, in.height);

  auto gaussian = filter_experiment(lesson, "gaussian", "RGBA8, 5x5", in, out, expected);
  ladder::copy_baseline(gaussian, in.bytes);
  gaussian.step("naive", [&] { gaussian_naive<<<grids.pixels, grids.block>>>(in, out); });
  gaussian.step("two channels a word",
                [&] { gaussian_packed<<<grids.pixels, grids.block>>>(in, out); });
  gaussian.step("separable, two kernels", [&] {
    gaussian_across<<<grids.pixels, grids.block>>>(in, across);
    gaussian_down<<<grids.pixels, grids.block>>>(across, out);
  });
  gaussian.step("fused in a shared tile",
                [&] { gaussian_tiled<<<grids.tiles, grids.block>>>(in, out); });
  gaussian.step("sliding window in registers", [&] { blur_sliding(in, out); });
}

inline void run_blur(ladder::Lesson& lesson, const ladder::Shape& shape, Album& album) {
  compare_blurs(lesson, shape);
  lesson.check_shapes(compare_blurs, awkward_shapes());

  lesson.section(album.title(), [&] {
    DeviceImage<Rgba> in(album.photo), blurred(in.width, in.height);
    blur(in, blurred);
    album.save(lesson, "--blurred", blurred, reference::gaussian(album.photo));
  });
}
