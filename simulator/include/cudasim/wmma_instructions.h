// The wmma instructions behind mma.h. An asm's text must be a literal, so macros spell out the
// types and layouts. Each asm is given eight registers for a fragment, and names those that it
// needs.
#pragma once

#include <type_traits>

#include "../cuda_bf16.h"

namespace nvcuda::wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision {
struct tf32;
}
}  // namespace nvcuda::wmma

namespace cudasim {

template <class Word, class Fragment>
CUDASIM_INTRINSIC Word word_of(const Fragment& fragment, size_t index) {
  return reinterpret_cast<const Word*>(&fragment)[index % (sizeof fragment / sizeof(Word))];
}

template <class Use, class T, class Layout>
struct Wmma;
template <class LayoutA, class LayoutB>
struct WmmaProduct;

// clang-format off
#define CUDASIM_OUTPUTS(kind)                                                       \
  "=" kind(words[0]), "=" kind(words[1]), "=" kind(words[2]), "=" kind(words[3]),   \
  "=" kind(words[4]), "=" kind(words[5]), "=" kind(words[6]), "=" kind(words[7])
#define CUDASIM_INPUTS(kind, Word, fragment)                          \
  kind(word_of<Word>(fragment, 0)), kind(word_of<Word>(fragment, 1)), \
  kind(word_of<Word>(fragment, 2)), kind(word_of<Word>(fragment, 3)), \
  kind(word_of<Word>(fragment, 4)), kind(word_of<Word>(fragment, 5)), \
  kind(word_of<Word>(fragment, 6)), kind(word_of<Word>(fragment, 7))
#define CUDASIM_SHAPE ".m%[m]n%[n]k%[k]"
#define CUDASIM_SHAPE_OPERANDS [m] "n"(m), [n] "n"(n), [k] "n"(k)

// So many of the first, second, third and fourth eight operands.
#define CUDASIM_D1 "{%0}"
#define CUDASIM_D2 "{%0, %1}"
#define CUDASIM_D4 "{%0, %1, %2, %3}"
#define CUDASIM_D8 "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define CUDASIM_A1 "{%8}"
#define CUDASIM_A2 "{%8, %9}"
#define CUDASIM_A4 "{%8, %9, %10, %11}"
#define CUDASIM_A8 "{%8, %9, %10, %11, %12, %13, %14, %15}"
#define CUDASIM_B1 "{%16}"
#define CUDASIM_B2 "{%16, %17}"
#define CUDASIM_B4 "{%16, %17, %18, %19}"
#define CUDASIM_B8 "{%16, %17, %18, %19, %20, %21, %22, %23}"
#define CUDASIM_C2 "{%24, %25}"
#define CUDASIM_C4 "{%24, %25, %26, %27}"
#define CUDASIM_C8 "{%24, %25, %26, %27, %28, %29, %30, %31}"

#define CUDASIM_LOAD(count, instruction, type, Word, kind)                                 \
  if constexpr (sizeof(Fragment) == count * sizeof(Word))                                  \
    __asm__ volatile(instruction CUDASIM_SHAPE type " " CUDASIM_D##count ", [%8], %9;"     \
                     : CUDASIM_OUTPUTS(kind)                                               \
                     : "l"(matrix), "r"(stride), CUDASIM_SHAPE_OPERANDS : "memory");
#define CUDASIM_LOADER(...)                                                                \
  template <int m, int n, int k, class Fragment>                                           \
  static CUDASIM_INTRINSIC void load(Fragment& fragment, const void* matrix, unsigned stride) { \
    Word words[8] = {};                                                                    \
    __VA_ARGS__                                                                            \
    __builtin_memcpy(&fragment, words, sizeof fragment);                                   \
  }

#define CUDASIM_OPERAND(use, layout, T, type, Register, kind)                              \
  template <>                                                                              \
  struct Wmma<nvcuda::wmma::matrix_##use, T, nvcuda::wmma::layout##_major> {               \
    using Word = Register;                                                                 \
    CUDASIM_LOADER(CUDASIM_LOAD(1, "wmma.load." #use ".sync.aligned." #layout, type, Word, kind) \
                   CUDASIM_LOAD(2, "wmma.load." #use ".sync.aligned." #layout, type, Word, kind) \
                   CUDASIM_LOAD(4, "wmma.load." #use ".sync.aligned." #layout, type, Word, kind) \
                   CUDASIM_LOAD(8, "wmma.load." #use ".sync.aligned." #layout, type, Word, kind)) \
  };
#define CUDASIM_OPERANDS(...)                                               \
  CUDASIM_OPERAND(a, row, __VA_ARGS__) CUDASIM_OPERAND(a, col, __VA_ARGS__) \
  CUDASIM_OPERAND(b, row, __VA_ARGS__) CUDASIM_OPERAND(b, col, __VA_ARGS__)
CUDASIM_OPERANDS(__half, ".f16", unsigned, "r")
CUDASIM_OPERANDS(__nv_bfloat16, ".bf16", unsigned, "r")
CUDASIM_OPERANDS(nvcuda::wmma::precision::tf32, ".tf32", unsigned, "r")
CUDASIM_OPERANDS(signed char, ".s8", unsigned, "r")
CUDASIM_OPERANDS(unsigned char, ".u8", unsigned, "r")
CUDASIM_OPERANDS(double, ".f64", double, "d")

#define CUDASIM_ACCUMULATOR(layout, T, type, count, Register, kind)                        \
  template <>                                                                              \
  struct Wmma<nvcuda::wmma::accumulator, T, nvcuda::wmma::layout##_major> {                \
    using Word = Register;                                                                 \
    CUDASIM_LOADER(CUDASIM_LOAD(count, "wmma.load.c.sync.aligned." #layout, type, Word, kind)) \
    template <int m, int n, int k, class Fragment>                                         \
    static CUDASIM_INTRINSIC void store(T* matrix, const Fragment& sums, unsigned stride) { \
      __asm__ volatile("wmma.store.d.sync.aligned." #layout CUDASIM_SHAPE type " [%8], "   \
                       CUDASIM_D##count ", %9;"                                            \
                       :: CUDASIM_INPUTS(kind, Word, sums), "l"(matrix), "r"(stride),      \
                          CUDASIM_SHAPE_OPERANDS : "memory");                              \
    }                                                                                      \
  };
#define CUDASIM_ACCUMULATORS(...) \
  CUDASIM_ACCUMULATOR(row, __VA_ARGS__) CUDASIM_ACCUMULATOR(col, __VA_ARGS__)
CUDASIM_ACCUMULATORS(__half, ".f16", 4, unsigned, "r")
CUDASIM_ACCUMULATORS(float, ".f32", 8, float, "f")
CUDASIM_ACCUMULATORS(int, ".s32", 8, unsigned, "r")
CUDASIM_ACCUMULATORS(double, ".f64", 2, double, "d")

// The product of operands of type `Input`, if its fragments have so many registers.
#define CUDASIM_WORD_r unsigned
#define CUDASIM_WORD_f float
#define CUDASIM_WORD_d double
#define CUDASIM_FITS(fragment, count, kind) (sizeof(fragment) == count * sizeof(CUDASIM_WORD_##kind))
#define CUDASIM_PRODUCT(layouts, Input, types, when, nd, na, nb, nc, kd, kab, kc)                  \
  if constexpr (std::is_same_v<T, Input> && CUDASIM_FITS(D, nd, kd) && CUDASIM_FITS(A, na, kab) && \
                CUDASIM_FITS(C, nc, kc)) {                                                         \
    if (when) {                                                                                    \
      CUDASIM_WORD_##kd words[8] = {};                                                             \
      __asm__ volatile("wmma.mma.sync.aligned" layouts CUDASIM_SHAPE types " " CUDASIM_D##nd ", "  \
                       CUDASIM_A##na ", " CUDASIM_B##nb ", " CUDASIM_C##nc ";"                     \
                       : CUDASIM_OUTPUTS(#kd)                                                      \
                       : CUDASIM_INPUTS(#kab, CUDASIM_WORD_##kab, a),                              \
                         CUDASIM_INPUTS(#kab, CUDASIM_WORD_##kab, b),                              \
                         CUDASIM_INPUTS(#kc, CUDASIM_WORD_##kc, c), CUDASIM_SHAPE_OPERANDS);       \
      __builtin_memcpy(&d, words, sizeof d);                                                       \
    }                                                                                              \
  }
#define CUDASIM_SATURABLE(layouts, Input, types, ...)                       \
  CUDASIM_PRODUCT(layouts, Input, types, !saturate, __VA_ARGS__)            \
  CUDASIM_PRODUCT(layouts, Input, types ".satfinite", saturate, __VA_ARGS__)
#define CUDASIM_INTEGER_PRODUCTS(...)                   \
  CUDASIM_SATURABLE(__VA_ARGS__, 8, 1, 4, 8, r, r, r)   \
  CUDASIM_SATURABLE(__VA_ARGS__, 8, 2, 2, 8, r, r, r)   \
  CUDASIM_SATURABLE(__VA_ARGS__, 8, 4, 1, 8, r, r, r)
#define CUDASIM_PRODUCTS(layout_a, layout_b, layouts)                                              \
  template <>                                                                                      \
  struct WmmaProduct<nvcuda::wmma::layout_a, nvcuda::wmma::layout_b> {                             \
    template <int m, int n, int k, class T, class D, class A, class B, class C>                    \
    static CUDASIM_INTRINSIC void run(D& d, const A& a, const B& b, const C& c, bool saturate) {   \
      CUDASIM_SATURABLE(layouts, __half, ".f16.f16", 4, 8, 8, 4, r, r, r)                          \
      CUDASIM_SATURABLE(layouts, __half, ".f16.f32", 4, 8, 8, 8, r, r, f)                          \
      CUDASIM_SATURABLE(layouts, __half, ".f32.f16", 8, 8, 8, 4, f, r, r)                          \
      CUDASIM_SATURABLE(layouts, __half, ".f32.f32", 8, 8, 8, 8, f, r, f)                          \
      CUDASIM_PRODUCT(layouts, __nv_bfloat16, ".f32.bf16.bf16.f32", true, 8, 2, 8, 8, f, r, f)     \
      CUDASIM_PRODUCT(layouts, __nv_bfloat16, ".f32.bf16.bf16.f32", true, 8, 4, 4, 8, f, r, f)     \
      CUDASIM_PRODUCT(layouts, __nv_bfloat16, ".f32.bf16.bf16.f32", true, 8, 8, 2, 8, f, r, f)     \
      CUDASIM_PRODUCT(layouts, nvcuda::wmma::precision::tf32, ".f32.tf32.tf32.f32", true,          \
                      8, 4, 4, 8, f, r, f)                                                         \
      CUDASIM_PRODUCT(layouts, double, ".f64.f64.f64.f64", true, 2, 1, 1, 2, d, d, d)              \
      CUDASIM_INTEGER_PRODUCTS(layouts, signed char, ".s32.s8.s8.s32")                             \
      CUDASIM_INTEGER_PRODUCTS(layouts, unsigned char, ".s32.u8.u8.s32")                           \
    }                                                                                              \
  };
CUDASIM_PRODUCTS(row_major, row_major, ".row.row")
CUDASIM_PRODUCTS(row_major, col_major, ".row.col")
CUDASIM_PRODUCTS(col_major, row_major, ".col.row")
CUDASIM_PRODUCTS(col_major, col_major, ".col.col")
// clang-format on

}  // namespace cudasim
