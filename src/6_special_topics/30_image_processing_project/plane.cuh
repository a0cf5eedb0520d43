// Two places to read pixels from: a whole image in global memory, and a tile of it in shared
// memory. Both are called as source(x, y), so a filter is written once and reads from either.
#pragma once

#include <cstdint>

#include "../../common/shape.hpp"

using Rgba = uint32_t;  // red in the lowest byte, as it lies in a file
using Grey = uint8_t;

// An image has at most 2^27 pixels, so an int can index it.
template <class T>
struct Plane {
  T* pixels;
  int width, height;

  __device__ bool contains(int x, int y) const {
    return x >= 0 && x < width && y >= 0 && y < height;
  }
  __device__ T& at(int x, int y) const { return pixels[y * width + x]; }

  // Beyond the border, the nearest pixel repeats.
  __device__ T operator()(int x, int y) const {
    return at(min(max(x, 0), width - 1), min(max(y, 0), height - 1));
  }
};

// Every kernel has blocks of 32 x 8 threads. In a tiled one they share 32 x 32 pixels.
constexpr int tile_size = 32, block_rows = 8;
constexpr int block_threads = tile_size * block_rows;
constexpr int tile_passes = tile_size / block_rows;

struct Grids {
  Grids(int width, int height)
      : pixels(ladder::ceil_div(width, tile_size), ladder::ceil_div(height, block_rows)),
        tiles(ladder::ceil_div(width, tile_size), ladder::ceil_div(height, tile_size)) {}

  dim3 pixels, tiles;  // a thread for each pixel; a block for each tile
  dim3 block{tile_size, block_rows};
};

__device__ inline int thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int thread_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ inline int tile_y(int pass) {
  return blockIdx.y * tile_size + pass * block_rows + threadIdx.y;
}

// The block's pixels and a halo around them, addressed by their place in the image.
template <class T, int halo>
struct Tile {
  static constexpr int side = tile_size + 2 * halo;
  T cells[side][side];

  __device__ static int left() { return static_cast<int>(blockIdx.x) * tile_size - halo; }
  __device__ static int top() { return static_cast<int>(blockIdx.y) * tile_size - halo; }
  __device__ T& at(int x, int y) { return cells[y - top()][x - left()]; }
  __device__ T operator()(int x, int y) const { return cells[y - top()][x - left()]; }

  // The whole block must call this, and then meet at a barrier before it reads the tile.
  template <class Source>
  __device__ void fill(const Source& source) {
    for (int i = threadIdx.y * tile_size + threadIdx.x; i < side * side; i += block_threads) {
      cells[i / side][i % side] = source(left() + i % side, top() + i / side);
    }
  }
};
