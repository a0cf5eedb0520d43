// Warp matrix functions (WMMA). As in CUDA, plain C++ may include this and gets only the floats.
#pragma once

#include "cuda_bf16.h"

#ifdef __CUDA__
#include <type_traits>
#include <utility>

#include "cudasim/wmma_instructions.h"

namespace cudasim {

template <class T, class... Choices>
constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

template <class T, size_t... index>
CUDASIM_INTRINSIC void fill_elements(T* elements, T value, std::index_sequence<index...>) {
  ((elements[index] = value), ...);  // a loop would keep the fragment out of registers
}

}  // namespace cudasim

namespace nvcuda::wmma {

enum layout_t { mem_row_major, mem_col_major };

template <class Use, int m, int n, int k, class T, class Layout = void>
struct fragment {
 private:
  static constexpr bool is_sum = std::is_same_v<Use, accumulator>;
  static constexpr bool is_deep = k == 16 && m * n == 256 && m >= 8 && n >= 8;
  static constexpr bool is_for_tf32 = m == 16 && n == 16 && k == 8;
  static constexpr bool is_for_double = m == 8 && n == 8 && k == 4;
  static_assert(
      is_deep || is_for_tf32 || is_for_double,
      "a fragment's shape is 16x16x16, 32x8x16, 8x32x16, 16x16x8 (tf32) or 8x8x4 (double)");
  static_assert(is_for_double ? std::is_same_v<T, double>
                : is_for_tf32
                    ? std::is_same_v<T, std::conditional_t<is_sum, float, precision::tf32>>
                : is_sum ? cudasim::is_one_of<T, __half, float, int>
                         : cudasim::is_one_of<T, __half, __nv_bfloat16, signed char, unsigned char>,
                "no fragment of this shape and use has this element type");
  static_assert(is_sum ? std::is_void_v<Layout> : cudasim::is_one_of<Layout, row_major, col_major>,
                "matrix_a and matrix_b need a layout, and an accumulator takes none");
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  static_assert(k == 16 && !std::is_same_v<T, __nv_bfloat16>,
                "WMMA on bfloat16, tf32 or double needs sm_80: guard it with __CUDA_ARCH__, or "
                "choose another GPU with --arch");
#endif
  static constexpr int share = (is_sum                          ? m * n
                                : std::is_same_v<Use, matrix_a> ? m * k
                                                                : k * n) /
                               32;

 public:
  using element_type = T;
  using storage_element_type = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;

  // An operand of halves has 16 elements even if the lane's share is smaller: they repeat.
  static constexpr int num_elements = std::is_same_v<T, __half> && !is_sum ? 16 : share;
  static constexpr int num_storage_elements = num_elements;

  alignas(sizeof(storage_element_type) < 4
              ? 4
              : sizeof(storage_element_type)) storage_element_type x[num_elements];
};

template <class Use, int m, int n, int k, class T, class Layout>
CUDASIM_INTRINSIC void fill_fragment(
    fragment<Use, m, n, k, T, Layout>& filled,
    const typename fragment<Use, m, n, k, T, Layout>::storage_element_type& value) {
  constexpr int count = fragment<Use, m, n, k, T, Layout>::num_elements;
  cudasim::fill_elements(filled.x, value, std::make_index_sequence<count>());
}

template <class Use, int m, int n, int k, class T, class Layout>
CUDASIM_INTRINSIC void load_matrix_sync(
    fragment<Use, m, n, k, T, Layout>& operand,
    const typename fragment<Use, m, n, k, T, Layout>::storage_element_type* matrix,
    unsigned stride) {
  static_assert(!std::is_void_v<Layout>, "loading an accumulator takes a layout");
  cudasim::Wmma<Use, T, Layout>::template load<m, n, k>(operand, matrix, stride);
}

template <int m, int n, int k, class T>
CUDASIM_INTRINSIC void load_matrix_sync(fragment<accumulator, m, n, k, T>& sums, const T* matrix,
                                        unsigned stride, layout_t layout) {
  if (layout == mem_row_major) {
    cudasim::Wmma<accumulator, T, row_major>::template load<m, n, k>(sums, matrix, stride);
  } else {
    cudasim::Wmma<accumulator, T, col_major>::template load<m, n, k>(sums, matrix, stride);
  }
}

template <int m, int n, int k, class T>
CUDASIM_INTRINSIC void store_matrix_sync(T* matrix, const fragment<accumulator, m, n, k, T>& sums,
                                         unsigned stride, layout_t layout) {
  if (layout == mem_row_major) {
    cudasim::Wmma<accumulator, T, row_major>::template store<m, n, k>(matrix, sums, stride);
  } else {
    cudasim::Wmma<accumulator, T, col_major>::template store<m, n, k>(matrix, sums, stride);
  }
}

// d = a * b + c
template <int m, int n, int k, class D, class T, class LayoutA, class LayoutB, class C>
CUDASIM_INTRINSIC void mma_sync(fragment<accumulator, m, n, k, D>& d,
                                const fragment<matrix_a, m, n, k, T, LayoutA>& a,
                                const fragment<matrix_b, m, n, k, T, LayoutB>& b,
                                const fragment<accumulator, m, n, k, C>& c, bool saturate = false) {
  using Sum = std::conditional_t<std::is_integral_v<T>, int,
                                 std::conditional_t<std::is_same_v<T, double>, double, float>>;
  static_assert(std::is_same_v<T, __half> ? !cudasim::is_one_of<int, C, D>
                                          : std::is_same_v<C, Sum> && std::is_same_v<D, Sum>,
                "halves accumulate in half or float, bfloat16 and tf32 in float, integers in int");
  cudasim::WmmaProduct<LayoutA, LayoutB>::template run<m, n, k, T>(d, a, b, c, saturate);
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
CUDASIM_INTRINSIC float __float_to_tf32(float x) {
  unsigned bits;
  __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return __builtin_bit_cast(float, bits);
}
#endif

}  // namespace nvcuda::wmma
#endif
