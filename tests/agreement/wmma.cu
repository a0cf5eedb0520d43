// Warp matrix products in every shape, layout and type, and which lane holds which element. The
// inputs are small whole numbers, so the results are exact.
#include <cuda_bf16.h>
#include <mma.h>

#include <type_traits>

#include "expect.cuh"

namespace wmma = nvcuda::wmma;
using Rows = wmma::row_major;
using Columns = wmma::col_major;

constexpr int stride = 48;  // wider than any tile

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
template <int k, class T>
constexpr bool is_on_this_gpu = true;
template <class T>
using Input = std::conditional_t<std::is_same_v<T, float>, wmma::precision::tf32, T>;
#else
template <int k, class T>
constexpr bool is_on_this_gpu = k == 16 && !std::is_same_v<T, nv_bfloat16>;
template <class T>
using Input = T;
#endif

struct Held {
  float elements[32][16];
  int count;
};
__managed__ Held held_a, held_b, held_c;
__managed__ int architecture;  // 0 if the kernel had no code for this GPU

template <class Fragment>
__device__ void record(const Fragment& fragment, Held& held) {
  for (int i = 0; i < Fragment::num_elements; ++i)
    held.elements[threadIdx.x][i] = float(fragment.x[i]);
  if (threadIdx.x == 0) held.count = Fragment::num_elements;
}

// d = 2 * (a * b + c) + 1, where c is stored by rows and d by columns.
template <int m, int n, int k, class T, class Sum, class LayoutA, class LayoutB>
__global__ void multiply(const T* a, const T* b, const Sum* c, Sum* d) {
#ifdef __CUDA_ARCH__
  if constexpr (is_on_this_gpu<k, T>) {
    wmma::fragment<wmma::matrix_a, m, n, k, Input<T>, LayoutA> a_tile;
    wmma::fragment<wmma::matrix_b, m, n, k, Input<T>, LayoutB> b_tile;
    wmma::fragment<wmma::accumulator, m, n, k, Sum> sums, ones;
    static_assert(sums.num_elements == m * n / 32);
    static_assert(a_tile.num_elements == (std::is_same_v<T, half> ? 16 : m * k / 32));
    static_assert(b_tile.num_elements == (std::is_same_v<T, half> ? 16 : n * k / 32));

    wmma::load_matrix_sync(a_tile, a, stride);
    wmma::load_matrix_sync(b_tile, b, stride);
    wmma::load_matrix_sync(sums, c, stride, wmma::mem_row_major);
    record(a_tile, held_a);
    record(b_tile, held_b);
    record(sums, held_c);
    if (threadIdx.x == 0) architecture = __CUDA_ARCH__;

    wmma::fill_fragment(ones, Sum(1));
    wmma::mma_sync(sums, a_tile, b_tile, sums);
    for (int i = 0; i < sums.num_elements; ++i) sums.x[i] = sums.x[i] + sums.x[i] + ones.x[i];
    wmma::store_matrix_sync(d, sums, stride, wmma::mem_col_major);
  }
#endif
}

template <class T>
T* small_numbers(unsigned seed) {
  T* values = nullptr;
  EXPECT_OK(cudaMallocManaged(&values, stride * stride * sizeof(T)));
  for (int i = 0; i < stride * stride; ++i) {
    seed = seed * 1664525 + 1013904223;
    values[i] = T(int(seed >> 29) - 4);  // wraps to over 127 in an unsigned char
  }
  return values;
}

template <class Layout, class T>
float element(const T* matrix, int row, int column) {
  return float(
      matrix[std::is_same_v<Layout, Rows> ? row * stride + column : column * stride + row]);
}

// CUDA promises no layout, but programs rely on it. An H100 deals out blocks of 8 lines, of which
// four lanes share each line and take a run of elements each. The blocks come in one of three
// orders.
struct Block {
  int down, along;
};
constexpr Block down_first[] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {2, 0}, {3, 0}, {2, 1}, {3, 1}};
constexpr Block along_first[] = {{0, 0}, {0, 1}, {1, 0}, {1, 1}};
constexpr Block only_down[] = {{0, 0}, {1, 0}, {2, 0}, {3, 0}};

template <class ElementAt>
int count_misplaced(const Held& fragment, int lines, int length, int run, const Block* order,
                    ElementAt element_at) {
  if (length == 4 * run) order = only_down;
  int misplaced = 0;
  for (int lane = 0; lane < 32; ++lane) {
    for (int i = 0; i < fragment.count; ++i) {
      const Block block = order[i % (lines * length / 32) / run];
      const int line = 8 * block.down + lane / 4,
                along = (4 * block.along + lane % 4) * run + i % run;
      misplaced += fragment.elements[lane][i] != element_at(line, along);
    }
  }
  return misplaced;
}

template <int m, int n, int k, class LayoutA, class LayoutB, class T, class Sum>
bool is_laid_out_as_on_h100(const T* a, const T* b, const Sum* c) {
  constexpr int run = sizeof(T) < 4 ? 4 / sizeof(T) : 1;
  constexpr bool is_transposed = n == 32;
  const auto in_a = [=](int row, int i) { return element<LayoutA>(a, row, i); };
  const auto in_b = [=](int column, int i) { return element<LayoutB>(b, i, column); };
  const auto in_c = [=](int line, int along) {
    return is_transposed ? element<Rows>(c, along, line) : element<Rows>(c, line, along);
  };
  return count_misplaced(held_a, m, k, run, is_transposed ? along_first : down_first, in_a) == 0 &&
         count_misplaced(held_b, n, k, run, is_transposed ? down_first : along_first, in_b) == 0 &&
         count_misplaced(held_c, is_transposed ? n : m, is_transposed ? m : n, 2, down_first,
                         in_c) == 0;
}

template <int m, int n, int k, class T, class Sum, class LayoutA, class LayoutB>
void check_product() {
  T *a = small_numbers<T>(1), *b = small_numbers<T>(2);
  Sum *c = small_numbers<Sum>(3), *d = small_numbers<Sum>(4);
  architecture = 0;
  multiply<m, n, k, T, Sum, LayoutA, LayoutB><<<1, 32>>>(a, b, c, d);
  EXPECT_OK(cudaGetLastError());
  EXPECT_OK(cudaDeviceSynchronize());

  int wrong = 0;
  for (int row = 0; row < m; ++row) {
    for (int column = 0; column < n; ++column) {
      float sum = element<Rows>(c, row, column);
      for (int i = 0; i < k; ++i)
        sum += element<LayoutA>(a, row, i) * element<LayoutB>(b, i, column);
      wrong += element<Columns>(d, row, column) != 2 * sum + 1;
    }
  }
  int major = 0;
  EXPECT_OK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  const bool is_too_new = architecture == 0 && major < 8;
  expect_at(wrong == 0 || is_too_new, __PRETTY_FUNCTION__, __FILE__, __LINE__);
  if (architecture == 900) EXPECT(is_laid_out_as_on_h100<m, n, k, LayoutA, LayoutB>(a, b, c));
  void* const matrices[] = {a, b, c, d};
  for (void* matrix : matrices) EXPECT_OK(cudaFree(matrix));
}

template <int m, int n>
void check_shape() {
  check_product<m, n, 16, half, float, Rows, Rows>();
  check_product<m, n, 16, half, half, Columns, Columns>();
  check_product<m, n, 16, nv_bfloat16, float, Rows, Columns>();
  check_product<m, n, 16, signed char, int, Rows, Columns>();
  check_product<m, n, 16, unsigned char, int, Columns, Rows>();
}

int main() {
  require_gpu();
  check_shape<16, 16>();
  check_shape<32, 8>();
  check_shape<8, 32>();
  check_product<16, 16, 8, float, float, Rows, Columns>();
  check_product<16, 16, 8, float, float, Columns, Rows>();
  check_product<8, 8, 4, double, double, Rows, Columns>();
  check_product<8, 8, 4, double, double, Columns, Rows>();
  return exit_status();
}
