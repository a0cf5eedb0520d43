// ldmatrix, stmatrix, movmatrix and mma.sync, against the layouts that the PTX ISA gives.
#include <cuda_fp8.h>
#include <stdint.h>

#include "expect_on_device.cuh"

__device__ unsigned scrambled(unsigned seed, int row, int column) {
  unsigned bits = (seed * 64 + row) * 64 + column;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 15) * 0x2c1b3c6d + 0x297a2d39;
  return bits ^ bits >> 16;
}

// ---- Moves. Element c of row r is 8r + c, and the rows lie in a shuffled order.

__device__ unsigned pair_held(int matrix, bool is_transposed) {
  const unsigned line = threadIdx.x / 4, along = threadIdx.x % 4 * 2;
  const unsigned low = 64 * matrix + (is_transposed ? 8 * along + line : 8 * line + along);
  return low | (low + (is_transposed ? 8 : 1)) << 16;
}

#define LIST_1 "{%0}"
#define LIST_2 "{%0, %1}"
#define LIST_4 "{%0, %1, %2, %3}"

#define CHECK_LOAD(count, modifiers, is_transposed, kind, address)                              \
  {                                                                                             \
    unsigned got[4];                                                                            \
    asm volatile("ldmatrix.sync.aligned.m8n8.x" #count modifiers ".b16 " LIST_##count ", [%4];" \
                 : "=r"(got[0]), "=r"(got[1]), "=r"(got[2]), "=r"(got[3])                       \
                 : kind(address)                                                                \
                 : "memory");                                                                   \
    for (int i = 0; i < count; ++i) DEVICE_EXPECT(got[i] == pair_held(i, is_transposed));       \
  }

#define CHECK_STORE(count, modifiers, is_transposed)                                             \
  for (int i = 0; i < 8; ++i) row[i] = 999;                                                      \
  __syncwarp();                                                                                  \
  asm volatile("stmatrix.sync.aligned.m8n8.x" #count modifiers ".shared.b16 [%4], " LIST_##count \
               ";" ::"r"(pair_held(0, is_transposed)),                                           \
               "r"(pair_held(1, is_transposed)), "r"(pair_held(2, is_transposed)),               \
               "r"(pair_held(3, is_transposed)), "r"(address)                                    \
               : "memory");                                                                      \
  __syncwarp();                                                                                  \
  for (int i = 0; i < 8; ++i) DEVICE_EXPECT(row[i] == (lane < 8 * count ? 8 * lane + i : 999));

__global__ void moves() {
  __shared__ __align__(16) unsigned short tile[32][24];
  const int lane = threadIdx.x;
  unsigned short* row = tile[lane * 5 % 32] + 8;
  const unsigned address = __cvta_generic_to_shared(row);
  for (int i = 0; i < 8; ++i) row[i] = 8 * lane + i;
  __syncwarp();

  CHECK_LOAD(1, ".shared", false, "r", address)
  CHECK_LOAD(2, ".shared", false, "r", address)
  CHECK_LOAD(4, ".shared", false, "r", address)
  CHECK_LOAD(1, ".trans.shared", true, "r", address)
  CHECK_LOAD(2, ".trans.shared", true, "r", address)
  CHECK_LOAD(4, ".trans", true, "l", row)

  unsigned moved;
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;"
               : "=r"(moved)
               : "r"(pair_held(0, false)));
  DEVICE_EXPECT(moved == pair_held(0, true));

#if __CUDA_ARCH__ >= 900
  CHECK_STORE(1, "", false)
  CHECK_STORE(2, "", false)
  CHECK_STORE(4, "", false)
  CHECK_STORE(1, ".trans", true)
  CHECK_STORE(2, ".trans", true)
  CHECK_STORE(4, ".trans", true)
#endif
}

// ---- Products

enum class Kind { f16, bf16, tf32, e4m3, e5m2, s8, u8, s4, u4, f32, s32, f64 };

struct Element {
  unsigned long long bits;
  double value;
};

__device__ int bits_in(Kind kind) {
  constexpr int bits[] = {16, 16, 32, 8, 8, 8, 8, 4, 4, 32, 32, 64};
  return bits[int(kind)];
}

template <class T>
__device__ Element fp8_element(float x) {
  return {T(x).__x, float(T(x))};
}

// Floats are between -2 and 2. Integers take any value, and sums are near their limits.
__device__ __noinline__ Element element(Kind kind, unsigned seed, int row, int column) {
  const unsigned random = scrambled(seed, row, column),
                 word = __float_as_uint(int(random) * 0x1p-30f);
  const float x = __uint_as_float(word);
  const unsigned near_limit = 0x7fff8000 + (random & 0xffff);
  switch (kind) {
    case Kind::f16:
      return {__half_as_ushort(x), __half2float(x)};
    case Kind::bf16:
      return {word >> 16, __uint_as_float(word & 0xffff0000)};
    case Kind::tf32:
      return {word, __uint_as_float(word & 0xffffe000)};  // the low bits are ignored
    case Kind::e4m3:
      return fp8_element<__nv_fp8_e4m3>(x);
    case Kind::e5m2:
      return fp8_element<__nv_fp8_e5m2>(x);
    case Kind::s8:
      return {random >> 24, double(int(random) >> 24)};
    case Kind::u8:
      return {random >> 24, double(random >> 24)};
    case Kind::s4:
      return {random >> 28, double(int(random) >> 28)};
    case Kind::u4:
      return {random >> 28, double(random >> 28)};
    case Kind::f32:
      return {word, x};
    case Kind::s32:
      return {near_limit, double(int(near_limit))};
    default:
      return {static_cast<unsigned long long>(__double_as_longlong(x / 3.0)), x / 3.0};
  }
}

// A lane's registers for one product. Those of 32 bits use the low half of each.
struct Product {
  int m, k;
  Kind sum_kind, a_kind, b_kind;
  unsigned long long a[8] = {}, b[4] = {}, c[4] = {}, d[4] = {};

  __device__ int sums_per_register() const { return sum_kind == Kind::f16 ? 2 : 1; }

  __device__ __noinline__ void deal() {
    const int line = threadIdx.x / 4, quarter = threadIdx.x % 4;
    const int bits = bits_in(a_kind), run = max(32 / bits, 1), stacked = m / 8;
    for (int i = 0; i < m * k / 32; ++i) {
      const int word = i / run, column = (word / stacked * 4 + quarter) * run + i % run;
      a[word] |= element(a_kind, 1, line + word % stacked * 8, column).bits << i % run * bits;
    }
    for (int i = 0; i < k / 4; ++i) {
      const int word = i / run, row = (word * 4 + quarter) * run + i % run;
      b[word] |= element(b_kind, 2, row, line).bits << i % run * bits;
    }
    for (int i = 0; i < m / 4; ++i) {
      const Element sum = element(sum_kind, 3, line + i / 2 * 8, quarter * 2 + i % 2);
      c[i / sums_per_register()] |= sum.bits << i % sums_per_register() * 16;
    }
  }

  __device__ __noinline__ bool is_right(bool saturates) const {
    bool right = true;
    for (int i = 0; i < m / 4; ++i) {
      const int row = threadIdx.x / 4 + i / 2 * 8, column = threadIdx.x % 4 * 2 + i % 2;
      double sum = element(sum_kind, 3, row, column).value, size = fabs(sum);
      for (int j = 0; j < k; ++j) {
        const double term = element(a_kind, 1, row, j).value * element(b_kind, 2, j, column).value;
        sum += term;
        size += fabs(term);
      }
      const unsigned long long got = d[i / sums_per_register()] >> i % sums_per_register() * 16;
      if (sum_kind == Kind::s32) {
        right &= int(got) ==
                 int(llrint(saturates ? fmin(fmax(sum, double(INT_MIN)), double(INT_MAX)) : sum));
      } else if (sum_kind == Kind::f16) {
        right &= fabs(__half2float(__ushort_as_half(got)) - sum) <= size * 0x1p-10;
      } else if (sum_kind == Kind::f32) {
        right &= fabs(__uint_as_float(got) - sum) <= size * 0x1p-20;
      } else {
        right &= fabs(__longlong_as_double(got) - sum) <= size * 0x1p-48;
      }
    }
    return right;
  }
};

#define A_1 "{%4}"
#define A_2 "{%4, %5}"
#define A_4 "{%4, %5, %6, %7}"
#define A_8 "{%4, %5, %6, %7, %8, %9, %10, %11}"
#define B_1 "{%12}"
#define B_2 "{%12, %13}"
#define B_4 "{%12, %13, %14, %15}"

// The sums have `in_d` registers, and the operands `in_a` and `in_b`.
#define CHECK_PRODUCT_IN(Word, kind, modifier, m, k, sum, left, right, in_d, in_a, in_b)   \
  {                                                                                        \
    Product p{m, k, Kind::sum, Kind::left, Kind::right};                                   \
    p.deal();                                                                              \
    Word d[] = {Word(p.c[0]), Word(p.c[1]), Word(p.c[2]), Word(p.c[3])};                   \
    asm volatile(                                                                          \
        "mma.sync.aligned.m" #m "n8k" #k ".row.col" modifier "." #sum "." #left "." #right \
        "." #sum " " LIST_##in_d ", " A_##in_a ", " B_##in_b ", " LIST_##in_d ";"          \
        : "+" kind(d[0]), "+" kind(d[1]), "+" kind(d[2]), "+" kind(d[3])                   \
        : kind(Word(p.a[0])), kind(Word(p.a[1])), kind(Word(p.a[2])), kind(Word(p.a[3])),  \
          kind(Word(p.a[4])), kind(Word(p.a[5])), kind(Word(p.a[6])), kind(Word(p.a[7])),  \
          kind(Word(p.b[0])), kind(Word(p.b[1])), kind(Word(p.b[2])), kind(Word(p.b[3]))); \
    for (int i = 0; i < 4; ++i) p.d[i] = d[i];                                             \
    DEVICE_EXPECT(p.is_right(sizeof(modifier) > 1));                                       \
  }
#define CHECK_PRODUCT(...) CHECK_PRODUCT_IN(unsigned, "r", "", __VA_ARGS__)
#define CHECK_SATURATING(...) CHECK_PRODUCT_IN(unsigned, "r", ".satfinite", __VA_ARGS__)
#define CHECK_DOUBLES(m, k, ...) \
  CHECK_PRODUCT_IN(uint64_t, "l", "", m, k, f64, f64, f64, __VA_ARGS__)

__global__ void products() {
  CHECK_PRODUCT(16, 8, f32, f16, f16, 4, 2, 1)
  CHECK_PRODUCT(16, 8, f16, f16, f16, 2, 2, 1)
  CHECK_PRODUCT(8, 16, s32, s8, u8, 2, 1, 1)
  CHECK_SATURATING(8, 16, s32, s8, s8, 2, 1, 1)
  CHECK_PRODUCT(8, 32, s32, u4, s4, 2, 1, 1)
#if __CUDA_ARCH__ >= 800
  CHECK_PRODUCT(16, 16, f32, f16, f16, 4, 4, 2)
  CHECK_PRODUCT(16, 16, f16, f16, f16, 2, 4, 2)
  CHECK_PRODUCT(16, 8, f32, bf16, bf16, 4, 2, 1)
  CHECK_PRODUCT(16, 16, f32, bf16, bf16, 4, 4, 2)
  CHECK_PRODUCT(16, 4, f32, tf32, tf32, 4, 2, 1)
  CHECK_PRODUCT(16, 8, f32, tf32, tf32, 4, 4, 2)
  CHECK_PRODUCT(16, 16, s32, u8, s8, 4, 2, 1)
  CHECK_PRODUCT(16, 32, s32, u8, u8, 4, 4, 2)
  CHECK_SATURATING(16, 32, s32, s8, s8, 4, 4, 2)
  CHECK_PRODUCT(16, 32, s32, s4, s4, 4, 2, 1)
  CHECK_PRODUCT(16, 64, s32, s4, u4, 4, 4, 2)
  CHECK_DOUBLES(8, 4, 2, 1, 1)
#endif
#if __CUDA_ARCH__ >= 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
  CHECK_PRODUCT(16, 32, f32, e4m3, e4m3, 4, 4, 2)
  CHECK_PRODUCT(16, 32, f32, e5m2, e4m3, 4, 4, 2)
#endif
#if __CUDA_ARCH__ >= 890 && __CUDACC_VER_MAJOR__ >= 13
  CHECK_PRODUCT(16, 16, f32, e4m3, e5m2, 4, 2, 1)
  CHECK_PRODUCT(16, 32, f16, e5m2, e5m2, 2, 4, 2)
#endif
#if __CUDA_ARCH__ >= 900
  CHECK_DOUBLES(16, 4, 4, 2, 1)
  CHECK_DOUBLES(16, 8, 4, 4, 2)
  CHECK_DOUBLES(16, 16, 4, 8, 4)
#endif
}

int main() {
  require_gpu();
  moves<<<1, 32>>>();
  products<<<1, 32>>>();
  EXPECT_OK(cudaGetLastError());
  int failures = 0;
  EXPECT_OK(cudaMemcpyFromSymbol(&failures, failed_on_device, sizeof failures));
  EXPECT(failures == 0);
  return exit_status();
}
