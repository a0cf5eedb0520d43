// Lesson 05: Shared memory
//
// A transpose reads rows and writes columns, so one side is always strided.
// Can it still run as fast as a plain copy?
//
// Build: nvcc -O3 -arch=native 05_shared_memory.cu -lcublas -o shared_memory

#include <algorithm>
#include <cstddef>
#include <vector>

#include "../common/cublas.cuh"
#include "../common/lesson.cuh"

using ladder::ceil_div;

// ---- A stencil: each output is the sum of the inputs within `radius` of it ----------------------

constexpr int stencil_radius = 16;
constexpr int stencil_threads = 256;

__device__ float value_or_zero(const float* in, ptrdiff_t i, ptrdiff_t n) {
  return i >= 0 && i < n ? in[i] : 0.0f;
}

// Step 1: each thread fetches its whole window, so every input is fetched 33 times.
__global__ void stencil_global(const float* in, float* out, ptrdiff_t n) {
  const ptrdiff_t i = ptrdiff_t{blockIdx.x} * stencil_threads + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int offset = -stencil_radius; offset <= stencil_radius; ++offset) {
    sum += value_or_zero(in, i + offset, n);
  }
  out[i] = sum;
}

// The block copies its inputs into `tile` once, with a halo of `radius` more on each side.
__device__ void stencil_through(float* tile, const float* in, float* out, ptrdiff_t n, int radius) {
  const ptrdiff_t block_start = ptrdiff_t{blockIdx.x} * stencil_threads;
  for (int slot = threadIdx.x; slot < stencil_threads + 2 * radius; slot += stencil_threads) {
    tile[slot] = value_or_zero(in, block_start - radius + slot, n);
  }
  // Threads read slots that others wrote. Even those past the end must fill theirs and arrive here.
  __syncthreads();

  float sum = 0;
  for (int offset = 0; offset <= 2 * radius; ++offset) sum += tile[threadIdx.x + offset];
  if (block_start + threadIdx.x < n) out[block_start + threadIdx.x] = sum;
}

// Step 2: a static tile, whose size the compiler must know.
__global__ void stencil_static(const float* in, float* out, ptrdiff_t n) {
  __shared__ float tile[stencil_threads + 2 * stencil_radius];
  stencil_through(tile, in, out, n, stencil_radius);
}

// Step 3: a dynamic tile. The launch gives its size, so the radius can be chosen at run time.
__global__ void stencil_dynamic(const float* in, float* out, ptrdiff_t n, int radius) {
  extern __shared__ float dynamic_tile[];
  stencil_through(dynamic_tile, in, out, n, radius);
}

// A sliding window in double precision: another method than the kernels', and a single pass.
std::vector<float> stencil_on_cpu(const std::vector<float>& in) {
  const auto n = static_cast<ptrdiff_t>(in.size());
  std::vector<float> out(n);
  double window = 0;
  for (ptrdiff_t i = -stencil_radius; i < n; ++i) {
    if (i + stencil_radius < n) window += in[i + stencil_radius];
    if (i > stencil_radius) window -= in[i - stencil_radius - 1];
    if (i >= 0) out[i] = static_cast<float>(window);
  }
  return out;
}

void compare_stencils(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const auto n = static_cast<ptrdiff_t>(shape.count());
  const std::vector<float> values = ladder::random_reals(n, /*seed=*/1);
  const std::vector<float> expected = stencil_on_cpu(values);
  ladder::DeviceBuffer<float> in(values), out(n);

  auto stencil = lesson.experiment(
      "stencil", shape.text() + " f32", ladder::Work::bytes(2 * in.bytes()),
      ladder::expect(out, expected, ladder::sum_tolerance(2 * stencil_radius + 1)));
  const unsigned blocks = ceil_div(n, stencil_threads);
  stencil.step("global memory",
               [&] { stencil_global<<<blocks, stencil_threads>>>(in.data(), out.data(), n); });
  stencil.step("static shared tile",
               [&] { stencil_static<<<blocks, stencil_threads>>>(in.data(), out.data(), n); });
  stencil.step("dynamic shared tile", [&] {
    const size_t tile_bytes = (stencil_threads + 2 * stencil_radius) * sizeof(float);  // not floats
    stencil_dynamic<<<blocks, stencil_threads, tile_bytes>>>(in.data(), out.data(), n,
                                                             stencil_radius);
  });
}

// ---- A transpose: out[col][row] = in[row][col] --------------------------------------------------

// Where a block's tile starts in the input, and how much of it lies inside the matrix.
struct Tile {
  size_t row, col;
  int height, width;
};

// Tiles are numbered along grid.x, because grid.y ends at 65535 and a tall matrix needs more.
// Neighbouring blocks go down a column of tiles, so that together they write whole output rows.
__device__ Tile tile_of_block(int rows, int cols, int size) {
  const unsigned tiles_down = (rows - 1) / size + 1;
  const int row = blockIdx.x % tiles_down * size, col = blockIdx.x / tiles_down * size;
  return {static_cast<size_t>(row), static_cast<size_t>(col), min(size, rows - row),
          min(size, cols - col)};
}

// Step 1: a block of 32 x 8 threads moves a tile of 32 x 32 in four passes. A warp reads 32
// neighbours, 4 sectors, but writes them a row apart, 32 sectors.
__global__ void transpose_naive(const float* in, float* out, int rows, int cols) {
  const Tile at = tile_of_block(rows, cols, 32);
  const int x = threadIdx.x;
  for (int pass = 0; pass < 4; ++pass) {
    const int y = 8 * pass + threadIdx.y;
    if (y < at.height && x < at.width) {
      out[(at.col + x) * rows + at.row + y] = in[(at.row + y) * cols + at.col + x];
    }
  }
}

// Step 2: the tile is turned in shared memory, so that both global accesses run along rows. But
// word w of shared memory is in bank w % 32, and lanes that want different words of one bank take
// turns. The 32 words of a tile column all lie in one bank.
__global__ void transpose_tiled(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[32][32];
  const Tile at = tile_of_block(rows, cols, 32);
  const int x = threadIdx.x;
  for (int pass = 0; pass < 4; ++pass) {
    const int y = 8 * pass + threadIdx.y;
    tile[y][x] = y < at.height && x < at.width ? in[(at.row + y) * cols + at.col + x] : 0.0f;
  }
  __syncthreads();
  for (int pass = 0; pass < 4; ++pass) {
    const int y = 8 * pass + threadIdx.y;
    if (y < at.width && x < at.height) out[(at.col + y) * rows + at.row + x] = tile[x][y];
  }
}

// Step 3: one spare column puts the 32 words of a tile column in 32 different banks.
__global__ void transpose_padded(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[32][33];
  const Tile at = tile_of_block(rows, cols, 32);
  const int x = threadIdx.x;
  for (int pass = 0; pass < 4; ++pass) {
    const int y = 8 * pass + threadIdx.y;
    tile[y][x] = y < at.height && x < at.width ? in[(at.row + y) * cols + at.col + x] : 0.0f;
  }
  __syncthreads();
  for (int pass = 0; pass < 4; ++pass) {
    const int y = 8 * pass + threadIdx.y;
    if (y < at.width && x < at.height) out[(at.col + y) * rows + at.row + x] = tile[x][y];
  }
}

// Step 4: element (row, column) is kept at tile[row][column ^ row]. XOR shuffles each row
// differently, so a column again meets every bank, with no spare memory.
__global__ void transpose_swizzled(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[32][32];
  const Tile at = tile_of_block(rows, cols, 32);
  const int x = threadIdx.x;
  for (int pass = 0; pass < 4; ++pass) {
    const int y = 8 * pass + threadIdx.y;
    tile[y][x ^ y] = y < at.height && x < at.width ? in[(at.row + y) * cols + at.col + x] : 0.0f;
  }
  __syncthreads();
  for (int pass = 0; pass < 4; ++pass) {
    const int y = 8 * pass + threadIdx.y;
    if (y < at.width && x < at.height) out[(at.col + y) * rows + at.row + x] = tile[x][y ^ x];
  }
}

constexpr int wide_quads = 16;  // a wide tile is 16 x 16 squares of 4 x 4 floats, one a thread
constexpr int wide_tile_size = 4 * wide_quads;

// Step 5: 16 bytes an access. Each thread turns a 4 x 4 square in its registers, and the swizzled
// tile turns the grid of squares. Rows must start on 16 bytes, so both sides are multiples of 4.
__global__ void transpose_vectorised(const float4* in, float4* out, int rows, int cols) {
  __shared__ float4 tile[wide_tile_size][wide_quads];  // a piece of the output
  const Tile at = tile_of_block(rows, cols, wide_tile_size);
  const int x = threadIdx.x, y = threadIdx.y;

  if (4 * y < at.height && 4 * x < at.width) {
    float4 square[4];
    for (int i = 0; i < 4; ++i) square[i] = in[((at.row + 4 * y + i) * cols + at.col) / 4 + x];
    tile[4 * x + 0][y ^ x] = make_float4(square[0].x, square[1].x, square[2].x, square[3].x);
    tile[4 * x + 1][y ^ x] = make_float4(square[0].y, square[1].y, square[2].y, square[3].y);
    tile[4 * x + 2][y ^ x] = make_float4(square[0].z, square[1].z, square[2].z, square[3].z);
    tile[4 * x + 3][y ^ x] = make_float4(square[0].w, square[1].w, square[2].w, square[3].w);
  }
  __syncthreads();
  if (4 * y < at.width && 4 * x < at.height) {
    for (int i = 0; i < 4; ++i) {
      out[((at.col + 4 * y + i) * rows + at.row) / 4 + x] = tile[4 * y + i][x ^ y];
    }
  }
}

// Strips of columns keep the CPU's cache from thrashing on a large matrix.
std::vector<float> transpose_on_cpu(const std::vector<float>& in, size_t rows, size_t cols) {
  constexpr size_t strip_width = 8;
  std::vector<float> out(in.size());
  for (size_t strip = 0; strip < cols; strip += strip_width) {
    for (size_t row = 0; row < rows; ++row) {
      for (size_t col = strip; col < std::min(cols, strip + strip_width); ++col) {
        out[col * rows + row] = in[row * cols + col];
      }
    }
  }
  return out;
}

void compare_transposes(ladder::Lesson& lesson, const ladder::Shape& shape) {
  const int rows = shape.side(0), cols = shape.side(1);
  const std::vector<float> matrix = ladder::random_reals(shape.count(), /*seed=*/2);
  const std::vector<float> expected = transpose_on_cpu(matrix, rows, cols);
  ladder::DeviceBuffer<float> in(matrix), out(matrix.size());
  const ladder::Cublas cublas;

  auto transpose =
      lesson.experiment("transpose", shape.text() + " f32", ladder::Work::bytes(2 * in.bytes()),
                        ladder::expect(out, expected));
  transpose.baseline("cublasSgeam", [&] {
    // out = 1 * transpose(in) + 0 * out. cuBLAS is column-major: it sees `in` as cols x rows.
    const float one = 1, zero = 0;
    CUBLAS_CHECK(cublasSgeam(cublas, CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, in.data(), cols,
                             &zero, out.data(), rows, out.data(), rows));
  });

  const auto tiles_of = [&](int size) { return ceil_div(rows, size) * ceil_div(cols, size); };
  const dim3 grid(tiles_of(32)), block(32, 8);
  transpose.step("naive",
                 [&] { transpose_naive<<<grid, block>>>(in.data(), out.data(), rows, cols); });
  transpose.step("shared tile",
                 [&] { transpose_tiled<<<grid, block>>>(in.data(), out.data(), rows, cols); });
  transpose.step("padded tile",
                 [&] { transpose_padded<<<grid, block>>>(in.data(), out.data(), rows, cols); });
  transpose.step("swizzled tile",
                 [&] { transpose_swizzled<<<grid, block>>>(in.data(), out.data(), rows, cols); });
  transpose.step("vectorised", [&] {
    ladder::require(rows % 4 == 0 && cols % 4 == 0, "float4 needs sides that are multiples of 4");
    transpose_vectorised<<<tiles_of(wide_tile_size), dim3(wide_quads, wide_quads)>>>(
        reinterpret_cast<const float4*>(in.data()), reinterpret_cast<float4*>(out.data()), rows,
        cols);
  });
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Shape shape = lesson.size(/*bytes_per_element=*/2 * sizeof(float));

  compare_stencils(lesson, {shape.count()});
  lesson.check_shapes(compare_stencils, {{1}, {3}, {257}, {1023}});

  compare_transposes(lesson, shape);
  lesson.check_shapes(compare_transposes, {{1, 1}, {3, 257}, {1023, 35}, {4, 4}, {68, 132}});
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the matrix's ROWSxCOLUMNS", /*quick=*/{128, 128},
                            /*usual=*/{8192, 8192}, /*full=*/{16384, 16384}};
  return ladder::run({__FILE__, sizes}, argc, argv, run_lesson);
}
