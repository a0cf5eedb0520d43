// Half, bfloat16 and FP8: rounding at every boundary, arithmetic, shuffles and atomics.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <type_traits>

#include "expect_on_device.cuh"

// One thread for each finite value and its next neighbour up.
#define ROUNDING_KERNEL(name)                                                        \
  __global__ void round_##name(unsigned infinity) {                                  \
    const unsigned bits = blockIdx.x * blockDim.x + threadIdx.x;                     \
    if (bits + 1 >= infinity) return;                                                \
    const float low = __ushort_as_##name(bits), high = __ushort_as_##name(bits + 1); \
    const float middle = low + (high - low) / 2, even = bits % 2 == 0 ? low : high;  \
    DEVICE_EXPECT(low < high && __##name##_as_ushort(__float2##name(low)) == bits);  \
    DEVICE_EXPECT(float(__float2##name(middle)) == even);                            \
    DEVICE_EXPECT(float(__float2##name(nextafterf(middle, high))) == high);          \
    DEVICE_EXPECT(float(__float2##name##_rz(-middle)) == -low);                      \
    DEVICE_EXPECT(float(__float2##name##_rd(-middle)) == -high);                     \
    DEVICE_EXPECT(float(__float2##name##_ru(nextafterf(low, high))) == high);        \
  }
ROUNDING_KERNEL(half)
ROUNDING_KERNEL(bfloat16)

__global__ void limits(float one) {
  DEVICE_EXPECT(float(half(65519 * one)) == 65504 && __hisinf(half(65520 * one)) == 1);
  DEVICE_EXPECT(float(__float2half_rz(1e9f * one)) == 65504);
  DEVICE_EXPECT(float(__ushort_as_half(one)) == 0x1p-24f && float(half(0x1p-25f * one)) == 0);
  DEVICE_EXPECT(__half_as_ushort(half(NAN * one)) == 0x7fff);
  DEVICE_EXPECT(__half2int_rn(half(2.5f * one)) == 2 &&
                __half2short_rz(half(60000 * one)) == 32767);
  DEVICE_EXPECT(float(__int2half_ru(2049 * one)) == 2050);
  DEVICE_EXPECT(float(__double2half(one + 0x1p-11 + 0x1p-40)) == 1 + 0x1p-10f);
}

__global__ void arithmetic(float one) {
  const half big = 2048 * one, unit = one, nan = NAN * one, near_one = one + 0x1p-10f;
  DEVICE_EXPECT(big + unit == big && float(big - unit) == 2047);
  DEVICE_EXPECT(float(__hfma(near_one, near_one, -(near_one * near_one))) == 0x1p-20f);
  DEVICE_EXPECT(__hmax(nan, unit) == unit && __hisnan(__hmax_nan(nan, unit)));
  DEVICE_EXPECT(!__hne(nan, unit) && __hneu(nan, unit) && nan != unit && __hltu(nan, unit));
  DEVICE_EXPECT(float(hsqrt(big + big)) == 64 && float(hrint(half(2.5f * one))) == 2);

  const half2 pair = __floats2half2_rn(one, 3);
  const float2 result = __half22float2(__hfma2(pair, pair, __lowhigh2highlow(pair)));
  DEVICE_EXPECT(result.x == 4 && result.y == 10);
  DEVICE_EXPECT(__high2float(__hgt2(pair, __half2half2(unit))) == 1 &&
                !__hbgt2(pair, __half2half2(unit)));

  const __nv_bfloat162 wide = __floats2bfloat162_rn(256 * one, 1e30f);
  DEVICE_EXPECT(__low2float(wide + __float2bfloat162_rn(one)) == 256);
  DEVICE_EXPECT(__hisinf((wide * wide).y) == 1);
}

// The host converts in plain C++, and a kernel with instructions. They must give the same bits.
struct Converted {
  unsigned long long of[16];
};

__host__ __device__ Converted convert(unsigned bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  const half h = __ushort_as_half(bits), other = __ushort_as_half(bits >> 16);
  const nv_bfloat16 b = __ushort_as_bfloat16(bits), another = __ushort_as_bfloat16(bits >> 16);
  const long long integer = static_cast<long long>(bits * 0x9e3779b97f4a7c15) >> bits % 64;
  const auto halves = [](half low, half high) {
    return __half_as_ushort(low) * 65536ull + __half_as_ushort(high);
  };
  const auto bfloats = [](nv_bfloat16 low, nv_bfloat16 high) {
    return __bfloat16_as_ushort(low) * 65536ull + __bfloat16_as_ushort(high);
  };
  return {
      {halves(__float2half(x), __float2half_rz(x)), halves(__float2half_rd(x), __float2half_ru(x)),
       bfloats(__float2bfloat16(x), __float2bfloat16_rz(x)),
       bfloats(__float2bfloat16_rd(x), __float2bfloat16_ru(x)),
       halves(__ll2half_rn(integer), __ll2half_rz(integer)),
       bfloats(__ll2bfloat16_rn(integer), __ull2bfloat16_rn(integer)),
       halves(__hadd(h, other), __hmul(h, other)), halves(__hmax(h, other), __hsub_sat(h, other)),
       bfloats(__hsub(b, another), __hmul(b, another)),
       bfloats(__hmin(b, another), __hmax_nan(b, another)),
       static_cast<unsigned long long>(__bfloat162ll_rz(b)), __half2ushort_rz(h),
       __nv_fp8x2_e4m3(float2{x, __half2float(h)}).__x,
       __nv_fp8x2_e5m2(float2{x, __half2float(h)}).__x,
       __nv_cvt_halfraw_to_fp8(h, __NV_NOSAT, __NV_E4M3),
       halves(__nv_cvt_fp8_to_halfraw(bits, __NV_E4M3), __nv_cvt_fp8_to_halfraw(bits, __NV_E5M2))}};
}

// Every third has few bits set, so that ties and special values come up.
__host__ __device__ unsigned sample_bits(unsigned index) {
  const unsigned bits = index * 2654435761u;
  return index % 3 == 0 ? bits & 0xfff8ffc0 : bits;
}

__global__ void convert_samples(Converted* results) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  results[index] = convert(sample_bits(index));
}

void compare_host_with_device() {
  constexpr unsigned count = 1 << 14;
  Converted* results = nullptr;
  EXPECT_OK(cudaMallocManaged(&results, count * sizeof *results));
  convert_samples<<<count / 256, 256>>>(results);
  EXPECT_OK(cudaDeviceSynchronize());
  for (int which = 0; which < 16; ++which) {
    for (unsigned index = 0; index < count; ++index) {
      const auto on_host = convert(sample_bits(index)).of[which],
                 on_device = results[index].of[which];
      if (EXPECT(on_host == on_device)) continue;
      printf("  result %d of %08x: %llx, and %llx\n", which, sample_bits(index), on_host,
             on_device);
      break;
    }
  }
  EXPECT_OK(cudaFree(results));
}

__global__ void eight_bits(float one) {
  DEVICE_EXPECT(float(__nv_fp8_e4m3(1e6f * one)) == 448 &&
                float(__nv_fp8_e5m2(-1e6f * one)) == -57344);
  DEVICE_EXPECT(float(__nv_fp8_e4m3(17 * one)) == 16 && float(__nv_fp8_e4m3(19 * one)) == 20);
  DEVICE_EXPECT(__nv_fp8_e4m3(0x1p-9f * one).__x == 1 && __nv_fp8_e5m2(0x1p-16f * one).__x == 1);
  DEVICE_EXPECT(__nv_cvt_float_to_fp8(465 * one, __NV_NOSAT, __NV_E4M3) == 0x7f);
  DEVICE_EXPECT(__nv_cvt_float_to_fp8(61440 * one, __NV_NOSAT, __NV_E5M2) == 0x7c);
  DEVICE_EXPECT(int(__nv_fp8_e4m3(-2.5 * one)) == -2 && __nv_fp8_e4m3(NAN * one).__x == 0x7f);
  const __nv_fp8x4_e4m3 four(float4{one, 2, -3, 0.5f});
  DEVICE_EXPECT(four.__x == 0x30c44038 && float4(four).z == -3);
}

// Mixing a half with a float is ambiguous, and FP8 converts only when asked.
template <class A, class B, class = void>
constexpr bool can_multiply = false;
template <class A, class B>
constexpr bool can_multiply<A, B, std::void_t<decltype(A() * B())>> = true;
static_assert(can_multiply<half, half> && !can_multiply<half, float> &&
              !can_multiply<int, nv_bfloat16>);
static_assert(!std::is_convertible_v<__nv_fp8_e4m3, float> &&
              !std::is_convertible_v<float, __nv_fp8_e5m2>);

__managed__ half total;
__managed__ nv_bfloat162 wide_totals;
__managed__ half2 totals;

__global__ void sum_over_warps() {
  half sum = 1;
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(0xffffffff, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(&total, sum);
  atomicAdd(&totals, __floats2half2_rn(1, -2));
  atomicAdd(&wide_totals, __shfl_down_sync(0xffffffff, __floats2bfloat162_rn(2, -1), 1));
}

__global__ void check_sums() {
  DEVICE_EXPECT(float(total) == 128 && __low2float(totals) == 128 && __high2float(totals) == -256);
  DEVICE_EXPECT(__low2float(wide_totals) == 256 && __high2float(wide_totals) == -128);
}

int main() {
  require_gpu();
  round_half<<<128, 256>>>(0x7c00);
  round_bfloat16<<<128, 256>>>(0x7f80);
  EXPECT_OK(cudaMemcpyFromSymbol(&failed_expectations, failed_on_device, sizeof(int)));
  expect_on_device(limits, 1);
  expect_on_device(arithmetic, 1);
  expect_on_device(eight_bits, 1);
  compare_host_with_device();
  sum_over_warps<<<2, 64>>>();
  expect_on_device(check_sums);
  return exit_status();
}
