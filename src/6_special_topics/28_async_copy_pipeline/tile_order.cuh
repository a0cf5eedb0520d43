// Tile rasterisation: the order in which blocks take the tiles of c.
#pragma once

#include "tiles.cuh"

// Cuts c into tiles and numbers them band by band, going down each column of a band in turn. With
// bands of one tile that is row by row. With taller ones, the tiles in progress at any moment form
// a squarer patch, which needs fewer rows of a and b in the L2 cache.
struct TileOrder {
  int height, width, band_tiles;
  int down, across;

  __host__ __device__ TileOrder(const Matrix<half>& c, int height, int width, int band_tiles)
      : height(height),
        width(width),
        band_tiles(band_tiles),
        down(tiles_in(c.rows, height)),
        across(tiles_in(c.cols, width)) {}

  __host__ __device__ int count() const { return down * across; }

  __host__ __device__ Corner corner(int index) const {
    const int top = index / (band_tiles * across) * band_tiles, within = index - top * across;
    const int tall = down - top < band_tiles ? down - top : band_tiles;
    return {(top + within % tall) * height, within / tall * width};
  }

  // The fewest persistent blocks that need no more rounds than `most` would. 512 tiles take 4
  // rounds on 132 blocks and also on 128, whose rounds are neat patches of c.
  int persistent_blocks(int most) const { return tiles_in(count(), tiles_in(count(), most)); }
};
