// Lesson 27: Tensor Cores
//
// With one instruction, a warp can multiply two small matrices.
// How much faster is a large product built from those, and what does it cost in accuracy?
//
// Build: nvcc -O3 -arch=native 27_warp_matrix_tensor_cores.cu -lcublas -o warp_matrix_tensor_cores
// Needs: sm_75

#include <cuda_fp16.h>
#include <mma.h>

#include <cmath>
#include <cstddef>
#include <vector>

#include "../common/lesson.cuh"
#include "../common/tensor_product.cuh"
#include "27_warp_matrix_tensor_cores/mma_tile.cuh"
#include "27_warp_matrix_tensor_cores/wmma_tile.cuh"

// ---- One tile, and its rounding error -----------------------------------------------------------

// One warp computes c = a * transpose(b), with a and b of 16 x k. A fragment is a 16 x 16 matrix
// spread over the registers of all 32 lanes, so all of them must make every call.
template <class Sum>
__global__ void multiply_one_tile(const half* a, const half* b, Sum* c, int k) {
#if LADDER_TENSOR_CORES
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a_fragment;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b_fragment;
  wmma::fragment<wmma::accumulator, 16, 16, 16, Sum> sums;
  wmma::fill_fragment(sums, static_cast<Sum>(0.0f));
  for (int i = 0; i < k; i += 16) {
    wmma::load_matrix_sync(a_fragment, a + i, /*elements between rows=*/k);
    wmma::load_matrix_sync(b_fragment, b + i, k);
    wmma::mma_sync(sums, a_fragment, b_fragment, sums);
  }
  wmma::store_matrix_sync(c, sums, 16, wmma::mem_row_major);
#endif
}

// The same tile on the ordinary cores, all in f32.
__global__ void multiply_in_f32(const float* a, const float* b, float* c, int k) {
  const int row = threadIdx.x / 16, col = threadIdx.x % 16;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[col * k + i];
  c[threadIdx.x] = sum;
}

constexpr int tile_elements = 16 * 16;

template <class T>
std::vector<double> tile_on_cpu(const std::vector<T>& a, const std::vector<T>& b, int k) {
  std::vector<double> c(tile_elements);
  for (int element = 0; element < tile_elements; ++element) {
    for (int i = 0; i < k; ++i) {
      c[element] +=
          ladder::to_double(a[element / 16 * k + i]) * ladder::to_double(b[element % 16 * k + i]);
    }
  }
  return c;
}

template <class Sum, class In>
std::vector<Sum> tile_on_gpu(void (*kernel)(const In*, const In*, Sum*, int), int threads,
                             const std::vector<In>& a, const std::vector<In>& b, int k) {
  const ladder::DeviceBuffer<In> device_a(a), device_b(b);
  ladder::DeviceBuffer<Sum> c(std::vector<Sum>(tile_elements, static_cast<Sum>(NAN)));
  kernel<<<1, threads>>>(device_a.data(), device_b.data(), c.data(), k);
  ladder::finish_kernels();
  return c.download();
}

// The length of the error over the length of the answer.
template <class T>
double relative_error(const std::vector<T>& values, const std::vector<double>& exact) {
  double error = 0, length = 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    error += std::pow(ladder::to_double(values[i]) - exact[i], 2);
    length += std::pow(exact[i], 2);
  }
  return std::sqrt(error / length);
}

void measure_rounding(ladder::Lesson& lesson, int k) {
  const std::vector<float> a = ladder::random_reals(16 * k, /*seed=*/3);
  const std::vector<float> b = ladder::random_reals(16 * k, /*seed=*/4);
  const std::vector<half> a_half(a.begin(), a.end()), b_half(b.begin(), b.end());
  const std::vector<double> exact = tile_on_cpu(a, b, k);

  const std::vector<float> all_f32 = tile_on_gpu(multiply_in_f32, tile_elements, a, b, k);
  const std::vector<float> f32_sums = tile_on_gpu(multiply_one_tile<float>, 32, a_half, b_half, k);
  const std::vector<half> f16_sums = tile_on_gpu(multiply_one_tile<half>, 32, a_half, b_half, k);
  const auto report = [&](const char* types, const auto& values, const ladder::Verdict& verdict) {
    lesson.check(ladder::format("k = %-5d %-21s %.1e", k, types, relative_error(values, exact)),
                 verdict);
  };

  report("f32 inputs, f32 sums", all_f32,
         ladder::compare(all_f32, exact, ladder::sum_tolerance(k)));
  // Given the inputs as they were rounded, f32 sums are nearly exact. f16 sums keep rounding.
  const std::vector<double> of_halves = tile_on_cpu(a_half, b_half, k);
  report("f16 inputs, f32 sums", f32_sums,
         ladder::compare(f32_sums, of_halves, {ladder::tensor_sum_error(k)}));
  constexpr double half_epsilon = 0x1p-10;
  report("f16 inputs, f16 sums", f16_sums,
         ladder::compare(f16_sums, of_halves, {half_epsilon * k / 2}));
}

// ---- A large product: each step inherits the one before, and changes one thing ------------------

// A block is one warp with one fragment of sums, so it fetches 512 values for every mma_sync.
struct OneFragment {
  static constexpr int tile_m = 16, tile_n = 16, warp_m = 16, warp_n = 16;
  static constexpr int row_chunks = 4;  // a slice of k is 64 bytes
  template <int rows, int chunks>
  using Layout = Plain<rows, chunks>;
  static constexpr bool prefetch = false;
  static constexpr int buffers = 1;
};

// Four warps share a large tile, and fetch an eighth as much.
struct BlockTile : OneFragment {
  static constexpr int tile_m = 128, tile_n = 128, warp_m = 64, warp_n = 64;
};

struct PaddedRows : BlockTile {
  template <int rows, int chunks>
  using Layout = Padded<rows, chunks>;
};

// The next slice's chunks are fetched into registers while this one's are multiplied.
struct Prefetched : PaddedRows {
  static constexpr bool prefetch = true;
};

// Slices take turns in two buffers, which saves one of their two barriers.
struct TwoBuffers : Prefetched {
  static constexpr int buffers = 2;
};

// Eight warps, and slices twice as deep. Only some GPUs have the shared memory for it.
struct LargeTile : TwoBuffers {
  static constexpr int tile_n = 256, row_chunks = 8;
};

// Any step, with another layout.
template <class Step, template <int, int> class Other>
struct With : Step {
  template <int rows, int chunks>
  using Layout = Other<rows, chunks>;
};

void compare_half_products(ladder::Lesson& lesson, const ladder::Shape& shape) {
  ladder::ProductProblem<half, half> problem(shape);
  const auto step = [&](ladder::Experiment& experiment, const char* name, auto* prepare) {
    ladder::prepared_step(experiment, name, prepare, lesson.gpu(), problem.product());
  };

  auto by_wmma = problem.experiment(lesson, "hgemm_wmma");
  step(by_wmma, "one fragment a block", prepare_wmma<OneFragment>);
  step(by_wmma, "128 x 128 tiles", prepare_wmma<BlockTile>);
  step(by_wmma, "+ padded rows", prepare_wmma<PaddedRows>);
  step(by_wmma, "+ prefetch", prepare_wmma<Prefetched>);
  step(by_wmma, "+ two buffers", prepare_wmma<TwoBuffers>);
  step(by_wmma, "+ 128 x 256 tiles", prepare_wmma<LargeTile>);

  auto by_mma = problem.experiment(lesson, "hgemm_ldmatrix");
  step(by_mma, "mma.sync, plain rows", prepare_mma<With<TwoBuffers, Plain>>);
  step(by_mma, "+ swizzle", prepare_mma<With<TwoBuffers, Swizzled>>);
  step(by_mma, "+ 128 x 256 tiles", prepare_mma<With<LargeTile, Swizzled>>);
}

// Integer sums are never rounded, so this check allows no error at all.
void compare_int8_products(ladder::Lesson& lesson, const ladder::Shape& shape) {
  ladder::ProductProblem<signed char, int> problem(shape);
  auto experiment = problem.experiment(lesson, "igemm_wmma");
  ladder::prepared_step(experiment, "WMMA, two buffers",
                        prepare_wmma<With<TwoBuffers, Columns>, signed char, int>, lesson.gpu(),
                        problem.product());
}

void run_lesson(ladder::Lesson& lesson) {
  const ladder::Shape shape =
      lesson.size(ladder::ProductProblem<half, int>::bytes_needed, ladder::longest_product);
  lesson.gpu().require_sm(75, "this use of Tensor Cores");

  lesson.section("One 16 x 16 tile: relative error against f32 inputs summed in double", [&] {
    for (const int k : {16, 256, lesson.quick() ? 1024 : 4096}) measure_rounding(lesson, k);
  });

  const std::vector<ladder::Shape> awkward{{1, 1, 1}, {35, 79, 19}, {129, 131, 135}};
  compare_half_products(lesson, shape);
  lesson.check_shapes(compare_half_products, awkward);

  compare_int8_products(lesson, shape);
  lesson.check_shapes(compare_int8_products, awkward);
}

int main(int argc, char** argv) {
  const ladder::Sizes sizes{"the product's MxNxK", /*quick=*/{128, 128, 192},
                            /*usual=*/{4096, 4096, 4096}, /*full=*/{4096, 4096, 4096},
                            /*longest_side=*/1 << 22};
  return ladder::run({__FILE__, sizes}, argc, argv, run_lesson);
}
