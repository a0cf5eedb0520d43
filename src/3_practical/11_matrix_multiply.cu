// Lesson 11: Matrix multiplication
//
// C = A * B does 2 * K flops for each element it writes, so arithmetic should be the limit, yet the
// obvious kernel spends its time waiting for memory. How close can we get to cuBLAS?
//
// Build: nvcc -O3 -arch=native 11_matrix_multiply.cu -lcublas -o matrix_multiply

#include <cstddef>
#include <string>
#include <vector>

#include "../common/cublas.cuh"
#include "../common/lesson.cuh"
#include "../common/product_reference.cuh"
#include "11_matrix_multiply/async_kernel.cuh"
#include "11_matrix_multiply/matrix.cuh"
#include "11_matrix_multiply/plain_kernels.cuh"
#include "11_matrix_multiply/vector_kernels.cuh"

using ladder::ceil_div;
using Kernel = void (*)(Matrix a, Matrix b, Matrix c);

struct Step {
  const char* name;
  Kernel kernel;
  int tile_rows, tile_cols;  // the piece of C that one block computes
  int threads;
  size_t ring_bytes = 0;  // dynamic shared memory, which only the last step uses
};

template <class T>
Step tiled_step(const char* name, Kernel kernel, size_t ring_bytes = 0) {
  return {name, kernel, T::rows, T::cols, T::threads, ring_bytes};
}

// `aligned` says that every row of A and B starts on a 16-byte boundary.
template <bool aligned>
std::vector<Step> all_steps() {
  // Block rows, columns and depth; warp rows and columns; lanes down. From a sweep on an H100.
  using Sums8x8 = WarpTiling<128, 128, 8, 32, 64, 4>;
  using Sums8x16 = WarpTiling<128, 128, 8, 64, 64, 8>;
  using Wide = WarpTiling<128, 256, 16, 32, 128, 4>;
  constexpr int small_block = small_tile * small_tile, stages = 3;
  return {
      {"naive", multiply_naive, small_tile, small_tile, small_block},
      {"coalesced", multiply_coalesced, small_tile, small_tile, small_block},
      {"shared tiles", multiply_shared_tiles, small_tile, small_tile, small_block},
      tiled_step<Square>("register tiles", multiply_register_tiles),
      tiled_step<Square>("vectorised", multiply_vectorised<aligned>),
      tiled_step<Sums8x8>("warp tiles, double buffered", multiply_warp_tiles<Sums8x8, aligned>),
      tiled_step<Sums8x16>("8 x 16 sums a thread", multiply_warp_tiles<Sums8x16, aligned>),
      tiled_step<Wide>("cp.async (from lesson 28)", multiply_async<Wide, stages, aligned>,
                       stages * sizeof(Slices<Wide>)),
  };
}

// A kernel must ask for more than 48 KiB of shared memory.
void allow_ring(const Step& step, const ladder::Gpu& gpu) {
  if (step.ring_bytes == 0) return;
  gpu.require_sm(80, "cp.async");
  CUDA_CHECK(cudaFuncSetAttribute(step.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  static_cast<int>(step.ring_bytes)));
}

// Runs the steps from `first_step` on, counting from 1.
void compare_products(ladder::Lesson& lesson, const std::string& name, const ladder::Shape& shape,
                      int first_step = 1) {
  const int m = shape.side(0), n = shape.side(1), k = shape.side(2);
  const std::vector<float> a_values = ladder::random_reals(size_t{1} * m * k, /*seed=*/1);
  const std::vector<float> b_values = ladder::random_reals(size_t{1} * k * n, /*seed=*/2);
  const std::vector<double> expected = ladder::reference_product(a_values, b_values, m, n, k);
  ladder::DeviceBuffer<float> a_buffer(a_values), b_buffer(b_values), c_buffer(expected.size());
  const Matrix a{a_buffer.data(), m, k}, b{b_buffer.data(), k, n}, c{c_buffer.data(), m, n};

  // The default maths mode is true single precision; TF32 would miss this tolerance.
  const ladder::Cublas cublas;
  auto product =
      lesson.experiment(name, shape.text() + " f32, no TF32", ladder::Work::flops(2.0 * m * n * k),
                        ladder::expect(c_buffer, expected, ladder::sum_tolerance(k)));
  product.baseline("cublasSgemm", [&] {
    // cuBLAS is column-major, so it sees each matrix transposed: ask it for C' = B' * A'.
    const float one = 1, zero = 0;
    CUBLAS_CHECK(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.data, n, a.data, k,
                             &zero, c.data, n));
  });

  std::vector<Step> steps = k % 4 == 0 && n % 4 == 0 ? all_steps<true>() : all_steps<false>();
  steps.erase(steps.begin(), steps.begin() + first_step - 1);
  for (const Step& step : steps) {
    const int blocks = ceil_div(m, step.tile_rows) * ceil_div(n, step.tile_cols);
    product.step(step.name, [&] {
      allow_ring(step, lesson.gpu());
      step.kernel<<<blocks, step.threads, step.ring_bytes>>>(a, b, c);
    });
  }
}

// Occupancy is the share of a multiprocessor's thread slots that a kernel can fill. Its registers
// and shared memory decide how many blocks fit at once.
void show_occupancy(ladder::Lesson& lesson) {
  const ladder::Gpu& gpu = lesson.gpu();
  lesson.print(
      ladder::format("\n  %-34s %9s %13s %10s", "step", "registers", "shared bytes", "occupancy"));
  for (const Step& step : all_steps<true>()) {
    if (step.ring_bytes > 0 && gpu.compiled_for < 80) continue;
    allow_ring(step, gpu);
    cudaFuncAttributes attributes{};
    CUDA_CHECK(cudaFuncGetAttributes(&attributes, step.kernel));
    int blocks = 0;
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, step.kernel, step.threads,
                                                             step.ring_bytes));
    lesson.print(
        ladder::format("  %-34s %9d %13zu %9d%%", step.name, attributes.numRegs,
                       attributes.sharedSizeBytes + step.ring_bytes,
                       100 * blocks * step.threads / gpu.properties.maxThreadsPerMultiProcessor));
  }
}

void run_lesson(ladder::Lesson& lesson) {
  const auto bytes_needed = [](const ladder::Shape& sides) {
    const double m = sides.side(0) + 1, n = sides.side(1) + 1, k = sides.side(2) + 1;
    return (m * k + k * n) * sizeof(float) + m * n * sizeof(double);
  };
  const ladder::LongestLaunch naive{/*h100_ms=*/276};
  const ladder::Shape shape = lesson.size(bytes_needed, naive);

  compare_products(lesson, "sgemm", shape);
  lesson.check_shapes([](auto& same, auto& sides) { compare_products(same, "sgemm", sides); },
                      {{1, 1, 1}, {35, 79, 19}, {132, 20, 68}, {5, 260, 12}});

  // One more on each side leaves a sliver of a tile at every edge, and rows that are not aligned.
  const std::vector<size_t>& sides = shape.sides;
  compare_products(lesson, "sgemm_odd", {sides[0] + 1, sides[1] + 1, sides[2] + 1},
                   /*first_step=*/6);
  if (lesson.timed()) show_occupancy(lesson);
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"MxNxK, for A of M x K and B of K x N", /*quick=*/{128, 128, 48},
                            /*usual=*/{4096, 4096, 4096}, /*full=*/{4096, 4096, 4096},
                            /*longest_side=*/1 << 30};
  return ladder::run({__FILE__, sizes}, argc, argv, run_lesson);
}
