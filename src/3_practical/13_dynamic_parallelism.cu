// Lesson 13: Dynamic parallelism
//
// Most of a Mandelbrot picture is flat colour, but only computing it shows where. Can a kernel find
// the detail and launch more kernels there, without going back to the host?
//
// Build: nvcc -O3 -arch=native -rdc=true 13_dynamic_parallelism.cu -lpng -o dynamic_parallelism

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../common/formats/png.hpp"
#include "../common/lesson.cuh"

using ladder::ceil_div;
using ladder::format;

constexpr int block_threads = 256;

// How many times z -> z^2 + c runs before |z| passes 2.
using Dwell = uint16_t;

struct View {
  int width, height;
  int dwell_limit;  // a point that lasts this long counts as inside the set
  float left, top, pixel_size;

  __host__ __device__ size_t pixels() const { return static_cast<size_t>(width) * height; }
  __host__ __device__ size_t index(int x, int y) const {
    return static_cast<size_t>(y) * width + x;
  }
  __host__ __device__ float real(int x) const { return fmaf(x, pixel_size, left); }
  __host__ __device__ float imaginary(int y) const { return fmaf(y, -pixel_size, top); }
};

View whole_set(int width, int height, int dwell_limit) {
  const float pixel_size = std::max(3.0f / width, 2.4f / height);
  return {width,
          height,
          dwell_limit,
          -0.7f - pixel_size * (width - 1) / 2,
          pixel_size * (height - 1) / 2,
          pixel_size};
}

// The iteration is chaotic, so one different rounding can change a dwell. Writing out every fused
// multiply-add leaves the compilers no choice, and the CPU and GPU agree bit for bit.
__host__ __device__ int dwell_at(const View& view, int x, int y) {
  const float c_real = view.real(x), c_imaginary = view.imaginary(y);
  float real = 0, imaginary = 0;
  int dwell = 0;
  for (; dwell < view.dwell_limit && fmaf(real, real, imaginary * imaginary) <= 4; ++dwell) {
    const float next_real = fmaf(real, real, fmaf(-imaginary, imaginary, c_real));
    imaginary = fmaf(2 * real, imaginary, c_imaginary);
    real = next_real;
  }
  return dwell;
}

// Step 1: every pixel is computed.
__global__ void mandelbrot_flat(View view, Dwell* dwells) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < view.width && y < view.height) dwells[view.index(x, y)] = dwell_at(view, x, y);
}

// ---- Subdivision: a tile whose border has one dwell is filled, and any other is split -----------

constexpr int root_side = 512, split = 4, leaf_side = 32;  // 512 -> 128 -> 32

struct Tile {
  int x, y, side;
};

// The block finishes the tile if it can, and returns false if the tile must be split.
__device__ bool settle(const View& view, Dwell* dwells, const Tile& tile) {
  const int width = min(tile.side, view.width - tile.x);
  const int height = min(tile.side, view.height - tile.y);
  if (width <= 0 || height <= 0) return true;

  __shared__ int lowest, highest;
  if (threadIdx.x == 0) {
    lowest = INT_MAX;
    highest = 0;
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 2 * (width + height); i += block_threads) {
    // The top and bottom rows, then the left and right columns.
    const int j = i - 2 * width;
    const int x = j < 0 ? i % width : j / height * (width - 1);
    const int y = j < 0 ? i / width * (height - 1) : j % height;
    const int dwell = dwell_at(view, tile.x + x, tile.y + y);
    atomicMin(&lowest, dwell);
    atomicMax(&highest, dwell);
  }
  __syncthreads();

  const bool uniform = lowest == highest;
  if (!uniform && tile.side > leaf_side) return false;
  for (int i = threadIdx.x; i < width * height; i += block_threads) {
    const int x = tile.x + i % width, y = tile.y + i / width;
    dwells[view.index(x, y)] = uniform ? lowest : dwell_at(view, x, y);
  }
  return true;
}

struct LaunchLog {
  int launches, error;
};

// A refused launch sets only the launching thread's own error. Unless that thread passes it on, the
// host sees success and a picture with holes.
__device__ void log_launch(LaunchLog* log) {
  atomicAdd(&log->launches, 1);
  atomicMax(&log->error, static_cast<int>(cudaGetLastError()));
}

// Step 2: one block a tile. A block that cannot settle its tile launches a grid over the pieces.
__global__ void subdivide(View view, Dwell* dwells, Tile first, LaunchLog* log) {
  const int col = blockIdx.x, row = blockIdx.y;
  const Tile tile{first.x + col * first.side, first.y + row * first.side, first.side};
  if (settle(view, dwells, tile) || threadIdx.x != 0) return;

  // Fire and forget: the child starts as soon as it can, in no order with other children.
  const Tile first_piece{tile.x, tile.y, tile.side / split};
  subdivide<<<dim3(split, split), block_threads, 0, cudaStreamFireAndForget>>>(view, dwells,
                                                                               first_piece, log);
  log_launch(log);
}

// Step 3: blocks queue their pieces in place of launching them, and a whole level is one grid.
struct Queue {
  Tile* tiles;
  int* length;
};

__global__ void settle_level(View view, Dwell* dwells, Queue queue, int begin) {
  const Tile tile = queue.tiles[begin + blockIdx.x];
  if (settle(view, dwells, tile) || threadIdx.x != 0) return;

  Tile* pieces = queue.tiles + atomicAdd(queue.length, split * split);
  const int side = tile.side / split;
  for (int i = 0; i < split * split; ++i) {
    pieces[i] = {tile.x + i % split * side, tile.y + i / split * side, side};
  }
}

// One thread. A kernel cannot wait for its children, but a tail launch starts only after the kernel
// and all its children have ended, and sees all that they wrote: here, the queue's new length.
__global__ void run_levels(View view, Dwell* dwells, Queue queue, int begin, LaunchLog* log) {
  const int end = *queue.length;
  if (begin == end) return;
  settle_level<<<end - begin, block_threads, 0, cudaStreamFireAndForget>>>(view, dwells, queue,
                                                                           begin);
  log_launch(log);
  run_levels<<<1, 1, 0, cudaStreamTailLaunch>>>(view, dwells, queue, end, log);
  log_launch(log);
}

// The most tiles that can be split: all of them, on every level above the leaves.
size_t most_splits(const View& view) {
  size_t tiles = 0;
  for (int side = root_side; side > leaf_side; side /= split) {
    tiles += ceil_div(view.width, side) * ceil_div(view.height, side);
  }
  return tiles;
}

// Each launch that has not finished holds a slot in a pool, 2048 by default, and a launch that
// finds none is refused. Slots cost memory, so ask for the worst case and no more.
void reserve_launches(size_t launches) {
  size_t slots = 0;
  CUDA_CHECK(cudaDeviceGetLimit(&slots, cudaLimitDevRuntimePendingLaunchCount));
  if (slots < launches) {
    CUDA_CHECK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, launches));
  }
}

// Returns how many launches the GPU made, or throws if one was refused.
int checked_launches(const ladder::DeviceBuffer<LaunchLog>& log) {
  const LaunchLog entry = log.download()[0];
  const auto launch_from_a_kernel = static_cast<cudaError_t>(entry.error);
  CUDA_CHECK(launch_from_a_kernel);
  return entry.launches;
}

// ---- References ---------------------------------------------------------------------------------

// The CPU would need minutes for a large picture, so it repeats a sample. Every pixel is held to
// what is known without iterating: the main cardioid never escapes, and |c| > 2 escapes at once.
ladder::Verdict verify_flat(const View& view, const std::vector<Dwell>& dwells) {
  const auto wrong = [&](int x, int y) {
    return ladder::Verdict{false, format("pixel (%d, %d) has dwell %d, and the CPU finds %d", x, y,
                                         dwells[view.index(x, y)], dwell_at(view, x, y))};
  };
  std::vector<double> reals(view.width);
  for (int x = 0; x < view.width; ++x) reals[x] = view.real(x);
  for (int y = 0; y < view.height; ++y) {
    const double b = view.imaginary(y);
    for (int x = 0; x < view.width; ++x) {
      const double a = reals[x], q = (a - 0.25) * (a - 0.25) + b * b;
      const int least = q * (q + a - 0.25) < b * b / 4 ? view.dwell_limit : 1;
      const int most = a * a + b * b > 4.001 ? 1 : view.dwell_limit;
      const int dwell = dwells[view.index(x, y)];
      if (dwell < least || dwell > most) return wrong(x, y);
    }
  }
  constexpr size_t samples = 1 << 16;
  for (size_t i = 0; i < dwells.size(); i += (dwells.size() / samples) | 1) {
    const int x = i % view.width, y = i / view.width;
    if (dwells[i] != dwell_at(view, x, y)) return wrong(x, y);
  }
  return {};
}

// Subdivision is not exact: a filament thinner than a pixel can cross a border unseen. But which
// pixels it loses is fixed by the rule. This applies the rule to the flat picture, so that the
// kernels can be held to every pixel with no tolerance.
void apply_rule(const View& view, std::vector<Dwell>& dwells, const Tile& tile) {
  const int right = std::min(tile.x + tile.side, view.width) - 1;
  const int bottom = std::min(tile.y + tile.side, view.height) - 1;
  const Dwell corner = dwells[view.index(tile.x, tile.y)];
  const auto same = [&](int x, int y) { return dwells[view.index(x, y)] == corner; };
  bool uniform = true;
  for (int x = tile.x; x <= right; ++x) uniform &= same(x, tile.y) && same(x, bottom);
  for (int y = tile.y; y <= bottom; ++y) uniform &= same(tile.x, y) && same(right, y);

  if (uniform) {
    for (int y = tile.y; y <= bottom; ++y) {
      std::fill_n(&dwells[view.index(tile.x, y)], right - tile.x + 1, corner);
    }
  } else if (tile.side > leaf_side) {
    const int side = tile.side / split;
    for (int y = tile.y; y <= bottom; y += side) {
      for (int x = tile.x; x <= right; x += side) apply_rule(view, dwells, {x, y, side});
    }
  }
}

std::vector<Tile> root_tiles(const View& view) {
  std::vector<Tile> tiles;
  for (int y = 0; y < view.height; y += root_side) {
    for (int x = 0; x < view.width; x += root_side) tiles.push_back({x, y, root_side});
  }
  return tiles;
}

int dwell_limit(const ladder::Lesson& lesson) { return lesson.quick() ? 128 : 4096; }

void compare_renderers(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const View view = whole_set(shape.side(0), shape.side(1), dwell_limit(lesson));
  reserve_launches(most_splits(view));
  ladder::DeviceBuffer<Dwell> dwells(view.pixels());
  ladder::DeviceBuffer<LaunchLog> log(1);
  ladder::DeviceBuffer<int> queue_length(1);

  std::vector<Tile> tiles = root_tiles(view);
  const int roots = tiles.size();
  tiles.resize(roots + most_splits(view) * split * split);
  ladder::DeviceBuffer<Tile> queued_tiles(tiles);

  std::vector<Dwell> flat, subdivided;
  int launches = 0;
  const auto poison = [&] { CUDA_CHECK(cudaMemset(dwells.data(), 0xff, dwells.bytes())); };
  const auto keep_and_verify_flat = [&] { return verify_flat(view, flat = dwells.download()); };
  const auto verify_subdivided = [&] {
    launches = checked_launches(log);
    return ladder::compare(dwells.download(), subdivided);
  };
  auto mandelbrot = lesson.experiment(
      "mandelbrot", format("%s, dwell %d", shape.text().c_str(), view.dwell_limit),
      ladder::Work::items(view.pixels(), "pixels"), {poison, verify_subdivided});
  mandelbrot.before_each_run = [&] {
    log.upload({LaunchLog{}});
    queue_length.upload({roots});
  };

  const dim3 block(16, 16), grid(ceil_div(view.width, block.x), ceil_div(view.height, block.y));
  mandelbrot.step("flat", [&] { mandelbrot_flat<<<grid, block>>>(view, dwells.data()); },
                  {poison, keep_and_verify_flat});
  subdivided = flat;
  for (const Tile& root : root_tiles(view)) apply_rule(view, subdivided, root);

  mandelbrot.step("a child grid for each split", [&] {
    const dim3 root_grid(ceil_div(view.width, root_side), ceil_div(view.height, root_side));
    subdivide<<<root_grid, block_threads>>>(view, dwells.data(), Tile{0, 0, root_side}, log.data());
  });
  const int launches_by_split = launches;
  mandelbrot.step("a tail launch for each level", [&] {
    const Queue queue{queued_tiles.data(), queue_length.data()};
    run_levels<<<1, 1>>>(view, dwells.data(), queue, 0, log.data());
  });

  size_t lost = 0;
  for (size_t i = 0; i < flat.size(); ++i) lost += flat[i] != subdivided[i];
  lesson.print(
      format("  launches from the GPU: %d by split, %d by level", launches_by_split, launches));
  lesson.print(format("  subdivision differs from the flat picture in %zu of %zu pixels", lost,
                      flat.size()));
}

// ---- The picture: a tail launch waits for a whole tree of children ------------------------------

// Black inside the set. Outside it, blue turns through red to white as the dwell grows.
__host__ __device__ uint8_t colour(const View& view, int dwell, int channel) {
  if (dwell == view.dwell_limit) return 0;
  const int heat = 765 * dwell / (dwell + 40);
  const int level = channel == 0   ? 2 * heat - 120
                    : channel == 1 ? heat * 2 / 5
                    : heat < 380   ? 150 - abs(heat - 120) / 2
                                   : heat - 360;
  return level < 0 ? 0 : level > 255 ? 255 : level;
}

__global__ void paint(View view, const Dwell* dwells, uint8_t* rgb) {
  const size_t i = size_t{blockIdx.x} * block_threads + threadIdx.x;
  if (i >= view.pixels()) return;
  for (int channel = 0; channel < 3; ++channel) {
    rgb[3 * i + channel] = colour(view, dwells[i], channel);
  }
}

// One thread. Nobody knows how deep the subdivision will go, yet `paint` runs after all of it.
__global__ void render(View view, Dwell* dwells, uint8_t* rgb, LaunchLog* log) {
  const dim3 root_grid((view.width - 1) / root_side + 1, (view.height - 1) / root_side + 1);
  const Tile first{0, 0, root_side};
  subdivide<<<root_grid, block_threads, 0, cudaStreamFireAndForget>>>(view, dwells, first, log);
  log_launch(log);
  const unsigned blocks = (view.pixels() - 1) / block_threads + 1;
  paint<<<blocks, block_threads, 0, cudaStreamTailLaunch>>>(view, dwells, rgb);
  log_launch(log);
}

void write_picture(ladder::Lesson& lesson, const ladder::Shape& shape) {
  constexpr int longest_side = 1024;  // compressing a PNG takes far longer than rendering it
  const int shrink = ceil_div(std::max(shape.side(0), shape.side(1)), longest_side);
  const View view = whole_set(ceil_div(shape.side(0), shrink), ceil_div(shape.side(1), shrink),
                              dwell_limit(lesson));
  ladder::DeviceBuffer<Dwell> dwells(std::vector<Dwell>(view.pixels(), 0));
  ladder::DeviceBuffer<uint8_t> rgb(3 * view.pixels());
  ladder::DeviceBuffer<LaunchLog> log(std::vector<LaunchLog>(1));

  render<<<1, 1>>>(view, dwells.data(), rgb.data(), log.data());
  ladder::finish_kernels();
  checked_launches(log);

  // No point has a dwell of 0. Had `paint` started early, it would have coloured some that did.
  const std::vector<Dwell> finished = dwells.download();
  lesson.check("every pixel was settled", std::count(finished.begin(), finished.end(), 0) == 0);
  std::vector<uint8_t> expected;
  for (const Dwell dwell : finished) {
    for (int channel = 0; channel < 3; ++channel) expected.push_back(colour(view, dwell, channel));
  }
  const ladder::Image image{view.width, view.height, 3, rgb.download()};
  lesson.check("the tail launch painted the finished dwells",
               ladder::compare(image.pixels, expected));

  const std::string path = lesson.options().text("--output");
  ladder::write_png(path, image);
  lesson.print(format("  wrote %s, %dx%d", path.c_str(), view.width, view.height));
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::LongestLaunch flat{/*h100_ms=*/17};
  const ladder::Shape shape = lesson.size(/*bytes_per_element=*/sizeof(Dwell), flat);
  compare_renderers(lesson, shape);
  lesson.check_shapes(compare_renderers, {{1, 1}, {3, 257}, {35, 79}, {515, 33}});
  lesson.section("the picture", [&] { write_picture(lesson, shape); });
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the picture's WIDTHxHEIGHT", /*quick=*/{256, 192},
                            /*usual=*/{8192, 8192}, /*full=*/{16384, 16384},
                            /*longest_side=*/16384};
  const ladder::Option output{"--output", ladder::Option::output_file, "the picture, as PNG",
                              "mandelbrot.png"};
  return ladder::run({__FILE__, sizes, {output}}, argc, argv, run_lesson);
}
